"""What a covariate and a cap did to a finding."""

from howsure.caveats import Adjusted, Capped, CovariateDiffers
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.words import listed, several

_WORTHWHILE_SAVING = 0.01


def adjusted(presenter: FindingPresenter, caveat: Adjusted) -> str:
    opening, saved = f"The means are adjusted for {caveat.column} (CUPED)", 1 - caveat.variance_ratio
    if saved < _WORTHWHILE_SAVING:
        return f"{opening}. That saved no data, since it hardly predicts {presenter.finding.measure}."
    return f"{opening}, which gives the same precision from {min(saved, 0.99):.0%} fewer {several(presenter.sampled)}."


def covariate_differs(_: FindingPresenter, caveat: CovariateDiffers) -> str:
    means = " against ".join(numbers.plain(mean, 4) for mean in (caveat.candidate_mean, caveat.baseline_mean))
    return (
        f"{caveat.column} differs between the systems beyond chance ({means}), so no claim is supported. "
        "Check that it was measured before the experiment, and that the split was random."
    )


def capped(presenter: FindingPresenter, caveat: Capped) -> str:
    at = " ".join(filter(None, [numbers.plain(caveat.at, 6), presenter.finding.unit]))
    if caveat.quantile:
        at += f" (p{100 * caveat.quantile:g} of all the values)"
    if not any(one["capped"] for one in caveat.systems):
        return f"No value was above the cap of {at}."
    counts = listed([f"{one['capped']:,} of {one['total']:,} in {one['name']}" for one in caveat.systems], 5)
    return f"Values were capped at {at}: {counts}. The result says nothing of changes above the cap."
