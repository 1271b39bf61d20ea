"""How does it scale? A slope or an exponent, the values that it predicts, and where two systems cross.

A **setting** is one value of the column named by `against`, such as an input's size. A **sweep** is the points of one
measure, for one system in one group, over all its settings. Each sweep gets a straight line, through the logarithms
for a power law, and a claim is about its slope.

One line can hide a turn at the largest settings, which is where a claim about scaling would break. So the **top end**
is fitted again by itself, and rows that were lost there weigh more than others.

    spec.py       the keys and their rules
    sweeps.py     rows to sweeps, with what each lost or never reached
    fitting.py    a sweep with its line from `models/linear/`, and the caveats on that line
    naming.py     what to call a measure that has a column for each system
    findings.py   `answer`: slopes, predictions and crossings, which share the error rate
    planning.py   how many more measurements a slope needs
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.question import Question
from howsure.questions.regression.spec import RULES, RegressionKeys, has_system_columns
from howsure.questions.rules import Rule
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.spec.run import SYSTEM, Run
from howsure.units.cases import Measurements


class Regression(Question):
    name = "regression"
    designs = ("regression",)
    rules: ClassVar[Sequence[Rule]] = RULES
    keys = RegressionKeys

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        only = next(iter(run.parameters)) if len(run.parameters) == 1 else None
        against = spec.own(RegressionKeys).against or only
        others = tuple(name for name in run.parameters if name.casefold() != (against or "").casefold())
        return {"against": against, "for_each": others, "compare_by": (SYSTEM,) if len(run.systems) > 1 else ()}

    def needs(self, spec: Spec) -> Needs:
        against = (spec.own(RegressionKeys).against or "",)
        # As a factor, each setting gets a warm-up of its own.
        tidy = TidyNeeds(factors=against if spec.warmup else (), numbers=against)
        if has_system_columns(spec):
            tidy = replace(tidy, has_systems=True, has_baseline=spec.baseline is not None)
        return Needs.of_rows(tidy)

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.regression.findings import answer

        return answer(self, measurements)
