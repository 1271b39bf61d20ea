"""The answer to: does the effect really differ between the segments?"""

from howsure.report import numbers
from howsure.report.wording.words import listed
from howsure.results import Analysis
from howsure.results.segments import Obstacle, SegmentTest

_OBSTACLES: dict[Obstacle, str] = {
    "withheld": "the data has a fault that could make or hide a difference; see the caveats",
    "sequential": "the test is not valid on data that is looked at as it grows",
    "overlapping": "some {sampled} are in several segments",
    "too_few": "fewer than two segments have enough {sampled} and an interval",
}


def answer(test: SegmentTest, analysis: Analysis, sampled: str) -> list[str]:
    """`sampled` is the plural noun for the units."""
    if test.obstacle:
        reason = _OBSTACLES[test.obstacle].format(sampled=sampled)
        return [f"Whether the effect differs by {test.column} is not tested, because {reason}."]
    left_out = [f"Too small or too uniform to be in that test: {listed(test.left_out, 5)}."] if test.left_out else []
    return [*_tested(test, analysis), *left_out]


def _tested(test: SegmentTest, analysis: Analysis) -> list[str]:
    assert test.p_value is not None
    alpha, count = 1 - analysis.confidence, len(analysis.models)
    p = numbers.p_value(test.p_value, alpha)
    if test.differs:
        how = " as an amount" if test.p_relative is None else ""
        return [f"The effect really differs by {test.column}{how}: the gaps are more than chance would give ({p})."]
    each = alpha / (1 if analysis.multiplicity == "none" else count)
    if test.p_value < alpha:
        p += f", which is not enough among {count:,} such tests"
    elif (test.p_absolute or 0) < each:
        return [f"The effect differs by {test.column} as an amount, but could be the same percentage in each ({p})."]
    elif test.p_relative is not None and test.p_relative < each:
        return [f"The effect differs by {test.column} as a percentage, but could be the same amount in each ({p})."]
    return [
        f"The data does not show that the effect differs by {test.column}: chance could give these gaps ({p}).",
        "Go by the overall result, even if one segment stands out.",
    ]


def family_sentence(analysis: Analysis, count: int) -> str:
    allowance = "do not allow for each other" if analysis.multiplicity == "none" else f"allow for all {count:,} of them"
    return f"Segments never decide the verdict. Their intervals {allowance}."
