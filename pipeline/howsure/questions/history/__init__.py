"""When did it change? Each lasting change in each series of commits, and whether a recent one breaks the claim."""

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.history.keys import HistoryKeys, column_and_way
from howsure.questions.history.rules import RULES
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import ROW_ORDER, Spec
from howsure.units.cases import Measurements


class FindChanges(Question):
    name, designs, rules = "history", ("history",), RULES
    keys = HistoryKeys

    def needs(self, spec: Spec) -> Needs:
        order_by = spec.own(HistoryKeys).order_by
        labels = (column_and_way(order_by)[0],) if order_by and order_by != ROW_ORDER else ()
        return Needs.of_rows(TidyNeeds(labels=labels, is_history=True))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.history.answering import answer
        from howsure.questions.history.series import prepared

        return answer(self, prepared(measurements))
