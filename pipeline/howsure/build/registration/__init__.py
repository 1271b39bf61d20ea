"""Recording an analysis plan, and finding each later departure from it.

A plan that is chosen after seeing the data can be made to show almost anything. So `howsure register` stores the keys
that decide the analysis (`plan.py`) and the planned size of each finding (`sizes.py`), in a file beside the spec. A
**departure** is any difference from those, and every report lists them.

Entries are only ever added. Later versions must read them as they were meant, so no spelling here may change.
"""

import datetime
import json
from pathlib import Path
from typing import Any

from howsure.build.discovery import registration_of
from howsure.build.registration import sizes
from howsure.build.registration.plan import changed_keys, plan_of
from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.results import Analysis
from howsure.spec.study import Study

REGISTRATION_FORMAT = 2


def _entries(path: Path) -> list[dict[str, Any]]:
    """As they were stored, each in the format of the howsure that made it."""
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > REGISTRATION_FORMAT:
            raise refusal("a newer howsure wrote this registration.", "Upgrade howsure.", str(path))
        for entry in stored["entries"]:
            entry.update(date=str(entry["date"]), data_existed=bool(entry["data_existed"]), plan=dict(entry["plan"]))
            sizes.from_json(entry["planned_n"], [])
        return list(stored["entries"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise refusal("this registration is damaged.", "Restore it from version control.", str(path)) from None


def register(study: Study, analysis: Analysis | None, data_existed: bool) -> list[int]:
    """Appends an entry, and gives the planned sizes. `analysis` is None where there is neither data nor a guess."""
    assert study.path
    # `howsure run` and sequential studies decide their own size, and a history is meant to grow.
    is_open_ended = study.spec.run or study.spec.sequential
    findings = analysis.overall_findings if analysis and not (is_open_ended or analysis.history) else ()
    planned = {one.id: n for one in findings if (n := max(one.plan.n or 0, one.plan.n_power or 0, one.count))}
    entry = {
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "data_existed": data_existed,
        "data": list(analysis.provenance.get("data", [])) if analysis else [],
        "plan": plan_of(study),
        "planned_n": sizes.to_json(planned),
    }
    path = registration_of(study.path)
    stored = {"format": REGISTRATION_FORMAT, "entries": [*_entries(path), entry]}
    write_atomically(path, (json.dumps(stored, indent=2, ensure_ascii=False) + "\n").encode())
    return list(planned.values())


def departures(study: Study, analysis: Analysis) -> list[dict[str, Any]]:
    """For each registration, oldest first: when it was made, and how the study now differs."""
    found = []
    for entry in _entries(registration_of(study.path)) if study.path else []:
        changes = changed_keys(entry["plan"], study)
        if analysis.basis != "assumptions":
            planned = sizes.from_json(entry["planned_n"], [finding.id for finding in analysis.overall_findings])
            changes += sizes.changed_sizes(planned, analysis.overall_findings)
        found.append({"date": entry["date"], "data_existed": entry["data_existed"], "departures": changes})
    return found
