"""Counting a command's instructions: with the processor's own counter where perf can read it, else with cachegrind."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from howsure.errors import refusal
from howsure.runner.execution.commands import Command
from howsure.runner.execution.executor import Executor

#: The kernel's own are left out, as cachegrind cannot see them and most users may not.
EVENT = "instructions:u"


class _Backend(NamedTuple):
    #: From a folder for its files, the words to put before a command.
    words: Callable[[Path], tuple[str, ...]]
    #: Finds each count in those files.
    pattern: re.Pattern[str]


def _perf(folder: Path) -> tuple[str, ...]:
    return "perf", "stat", "--field-separator=,", f"--event={EVENT}", f"--output={folder / 'count.perf'}", "--"


def _cachegrind(folder: Path) -> tuple[str, ...]:
    files = f"--cachegrind-out-file={folder / 'count.%p'}", f"--log-file={folder / 'log.%p'}"
    return "valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes", *files, "--"


PERF = _Backend(_perf, re.compile(r"^(\d+),", re.M))
CACHEGRIND = _Backend(_cachegrind, re.compile(r"^summary: (\d+)", re.M))


class InstructionCounter:
    def __init__(self, executor: Executor, folder: Path) -> None:
        self._folder = folder
        for counter in (PERF, CACHEGRIND):
            self._counter = counter
            if not executor.run(self.wrapped(Command(("/bin/sh", "-c", ":"))), None).status and self.count():
                return
        remedy = "Install it, as with `apt-get install valgrind` or `dnf install valgrind`, or measure time."
        raise refusal("counting instructions needs Valgrind, as perf cannot read this processor's counters.", remedy)

    def wrapped(self, command: Command) -> Command:
        """The command as it is to be run, once the last one's counts are cleared away."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        return command._replace(arguments=(*self._counter.words(self._folder), *command.arguments))

    def count(self) -> int:
        """Of the last command and all of its processes."""
        texts = (file.read_text(errors="replace") for file in self._folder.glob("count.*"))
        return sum(int(count) for text in texts for count in self._counter.pattern.findall(text))
