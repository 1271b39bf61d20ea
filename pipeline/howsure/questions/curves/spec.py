"""What a spec with `fit: none` may say, and what its claims are about."""

from collections.abc import Iterator

from howsure.errors import Advice, Setting
from howsure.questions.regression.spec import COMMON_RULES, RegressionKeys, has_systems
from howsure.questions.rules import Rule
from howsure.questions.sampled.rules import hypothesis_key, measure_breaches
from howsure.spec.hypothesis import WORDS
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach

#: These state no value for the measure itself, so among several systems they can only be about the baseline.
_ABOUT_A_BASELINE = (*WORDS, "no_worse_than", "within")


def compares_with_baseline(spec: Spec, measure: Measure) -> bool:
    """Any other claim is a limit that every point must keep."""
    hypothesis = measure.hypothesis or spec.hypothesis
    return hypothesis is not None and hypothesis.kind in _ABOUT_A_BASELINE and has_systems(spec)


def _no_line(spec: Spec) -> Iterator[Breach]:
    if spec.own(RegressionKeys).predict:
        remedy = Advice("Remove it, or use ", Setting(fit="line"), " or ", Setting(fit="power"), ".")
        yield Breach(("predict",), "a prediction needs a line, and `fit: none` draws none.", remedy)


def _measures(spec: Spec) -> Iterator[Breach]:
    for position, measure in enumerate(spec.measure or [Measure()]):
        yield from measure_breaches(spec, measure, position)
        for key in ("covariate", "cap"):
            if getattr(measure, key) is not None:
                yield Breach(("measure", position, key), f"`{key}` does not apply to curves.", "Remove it.")
        hypothesis = measure.hypothesis or spec.hypothesis
        if hypothesis and hypothesis.needs_direction and not has_systems(spec):
            cause = f"`{hypothesis.kind}` needs a baseline, and there is only one system."
            remedy = Advice("Add ", Setting(compare_by=None), ", or give a limit in ", Setting(less_than=None), ".")
            yield Breach(hypothesis_key(measure, position), cause, remedy)


RULES = (*COMMON_RULES, Rule(_no_line), Rule(_measures, ("measure", "hypothesis")))
