"""Which factor matters? Each term's share of the variation, its effect, and the settings that could be best."""

from typing import Any

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.factorial.keys import FactorialKeys
from howsure.questions.factorial.rules import RULES, varied_by
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.spec.run import BLOCK, Run
from howsure.units.cases import Measurements


class Factorial(Question):
    name, designs, rules = "factorial", ("factorial",), RULES
    keys = FactorialKeys
    compares_settings = True

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        groups = set(map(str.casefold, spec.for_each))
        return {"factors": tuple(name for name in varied_by(run) if name.casefold() not in groups), "block_by": BLOCK}

    def needs(self, spec: Spec) -> Needs:
        keys = spec.own(FactorialKeys)
        return Needs.of_rows(TidyNeeds(factors=keys.factors, labels=(keys.block_by,) if keys.block_by else ()))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.factorial.answering import answer

        return answer(self, measurements)
