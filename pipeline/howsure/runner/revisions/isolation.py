"""Keeping each revision's commands to its own code. Two that ran the same code would pass every regression."""

import os
import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from howsure.errors import quoted, refusal
from howsure.runner.execution.commands import Command
from howsure.runner.execution.environment import environment_in, without_repository
from howsure.runner.fingerprints.project import Project
from howsure.runner.revisions import leaks
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.relocation import Relocation

_OWN_COPY = (
    "Have each checkout import its own: set `env: {PYTHONPATH: $PWD}` under `run` (or $PWD/src), "
    "or make a virtual environment in `setup`."
)


class Isolation:
    def __init__(self, checkouts: Checkouts, project: Project, scratch: Path) -> None:
        self._checkouts, self._project = checkouts, project
        self._startup, self._notes = scratch / "python", scratch / "imports"
        self._startup.mkdir()
        shutil.copy(Path(__file__).with_name("sitecustomize.py"), self._startup)
        self._checked: set[tuple[str, str]] = set()
        self._relocation = Relocation(checkouts)
        self._examined: set[Command] = set()

    def confined(self, system: str, command: Command) -> Command:
        """With the checkout in place of the working tree, in its arguments and in all its variables."""
        relocation, folder = self._relocation, self._checkouts.folders[system]
        inherited, own = without_repository(environment_in(folder)), dict(command.variables)
        # A home is where tools keep their settings, even if it is also a repository.
        variables = {
            name: value if name == "HOME" else relocation.relocated(value, system)
            for name, value in (inherited | own).items()
        }
        if "PATH" in variables:
            variables["PATH"] = os.pathsep.join(relocation.search_path(variables["PATH"].split(os.pathsep), system))
        confined = command._replace(
            arguments=tuple(relocation.relocated(word, system) for word in command.arguments),
            variables=tuple((name, value) for name, value in variables.items() if value != inherited.get(name)),
        )
        if confined not in self._examined:
            leaks.refuse_ways_back(relocation, system, confined, variables)
            self._examined.add(confined)
        return confined

    def _named_by(self, system: str, command: Command) -> list[Path]:
        """What a command, not yet confined, names in the working tree. Its program counts, if PATH leads there."""
        variables = dict(command.variables)
        program = shutil.which(command.arguments[0], path=variables.get("PATH")) or ""
        # Not the rest of a list that `env` only adds to, as in `bin:$PATH`.
        values = [value.replace(os.environ.get(name, ""), "") for name, value in variables.items()]
        return self._relocation.names_in([program, *command.arguments, *values], system)

    def setting_up(self, system: str, command: Command) -> AbstractContextManager[None]:
        return leaks.refusing_shared_writes(self._relocation, self._named_by(system, command))

    def check_builds(self, system: str, command: Command) -> None:
        """Once it has ended, since it may build what it names."""
        leaks.refuse_unbuilt(self._relocation, system, self._named_by(system, command))

    def _is_in_working_tree(self, path: Path) -> bool:
        return path.is_relative_to(self._checkouts.root) and self._project.holds(str(path))

    def guarded(self, system: str, command: Command) -> Command:
        """With the variables that make any Python load our `sitecustomize`."""
        variables = dict(command.variables)
        search = variables.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        variables |= {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self._startup), search])),
            "HOWSURE_WORKING_TREE": str(self._checkouts.root),
            "HOWSURE_CHECKOUT": str(self._checkouts.folders[system]),
            "HOWSURE_IMPORTS": str(self._notes),
        }
        return command._replace(variables=tuple(variables.items()))

    def check_imports(self, system: str) -> None:
        """Those of the command that has just ended."""
        if not self._notes.exists():
            return
        lines = os.fsdecode(self._notes.read_bytes()).splitlines()
        self._notes.unlink()
        for line in lines:
            module, _, file = line.partition("\t")
            if (system, line) not in self._checked and self._is_foreign(system, module, file):
                cause = f"the checkout of {quoted(system)} imported {module} from {file}, which is not its own code."
                raise refusal(cause, _OWN_COPY)
            self._checked.add((system, line))

    def _is_foreign(self, system: str, module: str, file: str) -> bool:
        own = self._checkouts.folders[system]
        path = Path(os.path.realpath(own / file))
        if path.is_relative_to(own) or module.partition(".")[0] in sys.stdlib_module_names:
            return False
        if self._is_in_working_tree(path) or any(map(path.is_relative_to, self._checkouts.folders.values())):
            return True
        # An installed copy of the project itself.
        places = (f"{module}/__init__.py", f"{module}.py")
        return any((folder / place).is_file() for folder in (own, own / "src") for place in places)
