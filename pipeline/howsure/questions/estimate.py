"""How large is it? One system's mean, proportion, percentile or shift, perhaps against a limit."""

from collections.abc import Iterator

from howsure.columns.needs import Needs
from howsure.errors import Advice, Setting
from howsure.questions import sampled
from howsure.questions.question import Question
from howsure.questions.rules import Rule
from howsure.questions.sampled.rules import RULES, hypothesis_key
from howsure.results import Analysis
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach
from howsure.units.cases import Measurements


def _no_comparison(spec: Spec) -> Iterator[Breach]:
    for key in ("compare_by", "baseline", "candidate"):
        if getattr(spec, key):
            remedy = Advice(
                "Use a paired or unpaired design, or ", Setting(for_each=None), " to estimate each system on its own."
            )
            yield Breach((key,), f"`{key}` belongs to a comparison, and the design is single.", remedy)
    for position, measure in enumerate(spec.measure or [Measure()]):
        hypothesis = measure.hypothesis or spec.hypothesis
        if hypothesis and hypothesis.needs_direction:
            cause = f"`{hypothesis.kind}` needs a baseline, and a single design has none."
            remedy = Advice(
                "Give a second system's data, in a paired or unpaired design, or a limit: {less_than: 200}."
            )
            yield Breach(hypothesis_key(measure, position), cause, remedy)


def _claim_where_needed(spec: Spec) -> Iterator[Breach]:
    if spec.power and not spec.states_hypothesis:
        yield Breach(("power",), "`power` needs a claim to support.", "Add a `hypothesis`.")
    if spec.run and spec.run.until == "verdict" and not spec.states_hypothesis:
        yield Breach(("run", "until"), "`until: verdict` needs a claim.", "Add a `hypothesis`.")


class Estimate(Question):
    name, designs = "estimate", ("single",)
    rules = (*RULES, Rule(_no_comparison), Rule(_claim_where_needed, ("hypothesis", "measure")))

    def needs(self, spec: Spec) -> Needs:
        return sampled.needs(spec, cases=lambda names: [(names[0],)], has_systems=False)

    def answer(self, measurements: Measurements) -> Analysis:
        return self.analysis(measurements, sampled.findings(measurements.study.spec, sampled.drafts(measurements)))
