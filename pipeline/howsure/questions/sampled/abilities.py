"""Which keys go with which statistic. Each key needs an ability, and is refused where the statistic lacks it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from howsure import statistics
from howsure.errors import Advice, Setting, listing, quoted
from howsure.read.table import folded
from howsure.spec.keys import ROW_ORDER, Measure, Spec
from howsure.spec.study import Breach, KeyPath
from howsure.statistics import Interval, Statistic

#: Those whose questions estimate a statistic of each system. The others fit a model to the rows as they are.
_DESIGNS = ("single", "paired", "unpaired")
#: A row is made for each run that has none.
_MOST_RUNS_GIVEN = 100_000


class Need(NamedTuple):
    #: Of the measure, or of the spec.
    key: str
    is_met: Callable[[Statistic], bool]
    #: Completes "`key` needs ...".
    what: str
    #: Whether it also goes with a `cap` or a `covariate`.
    allows_adjusting: bool = True


NEEDS = (
    Need("per", lambda one: "per" in one.reads, "a mean, which it makes a ratio of totals"),
    Need("out_of", lambda one: "out_of" in one.reads, "a proportion"),
    Need("truth", lambda one: "truth" in one.reads, "a classifier's statistic, such as f1 or auc"),
    Need("covariate", lambda one: not one.is_by_order, "a statistic that is not built on order"),
    Need("cap", lambda one: one.is_a_mean, "a mean, which large values sway"),
    Need("timeout", lambda one: one.is_typical_value and not one.is_share, "a typical time, such as the mean", False),
    Need("combine", lambda one: not one.is_share, "a statistic of numbers, as a cluster's sum or mean is one"),
    Need("sd", lambda one: one.is_a_mean and one.streams, "a plain mean", False),
    Need("plus_minus", lambda one: one.is_a_mean and one.streams, "a plain mean", False),
    Need("sigma", lambda one: one.is_a_mean and one.streams, "a plain mean", False),
    Need("exact", lambda one: one.streams or one.is_by_order, "a plain mean or a percentile", False),
    Need("folds", lambda one: one.is_a_mean and one.streams, "the plain mean of each fold's score", False),
    Need("summary", lambda one: one.streams, "a statistic that a count, a mean and a spread give", False),
    Need(
        "assume",
        lambda one: one.can_be_guessed,
        "a statistic whose noise follows from a guess; plan from a pilot",
        False,
    ),
    Need("run", lambda one: not one.reads, "a statistic of one column", False),
    Need("rank", lambda one: one.can_rank, "a statistic that puts systems in an order, such as the median"),
    Need("is_sequential", lambda one: one.interval is not Interval.SHIFT, "a statistic with an anytime-valid interval"),
)


def breaches(spec: Spec, measure: Measure, position: int) -> Iterator[Breach]:
    """Checked when the spec loads, and again once the data has told a mean from a proportion."""
    own: KeyPath = ("measure", position)
    statistic = measure.known_statistic
    if statistic is None:
        statistic = statistics.MEAN if measure.truth else None
    if statistic:
        lacking = list(_unmet_needs(spec, measure, own, statistic))
        yield from lacking
        if not lacking:
            yield from _of_statistic(spec, measure, own, statistic)
    yield from _of_further_columns(spec, measure, own)
    yield from _of_summaries(spec, measure, own)
    yield from _of_timeouts(spec, measure, own)


def in_other_designs(spec: Spec) -> Iterator[Breach]:
    is_sampled = spec.design in _DESIGNS or getattr(spec, "fit", None) == "none"
    for position, measure in enumerate(() if is_sampled else spec.measure):
        others = [key for key in ("cap", "plus_minus", "n", "timeout", "penalty") if getattr(measure, key) is not None]
        for key in dict.fromkeys([*measure.further_columns, *others]):
            cause = f"`{key}` needs the design single, paired or unpaired, and this one is {spec.design}."
            yield Breach(("measure", position, key), cause, "Remove it.")


def _unmet_needs(spec: Spec, measure: Measure, own: KeyPath, statistic: Statistic) -> Iterator[Breach]:
    for need in NEEDS:
        is_own = need.key in Measure.model_fields
        value = getattr(measure, need.key) if is_own else getattr(spec, need.key, None)
        if value is None or value is False or value == {}:
            continue
        key = need.key.removeprefix("is_")
        path = (*own, key) if is_own else (key,)
        if not need.is_met(statistic):
            cause = f"`{key}` needs {need.what}; this measure is {_described(measure, statistic)}."
            yield Breach(path, cause, _remove_one(key, _chosen_by(measure, key)))
        elif measure.is_adjusted and not need.allows_adjusting:
            other = "covariate" if measure.covariate else "cap"
            yield Breach(path, f"`{other}` cannot be combined with `{key}`.", _remove_one(other, key))


def _described(measure: Measure, statistic: Statistic) -> str:
    further = "".join(f" with `{key}`" for key in statistic.reads if key != "truth")
    return f"the {statistic.name}{further}"


def _chosen_by(measure: Measure, key: str) -> str:
    """The other key, which settled the statistic."""
    deciding = ("per", "out_of", "statistic", "success")
    return next((other for other in deciding if other != key and getattr(measure, other) is not None), "statistic")


def _remove_one(key: str, other: str) -> Advice:
    return Advice("Remove ", Setting(**{key: None}), " or change ", Setting(**{other: None}), ".")


def _of_statistic(spec: Spec, measure: Measure, own: KeyPath, statistic: Statistic) -> Iterator[Breach]:
    name = statistic.name
    if "truth" in statistic.reads and not measure.truth:
        remedy = Advice(
            "Name their column in ", Setting(truth=None), ", and the positive one in ", Setting(success=None), "."
        )
        yield Breach((*own, "statistic"), f"`statistic: {name}` needs the true labels.", remedy)
    takes_success = statistic.reads_outcomes or measure.truth or measure.combine or measure.per
    if measure.success is not None and not takes_success:
        cause = f"`success` makes a proportion; this measure is {_described(measure, statistic)}."
        yield Breach((*own, "success"), cause, _remove_one("success", _chosen_by(measure, "success")))
    if statistic.better and measure.better != statistic.better:
        cause = f"a {statistic.better} {name} is better, whatever is measured."
        yield Breach((*own, "better"), cause, Advice("Remove ", Setting(better=None), "."))
    if statistic.sums_clusters and measure.combine == "mean":
        cause = "a ratio divides totals, not the clusters' means."
        yield Breach((*own, "combine"), cause, Advice("Remove ", Setting(combine=None), "."))
    if spec.run and spec.run.is_suite and measure.needs_pseudo_values:
        cause = f"a suite's statistic is taken within each process, where howsure records no {name}."
        yield Breach(
            (*own, "statistic"), cause, "Use the mean or a percentile, or have the suite report it as a column."
        )
    yield from _of_method(spec, measure, statistic)


def _of_method(spec: Spec, measure: Measure, statistic: Statistic) -> Iterator[Breach]:
    # The book has no formula for an adjusted mean, and resampling one would have to fit it afresh each time.
    methods = [method for method in statistic.methods if method == "t" or not measure.is_adjusted]
    if spec.method and spec.method not in methods:
        adjusted = " with a cap or a covariate" if spec.method in statistic.methods else ""
        cause = f"`method: {spec.method}` does not apply to {_described(measure, statistic)}{adjusted}."
        others = "".join(f" or {method}" for method in methods)
        yield Breach(("method",), cause, Advice("Use the default (no ", Setting(method=None), f"){others}."))


def _of_further_columns(spec: Spec, measure: Measure, own: KeyPath) -> Iterator[Breach]:
    for key, column in measure.further_columns.items():
        if folded(column) == folded(measure.column or ""):
            yield Breach((*own, key), f"{quoted(column)} is the measure itself.", "Name another column.")
    if measure.covariate and spec.design == "single":
        cause = "`covariate` evens out two systems, and a single design has one."
        yield Breach((*own, "covariate"), cause, "Remove it.")
    if measure.cap_quantile and (spec.is_sequential or getattr(spec, "segment_by", None)):
        cause = "a cap at a percentile would move from one look or segment to the next."
        yield Breach((*own, "cap"), cause, "Give the cap as a value, such as that percentile in earlier data.")
    if measure.out_of:
        yield from _of_counts(spec, measure, (*own, "out_of"))


def _of_summaries(spec: Spec, measure: Measure, own: KeyPath) -> Iterator[Breach]:
    key = "sd" if measure.sd else "plus_minus"
    if not measure.has_summaries:
        if measure.n and not measure.timeout:
            remedy = Advice("Add ", Setting(sd=None), " or ", Setting(plus_minus=None), ".")
            yield Breach((*own, "n"), "`n` counts the runs behind a mean and its spread.", remedy)
        return
    if measure.sd and measure.plus_minus:
        yield Breach((*own, key), "`sd` and `plus_minus` both say where the spread is.", "Keep one of the two.")
    if not measure.n or measure.stated_n == 0:
        remedy = Advice("Give ", Setting(n=None), " their column, or their number.")
        yield Breach((*own, key), "a spread gives no interval without the count of runs.", remedy)
    needs_each_run = {
        "design: paired": spec.design == "paired",
        "method: bootstrap": spec.method == "bootstrap",
        **{other: getattr(spec, other) for other in ("cluster_by", "warmup", "run", "summary")},
        **{other: getattr(measure, other) for other in ("sigma", "combine")},
    }
    for other in (other for other, is_set in needs_each_run.items() if is_set):
        remedy = Advice(
            "Remove it. To keep rows apart, such as benchmarks, name their column in ", Setting(for_each=None), "."
        )
        yield Breach((*own, key), f"`{other}` needs every run, and with `{key}` each row is a summary.", remedy)


def _of_timeouts(spec: Spec, measure: Measure, own: KeyPath) -> Iterator[Breach]:
    key = (*own, "timeout")
    if not measure.timeout:
        if measure.penalty:
            remedy = Advice("Add ", Setting(timeout=None), ".")
            yield Breach((*own, "penalty"), "`penalty` multiplies the time limit, and there is none.", remedy)
        return
    if measure.better == "higher":
        remedy = Advice("Remove ", Setting(better=None), ".")
        yield Breach((*own, "better"), "under a `timeout`, a lower time is better.", remedy)
    hides_runs = {other: getattr(measure, other) for other in ("per", "sd", "plus_minus", "combine")}
    hides_runs |= {"summary": spec.summary, "run": spec.run and spec.run.is_suite}
    for other in (other for other, is_set in hides_runs.items() if is_set):
        cause = f"`timeout` needs the time of each run, and with this `{other}` there is none."
        yield Breach(key, cause, Advice("Remove ", Setting(timeout=None), "."))
    if measure.n:
        yield from _of_runs_given(spec, measure, (*own, "n"))
    if spec.failed == "skip" and all(one.timeout for one in spec.measure):
        remedy = Advice("Remove it, or leave rows out with ", Setting(where=None), ".")
        yield Breach(("failed",), "under a `timeout`, failed runs count as not finished.", remedy)


def _of_runs_given(spec: Spec, measure: Measure, key: KeyPath) -> Iterator[Breach]:
    if not 0 < (measure.stated_n or 0) <= _MOST_RUNS_GIVEN:
        remedy = f"Write how many runs each system had, up to {_MOST_RUNS_GIVEN:,}."
        yield Breach(key, "with `timeout`, `n` is a number.", remedy)
    if len({one.n for one in spec.measure if one.timeout}) > 1:
        yield Breach(key, "the measures with a `timeout` differ in `n`.", "Give them all the same.")
    is_by_order = spec.design == "paired" and spec.pair_by in ((), (ROW_ORDER,))
    if spec.cluster_by or spec.warmup or spec.run or is_by_order or getattr(spec, "segment_by", None):
        cause = "runs with no row have no place in clusters, segments, a warm-up, `run` or pairs that go by order."
        yield Breach(key, cause, Advice("Remove ", Setting(n=None), "."))


def _of_counts(spec: Spec, measure: Measure, key: KeyPath) -> Iterator[Breach]:
    is_wide = spec.design != "single" and not (spec.compare_by or spec.has_named_data)
    if not (measure.column or is_wide):
        cause = "`out_of` needs another column, which counts the successes."
        yield Breach(key, cause, "Write {column: conversions, out_of: visitors}.")
    if not spec.data:
        yield Breach(key, "`out_of` names a column, and there is no `data`.", "Name the file, even if it is to come.")
    if measure.unit:
        yield Breach(key, "`unit` cannot be combined with `out_of`, since counts have none.", "Keep one of the two.")
    if not spec.counts_trials:
        return
    if others := [one.label for one in spec.measure if not one.out_of or one.covariate]:
        cause = f"with `out_of`, n counts trials, but for {listing(others)} it counts rows."
        yield Breach(key, cause, "Put those measures in a spec of their own.")
    if spec.sampled in ("days", "weeks"):
        cause = f"with `out_of`, n counts trials, not {spec.sampled}."
        yield Breach(("sampled",), cause, "Name what a trial is, such as visitors.")
