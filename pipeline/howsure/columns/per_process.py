"""What stands for each process of a recorded suite: the mean of its samples, their median, or another statistic."""

from collections.abc import Sequence
from typing import Any, ClassVar

from howsure.columns import names
from howsure.errors import Advice, Setting
from howsure.read import tools
from howsure.read.tools.recorded_suite import SuiteConvention, column_of, statistic_within
from howsure.spec.keys import Measure
from howsure.spec.study import Study

_ONLY_MEANS = "each process counts by its mean, as only that was recorded; `howsure run --fresh` records its median"


class WithTail(Measure):
    """A measure by the processes' means, beside the same one by their medians. It is shown if it breaks a claim."""

    SUFFIX: ClassVar[str] = " with its slow tail"


def measures(study: Study, chosen: Sequence[Measure], tool: SuiteConvention) -> tuple[tuple[Measure, ...], list[str]]:
    """Each with the column that holds its statistic, and anything to be said of them."""
    found, tails, said = [], [], []
    for measure in chosen:
        statistic = _statistic(study, measure, tool)
        if statistic == "median" and statistic not in tool.statistics:
            said.append(_ONLY_MEANS)
        column = column_of(measure.column or "", statistic)
        # Where each process had one sample, that is every statistic of it.
        if all(known.column != column for known in tool.measures):
            found.append(measure)
            continue
        found.append(_from_column(measure, column, statistic))
        if statistic_within(measure) is None:
            said.append(f"per_process: {statistic} (of each process's samples)")
            tails += _with_tail(study, measure)
    return (*found, *tails), list(dict.fromkeys(said))


def _statistic(study: Study, measure: Measure, tool: SuiteConvention) -> str:
    """The one that the spec asks for. Otherwise the median for a microbenchmark's times, and the mean for the rest."""
    stated = study.spec.run.per_process if study.spec.run else None
    own = statistic_within(measure)
    if own and stated not in (None, own):
        cause = (
            f"`statistic: {measure.statistic}` is taken within each process, which leaves `per_process` nothing to do."
        )
        raise study.error(("run", "per_process"), cause, Advice("Remove ", Setting(per_process=None), "."))
    wanted = own or stated
    if wanted not in (None, "mean", *tool.statistics) and own != "median":
        cause = f"the {wanted} of each process was not recorded."
        raise study.error("measure", cause, "Measure again with `howsure run --fresh`.")
    if wanted:
        return wanted
    # Another program that takes the core for a moment spoils a few samples. That moves their mean, not their median.
    is_timed_work = tools.is_repeated_work(tool.tool) and names.is_time_or_speed(measure.label, measure.unit)
    return "median" if is_timed_work and "median" in tool.statistics else "mean"


def _from_column(measure: Measure, column: str, statistic: str) -> Measure:
    """The measure, read from the column that holds this statistic of each process."""
    if measure.likely_statistic.quantile in (None, 0.5):
        return measure.model_copy(update={"column": column, "name": measure.label})
    # A percentile of the processes' percentiles would be another thing, so they are averaged.
    return measure.model_copy(update={"column": column, "name": f"{statistic} {measure.label}", "statistic": "mean"})


def _with_tail(study: Study, measure: Measure) -> list[Measure]:
    """The measure by its means too, if it has a claim. A median is blind to a call that is slow one time in ten."""
    spec = study.spec
    has_claim = measure.hypothesis or spec.hypothesis
    is_comparison = spec.design in ("paired", "unpaired") and not getattr(spec, "rank", False)
    if not (has_claim and is_comparison):
        return []
    keys: dict[str, Any] = dict(measure) | {"name": measure.label + WithTail.SUFFIX}
    return [WithTail.model_construct(**keys)]
