"""When did it change? Each lasting change in each series of commits, and whether a recent one breaks the claim.

A **series** is one measure of one benchmark, with a value for each commit. It stays at a **level** until a **step**
takes it to another, and a departure that is soon over is a **spike**. Each step becomes a finding of kind `change`.

The claim is about the **window** of recent commits, and it is the series that is judged, not its steps: today's level
is set against the one before each recent step, so small steps add up and a reverted one does not count. A series that
surely breaks the claim has a **violation**. One that cannot support it has a **doubt**, from `caveats/history.py`.

The rows go through these in turn. The mathematics is in `models/change_points/`.

    spec.py         the keys and their rules
    ordering.py     which commit came first, from git (`ancestry`) or the data (`clues`, `ranks`, `dates`)
    machines.py     takes out what each machine adds (`machine_effects`)
    series.py       rows to series
    suite.py        takes out the noise that all the benchmarks share
    fitting.py      a series split into its levels
    judging.py      its verdict, from its steps, its `window`, and the `violations` that no step shows
    findings.py     `answer`: the findings and timelines
"""

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.history.spec import RULES, HistoryKeys, column_and_way
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import ROW_ORDER, Spec
from howsure.units.cases import Measurements


class FindChanges(Question):
    name = "history"
    designs = ("history",)
    rules = RULES
    keys = HistoryKeys

    def needs(self, spec: Spec) -> Needs:
        order_by = spec.own(HistoryKeys).order_by
        labels = (column_and_way(order_by)[0],) if order_by and order_by != ROW_ORDER else ()
        return Needs.of_rows(TidyNeeds(labels=labels, is_history=True))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.history.findings import answer
        from howsure.questions.history.series import prepared

        return answer(self, prepared(measurements))
