"""How does it scale? A slope or an exponent, the values that it predicts, and where two systems cross."""

from typing import Any

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.question import Question
from howsure.questions.regression.keys import RegressionKeys
from howsure.questions.regression.rules import RULES
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.spec.run import SYSTEM, Run
from howsure.units.cases import Measurements


class Regression(Question):
    name, designs, rules = "regression", ("regression",), RULES
    keys = RegressionKeys

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        only = next(iter(run.parameters)) if len(run.parameters) == 1 else None
        against = spec.own(RegressionKeys).against or only
        others = tuple(name for name in run.parameters if name.casefold() != (against or "").casefold())
        return {"against": against, "for_each": others, "compare_by": SYSTEM if len(run.systems) > 1 else None}

    def needs(self, spec: Spec) -> Needs:
        against = (spec.own(RegressionKeys).against or "",)
        # As a factor, each setting gets a warm-up of its own.
        return Needs.of_rows(TidyNeeds(factors=against if spec.warmup else (), numbers=against))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.regression.answering import answer

        return answer(self, measurements)
