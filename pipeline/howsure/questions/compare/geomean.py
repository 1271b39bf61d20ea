"""One figure for a suite: the geometric mean of its groups' ratios (Fleming and Wallace 1986)."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from howsure.caveats import LikeEmpty
from howsure.models.geomean import across_groups, geometric_mean_change, log_bias, shared_noise
from howsure.questions.sampled.finding import Draft
from howsure.read import headers
from howsure.read.cells import is_value
from howsure.results import Bounds, Finding, Geomean
from howsure.spec.keys import Spec

_FEWEST_ACROSS = 3

Members = list[tuple[Draft, Finding]]


def geomeans(spec: Spec, drafts: Sequence[Draft], findings: Sequence[Finding]) -> Iterator[Geomean]:
    """One for each measure and candidate."""
    suites: dict[tuple[int, str], Members] = {}
    for draft, finding in zip(drafts, findings, strict=True):
        suites.setdefault((draft.case.measure, finding.systems[-1].name), []).append((draft, finding))
    for suite in suites.values():
        members, parts = _without_parts(suite)
        own = [finding for _, finding in members]
        if len(own) > 1 and any(map(_has_ratio, own)) and not any(map(_touches_zero, own)):
            yield replace(_geomean(spec, members), parts=parts)


def _without_parts(suite: Members) -> tuple[Members, tuple[Mapping[str, str], ...]]:
    """A part would count twice beside its whole. It keeps its own finding, so a gate still judges it."""
    wholes = {tuple(finding.group.items()) for _, finding in suite if _has_ratio(finding)}
    members, parts = [], []
    for draft, finding in suite:
        if draft.case.part_of and tuple(draft.case.part_of.items()) in wholes:
            parts.append(finding.group)
        else:
            members.append((draft, finding))
    return members, tuple(parts)


def _geomean(spec: Spec, members: Members) -> Geomean:
    used = [(draft, finding.change or 0.0) for draft, finding in members if _has_ratio(finding)]
    tail, samples = (1 - spec.level) / 2, [draft.noise for draft, _ in used]
    changes, first = [change for _, change in used], members[0][1]
    variances = _log_variances([draft for draft, _ in used], tail)
    is_keyed = bool(spec.cluster_by) or spec.design == "paired"
    sharing = shared_noise(samples, is_keyed) if spec.is_ordered else None
    # One process's luck may reach all of its benchmarks alike.
    between = 2 * statistics.fmean(draft.between_runs**2 for draft, _ in used)
    return Geomean(
        first.measure,
        first.statistic,
        first.systems[-1].name,
        len(used),
        *geometric_mean_change(changes, variances, tail, sharing, log_bias(samples), between),
        confidence=spec.level,
        left_out=tuple(finding.group for _, finding in members if not _has_ratio(finding)),
        across=Bounds(*across_groups(changes, tail)) if len(changes) >= _FEWEST_ACROSS else None,
        of_settings=_are_settings([finding.group for _, finding in members]),
    )


def _are_settings(groups: list[Mapping[str, str]]) -> bool:
    varying = [column for column in groups[0] if len({group[column] for group in groups}) > 1]
    if len(varying) != 1 or headers.is_counter(varying[0]):
        return False
    return all(is_value(group[varying[0]]) for group in groups)


def _log_variances(drafts: list[Draft], tail: float) -> list[tuple[float, float] | None]:
    """Within one process. A group that a coarse timer left constant adds no noise, but such groups alone bound nothing.

    Nor does a lone value add any, as all of its noise is the spread that is assumed between runs.
    """
    any_varies = not all(draft.within_process.is_constant for draft in drafts)
    return [
        (0.0, 1.0)
        if draft.rests_on_assumed_spread or (draft.within_process.is_constant and any_varies)
        else draft.within_process.log_ratio_variance(tail)
        for draft in drafts
    ]


def _has_ratio(finding: Finding) -> bool:
    return finding.change is not None and finding.change > -1


def _touches_zero(finding: Finding) -> bool:
    """A change to or from zero outweighs every other ratio, and a mean without it could point the wrong way."""
    if empty := finding.caveat(LikeEmpty):
        return empty.is_slower or empty.is_faster
    values = [system.value for system in finding.systems]
    return None not in values and values.count(0) == 1
