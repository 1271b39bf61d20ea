"""The planned n of each finding. Format 2 lists them by id, where format 1 mapped labels to them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from howsure.results import Finding, FindingId
from howsure.spec.dimensions import split_header

_MOST_LISTED = 5


def to_json(planned: Mapping[FindingId, int]) -> list[dict[str, Any]]:
    return [{**finding._asdict(), "group": dict(finding.group), "n": n} for finding, n in planned.items()]


def from_json(stored: Any, findings: Sequence[FindingId]) -> list[int | None]:
    """The planned n of each of today's findings. Raises LookupError, TypeError or ValueError if it is damaged."""
    if isinstance(stored, dict):
        by_label = {label: int(n) for label, n in stored.items()}
        return [by_label.get(label, by_label.get("")) for label in labels_of(findings)]
    planned = {_id_in(one): int(one["n"]) for one in stored}
    # Guesses may name no group or system. So a planned n goes by the parts that tell its finding from the others.
    parts = [at for at, values in enumerate(zip(*planned, strict=True)) if len(set(values)) > 1]
    by_parts = {tuple(finding[at] for at in parts): n for finding, n in planned.items()}
    return [by_parts.get(tuple(finding[at] for at in parts)) for finding in findings]


def _id_in(stored: Mapping[str, Any]) -> FindingId:
    finding = FindingId(*(stored[part] for part in FindingId._fields))
    return finding._replace(group=tuple(dict(finding.group).items()), systems=tuple(finding.systems))


def changed_sizes(planned: Sequence[int | None], findings: Sequence[Finding]) -> list[str]:
    labels = labels_of([finding.id for finding in findings])
    changed = []
    for finding, label, n in zip(findings, labels, planned, strict=True):
        if n not in (None, finding.count):
            subject = f"n of {label}" if label else "n"
            changed.append(f"{subject}: planned {n:,}, now {finding.count:,}")
    if len(changed) > _MOST_LISTED:
        changed[_MOST_LISTED:] = [f"n of {len(changed) - _MOST_LISTED:,} more findings"]
    return changed


def labels_of(findings: Sequence[FindingId]) -> list[str]:
    """Each finding by the parts that tell it from the others. A lone finding has an empty label.

    These are spelled as in howsure 0.1.0, and must not be reworded. Format 1 keyed its planned sizes by them. Stored
    results name a departure by them, and `verify` compares that.
    """
    if len(findings) == 1:
        return [""]
    by_measure = len({(one.measure, one.statistic) for one in findings}) > 1
    by_candidate = len({one.systems[-1] for one in findings if one.kind == "comparison"}) > 1
    return [_label(one, by_measure, by_candidate) for one in findings]


def _label(finding: FindingId, by_measure: bool, by_candidate: bool) -> str:
    parts = [_group_label(finding)] if finding.group else []
    if by_measure:
        parts.append(_quantity(finding))
    if by_candidate:
        parts += finding.systems[-1:]
    return ", ".join(filter(None, parts)) or _quantity(finding)


def _group_label(finding: FindingId) -> str:
    parts = [
        value if at == 0 and not value[0].isdigit() else f"{column}={value}"
        for at, (column, value) in enumerate(finding.group)
        if value
    ]
    return " ".join(parts) or "(blank)"


def _quantity(finding: FindingId) -> str:
    name = split_header(finding.measure)[0]
    if finding.statistic == "proportion":
        return name if re.search(r"rate|accuracy|share|proportion", name, re.I) else f"{name} rate"
    return f"{'typical' if finding.statistic == 'shift' else finding.statistic} {name}"
