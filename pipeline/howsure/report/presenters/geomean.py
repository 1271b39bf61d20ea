"""The geometric mean of a suite's ratios, as a total below its findings."""

from collections.abc import Sequence

from howsure.report import numbers
from howsure.report.numbers import Scale
from howsure.report.presenters.suite import Total
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import group_label, listed, plural, quantity
from howsure.results import Analysis, Finding, Geomean, Relative


def geomean_totals(analysis: Analysis, findings: Sequence[Finding], label: Labeller) -> list[Total]:
    """Those of the measures among these findings."""
    examples = {(finding.measure, finding.statistic): finding for finding in findings}
    return [
        _total(geomean, examples[geomean.measure, geomean.statistic], label)
        for geomean in analysis.geomeans
        if (geomean.measure, geomean.statistic) in examples
    ]


def _total(geomean: Geomean, example: Finding, label: Labeller) -> Total:
    change = Relative(geomean.value, geomean.low, geomean.high)
    scale = numbers.change_scale(change.value, change.low, change.high)
    left_out = [group_label(group) for group in geomean.left_out]
    return Total(
        name="geometric mean",
        macro="Geomean",
        of=label.joined("", quantity(geomean.measure, geomean.statistic), geomean.candidate),
        interval=change,
        scale=scale,
        sentence=_sentence(geomean, example, change, scale),
        remark=f"Left out for want of a ratio: {listed(left_out, 10)}." if left_out else "",
    )


def _sentence(geomean: Geomean, example: Finding, change: Relative, scale: Scale) -> str:
    bounds = f"{numbers.level(geomean.confidence)} interval {scale.span(change.low, change.high, True)}"
    if change.low == change.high:
        bounds = "no interval" if change.low is None else "exact"
    direction = "lower" if geomean.value < 0 else "higher"
    size = f"{scale.size(geomean.value)} {direction} than" if geomean.value else "equal to"
    return (
        f"By the geometric mean of {plural(geomean.groups, 'group')}, "
        f"the {quantity(geomean.measure, geomean.statistic)} of "
        f"{geomean.candidate} is {size} that of {example.systems[0].name} ({bounds})."
    )
