"""What a column's name, or a label, usually means. Every pattern is matched against the whole folded name.

A name is weak evidence: `size` may be chosen or measured. So `infer/` weighs these beside what the values show, and
nothing here alone may decide which way is better.
"""

import re
from collections.abc import Iterable, Sequence

from howsure.read.headers import direction_of_unit
from howsure.read.table import folded
from howsure.results import Direction
from howsure.spec.dimensions import is_time, possible_unit, split_header

_ID = r"[_ .]?(id|no|nr|number)"
_WORKLOAD = (
    r"bench(mark)?|task|test|test[_ ]?case|case|workload|input|query|data[_ ]?set|suite|scenario|operation|op|endpoint"
    r"|kernel|function|program|metric"
)
SYSTEM = re.compile(
    r"(system|version|variant|variation|arm|treatment|treated|exposed|is[_ ]treat(ed|ment)|condition|impl(ementation)?"
    r"|config(uration)?|algo(rithm)?|model|method|library|build|branch|commit|compiler|engine|command|cohort"
    r"|solver|planner|prover"
    r"|((test|ab|exp|experiment)[_ ])?group)([_ ]?name)?"
)
#: What names a step of a history, from the surest to the least sure.
COMMIT = re.compile(r"(git[_ ]?)?(commit|sha1?|rev(ision)?|changeset)([_ ]?(id|hash|sha))?|(git[_ ]?)hash")
BUILD = re.compile(rf"(build|version|release|tag|nightly|hash)({_ID})?")
DATE = re.compile(
    r"((commit|author|build|run)[_ ]?)?(date(time)?|timestamp)|day|commit[_ ]?time|(committed|created)[_ ]at"
)
#: Settings that an experimenter chooses, though they are numbers.
FACTOR = re.compile(
    r"(input|batch)[_ ]?size|threads?|workers?|cores?|clients|connections|batch|level|concurrency|k|n|lr"
    r"|learning[_ ]rate|dropout|weight[_ ]decay|top[_ ][kp]|shots"
)
#: Single words, any of which in a header says that it names systems, workloads or a setting.
_SYSTEM_WORD = re.compile(
    r"system|version|variant|impl(ementation)?|config(uration)?|alg(o|orithm)?|model|method|approach|technique|strategy"
    r"|librar(y|ies)|lib|framework|backend|engine|compiler|solver|tool|server|database|db|classifier|regressor|detector"
    r"|estimator|optimi[sz]er|scheduler|policy|heuristic|arch(itecture)?|backbone|network|encoder|embedding|vectori[sz]er"
    r"|features?|family|mode|scheme|protocol|codec|allocator|structure|dtype|device|command|lang(uage)?"
)
_WORKLOAD_WORD = re.compile(rf"({_WORKLOAD})s?|data|instance|problem|file(name)?|graph|matrix|image|level|split|size")
_SETTING_WORD = re.compile(
    r"[nkmp]|rank|(n|num)?(threads?|workers?|cores?|procs?|process(es|ors)|nodes|ranks|gpus|cpus|tasks)|clients"
    r"|connections|concurrency|parallelism|batch|\w*size|length|len|depth|dim(ension)?s?|elements|items|rows|records"
    r"|vertices|points|samples|epochs|steps|iterations|layers|level|scale|lr|alpha|lambda|epsilon|threshold|params"
)
#: Each of these may have a number in its name, and still differ from the next by design.
EXPERIMENT = re.compile(r"(exp(eriment)?|setup|setting)([_ ]?name)?|name|label")
#: How far a training or a search has got.
PROGRESS = re.compile(r"((global|train(ing)?|time)[_ ]?)?(epoch|step|iter(ation)?|gen(eration)?|episode|round)")
#: The two sides of a usual contest, neither of which is named as a baseline.
RIVAL = re.compile(r"serial|seq(uential)?|par(allel)?|naive|cpu|gpu|cuda|omp|openmp|mpi|ours|optimi[sz]ed")
#: What others are usually measured against, though a claim cannot rest on that.
PLAINEST = re.compile(r"serial|seq(uential)?|naive|normal|vanilla|standard|plain|cpu")
#: Stages of one system's work.
STAGE = re.compile(r"train(ing)?|val(id(ation)?)?|test|eval|best|final|total|inference|fit|predict(ion)?|real|user")
BLOCK = re.compile(r"blocks?")
#: These are as often measured as chosen.
SIZE = re.compile(r"size|length|depth")
WORKLOAD, WORKLOAD_ID = re.compile(rf"({_WORKLOAD})([_ ]?name)?"), re.compile(rf"({_WORKLOAD}){_ID}")
PROCESS = re.compile(rf"(run|fork|process|pid|invocation|session|seed|launch|trial)({_ID})?")
#: A person or a question, drawn from the many that the study is about.
SAMPLED = re.compile(
    r"(user|customer|visitor|client|account|member|participant|patient|student|respondent|person|player|question|prompt"
    rf"|problem|doc(ument)?|passage)({_ID})?|(subject|task|item|example|sample|device|order|anonymous){_ID}|[qu]?id|uuid"
    r"|e-?mail"
)
#: Where the name of an id is not the singular of its noun. None where it could be anything's, a run's too.
_NOUNS = {
    "person": "people", "email": "people", "e-mail": "people", "doc": "documents", "anonymous": "visitors",
    "qid": "questions", "uid": "users", "id": None, "uuid": None, "sample": None,
}  # fmt: skip
REPEAT = re.compile(rf"(rep(eat|etition|licate)?|seed|run|trial|iter(ation)?|round|epoch|attempt)({_ID})?")
FOLD = re.compile(rf"((cv|k|test|outer)[_ -]?)?fold({_ID}|[_ ]?(idx|index))?")
#: Text that a run produced. To split by it would split by the effect itself.
PRODUCED = re.compile(
    r"(.*[_ .])?(result|status|outcome|error|verdict|pred(iction|icted)?|answer|completion|output|response|reason)"
)
_METRIC = re.compile(
    r"time|latency|duration|elapsed|memory|mem|rss|cpu|wall|sys|throughput|accuracy|acc|loss|score|bytes|size|count"
    r"|rate|f1|precision|recall|auc|bleu|rouge\w*|perplexity|r?mse|mae|revenue|min|max|mean|median|avg|p\d\d+|\d+%"
    r"|temp(erature)?|pressure|humidity|height|weight|length|width|price|cost|energy|power|income|volume"
    r"|speed|distance|amount|population|voltage|comparisons|swaps|misses|hits|errors?|efficiency|reward|fitness"
    r"|objective|r2|m?iou|dice|chrf|comet|meteor|[gt]?flops|fps|bandwidth|runtime|utili[sz]ation|usage"
)
#: A column whose values name what was measured, or its unit.
QUANTITY = re.compile(r"(metric|measure(ment)?|quantity|statistic|stat|scorer|sensor|counter|units?)([_ ]?name)?")
#: Columns that stand beside the systems' own.
BESIDE = re.compile(r"(% ?|.*[_ ])?(diff(erence)?|delta|change|ratio|speed-?up|improvement)( ?\(?%\)?)?|age|year")
_DERIVED = re.compile(
    r"speedup|efficiency|ratio|gain|overhead|improvement|diff(erence)?|delta|relative|(de|in)crease|reduction|savings?"
)
#: What a user who does nothing has none of.
REVENUE_OR_CLICKS = re.compile(
    r"(.*[_ ])?(revenue|spend|spent|sales|amount|purchases?|orders|clicks|conver(ted|sions?))([_ ].*)?"
)
_FORMER = r"old|base(line)?|before|control|prev(ious)?|existing"
#: From the least sure sign of a baseline to the surest.
_BASELINES = [
    re.compile(r"((variant|variation|group|version|arm)[_ ]?)?a|v1|0|false|no|n|off|without|disabled"),
    re.compile(r"pre|(main|master|default|reference|ref|original)([_ ].*)?"),
    re.compile(rf"(.*[_ ])?({_FORMER})([_ -].*)?"),
    re.compile(_FORMER),
]
#: The least `baseline_rank` that suggests that its column holds the systems.
LIKELY_BASELINE = 2
PERIOD = re.compile(r"(.*[_ ])?(day|date|week|month|period)([_ ]?(id|no|number|of|start(ing)?|end(ing)?))?|dt|ds")
#: What may tell repeats apart in the order that they were taken.
IN_TIME = (REPEAT, PROCESS, BLOCK, DATE, PERIOD, COMMIT, BUILD, re.compile(r"(.*[_ ])?(time|hour|minute|second)s?"))
#: What a benchmark is run on.
INPUT = re.compile(r"file([_ ]?name)?|instance|graph|matrix|bytes|elements|items|nodes|(.*[_ ])(size|length)")
FREQUENCY = re.compile(r"n|counts?|times|freq(uency)?|observed|occurrences|tally|votes|total")
TRIALS = re.compile(
    r"visitors|visits|users|sessions|impressions|exposures|(page)?views|trials|attempts|questions|sent"
    r"|n|total|sample size"
)
#: How much was done, of which a total time or cost is the sum.
WORK = re.compile(r"((n|num|total)[_ ])?(iterations|iters|loops|ops|operations|requests|items|rows|tokens|calls)|size")
SUCCESSES = re.compile(r"conversions|converted|successes|clicks|sign-?ups|purchases|orders|correct|passed|opens|opened")
SD = re.compile(r"sd|std|stdev|stddev|deviation")
MEAN = re.compile(r"mean|avg|average")
#: How many runs a mean is of.
RUNS = re.compile(
    r"((n|num|number[_ ]of|tot(al)?)[_ ]?)?(runs|rep(eat|etition)?s|trials|samples|seeds|folds|requests|iter(ation)?s)"
    r"|.*[_ ]runs|n|count"
)
_SPREAD = re.compile(rf"{SD.pattern}|var(iance)?|se|sem|stderr|ci\d*|iqr|q[13]|min|max|median")
#: A word for success, with the words for failure that go with it.
OUTCOMES = {
    "y": {"n"},
    "t": {"f"},
    **{
        good: {"fail", "failed", "failure", "error", "wrong", "incorrect", "timeout", "timed out", "crash"}
        for good in ("pass", "passed", "ok", "success", "correct", "right")
    },
}
_AVERAGE = re.compile(
    r"rate|ratio|share|%|pct|percent|per|mean|avg|average|median|p\d\d+|acc(uracy)?|score|f1|auc|latency"
)
_HIGHER = re.compile(
    r"accuracy|acc|f1|precision|recall|throughput|revenue|conver(ted|sions?)|pass(ed)?|correct|success|[qrt]ps"
)
#: A unit overrules these, since `score_ms` is a time.
_SCORE = re.compile(
    r"score|\w+score|auc|auroc|roc|map\d+|m?iou|dice|bleu|rouge\w*|chrf|comet|meteor|ndcg|mrr|r2|mcc|psnr|ssim|reward"
    r"|sensitivity|specificity|speedup|efficiency|[mgt]?flops|fps|bandwidth|utility|fitness"
)
_MISTAKES = re.compile(r"r?mse|mae|mape|[wc]er|fpr|fnr|ppl|logloss")
#: Times and sizes of which more is better.
_TO_SPARE = re.compile(r"life(time)?|uptime|mt[tb]f|free|available|saved|savings?")
_LOWER = re.compile(r"time|latency|duration|elapsed|memory|loss|errors?|perplexity|cost|failed|failures?")
_TIME_OR_SPEED = re.compile(
    r"throughput|(per[_ ]|/)s(ec(ond)?)?\b|(\b|_)([qrtf]ps|ops|(run)?time|latency|duration|elapsed)(\b|_)"
)


