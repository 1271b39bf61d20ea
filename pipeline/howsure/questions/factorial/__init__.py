"""Which factor matters? Each term's share of the variation, its effect, and the settings that could be best.

A **factor** is a column that was varied, such as the cache's size, and its values are **levels**. A **setting** is one
level of each factor, and its repeats are **replicates**. A **term** is one factor or an interaction of several. An
**experiment** is one measure of one group.

A **block** is a day or a machine whose own effect is taken out. It is a **plot** if some factor never changes within
it, as a subject takes only one drug. That factor is then judged by how plots differ, not by how rows do.

    spec.py         the keys and their rules
    layout.py       rows to the settings, blocks and units of each experiment
    experiment.py   fits one with `models/factorial/`, and chooses the errors that its data can bear
    findings.py     `answer`: a finding for each effect, and a model that holds the terms
    planning.py     how many replicates an effect needs
"""

from typing import Any

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.factorial.spec import RULES, FactorialKeys, varied_by
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.spec.run import BLOCK, Run
from howsure.units.cases import Measurements


class Factorial(Question):
    name = "factorial"
    designs = ("factorial",)
    rules = RULES
    keys = FactorialKeys
    compares_settings = True

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        groups = set(map(str.casefold, spec.for_each))
        return {"factors": tuple(name for name in varied_by(run) if name.casefold() not in groups), "block_by": BLOCK}

    def needs(self, spec: Spec) -> Needs:
        keys = spec.own(FactorialKeys)
        return Needs.of_rows(TidyNeeds(factors=keys.factors, labels=(keys.block_by,) if keys.block_by else ()))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.factorial.findings import answer

        return answer(self, measurements)
