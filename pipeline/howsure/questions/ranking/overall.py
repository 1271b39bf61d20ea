"""Which test asks whether the systems of a ranking differ at all."""

import math
from collections.abc import Sequence

from howsure.caveats import Dependent, LostRows
from howsure.models import anova
from howsure.models.ranking import overall
from howsure.models.ranking.overall import RankSums, Tested
from howsure.numerics.series import Moments
from howsure.questions.ranking.spec import RankKeys
from howsure.questions.sampled.finding import Draft
from howsure.results import Finding
from howsure.results.anova import OneWayAnova
from howsure.results.ranking import AnyDifference
from howsure.spec.keys import Measure, Spec


def ranks_its_rows(measure: Measure) -> bool:
    """Whether a system with the better value on a key is the better system there. Not so for a ratio's numerator."""
    return measure.likely_statistic.is_typical_value and not measure.covariate


def any_difference(
    spec: Spec, drafts: Sequence[Draft], pairs: Sequence[Finding], ranks: RankSums | None
) -> AnyDifference | None:
    """Unpaired percentiles have no such test, and nor do pairs whose rows have no rank of their own."""
    first, measure = pairs[0], spec.measure[drafts[0].case.measure]
    if spec.design == "paired":
        if not ranks_its_rows(measure):
            return None
        kind, method, outcome = "friedman", "Friedman's test", overall.friedman(ranks) if ranks else None
    elif measure.likely_statistic.is_by_order:
        return None
    elif measure.is_share and not any(system.trials for draft in drafts for system in draft.samples.systems):
        kind, method, outcome = "chi_square", "chi-square test", _of_proportions(spec, drafts)
    else:
        kind, method, outcome = "anova", "Welch's analysis of variance", overall.welch_anova(_units(drafts))
    figures = outcome._asdict() if outcome and _is_plain_sample(spec, drafts, pairs) else {"p_value": None}
    return AnyDifference(kind=kind, measure=first.measure, group=first.group, method=method, **figures)


def one_way_anova(spec: Spec, drafts: Sequence[Draft], pairs: Sequence[Finding]) -> OneWayAnova | None:
    """The book's table, for unpaired means."""
    first, measure, units = pairs[0], spec.measure[drafts[0].case.measure], _units(drafts)
    if not spec.is_textbook or spec.design == "paired" or measure.is_share or measure.sigma or measure.exact:
        return None
    lacks_spread = any(one.n > 1 and math.isnan(one.m2) for one in units)
    if len(units) < 2 or lacks_spread or not _is_plain_sample(spec, drafts, pairs):
        return None
    rows = anova.one_way(" ".join(spec.compare_by) or "system", units)
    if rows[0].p_value is None:
        return None
    return OneWayAnova(
        kind="one_way_anova",
        measure=first.measure,
        group=first.group,
        p_value=rows[0].p_value,
        method="one-way analysis of variance",
        anova=rows,
    )


def _of_proportions(spec: Spec, drafts: Sequence[Draft]) -> Tested | None:
    return None if spec.cluster_by else overall.chi_square(_units(drafts))


def _units(drafts: Sequence[Draft]) -> list[Moments]:
    samples = {one.name: one for draft in drafts for one in draft.samples.systems if one.units.n}
    return [one.units for one in samples.values()]


def _is_plain_sample(spec: Spec, drafts: Sequence[Draft], pairs: Sequence[Finding]) -> bool:
    """The tests take independent units, all there, whose number was fixed. They cannot widen as the intervals do."""
    if spec.is_sequential or spec.own(RankKeys).folds or any(draft.between_runs for draft in drafts):
        return False
    return not any(pair.caveat(Dependent) or pair.caveat(LostRows) for pair in pairs)
