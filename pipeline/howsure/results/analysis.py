"""The answer to a spec, and its JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Any, Literal

from howsure.caveats import Caveat
from howsure.results.findings import Finding, Geomean, Verdict
from howsure.results.history import History
from howsure.results.labels import Labels
from howsure.results.models import ModelTest
from howsure.results.ranking import Ranking
from howsure.results.segments import SEGMENT

RESULT_FORMAT = 1


@dataclass(frozen=True)
class Analysis:
    title: str
    verdict: Verdict | None
    #: By measure, then by group as first seen, then by candidate. Changes come newest and largest first.
    findings: tuple[Finding, ...]
    geomeans: tuple[Geomean, ...]
    design: str
    confidence: float
    multiplicity: str
    sequential: bool
    #: What the numbers rest on. With `assumptions` there is only a plan.
    basis: Literal["data", "summary", "assumptions"]
    cluster_by: tuple[str, ...] = ()
    description: str | None = None
    #: The loss and gain that the confidence was derived from.
    stakes: Mapping[str, float] | None = None
    #: Choices that the data's format made for the spec, in words.
    implied: tuple[str, ...] = ()
    #: Rows read, and those that `where`, the choice of systems and `warmup` set aside.
    rows: Mapping[str, int] = field(default_factory=dict)
    conclusion: str = ""
    #: howsure's version, the hashes of the spec and data, `machines`, `registrations`, `revisions` and `git_order`.
    provenance: Mapping[str, Any] = field(default_factory=dict)
    #: Which question the spec asked.
    question: str = "estimate"
    #: The independent unit, as a plural noun. None for runs.
    sampled: str | None = None
    #: The spec's, if it names one.
    method: str | None = None
    #: With `method: textbook`, the stated keys that adjust or widen all the same.
    beyond_the_book: tuple[str, ...] = ()
    history: History | None = None
    rankings: tuple[Ranking, ...] = ()
    models: tuple[ModelTest, ...] = ()
    #: What sentences and reports call the names in this JSON, where the spec has `labels` or a `timeout`.
    labels: Labels | None = None
    #: The version of this JSON, which is 1.
    format: int = RESULT_FORMAT

    @property
    def overall_findings(self) -> tuple[Finding, ...]:
        """Without those of segments, which decide nothing."""
        return tuple(finding for finding in self.findings if finding.kind != SEGMENT)

    @cached_property
    def family_size(self) -> int:
        """How many findings share the error rate."""
        return sum(finding.effect.method != "exact" for finding in self.findings)

    def models_of(self, finding: Finding) -> Sequence[ModelTest]:
        """Those of its measure and group."""
        return self._models_by_place.get((finding.measure, *finding.group.values()), ())

    @cached_property
    def _models_by_place(self) -> dict[tuple[str, ...], list[ModelTest]]:
        by_place: dict[tuple[str, ...], list[ModelTest]] = {}
        for model in self.models:
            by_place.setdefault((model.measure, *model.group.values()), []).append(model)
        return by_place

    def to_dict(self) -> dict[str, Any]:
        """The result JSON as plain Python values."""
        return {"format": self.format, **_plain(self)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"


@cache
def _json_fields(kind: Any) -> tuple[str, ...]:
    return tuple(member.name for member in fields(kind) if member.compare)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Caveat):
        return {"code": value.code, "details": _plain(value.details), "message": value.message}
    kind: Any = type(value)
    return {name: _plain(getattr(value, name)) for name in _json_fields(kind)}
