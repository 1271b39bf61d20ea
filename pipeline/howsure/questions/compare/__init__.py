"""Is it better? Each candidate against a baseline, in pairs or separately.

The findings come from `sampled/`. This package adds what only a comparison has: a check that users were split as
planned (`split.py`), the effect in each segment (`segments.py`), one figure for a whole suite (`geomean.py`), and a
second test of a suite's means, so that a slow tail cannot hide behind its medians (`tails.py`).
"""

from dataclasses import replace
from typing import Any

from howsure.columns.needs import Needs
from howsure.questions import sampled
from howsure.questions.compare import tails
from howsure.questions.compare.geomean import geomeans
from howsure.questions.compare.keys import CompareKeys
from howsure.questions.compare.rules import RULES, doubted_baseline
from howsure.questions.compare.segments import with_segments
from howsure.questions.compare.split import planned_split, with_split_checked
from howsure.questions.question import Collect, Question
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.spec.run import BLOCK, SYSTEM, Run
from howsure.spec.study import Study
from howsure.units.cases import Measurements


class Compare(Question):
    name, designs, rules = "compare", ("paired", "unpaired"), RULES
    keys = CompareKeys

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        defaults = super().run_defaults(spec, run) | {"compare_by": (SYSTEM,)}
        if not doubted_baseline(spec):
            defaults["baseline"] = next((name for name in run.systems if name not in spec.candidate), None)
        if spec.design == "paired":
            defaults["pair_by"] = (BLOCK,)
        return defaults

    def needs(self, spec: Spec) -> Needs:
        return sampled.needs(spec, cases=lambda names: [(names[0], name) for name in names[1:]], has_systems=True)

    def answer(self, measurements: Measurements) -> Analysis:
        spec = measurements.study.spec
        drafts = sampled.drafts(
            with_split_checked(measurements), spec.own(CompareKeys).folds, planned_split(measurements)
        )
        drafts, of_tails = tails.set_apart(spec, drafts)
        findings = sampled.findings(spec, drafts)
        analysis = self.analysis(measurements, [*findings, *tails.that_break_a_claim(spec, of_tails, findings)])
        return replace(analysis, geomeans=tuple(geomeans(spec, drafts, findings)))

    def broken_down(self, analysis: Analysis, study: Study, collect: Collect) -> Analysis:
        column = study.spec.own(CompareKeys).segment_by
        if column is None or analysis.basis != "data" or not analysis.findings:
            return analysis
        return with_segments(analysis, study, column, self.needs(study.spec), collect)
