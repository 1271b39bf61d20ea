"""Which statistics, methods, claims and figures go together."""

from collections.abc import Iterator, Mapping

from howsure.errors import Advice, Setting, listing
from howsure.questions.rules import Rule
from howsure.spec.keys import UNNAMED, Figures, Measure, Spec
from howsure.spec.quantities import Mistake
from howsure.spec.study import Breach, KeyPath

#: What `method` may be, besides absent, for each family of statistic.
METHODS = {
    "mean": ("t", "textbook", "bootstrap"),
    "proportion": ("textbook", "wilson"),
    "percentile": ("bootstrap",),
    "shift": (),
}
SEQUENTIAL_FAMILIES = ("mean", "proportion", "percentile")
_TABLE = {"both", "neither", "baseline_only", "candidate_only"}


def measure_breaches(spec: Spec, measure: Measure, position: int, family: str | None) -> Iterator[Breach]:
    """The rules for one measure. They are checked again once the data has shown its unit and its kind."""
    yield from _own_keys(spec, measure, ("measure", position), family)
    if measure.combine:
        yield from _combining(spec, ("measure", position, "combine"), family)
    if family and spec.method and spec.method not in METHODS[family]:
        others = "".join(f" or {method}" for method in METHODS[family])
        remedy = Advice("Use the default (no ", Setting(method=None), f"){others}.")
        yield Breach(("method",), f"`method: {spec.method}` does not apply to a {family}.", remedy)
    if family and spec.is_sequential and family not in SEQUENTIAL_FAMILIES:
        remedy = Advice("Use a median, a mean or a proportion, or fix the sample size in advance.")
        yield Breach(("sequential",), f"there is no anytime-valid interval for a {family}.", remedy)
    hypothesis = measure.hypothesis or spec.hypothesis
    if hypothesis and hypothesis.is_one_sided and spec.level <= 0.5:
        remedy = Advice("Raise ", Setting(confidence=None), ".")
        yield Breach(("confidence",), "a one-sided claim needs a confidence above 50%.", remedy)


def _own_keys(spec: Spec, measure: Measure, own: KeyPath, family: str | None) -> Iterator[Breach]:
    if measure.success is not None and family != "proportion" and not measure.combine:
        remedy = Advice("Remove ", Setting(success=None), " or ", Setting(statistic=None), ".")
        yield Breach((*own, "success"), "`success` makes a proportion.", remedy)
    if measure.sigma and family != "mean":
        yield Breach((*own, "sigma"), "`sigma` applies only to a mean.", "Remove `sigma` or `statistic`.")
    if measure.sigma and (spec.method == "bootstrap" or spec.cluster_by or measure.exact):
        cause = "a known `sigma` cannot be combined with the bootstrap, `cluster_by` or `exact`."
        yield Breach((*own, "sigma"), cause, "Remove `sigma` to estimate the spread from the data.")


def _combining(spec: Spec, key: KeyPath, family: str | None) -> Iterator[Breach]:
    if not spec.cluster_by:
        remedy = Advice("Add ", Setting(cluster_by=None), " with the column that a cluster's rows share.")
        yield Breach(key, "`combine` turns each cluster into one value, and there are no clusters.", remedy)
    if family == "proportion":
        remedy = Advice("Use ", Setting(statistic="mean"), ", or remove ", Setting(combine=None), ".")
        yield Breach(key, "a cluster's sum or mean is a number, not a success or a failure.", remedy)


def hypothesis_key(measure: Measure, position: int) -> KeyPath:
    return ("measure", position, "hypothesis") if measure.hypothesis else ("hypothesis",)


def _measures(spec: Spec) -> Iterator[Breach]:
    figures = [*spec.summary.values()] or ([] if spec.data else [*spec.assume.values()])
    for position, measure in enumerate(spec.measure or [Measure()]):
        family = measure.family
        if figures:
            family = family or ("proportion" if figures[0].is_proportion else "mean")
            yield from _fits_figures(spec, position, family, figures[0])
        yield from measure_breaches(spec, measure, position, family)
        yield from _thresholds(spec, measure, position, family)
    if figures and len(spec.measure) > 1:
        yield Breach(("measure",), "figures describe one measure.", "Keep one measure, or use `data`.")


def _fits_figures(spec: Spec, position: int, family: str, figures: Figures) -> Iterator[Breach]:
    if (family == "proportion") != figures.is_proportion:
        cause = f"the measure is a {family}, but the figures are not."
        yield Breach(("measure", position), cause, "Give a mean `mean` and `sd`, and a proportion counts.")
    if spec.summary and (family in ("percentile", "shift") or spec.method == "bootstrap"):
        cause = "percentiles, `shift` and the bootstrap need the measurements themselves."
        yield Breach(("summary",), cause, "Use `data`, or the mean with the default method.")


