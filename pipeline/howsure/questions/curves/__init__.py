"""What does each system do at each setting? A regression with `fit: none`: curves, with no line through them.

A **setting** is one value of the column named by `against`. Each is read as a group of its own, so a **point**, one
system at one setting, is an ordinary estimate from `sampled/`, with any statistic. A **panel** is the curves of one
measure in one group.

    spec.py       the rules, and what a claim is about
    panels.py     cases to panels, in the order of their settings
    findings.py   `answer`: the points, and any comparisons that a claim asks for
    contrasts.py  whether one point is surely above another
    leads.py      who is first at each setting
    shapes.py     whether a curve rises, falls or turns
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from howsure.columns.needs import Needs
from howsure.errors import Advice, Setting, refusal
from howsure.questions import sampled
from howsure.questions.curves.spec import RULES, compares_with_baseline
from howsure.questions.regression import Regression
from howsure.questions.regression.spec import RegressionKeys, has_systems
from howsure.results import Analysis
from howsure.spec.keys import Measure, Spec
from howsure.units.cases import Measurements

#: The work grows with the square of the count of systems.
MOST_CURVES = 50


class Curves(Regression):
    name = "curves"
    rules = RULES

    def is_asked(self, spec: Spec) -> bool:
        return super().is_asked(spec) and spec.own(RegressionKeys).fit == "none"

    def needs(self, spec: Spec) -> Needs:
        is_compared = any(compares_with_baseline(spec, measure) for measure in spec.measure or [Measure()])
        return replace(
            sampled.needs(spec, partial(_each_and_every_pair, spec, is_compared), has_systems(spec)),
            has_baseline=is_compared or spec.baseline is not None,
            against=spec.own(RegressionKeys).against,
        )

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.curves.findings import answer

        return answer(self, measurements)


def _each_and_every_pair(spec: Spec, is_compared: bool, names: Sequence[str]) -> list[tuple[str, ...]]:
    """`names` open with the baseline, or with the data's first system if there is none."""
    has_baseline = is_compared or spec.baseline is not None
    drawn = dict.fromkeys(spec.candidate if spec.candidate and not has_baseline else names)
    if len(drawn) > MOST_CURVES:
        remedy = Advice("Choose some with ", Setting(candidate=None), " or ", Setting(where=None), ".")
        raise refusal(f"there are {len(drawn):,} systems, and curves take at most {MOST_CURVES}.", remedy)
    return [*combinations(drawn, 1), *combinations(drawn, 2)]
