"""The record beside a data file of how its runs were taken."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from howsure.errors import refusal
from howsure.files.atomic import write_atomically
from howsure.read.tools.recorded_suite import RECORD_KEY, Suite
from howsure.runner.fingerprints.fingerprint import Fingerprint
from howsure.runner.revisions.revision import Revision
from howsure.spec.run import Run

RECORD_FORMAT = 1


@dataclass
class Record:
    procedure: dict[str, Any]
    machines: list[dict[str, Any]]
    #: None in a record from howsure 0.1.
    fingerprint: Fingerprint | None
    #: By system.
    revisions: dict[str, Revision] = field(default_factory=dict)
    suite: Suite | None = None

    def difference_from(self, run: Run) -> str | None:
        """How the spec's commands now differ, in words."""
        procedure = procedure_of(run)
        for key in procedure | self.procedure:
            if (was := self.procedure.get(key)) != procedure.get(key):
                then = f"no `{key}`" if was is None else f"`{key}: {json.dumps(was)}`"
                return f"it was measured with {then}, and the spec now differs"
        return None


def procedure_of(run: Run) -> dict[str, Any]:
    always = {"commands": run.systems, "shell": run.shell, "setup": run.setup, "prepare": run.prepare}
    if_set = {"revisions": run.revisions, "results": run.results, "env": run.env, "timeout": run.time_limit}
    return always | {key: value for key, value in if_set.items() if value}


def read_record(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > RECORD_FORMAT:
            raise refusal("a newer howsure wrote this record.", "Upgrade howsure.", str(path))
        fingerprint = Fingerprint.from_json(stored["measured"]) if "measured" in stored else None
        revisions = {name: Revision(**one) for name, one in dict(stored.get("revisions", {})).items()}
        suite = Suite.from_json(stored[RECORD_KEY]) if RECORD_KEY in stored else None
        machines = [dict(one) for one in stored["machines"]]
        return Record(dict(stored["procedure"]), machines, fingerprint, revisions, suite)
    except (OSError, ValueError, LookupError, TypeError):
        raise refusal("this record of a run is damaged.", "Restore it from version control.", str(path)) from None


def write_record(path: Path, record: Record) -> None:
    stored = {"format": RECORD_FORMAT, "procedure": record.procedure, "machines": record.machines}
    if record.fingerprint:
        stored["measured"] = record.fingerprint.to_json()
    if record.revisions:
        stored["revisions"] = {name: asdict(one) for name, one in record.revisions.items()}
    if record.suite:
        stored[RECORD_KEY] = record.suite.to_json()
    write_atomically(path, (json.dumps(stored, indent=2) + "\n").encode())


def describe_machine() -> dict[str, str | int]:
    """What a reader should know of the machine. Nothing in it names the machine or its user."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*:\s*(.+)$", cpuinfo.read_text(), re.M) if cpuinfo.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count() or 1,
        "memory": f"{memory / 2**30:.0f} GiB",
        "system": f"{platform.system()} {platform.release().partition('-')[0]} {platform.machine()}",
    }