def _thresholds(spec: Spec, measure: Measure, position: int, family: str | None) -> Iterator[Breach]:
    """Reports early what is wrong with the hypothesis whatever the data holds."""
    hypothesis = measure.hypothesis or spec.hypothesis
    if family and hypothesis and all(threshold.form in ("percent", "plain") for threshold in hypothesis.thresholds):
        try:
            hypothesis.claim(measure.unit, family == "proportion", spec.design == "single", measure.better or "lower")
        except Mistake as mistake:
            yield Breach(hypothesis_key(measure, position), mistake.cause, mistake.remedy)


def named_systems(spec: Spec) -> dict[str, Mapping[str, object]]:
    """The keys that name systems, each with its mapping."""
    keys: dict[str, Mapping[str, object]] = {"data": spec.data, "summary": spec.summary, "assume": spec.assume}
    return {key: systems for key, systems in keys.items() if systems and UNNAMED not in systems}


def _count_of_systems(spec: Spec) -> Iterator[Breach]:
    is_single = spec.design == "single"
    for key, systems in named_systems(spec).items():
        if (len(systems) == 1) != is_single:
            cause = f"`{key}` names {listing(systems)}, but the design is {spec.design}."
            yield Breach((key,), cause, "Give a single design one system and a comparison two or more.")
    if spec.run and (len(spec.run.systems) == 1) != is_single:
        kind = "revision" if spec.run.revisions else "command"
        cause = f"`run` has {len(spec.run.systems)} {kind}(s), but the design is {spec.design}."
        yield Breach(("run", f"{kind}s"), cause, f"Give a single design one {kind} and a comparison two or more.")


def _figures(spec: Spec) -> Iterator[Breach]:
    knows_sigma = any(measure.sigma for measure in spec.measure)
    for key, systems in (("summary", spec.summary), ("assume", spec.assume)):
        if spec.design == "unpaired" and UNNAMED in systems:
            yield Breach((key,), f"an unpaired `{key}` has figures for each system.", "Write {old: {...}, new: {...}}.")
        if len({figures.is_proportion for figures in systems.values()}) > 1:
            yield Breach((key,), "one system is a mean and another a proportion.", "Describe them the same way.")
        for name, figures in systems.items():
            yield from _shape(spec, key, name, figures, knows_sigma)


def _shapes(spec: Spec, is_summary: bool, name: str) -> list[list[str]]:
    """The sets of figures that fit: those of a mean, and those of a proportion."""
    of_mean = ["n", "mean", "sd"] if is_summary else ["mean", "sd"]
    of_proportion = ["n", "successes"] if is_summary else ["proportion"]
    if spec.design != "paired":
        return [of_mean, of_proportion]
    if name == UNNAMED:
        return [of_mean, sorted(_TABLE)]
    return [] if is_summary else [of_proportion]


def _shape(spec: Spec, key: str, name: str, figures: Figures, knows_sigma: bool) -> Iterator[Breach]:
    is_summary, is_paired = key == "summary", spec.design == "paired"
    may_lack = {"sd": knows_sigma, "baseline_mean": is_paired, "mean": not is_summary}
    optional = {field for field, is_optional in may_lack.items() if is_optional}
    given, shapes = {field for field, value in figures if value is not None}, _shapes(spec, is_summary, name)
    if any(_fits(given, set(shape), optional) for shape in shapes):
        yield from _counts((key, name), figures, is_summary)
        return
    written = " or ".join("{" + ", ".join(shape) + "}" for shape in shapes)
    if is_paired and name != UNNAMED:
        written = "{" + ", ".join(_shapes(spec, is_summary, UNNAMED)[0]) + "} of the differences, with no system names"
    yield Breach((key, name), f"these figures do not fit a {spec.design} `{key}`.", f"Write {written}.")


def _fits(given: set[str], shape: set[str], optional: set[str]) -> bool:
    return shape - optional <= given <= (shape | optional if "sd" in shape else shape)


def _counts(key: KeyPath, figures: Figures, is_summary: bool) -> Iterator[Breach]:
    if (figures.successes or 0) > (figures.n or 0):
        yield Breach((*key, "successes"), "there are more successes than trials.", "Check `n` and `successes`.")
    elif figures.both is not None:
        cells = [getattr(figures, cell) for cell in _TABLE]
        if not sum(cells) or (is_summary and not all(cell.is_integer() for cell in cells)):
            yield Breach(key, "the four cells must count pairs.", "Write whole numbers, not all zero.")


RULES = (Rule(_measures, ("measure", "summary", "data")), Rule(_count_of_systems), Rule(_figures, ("measure",)))
