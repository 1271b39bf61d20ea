"""All of a study's findings together: their shared error rate, their geometric means and their verdict."""

from collections.abc import Iterator, Sequence

from howsure import verdict
from howsure.questions.goals import goals_of
from howsure.questions.sampled.finding import Draft
from howsure.questions.sampled.losses import loss_caveats
from howsure.questions.sampled.methods import Chooser
from howsure.reduce.cases import Measurements
from howsure.results import Analysis, Finding, Geomean
from howsure.spec.models import Spec, Stakes
from howsure.stats.geomean import geometric_mean_change, log_bias, shared_noise
from howsure.stats.methods.exact import NoInterval
from howsure.stats.multiplicity import adjustment


def analyse(measurements: Measurements) -> Analysis:
    """The numbers only; the report layer adds the words."""
    study, cases, spec = measurements.study, measurements.cases, measurements.study.spec
    alpha = 1 - spec.level
    smallest_tail = alpha / 2 / (1 if spec.multiplicity == "none" else len(cases))
    choosers = [Chooser(study, measure, smallest_tail) for measure in spec.measure]
    goals = [goals_of(study, position) for position in range(len(spec.measure))]
    drafts = [
        Draft(case, choosers[case.measure], goals[case.measure], loss)
        for case, loss in zip(cases, loss_caveats(spec, cases), strict=True)
    ]
    p_values = [draft.smaller_p() if spec.multiplicity == "fdr" else 1.0 for draft in drafts]
    shared_alpha, factors = adjustment(spec.multiplicity, p_values, alpha)
    findings = tuple(draft.finding(shared_alpha, factor) for draft, factor in zip(drafts, factors, strict=True))
    # Beside a stated claim, the `different` that other measures get by default is no claim of the study's.
    deciding = [finding for finding in findings if finding.has_stated_claim] or findings
    return Analysis(
        title=study.title,
        verdict=verdict.overall((finding.verdict, finding.verdict_alone) for finding in deciding),
        findings=findings,
        geomeans=tuple(_geomeans(spec, drafts, findings)),
        design=spec.design,
        confidence=spec.level,
        multiplicity=spec.multiplicity,
        sequential=spec.is_sequential,
        basis=measurements.basis,
        cluster_by=spec.cluster_by,
        description=spec.description,
        stakes=spec.confidence.model_dump() if isinstance(spec.confidence, Stakes) else None,
        implied=measurements.implied,
        rows=measurements.rows,
    )


def _geomeans(spec: Spec, drafts: Sequence[Draft], findings: Sequence[Finding]) -> Iterator[Geomean]:
    if spec.design == "single":
        return
    columns: dict[tuple[int, str], list[tuple[Draft, Finding]]] = {}
    for draft, finding in zip(drafts, findings, strict=True):
        columns.setdefault((draft.case.measure, finding.systems[1].name), []).append((draft, finding))
    tail = (1 - spec.level) / 2
    for (_, candidate), members in columns.items():
        changes = [(draft, finding, _change(draft, finding)) for draft, finding in members]
        used = [(draft.method, change) for draft, _, change in changes if change is not None]
        if len(members) < 2 or not used or any(_touches_zero(finding) for _, finding in members):
            continue
        # A group that a coarse timer left constant adds no noise, but such groups alone bound nothing.
        is_constant = [isinstance(method, NoInterval) and method.reason == "no_variation" for method, _ in used]
        any_varies = not all(is_constant)
        variances = [
            (0.0, 1.0) if constant and any_varies else method.log_ratio_variance(tail)
            for (method, _), constant in zip(used, is_constant, strict=True)
        ]
        samples = [draft.case.samples for draft, _, change in changes if change is not None]
        sharing = shared_noise(samples, is_keyed=bool(spec.cluster_by) or spec.design == "paired")
        value, low, high = geometric_mean_change(
            [change for _, change in used], variances, tail, sharing, log_bias(samples)
        )
        left_out = tuple(finding.group for _, finding, change in changes if change is None)
        first = members[0][1]
        yield Geomean(first.measure, first.statistic, candidate, len(used), value, low, high, spec.level, left_out)


def _touches_zero(finding: Finding) -> bool:
    """A change to or from zero outweighs every other ratio, and a mean without it could point the wrong way."""
    values = [system.value for system in finding.systems]
    return None not in values and values.count(0) == 1


def _change(draft: Draft, finding: Finding) -> float | None:
    """None where there is no ratio to take the logarithm of."""
    level = draft.method.level
    change = finding.relative.value if finding.relative else draft.method.effect.value / level if level > 0 else None
    return change if change is not None and change > -1 else None
