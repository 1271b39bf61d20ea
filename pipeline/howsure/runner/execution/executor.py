"""Running one command and measuring it."""

import json
import marshal
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from howsure.errors import refusal
from howsure.runner.execution.commands import Command
from howsure.runner.execution.environment import environment_in, without_repository
from howsure.runner.execution.scratch import scratch_folder
from howsure.spec.run import INSTRUCTIONS, OWN_TIME, WALL_TIME

if TYPE_CHECKING:
    from howsure.runner.execution.launcher import Measured

#: A command that prints more than this, and no JSON, has its output discarded unread from then on.
LONGEST_OUTPUT = 1 << 16
NOT_FOUND = 127


@dataclass(frozen=True)
class Execution:
    wall: float
    user: float = 0.0
    system: float = 0.0
    #: In bytes, or NaN if unknown.
    peak_memory: float = 0
    #: Negative for the signal that ended it.
    status: int = 0
    timed_out: bool = False
    #: The numbers in a last line of JSON.
    printed: Mapping[str, float] = field(default_factory=dict)
    errors: str = ""
    #: A peak below this may be that of the process that started it.
    memory_floor: int = 0
    #: How much of `wall` went in waiting for a core that another program held. None if that cannot be told.
    waited: float | None = None
    #: Only where they are the measure.
    instructions: int | None = None

    @property
    def own(self) -> float:
        return self.wall - (self.waited or 0.0)

    def columns(self) -> dict[str, float]:
        """All that it measured, by the column that records it."""
        times = {WALL_TIME: self.wall, OWN_TIME: self.own, "cpu_s": self.user + self.system}
        usage = {"user_s": self.user, "sys_s": self.system, "peak_memory_bytes": self.peak_memory}
        return {**self.extras, **times, **usage, "exit_status": self.status}

    @property
    def extras(self) -> Mapping[str, float]:
        """The numbers that not every command has."""
        return self.printed if self.instructions is None else {**self.printed, INSTRUCTIONS: self.instructions}


def on_one_clock(executions: Sequence[Execution]) -> list[Execution]:
    """The runs of one block, all on own time or all on wall time.

    If the waiting of one cannot be told, it would look slow beside another whose waiting was taken off.
    """
    if all(one.waited is not None for one in executions):
        return list(executions)
    return [replace(one, waited=None) for one in executions]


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
    """The real `Executor`. It sends each command to the launcher, and reads back what that measured."""

    def __init__(self, launcher: "subprocess.Popen[bytes]", folder: Path, scratch: Path) -> None:
        self._launcher, self._folder = launcher, folder
        self._output, self._errors = scratch / "output", scratch / "errors"
        self._environment = environment_in(folder)
        self._verbose: set[Command] = set()
        #: Those whose last run had one thread. They need no watching, which leaves them quite undisturbed.
        self._single_threaded: set[Command] = set()

    def run(self, command: Command, timeout: float | None) -> Execution:
        name, folder = command.arguments[0], command.checkout or self._folder
        inherited = without_repository(environment_in(folder)) if command.checkout else self._environment
        environment = inherited | dict(command.variables)
        program = _find_program(name, folder, environment)
        output = command.output or (Path(os.devnull) if command in self._verbose else self._output)
        if program is None:
            output.write_bytes(b"")
            return Execution(0.0, status=NOT_FOUND, errors=f"{name}: no such program, or it is not executable")
        places = os.path.abspath(folder), str(output), str(self._errors)
        is_watched = command.is_timed and command not in self._single_threaded
        # In the order of `Launcher.run`'s parameters.
        request = (
            program,
            list(command.arguments),
            environment,
            *places,
            timeout or 0.0,
            command.needs_memory,
            is_watched,
        )
        wall, user, system, peak, status, timed_out, floor, waited, has_threads = self._launch(marshal.dumps(request))
        if has_threads:
            self._single_threaded.discard(command)
        else:
            self._single_threaded.add(command)
        printed = printed_numbers(end_of(output, LONGEST_OUTPUT))
        if not printed and output.stat().st_size > LONGEST_OUTPUT:
            self._verbose.add(command)
        errors = end_of(self._errors, 4000).decode(errors="replace")
        return Execution(wall, user, system, peak, status, timed_out, printed, errors, floor, waited)

    def _launch(self, request: bytes) -> "Measured":
        assert self._launcher.stdin and self._launcher.stdout
        try:
            self._launcher.stdin.write(request)
            self._launcher.stdin.flush()
            measured: Measured = marshal.load(self._launcher.stdout)
        except (EOFError, BrokenPipeError):
            raise refusal("the process that starts the commands was killed.", "Run again to continue.") from None
        except KeyboardInterrupt:
            # The command must have ended before its checkout is removed.
            self._launcher.terminate()
            self._launcher.stdin.close()
            self._launcher.wait()
            raise
        return measured


def _find_program(name: str, folder: Path, environment: Mapping[str, str]) -> str | None:
    """As a shell in that folder, with that environment, would."""
    if "/" in name:
        return shutil.which(os.path.abspath(folder / name))
    entries = (os.path.abspath(folder / entry) for entry in os.get_exec_path(environment))
    return shutil.which(name, path=os.pathsep.join(entries))


def end_of(path: Path, size: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - size, 0))
        return stream.read()


@contextmanager
def processes(folder: Path) -> Iterator[Executor]:
    """Runs commands in `folder`. Leaving, for whatever reason, ends the one in progress with all its children."""
    script = Path(__file__).with_name("launcher.py")
    with (
        scratch_folder() as scratch,
        subprocess.Popen(
            [sys.executable, "-I", "-S", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,
        ) as launcher,
    ):
        try:
            executor = _Processes(launcher, folder, scratch)
            # The launcher's first command is a millisecond slow, which must not be charged to a system.
            executor.run(Command(("/bin/sh", "-c", ":")), None)
            yield executor
        finally:
            launcher.terminate()
