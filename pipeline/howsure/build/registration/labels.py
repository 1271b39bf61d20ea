"""Findings' labels as howsure 0.1.0 spelled them. Do not reword them.

Format 1 keyed its planned sizes by these labels. Stored results name a departure by them, and `verify` compares that.
"""

import re
from collections.abc import Sequence

from howsure.results import FindingId
from howsure.spec.dimensions import split_header


def labels_of(findings: Sequence[FindingId]) -> list[str]:
    """Each by the parts that tell it from the others. A lone finding has an empty label."""
    if len(findings) == 1:
        return [""]
    by_measure = len({(one.measure, one.statistic) for one in findings}) > 1
    by_candidate = len({one.systems[-1] for one in findings if one.kind == "comparison"}) > 1
    return [_label(one, by_measure, by_candidate) for one in findings]


def _label(finding: FindingId, by_measure: bool, by_candidate: bool) -> str:
    parts = [_group(finding)] if finding.group else []
    if by_measure:
        parts.append(_quantity(finding))
    if by_candidate:
        parts += finding.systems[-1:]
    return ", ".join(filter(None, parts)) or _quantity(finding)


def _group(finding: FindingId) -> str:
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
