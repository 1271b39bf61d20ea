"""The record beside a data file of how its runs were taken."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.runner.changes.fingerprint import Fingerprint
from howsure.spec.run import Run

RECORD_FORMAT = 1


@dataclass
class Record:
    procedure: dict[str, Any]
    machines: list[dict[str, Any]]
    #: None in a record from howsure 0.1.
    fingerprint: Fingerprint | None

    def difference_from(self, run: Run) -> str | None:
        """How the spec's commands now differ, in words."""
        for key, now in procedure_of(run).items():
            if (was := self.procedure.get(key)) != now:
                then = f"no `{key}`" if was is None else f"`{key}: {json.dumps(was)}`"
                return f"it was measured with {then}, and the spec now differs"
        return None


def procedure_of(run: Run) -> dict[str, Any]:
    return {"commands": run.systems, "shell": run.shell, "setup": run.setup, "prepare": run.prepare}


def read_record(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > RECORD_FORMAT:
            raise refusal("a newer howsure wrote this record.", "Upgrade howsure.", str(path))
        fingerprint = Fingerprint.from_json(stored["measured"]) if "measured" in stored else None
        return Record(dict(stored["procedure"]), [dict(one) for one in stored["machines"]], fingerprint)
    except (OSError, ValueError, LookupError, TypeError):
        raise refusal("this record of a run is damaged.", "Restore it from version control.", str(path)) from None


def write_record(path: Path, record: Record) -> None:
    stored = {"format": RECORD_FORMAT, "procedure": record.procedure, "machines": record.machines}
    if record.fingerprint:
        stored["measured"] = record.fingerprint.to_json()
    write_atomically(path, (json.dumps(stored, indent=2) + "\n").encode())
