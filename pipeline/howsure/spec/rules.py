"""Rules that tie a spec's keys together, and the table of statistics and methods that go together."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from howsure.errors import listing, quoted, suggestion
from howsure.spec import baselines
from howsure.spec.models import ROW_ORDER, UNNAMED, Figures, Measure, Spec
from howsure.spec.quantities import Mistake
from howsure.spec.study import KeyPath


class Breach(NamedTuple):
    key: KeyPath
    cause: str
    remedy: str


#: What `method` may be, besides absent, for each family of statistic.
METHODS = {
    "mean": ("textbook", "bootstrap"),
    "proportion": ("textbook", "wilson"),
    "percentile": ("bootstrap",),
    "shift": (),
}
SEQUENTIAL_FAMILIES = ("mean", "proportion")
_TABLE = {"both", "neither", "baseline_only", "candidate_only"}


def breaches(spec: Spec, unreadable: set[str], has_data: bool) -> Iterator[Breach]:
    """Every broken rule, except those that rest on a key already reported as unreadable."""
    if not (has_data or spec.data or spec.summary or spec.assume or unreadable & {"data", "summary", "assume"}):
        remedy = "Add `data` (a file), `summary` (figures), or `assume` (guesses to plan from)."
        yield Breach((), "the spec has nothing to analyse.", remedy)
    for rule, keys in _RULES:
        if not unreadable.intersection(keys):
            yield from rule(spec)


def measure_breaches(spec: Spec, measure: Measure, position: int, family: str | None) -> Iterator[Breach]:
    """The rules for one measure. They are checked again once the data has shown its unit and its kind."""
    own: KeyPath = ("measure", position)
    if measure.success is not None and family != "proportion":
        yield Breach((*own, "success"), "`success` makes a proportion.", "Remove `success` or `statistic`.")
    if measure.sigma and family != "mean":
        yield Breach((*own, "sigma"), "`sigma` applies only to a mean.", "Remove `sigma` or `statistic`.")
    if measure.sigma and (spec.method == "bootstrap" or spec.cluster_by or measure.exact):
        cause = "a known `sigma` cannot be combined with the bootstrap, `cluster_by` or `exact`."
        yield Breach((*own, "sigma"), cause, "Remove `sigma` to estimate the spread from the data.")
    if family and spec.method and spec.method not in METHODS[family]:
        sound = " or ".join(["the default (no `method`)", *METHODS[family]])
        yield Breach(("method",), f"`method: {spec.method}` does not apply to a {family}.", f"Use {sound}.")
    if family and spec.is_sequential and family not in SEQUENTIAL_FAMILIES:
        remedy = "Use a mean or a proportion, or fix the sample size in advance."
        yield Breach(("sequential",), f"there is no anytime-valid interval for a {family}.", remedy)
    hypothesis = measure.hypothesis or spec.hypothesis
    key = (*own, "hypothesis") if measure.hypothesis else ("hypothesis",)
    if hypothesis and hypothesis.is_one_sided and spec.level <= 0.5:
        yield Breach(("confidence",), "a one-sided claim needs a confidence above 50%.", "Raise `confidence`.")
    if hypothesis and spec.design == "single" and hypothesis.kind in ("better", "no_worse_than"):
        remedy = "State a limit, as in {less_than: 200}, or use a paired or unpaired design."
        yield Breach(key, f"`{hypothesis.kind}` needs a baseline, and a single design has none.", remedy)


def _measures(spec: Spec) -> Iterator[Breach]:
    figures = [*spec.summary.values()] or ([] if spec.data else [*spec.assume.values()])
    for position, measure in enumerate(spec.measure or [Measure()]):
        family = measure.family
        if figures:
            family = family or ("proportion" if figures[0].is_proportion else "mean")
            if (family == "proportion") != figures[0].is_proportion:
                cause = f"the measure is a {family}, but the figures are not."
                yield Breach(("measure", position), cause, "Give a mean `mean` and `sd`, and a proportion counts.")
        if spec.summary and (family in ("percentile", "shift") or spec.method == "bootstrap"):
            cause = "percentiles, `shift` and the bootstrap need the measurements themselves."
            yield Breach(("summary",), cause, "Use `data`, or the mean with the default method.")
        yield from measure_breaches(spec, measure, position, family)
        yield from _thresholds(spec, measure, position, family)
    labels = [(measure.label, measure.statistic) for measure in spec.measure]
    if len(set(labels)) < len(labels):
        yield Breach(("measure",), "two measures have the same name and statistic.", "Give each its own `name`.")
    if figures and len(spec.measure) > 1:
        yield Breach(("measure",), "figures describe one measure.", "Keep one measure, or use `data`.")


def _thresholds(spec: Spec, measure: Measure, position: int, family: str | None) -> Iterator[Breach]:
    """Reports early what is wrong with the hypothesis whatever the data holds."""
    hypothesis = measure.hypothesis or spec.hypothesis
    if family and hypothesis and all(threshold.form in ("percent", "plain") for threshold in hypothesis.thresholds):
        try:
            hypothesis.claim(measure.unit, family == "proportion", spec.design == "single", measure.better or "lower")
        except Mistake as mistake:
            key = ("measure", position, "hypothesis") if measure.hypothesis else ("hypothesis",)
            yield Breach(key, mistake.cause, mistake.remedy)


def _methods(spec: Spec) -> Iterator[Breach]:
    if spec.is_sequential and spec.method:
        cause = f"`method: {spec.method}` is not valid when the data is looked at as it grows."
        yield Breach(("method",), cause, "Remove `method`; the default has an anytime-valid form.")
    if spec.power and spec.power.target <= 0.5:
        yield Breach(("power", "target"), "a power of 50% or less plans to fail.", "Use 80% or 90%.")
    if spec.power and spec.design == "single" and not spec.states_hypothesis:
        yield Breach(("power",), "`power` needs a claim to support.", "Add a `hypothesis`.")


def _systems(spec: Spec) -> Iterator[Breach]:
    if spec.design == "single":
        for key in ("compare_by", "baseline", "candidate"):
            if getattr(spec, key):
                remedy = "Use a paired or unpaired design, or `for_each` to estimate each system on its own."
                yield Breach((key,), f"`{key}` belongs to a comparison, and the design is single.", remedy)
    if spec.baseline is not None and spec.baseline in spec.candidate:
        yield Breach(("candidate",), f"{quoted(spec.baseline)} is both baseline and candidate.", "Name two systems.")
    if spec.compare_by and spec.has_named_data:
        yield Breach(("compare_by",), "`data` already names the systems.", "Remove `compare_by`, or list the files.")
    named: dict[str, Mapping[str, object]] = {"data": spec.data, "summary": spec.summary, "assume": spec.assume}
    for key, systems in named.items():
        if not systems or UNNAMED in systems:
            continue
        if (len(systems) == 1) != (spec.design == "single"):
            cause = f"`{key}` names {listing(systems)}, but the design is {spec.design}."
            yield Breach((key,), cause, "Give a single design one system and a comparison two or more.")
        for role, names in (("baseline", [spec.baseline] if spec.baseline else []), ("candidate", spec.candidate)):
            for name in names:
                if name not in systems:
                    yield Breach(
                        (role,), f"`{key}` has no system {quoted(name)}.", suggestion(name, systems, "systems")
                    )
        if spec.baseline is None and next(iter(systems)) in spec.candidate:
            yield Breach(("candidate",), f"the first system of `{key}` is the baseline by default.", "Add `baseline`.")


def doubted_baseline(spec: Spec) -> tuple[str, str] | None:
    """The first system and a likelier one. That the old is no worse than the new is hardly ever what is meant."""
    hypotheses = [spec.hypothesis, *(measure.hypothesis for measure in spec.measure)]
    if spec.baseline or not any(one and one.kind in ("better", "no_worse_than") for one in hypotheses):
        return None
    systems = spec.run.commands if spec.run else spec.data or spec.summary or spec.assume
    names = [name for name in systems if name not in spec.candidate]
    likelier = baselines.plainly_earlier_than_first(names)
    return (names[0], likelier) if likelier else None


def _baseline(spec: Spec) -> Iterator[Breach]:
    if doubted := doubted_baseline(spec):
        yield Breach(("run",) if spec.run else ("data",), *baselines.doubt(*doubted))


def _columns(spec: Spec) -> Iterator[Breach]:
    if spec.pair_by and spec.design != "paired":
        yield Breach(("pair_by",), f"`pair_by` joins pairs, but the design is {spec.design}.", "Use `design: paired`.")
    if spec.design == "paired" and not spec.pair_by and (spec.compare_by or spec.has_named_data):
        remedy = f"Add `pair_by` with the column that both halves of a pair share, or `pair_by: {ROW_ORDER}`."
        yield Breach(("design",), "a paired design must know which rows belong together.", remedy)
    if spec.unmatched and spec.design != "paired":
        yield Breach(("unmatched",), f"`unmatched` is about pairs, but the design is {spec.design}.", "Remove it.")
    if ROW_ORDER in spec.pair_by and len(spec.pair_by) > 1:
        yield Breach(("pair_by",), f"`{ROW_ORDER}` stands alone.", "Use either columns or the rows' order.")
    for key in ("pair_by", "cluster_by", "for_each"):
        if spec.compare_by and spec.compare_by.casefold() in [name.casefold() for name in getattr(spec, key)]:
            yield Breach((key,), f"{quoted(spec.compare_by)} already names the systems.", f"Remove it from `{key}`.")
    if spec.summary:
        for key in ("data", "compare_by", "pair_by", "cluster_by", "for_each", "where", "warmup", "run"):
            if getattr(spec, key):
                yield Breach((key,), f"`{key}` cannot be combined with `summary`.", "Keep one of the two.")


def _figures(spec: Spec) -> Iterator[Breach]:
    knows_sigma = any(measure.sigma for measure in spec.measure)
    for key, systems in (("summary", spec.summary), ("assume", spec.assume)):
        if spec.design == "unpaired" and UNNAMED in systems:
            yield Breach((key,), f"an unpaired `{key}` has figures for each system.", "Write {old: {...}, new: {...}}.")
        if len({figures.is_proportion for figures in systems.values()}) > 1:
            yield Breach((key,), "one system is a mean and another a proportion.", "Describe them the same way.")
        for name, figures in systems.items():
            yield from _shape(spec, key, name, figures, knows_sigma)


def _shape(spec: Spec, key: str, name: str, figures: Figures, knows_sigma: bool) -> Iterator[Breach]:
    given = {field for field, value in figures if value is not None}
    is_summary, is_paired = key == "summary", spec.design == "paired"
    count = ["n"] if is_summary else []
    shapes = [[*count, "mean", "sd"], ["n", "successes"] if is_summary else ["proportion"]]
    optional = {"sd"} if knows_sigma else set()
    if is_paired and name == UNNAMED:
        shapes[1] = sorted(_TABLE)
        optional.add("baseline_mean")
    elif is_paired:
        shapes = [] if is_summary else shapes[1:]
    if not is_summary:
        optional.add("mean")
    if not any(
        set(shape) - optional <= given <= set(shape) | (optional if "sd" in shape else set()) for shape in shapes
    ):
        written = " or ".join("{" + ", ".join(shape) + "}" for shape in shapes)
        if is_paired and name != UNNAMED:
            written = "{" + ", ".join([*count, "mean", "sd"]) + "} of the differences, with no system names"
        yield Breach((key, name), f"these figures do not fit a {spec.design} `{key}`.", f"Write {written}.")
    elif (figures.successes or 0) > (figures.n or 0):
        yield Breach((key, name, "successes"), "there are more successes than trials.", "Check `n` and `successes`.")
    elif given >= _TABLE:
        cells = [getattr(figures, cell) for cell in _TABLE]
        if not sum(cells) or (is_summary and not all(cell.is_integer() for cell in cells)):
            yield Breach((key, name), "the four cells must count pairs.", "Write whole numbers, not all zero.")


def _run(spec: Spec) -> Iterator[Breach]:
    if spec.run is None:
        return
    paths = spec.data.get(UNNAMED, ())
    if len(paths) != 1 or "*" in paths[0] or "://" in paths[0] or not paths[0].casefold().endswith(".csv"):
        yield Breach(("data",), "`run` records into one CSV file.", "Set `data` to a path that ends in .csv.")
    commands = spec.run.commands
    if (len(commands) == 1) != (spec.design == "single"):
        cause = f"`run` has {len(commands)} command(s), but the design is {spec.design}."
        yield Breach(("run", "commands"), cause, "Give a single design one command and a comparison two or more.")
    for name in filter(None, [spec.baseline, *spec.candidate]):
        if name not in commands:
            key = "baseline" if name == spec.baseline else "candidate"
            yield Breach((key,), f"`run` has no command {quoted(name)}.", suggestion(name, commands, "commands"))
    if spec.run.until == "verdict" and spec.design == "single" and not spec.states_hypothesis:
        yield Breach(("run", "until"), "`until: verdict` needs a claim.", "Add a `hypothesis`.")


_RULES: list[tuple[Callable[[Spec], Iterator[Breach]], tuple[str, ...]]] = [
    (_measures, ("measure", "summary", "data")),
    (_methods, ("hypothesis", "measure")),
    (_systems, ("baseline",)),
    (_baseline, ("baseline", "candidate")),
    (_columns, ("pair_by", "run")),
    (_figures, ("measure",)),
    (_run, ("data", "hypothesis", "measure")),
]
