"""An experiment's claim and accuracy, on the scale of its effects."""

from dataclasses import replace
from typing import NamedTuple

from howsure.questions.factorial.experiment import Experiment
from howsure.questions.sampled.goals import stated_claim
from howsure.results import Claim
from howsure.spec.quantities import Mistake


class Accuracy(NamedTuple):
    #: In the measure's unit or, on the logarithmic scale, as a relative change.
    width: float
    #: As the spec gave it, if that was a percentage.
    share: float | None


def claim_of(experiment: Experiment) -> Claim | None:
    """The rules allow only `different`, which means the same on either scale."""
    claim = stated_claim(experiment.study, experiment.layout.measure)
    return replace(claim, relative=experiment.is_log) if claim else None


def accuracy_of(experiment: Experiment) -> Accuracy | None:
    """On the linear scale a percentage is of the overall mean."""
    study, measure = experiment.study, experiment.measure
    accuracy = measure.accuracy or study.spec.accuracy
    if accuracy is None:
        return None
    try:
        width, is_relative = accuracy.resolve(measure.unit, False)
    except Mistake as mistake:
        raise study.error("accuracy", mistake.cause, mistake.remedy) from None
    if experiment.is_log:
        if not is_relative:
            raise study.error("accuracy", "on the logarithmic scale effects are percentages.", "Write one, such as 5%.")
        return Accuracy(width, width)
    if is_relative and not experiment.fit.mean:
        raise study.error("accuracy", "the mean is zero, so it has no percentage.", "Use the measure's unit.")
    return Accuracy(width * abs(experiment.fit.mean), width) if is_relative else Accuracy(width, None)
