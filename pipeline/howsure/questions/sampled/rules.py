"""Which claims and figures fit a study of one or two samples. `abilities.py` has what fits each statistic."""

from collections.abc import Iterator, Mapping

from howsure.errors import Advice, Setting, listing
from howsure.questions.rules import Rule
from howsure.questions.sampled import abilities
from howsure.spec.keys import UNNAMED, Figures, Measure, Spec
from howsure.spec.quantities import Mistake
from howsure.spec.study import Breach, KeyPath
from howsure.statistics import MEAN, PROPORTION, Statistic

_TABLE = {"both", "neither", "baseline_only", "candidate_only"}


def measure_breaches(spec: Spec, measure: Measure, position: int) -> Iterator[Breach]:
    """The rules for one measure. They are checked again once the data has shown its unit and its kind."""
    own = ("measure", position)
    yield from abilities.breaches(spec, measure, position)
    if measure.sigma and (spec.method == "bootstrap" or spec.cluster_by or measure.exact):
        cause = "a known `sigma` cannot be combined with the bootstrap, `cluster_by` or `exact`."
        yield Breach((*own, "sigma"), cause, "Remove `sigma` to estimate the spread from the data.")
    if measure.combine and not spec.cluster_by:
        remedy = Advice("Add ", Setting(cluster_by=None), " with the column that a cluster's rows share.")
        cause = "`combine` turns each cluster into one value, and there are no clusters."
        yield Breach((*own, "combine"), cause, remedy)
    hypothesis = measure.hypothesis or spec.hypothesis
    if hypothesis and hypothesis.is_one_sided and spec.level <= 0.5:
        remedy = Advice("Raise ", Setting(confidence=None), ".")
        yield Breach(("confidence",), "a one-sided claim needs a confidence above 50%.", remedy)


def hypothesis_key(measure: Measure, position: int) -> KeyPath:
    return ("measure", position, "hypothesis") if measure.hypothesis else ("hypothesis",)


def _measures(spec: Spec) -> Iterator[Breach]:
    figures = [*spec.summary.values()] or ([] if spec.data else [*spec.assume.values()])
    for position, measure in enumerate(spec.measure or [Measure()]):
        if figures:
            statistic = measure.known_statistic or (PROPORTION if figures[0].is_proportion else MEAN)
            measure = measure.model_copy(update={"statistic": statistic.name})
            yield from _fits_figures(spec, position, statistic, figures[0])
        yield from measure_breaches(spec, measure, position)
        yield from _thresholds(spec, measure, position)
    if figures and len(spec.measure) > 1:
        yield Breach(("measure",), "figures describe one measure.", "Keep one measure, or use `data`.")


def _fits_figures(spec: Spec, position: int, statistic: Statistic, figures: Figures) -> Iterator[Breach]:
    if statistic.can_be_guessed and statistic.is_share != figures.is_proportion:
        cause = f"the measure is a {statistic.name}, but the figures are not."
        yield Breach(("measure", position), cause, "Give a mean `mean` and `sd`, and a proportion counts.")
    if spec.summary and spec.method == "bootstrap":
        yield Breach(
            ("summary",), "the bootstrap needs the measurements themselves.", "Use `data`, or remove `method`."
        )


def _thresholds(spec: Spec, measure: Measure, position: int) -> Iterator[Breach]:
    """Reports early what is wrong with the hypothesis whatever the data holds."""
    hypothesis = measure.hypothesis or spec.hypothesis
    if not (hypothesis and measure.known_statistic):
        return
    if all(threshold.form in ("percent", "plain") for threshold in hypothesis.thresholds):
        try:
            hypothesis.claim(measure.unit, measure.is_share, spec.design == "single", measure.better or "lower")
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
