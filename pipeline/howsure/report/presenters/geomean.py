"""The geometric mean of a suite's ratios, as a total below its findings."""

from collections.abc import Callable, Sequence

from howsure import statistics
from howsure.report import numbers
from howsure.report.numbers import ROUNDING_ERROR, Scale
from howsure.report.presenters.suite import Total
from howsure.report.wording.labels import Labeller
from howsure.report.wording.one_value import has_values_alone, is_gap
from howsure.report.wording.verbs import change_words
from howsure.report.wording.words import group_label, listed, plural, quantity, system_name
from howsure.results import Analysis, Finding, Geomean, Relative


def geomean_totals(analysis: Analysis, findings: Sequence[Finding], label: Labeller) -> list[Total]:
    """Those of the measures among these findings. Not of rates, where one near zero would outweigh the rest."""
    examples = {(finding.measure, finding.statistic): finding for finding in findings if not is_gap(finding)}
    return [
        _total(geomean, examples[geomean.measure, geomean.statistic], label)
        for geomean in analysis.geomeans
        if (geomean.measure, geomean.statistic) in examples and not statistics.named(geomean.statistic).is_share
    ]


def _total(geomean: Geomean, example: Finding, label: Labeller) -> Total:
    ends = (geomean.value, geomean.low, geomean.high)
    value, low, high = (0.0 if end and abs(end) < ROUNDING_ERROR else end for end in ends)
    change = Relative(value or 0.0, low, high)
    scale = numbers.change_scale(change.value, change.low, change.high)
    of = label.joined("", quantity(geomean.measure, geomean.statistic), geomean.candidate)
    return Total(
        name="geometric mean",
        macro="Geomean",
        of=of,
        interval=change,
        scale=scale,
        sentence="" if geomean.of_settings or geomean.groups < 2 else _sentence(geomean, example, change, scale),
        remark=_remark(geomean, of),
    )


def _remark(geomean: Geomean, of: str) -> str:
    """What the mean depends on or leaves out. Only the first sentence names it."""
    facts = []
    if geomean.of_settings:
        facts.append("depends on which settings were tried")
    elif (across := geomean.across) and across.high - across.low > ROUNDING_ERROR:
        scale = numbers.change_scale(geomean.value, across.low, across.high)
        scale = numbers.for_tables(Relative(geomean.value, across.low, across.high), scale)
        span = scale.span(across.low, across.high, True)
        these = "is of" if geomean.low is None and geomean.high is None else "has an interval for"
        facts.append(f"{these} these {geomean.groups:,} groups; for others like them it is {span}")
    if left_out := [group_label(group) for group in geomean.left_out]:
        facts.append(f"leaves out what has no ratio: {listed(left_out, 10)}")
    if parts := [group_label(group) for group in geomean.parts]:
        facts.append(f"leaves out the parts of other groups: {listed(parts, 10)}")
    if not facts:
        return ""
    name = f"The geometric mean of {of}" if of else "The geometric mean"
    return f"{name} {'. It '.join(facts)}."


def _sentence(geomean: Geomean, example: Finding, change: Relative, scale: Scale) -> str:
    """`example` is any finding of the same measure, which gives the words for a change in it."""
    words = change_words(example.measure, example.statistic, example.unit, example.better)
    names = system_name(geomean.candidate), system_name(example.systems[0].name)
    is_sure = _excludes_zero(change) or (change.value and has_values_alone(example))
    size: Callable[[float], str] = scale.size
    if change.low == change.high == 0:
        finding = f"the {quantity(example.measure, example.statistic)} is equal"
    elif is_sure and words.is_multiple(change.value):
        size = numbers.factor_of(change)
        finding = words.clause(words.multiple(change.value, size(change.value)), *names)
    elif is_sure:
        finding = words.clause(words.predicate(change.value, scale.size(change.value)), *names)
    else:
        finding = f"the data cannot tell whether {words.clause(words.verbs.either, *names)}"
    basis = plural(geomean.groups, "group")
    if geomean.left_out:
        basis += f", with {len(geomean.left_out):,} left out"
    return f"By the geometric mean of {basis}, {finding} ({_bounds(geomean, change, scale, size)})."


def _excludes_zero(change: Relative) -> bool:
    return (change.low or 0) > 0 or (change.high or 0) < 0


def _bounds(geomean: Geomean, change: Relative, scale: Scale, size: Callable[[float], str]) -> str:
    if change.low is None and change.high is None:
        return "no interval"
    if change.low == change.high:
        return "exact"
    heading = f"{numbers.level(geomean.confidence)} interval"
    if _excludes_zero(change) and change.low is not None and change.high is not None and change.low > -1:
        # The sentence has given the direction, so the ends need no sign.
        near, far = map(size, sorted((change.low, change.high), key=abs))
        return f"{heading} {near} to {far}"
    return f"{heading} {numbers.for_tables(change, scale).span(change.low, change.high, True)}"
