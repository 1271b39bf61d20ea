"""What a covariate and a cap did to a finding."""

from howsure.caveats import Adjusted, CapHides, Capped, CovariateDiffers
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.words import listed, several

_WORTHWHILE_SAVING = 0.01
RAISE_THE_CAP = "Look at the largest values, and raise or remove the cap."
_HIDDEN = {
    "most_capped": "most values are above the cap",
    "uncapped_refutes": "the uncapped values break the claim",
    "excess_differs": "the part above the cap surely goes against the claim",
}


def adjusted(presenter: FindingPresenter, caveat: Adjusted) -> str:
    opening, saved = f"The means are adjusted for {caveat.column} (CUPED)", 1 - caveat.variance_ratio
    if presenter.finding.caveat(CovariateDiffers):
        return f"{opening}, which may have removed a real change."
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


def hidden_by_cap(presenter: FindingPresenter, caveat: CapHides) -> str:
    unit = presenter.finding.unit
    means = [" ".join(filter(None, [numbers.plain(mean, 4), unit])) for mean in reversed(caveat.uncapped_means)]
    return f"{_HIDDEN[caveat.reason]} (with no cap, the mean is {' against '.join(means)})"


def cap_hides(presenter: FindingPresenter, caveat: CapHides) -> str:
    return f"The capped values cannot support the claim, because {hidden_by_cap(presenter, caveat)}. {RAISE_THE_CAP}"
