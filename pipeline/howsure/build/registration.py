"""Recording an analysis plan, and finding each later departure from it."""

import datetime
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from howsure.build.discovery import registration_of
from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.files.locations import portable
from howsure.report import numbers
from howsure.report.wording.labels import Labeller
from howsure.results import Analysis
from howsure.spec.hypothesis import Hypothesis
from howsure.spec.models import UNNAMED, Measure, Spec
from howsure.spec.quantities import Quantity
from howsure.spec.study import Study

REGISTRATION_FORMAT = 1
#: These cannot change a number or a verdict. `summary` is the data itself.
_NOT_DECISIVE = ("version", "title", "description", "summary", "assume")
_UNSET = "none"


def _said(value: Any) -> str:
    """One spelling for each meaning, so that 5% and 5.0 % are no departure. It is part of the stored format."""
    if isinstance(value, Quantity):
        suffix = {"plain": "", "percent": "%", "relative": "% relative", "points": "pp", "unit": f" {value.unit}"}
        return f"{value.number * (1 if value.form in ('plain', 'unit') else 100):.12g}{suffix[value.form]}"
    if isinstance(value, Hypothesis):
        return " ".join([value.kind, " and ".join(map(_said, value.thresholds))]).strip()
    if isinstance(value, Measure):
        settings = {key: item for key, item in value if item is not None and key not in ("column", "name")}
        return (value.column or value.name or "value") + (f" ({_said(settings)})" if settings else "")
    if hasattr(value, "model_fields_set"):
        return _said({key: item for key, item in value if item is not None})
    if isinstance(value, Mapping):
        return (
            ", ".join(f"{key} = {_said(item)}" if key != UNNAMED else _said(item) for key, item in value.items())
            or _UNSET
        )
    if isinstance(value, tuple | list):
        return ", ".join(map(_said, value)) or _UNSET
    if isinstance(value, float):
        return f"{value:.12g}"
    return _UNSET if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def plan_of(study: Study) -> dict[str, str]:
    spec = study.spec
    keys = {key: value for key, value in spec if key not in _NOT_DECISIVE}
    keys["data"] = {
        name: [portable(pattern, study.folder) for pattern in patterns] for name, patterns in spec.data.items()
    }
    keys["where"] = {column: sorted(values) for column, values in sorted(spec.where.items())}
    keys["confidence"] = numbers.level(spec.level)
    # The first system of a mapping is the baseline, so reordering one is a departure too.
    keys["baseline"] = spec.baseline or next((name for name in spec.data or spec.summary or spec.assume if name), None)
    return {key: _said(value) for key, value in keys.items()}


def _set_keys(spec: Spec) -> list[str]:
    """A registration lacks the keys that howsure gained after it was made. Those depart from it only once set."""
    return [
        key
        for key, value in spec
        if key not in _NOT_DECISIVE and value != Spec.model_fields[key].get_default(call_default_factory=True)
    ]


def _entries(path: Path) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > REGISTRATION_FORMAT:
            raise refusal("a newer howsure wrote this registration.", "Upgrade howsure.", str(path))
        return [
            entry
            | {"date": str(entry["date"]), "data_existed": bool(entry["data_existed"]), "plan": dict(entry["plan"])}
            | {"planned_n": {label: int(n) for label, n in entry["planned_n"].items()}}
            for entry in stored["entries"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise refusal("this registration is damaged.", "Restore it from version control.", str(path)) from None


def _labels(analysis: Analysis) -> list[str]:
    label = Labeller(analysis.findings)
    return [label(finding) if len(analysis.findings) > 1 else "" for finding in analysis.findings]


def register(study: Study, analysis: Analysis | None, data_existed: bool) -> dict[str, Any]:
    """Appends an entry. `analysis` is None where there is neither data nor a guess."""
    assert study.path
    planned = {}
    for label, finding in zip(_labels(analysis), analysis.findings, strict=True) if analysis else ():
        # `howsure run` and sequential studies decide their own size.
        if (n := max(finding.plan.n or 0, finding.plan.n_power or 0, finding.count)) and not (
            study.spec.run or study.spec.sequential
        ):
            planned[label] = n
    entry = {
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "data_existed": data_existed,
        "data": list(analysis.provenance.get("data", [])) if analysis else [],
        "plan": plan_of(study),
        "planned_n": planned,
    }
    path = registration_of(study.path)
    stored = {"format": REGISTRATION_FORMAT, "entries": [*_entries(path), entry]}
    write_atomically(path, (json.dumps(stored, indent=2, ensure_ascii=False) + "\n").encode())
    return entry


def departures(study: Study, analysis: Analysis) -> list[dict[str, Any]]:
    """For each registration, oldest first: when it was made, and how the study now differs."""
    entries = _entries(registration_of(study.path)) if study.path else []
    if not entries:
        return []
    plan, counts = plan_of(study), dict(zip(_labels(analysis), (f.count for f in analysis.findings), strict=True))
    found = []
    for entry in entries:
        registered = entry["plan"] | {key: _UNSET for key in _set_keys(study.spec) if key not in entry["plan"]}
        differing = [
            f"{key}: registered {was}, now {plan.get(key, _UNSET)}"
            for key, was in registered.items()
            if was != plan.get(key, _UNSET)
        ]
        planned = {label: entry["planned_n"].get(label, entry["planned_n"].get("")) for label in counts}
        sizes = [
            f"n{f' of {label}' * bool(label)}: planned {planned[label]:,}, now {count:,}"
            for label, count in counts.items()
            if planned[label] not in (None, count) and analysis.basis != "assumptions"
        ]
        sizes[5:] = [f"n of {len(sizes) - 5:,} more findings"] * (len(sizes) > 5)
        found.append({"date": entry["date"], "data_existed": entry["data_existed"], "departures": differing + sizes})
    return found