def matches(pattern: re.Pattern[str], name: str) -> bool:
    """`transactionId` matches as `transaction_id` does."""
    return any(pattern.fullmatch(spelling) for spelling in (folded(name), "_".join(words_of(name))))


def words_of(name: str) -> list[str]:
    return re.findall(r"(?:[^\W_]|%)+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def own_words(headers: Sequence[str]) -> list[list[str]]:
    """Each header without its unit and the words that all share: old, for old_time_ms."""
    words = [words_of(split_header(header)[0]) for header in headers]
    shared = set.intersection(*map(set, words))
    return [[word for word in own if word not in shared] for own in words]


def is_metric(name: str) -> bool:
    """Whether it ends, before any unit, in the name of something that is measured."""
    return any(map(_METRIC.fullmatch, words_of(split_header(name)[0])[-1:]))


def is_average(name: str) -> bool:
    """Whether it has been divided by something already."""
    return any(map(_AVERAGE.fullmatch, words_of(name))) or "/" in name


def has_word(pattern: re.Pattern[str], name: str) -> bool:
    return any(map(pattern.fullmatch, words_of(name)))


def is_system(name: str) -> bool:
    """By its last word: `sorting algorithm` is, and `model_size` is not. MLflow's `params.` are parts of one."""
    words = [word for word in words_of(name) if word not in ("name", "type", "id", "used")]
    return matches(SYSTEM, name) or words[:1] == ["params"] != words or any(map(_SYSTEM_WORD.fullmatch, words[-1:]))


def is_workload(name: str) -> bool:
    return has_word(_WORKLOAD_WORD, name) and not is_system(name)


def is_setting(name: str) -> bool:
    """`num_threads` is, and `time_per_batch` is not. Only the values can tell for `num_swaps`."""
    is_named = has_word(_SETTING_WORD, name) or matches(PROGRESS, name) or matches(FACTOR, name)
    is_named |= words_of(name)[:1] in (["num"], ["number"])
    return is_named and not is_time_or_speed(name, None) and not has_word(_AVERAGE, name.replace("learning_rate", ""))


def subject_of(name: str) -> set[str]:
    """What a mean or a spread is of: time, for `time_std_ms`."""
    words = set(words_of(split_header(name)[0]))
    words -= {"dev", "standard"} if has_word(SD, name) else set()
    return {word for word in words if not (_SPREAD.fullmatch(word) or MEAN.fullmatch(word))}


def is_spread(name: str, headers: Iterable[str]) -> bool:
    """Whether it says how another column's runs varied. `max_time` does beside `time`, and `max_depth` does not."""
    if not has_word(_SPREAD, split_header(name)[0]):
        return False
    subject, headers = subject_of(name), list(headers)
    if not subject and "median" in words_of(name):
        # With no mean beside it, the median is the result.
        return any(has_word(MEAN, other) for other in headers if other != name)
    return not subject or any(subject_of(other) == subject for other in headers if not has_word(_SPREAD, other))


def is_derived(name: str) -> bool:
    """Whether it was worked out from other columns, as a speed-up is from two times."""
    return matches(BESIDE, name) or has_word(_DERIVED, re.sub(r"(?i)speed[-_ ]up", "speedup", name))


def _stem(header: str) -> str:
    name = folded(header)
    return name if name in _NOUNS else re.sub(rf"{_ID}$", "", name)


def sampled_noun(header: str) -> str | None:
    """The plural of what an id names: users, for user_id."""
    stem = _stem(header)
    return _NOUNS.get(stem, f"{stem}s")


def baseline_rank(name: str) -> int:
    """How surely a name says that it is the baseline: 1 for "A", 2 for "main", 4 for "old", and 0 for no sign."""
    return max((rank for rank, pattern in enumerate(_BASELINES, 1) if matches(pattern, name)), default=0)


def likely_direction(name: str, unit: str | None) -> Direction | None:
    """Which way the name suggests is better. That is sure enough to question a flag with, but not to judge by."""
    words = re.split(r"[\W_]+", folded(name))
    # `time/s` is a time in seconds.
    is_rate = re.search(r"(per[_ ]|(?<!time)/)s(ec(ond)?)?\b", folded(name))
    if is_rate or any(map(_TO_SPARE.fullmatch, words)):
        return "higher"
    if any(map(_LOWER.fullmatch, words)):
        return "lower"
    if any(map(_HIGHER.fullmatch, words)):
        return "higher"
    return direction_of_unit(unit)


def usual_direction(name: str, unit: str | None) -> Direction | None:
    """Also for scores and rates of error, which are neither speeds nor costs. It may order systems, but gates none."""
    if "mAP" in name:
        # YOLO writes mAP50(B), where B is for boxes and not for bytes.
        return "higher"
    if direction := likely_direction(" ".join(words_of(name)) if "/" not in name else name, unit):
        return direction
    if has_word(_MISTAKES, name) or is_time_or_speed(name, unit):
        return "lower" if not has_word(_SCORE, name) else "higher"
    return "higher" if has_word(_SCORE, name) or has_word(_SCORE, folded(name)) else None


def direction_of_kind(unit: str) -> Direction | None:
    """By a unit alone. More per second is better, unless it is errors that are counted."""
    return None if any(map(_LOWER.fullmatch, words_of(unit))) else direction_of_unit(unit)


def is_time_or_speed(name: str, unit: str | None) -> bool:
    unit = unit or possible_unit(name)
    if direction_of_unit(unit):
        return is_time(unit) or direction_of_unit(unit) == "higher"
    return _TIME_OR_SPEED.search(folded(name)) is not None


def is_speed(name: str) -> bool:
    return is_time_or_speed(name, None) and likely_direction(name, None) == "higher"


def is_speed_or_cost(name: str, unit: str | None) -> bool:
    return is_time_or_speed(name, unit) or bool(direction_of_unit(unit)) or likely_direction(name, unit) == "lower"
