"""Running one command and measuring it."""

import json
import marshal
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from howsure.errors import refusal
from howsure.runner.execution.commands import Command
from howsure.runner.execution.environment import environment_in

#: A command that prints more than this, and no JSON, has its output discarded unread from then on.
LONGEST_OUTPUT = 1 << 16
NOT_FOUND = 127


@dataclass(frozen=True)
class Execution:
    wall: float
    user: float = 0.0
    system: float = 0.0
    peak_memory: int = 0
    #: Negative for the signal that ended it.
    status: int = 0
    timed_out: bool = False
    #: The numbers in a last line of JSON.
    printed: Mapping[str, float] = field(default_factory=dict)
    errors: str = ""


class Executor(Protocol):
    def run(self, command: Command, timeout: float | None) -> Execution: ...


def printed_numbers(output: bytes) -> dict[str, float]:
    try:
        record = json.loads(output.rstrip().replace(b"\r", b"\n").rpartition(b"\n")[2])
        items = record.items() if isinstance(record, dict) else ()
        return {key: value + 0 for key, value in items if isinstance(value, int | float) and math.isfinite(value)}
    except (ValueError, RecursionError, OverflowError):
        return {}


class _Processes:
    def __init__(self, launcher: "subprocess.Popen[bytes]", folder: Path, scratch: Path) -> None:
        self._launcher, self._folder = launcher, folder
        self._output, self._errors = scratch / "output", scratch / "errors"
        self._environment = environment_in(folder)
        self._verbose: set[Command] = set()

    def run(self, command: Command, timeout: float | None) -> Execution:
        name = command.arguments[0]
        program = shutil.which(os.path.abspath(self._folder / name) if "/" in name else name)
        if program is None:
            return Execution(0.0, status=NOT_FOUND, errors=f"{name}: no such program, or it is not executable")
        output = Path(os.devnull) if command in self._verbose else self._output
        request = os.path.abspath(program), list(command.arguments), self._environment | dict(command.variables)
        assert self._launcher.stdin and self._launcher.stdout
        try:
            self._launcher.stdin.write(marshal.dumps((*request, str(output), str(self._errors), timeout or 0.0)))
            self._launcher.stdin.flush()
            wall, user, system, peak, status, timed_out = marshal.load(self._launcher.stdout)
        except (EOFError, BrokenPipeError):
            raise refusal("the process that starts the commands was killed.", "Run again to continue.") from None
        printed = printed_numbers(_end_of(output, LONGEST_OUTPUT))
        if not printed and output.stat().st_size > LONGEST_OUTPUT:
            self._verbose.add(command)
        errors = _end_of(self._errors, 4000).decode(errors="replace") if status else ""
        return Execution(wall, user, system, peak, status, timed_out, printed, errors)


def _end_of(path: Path, size: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - size, 0))
        return stream.read()


@contextmanager
def processes(folder: Path) -> Iterator[Executor]:
    """Runs commands in `folder`. Leaving, for whatever reason, ends the one in progress with all its children."""
    script = Path(__file__).with_name("launcher.py")
    with (
        tempfile.TemporaryDirectory(prefix="howsure-") as scratch,
        subprocess.Popen(
            [sys.executable, "-I", "-S", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,
        ) as launcher,
    ):
        try:
            executor = _Processes(launcher, folder, Path(scratch))
            # The launcher's first command is a millisecond slow, which must not be charged to a system.
            executor.run(Command(("/bin/sh", "-c", ":")), None)
            yield executor
        finally:
            launcher.terminate()
