"""Under a timeout: how many runs each system finished."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from howsure.caveats import LeftOut, TimedOut
from howsure.report import numbers
from howsure.report.grouping import grouped
from howsure.report.wording.words import joined, system_name
from howsure.results import Finding

_MOST_NAMED = 5


def finished_by(findings: Iterable[Finding]) -> dict[str, tuple[int, int]]:
    """Of one measure in one group: each system's finished runs and all its runs, as its fullest pair has them."""
    notes = filter(None, (finding.caveat(TimedOut) for finding in findings))
    counts = [system for note in notes for system in note.systems]
    fullest = {one["name"]: one for one in counts} | {one["name"]: one for one in sorted(counts, key=_total)}
    return {name: (one["finished"], one["total"]) for name, one in fullest.items()}


def _total(counts: Mapping[str, int]) -> int:
    return counts["total"]


def by_group(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those of the first measure that has a timeout."""
    timed = [finding for finding in findings if finding.caveat(TimedOut)]
    own = (one for one in timed if (one.measure, one.statistic) == (timed[0].measure, timed[0].statistic))
    return list(grouped(own, lambda one: tuple(one.group.values())).values())


def sentences(findings: Sequence[Finding]) -> list[str]:
    """As in: Within the timeout of 300 s, new finished 108 of 120 runs and old 98."""
    groups = by_group(findings)
    if not groups or not (note := groups[0][0].caveat(TimedOut)):
        return []
    finished: Counter[str] = Counter()
    runs: Counter[str] = Counter()
    for group in groups:
        for name, (count, total) in finished_by(group).items():
            finished[name] += count
            runs[name] += total
    within = f"Within the timeout of {numbers.plain(note.limit, 6)} {groups[0][0].unit or ''}".rstrip()
    if any(finding.caveat(LeftOut) for group in groups for finding in group):
        within += ", and not counting the rows left out"
    if finished == runs:
        return [f"{within}, every run finished."]
    if len(runs) == 1:
        return [f"{within}, {finished.total():,} of {runs.total():,} runs finished."]
    named = finished.most_common(_MOST_NAMED)
    clauses = []
    for at, (name, count) in enumerate(named):
        is_known = at and len(set(runs.values())) == 1
        out_of = "" if is_known else f" of {runs[name]:,}"
        clauses.append(
            f"{system_name(name)} {count:,}{out_of}" if at else f"{system_name(name)} finished {count:,}{out_of} runs"
        )
    if len(runs) > len(named):
        clauses.append("none of the others more")
    return [f"{within}, {joined(clauses)}."]
