"""The planned n of each finding. Format 2 lists them by id, where format 1 mapped labels to them."""

from collections.abc import Mapping, Sequence
from typing import Any

from howsure.build.registration.labels import labels_of
from howsure.results import Finding, FindingId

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
    changed = [
        f"{f'n of {label}' if label else 'n'}: planned {n:,}, now {finding.count:,}"
        for finding, label, n in zip(findings, labels, planned, strict=True)
        if n not in (None, finding.count)
    ]
    if len(changed) > _MOST_LISTED:
        changed[_MOST_LISTED:] = [f"n of {len(changed) - _MOST_LISTED:,} more findings"]
    return changed
