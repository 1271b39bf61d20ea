"""How many replicates of every setting an effect needs."""

from howsure.models.factorial.contrast import Contrast
from howsure.planner import Accuracy, Goals, plan_without_interval
from howsure.questions.factorial.experiment import Experiment
from howsure.questions.sampled.goals import stated_accuracy
from howsure.results import Plan, finite


def accuracy_goals(experiment: Experiment) -> Goals:
    study = experiment.study
    goals = stated_accuracy(study, experiment.layout.measure)
    if goals.accuracy is None:
        return goals
    if experiment.is_log and not goals.accuracy_is_relative:
        raise study.error("accuracy", "on the logarithmic scale effects are percentages.", "Write one, such as 5%.")
    if goals.accuracy_is_relative and not _overall_mean(experiment):
        raise study.error("accuracy", "the mean is zero, so it has no percentage.", "Use the measure's unit.")
    return goals


def plan_of(experiment: Experiment, contrast: Contrast, goals: Goals, tail: float) -> Plan:
    """A percentage is of the overall mean."""
    mean, replicates = _overall_mean(experiment), experiment.replicates
    if not contrast.has_interval:
        return plan_without_interval(goals, mean)

    def half_width_at(planned: int) -> float:
        # That of a relative change is put in the measure's unit, as in every plan.
        half_width = contrast.half_width(tail, replicates, planned)
        return half_width * mean if experiment.is_log else half_width

    accuracy = Accuracy(goals, goals.target_at(mean), replicates, finite(half_width_at(replicates)))
    if experiment.noise.wander:
        # More of the same would only give the drift longer to wander.
        return accuracy.plan()
    return accuracy.plan(accuracy.search(half_width_at, fewest=min(replicates, 2)))


def _overall_mean(experiment: Experiment) -> float:
    return experiment.in_units(experiment.fit.mean)
