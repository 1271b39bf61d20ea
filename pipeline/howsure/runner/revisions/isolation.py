"""Keeping each revision's commands to its own code. Two that ran the same code would pass every regression."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from howsure.errors import quoted, refusal
from howsure.runner.changes.project import Project
from howsure.runner.revisions.checkouts import Checkouts

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "NODE_PATH")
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

    def search_paths(self, system: str) -> dict[str, str]:
        """The caller's, with each folder of the working tree replaced by the checkout's."""
        return {
            name: os.pathsep.join(self._in_checkout(entry, system) for entry in os.environ[name].split(os.pathsep))
            for name in _SEARCH_PATHS
            if name in os.environ
        }

    def _in_checkout(self, entry: str, system: str) -> str:
        path = Path(os.path.realpath(entry))
        if not os.path.isabs(entry) or not self._is_in_working_tree(path):
            return entry
        return str(self._checkouts.folders[system] / path.relative_to(self._checkouts.root))

    def _is_in_working_tree(self, path: Path) -> bool:
        return path.is_relative_to(self._checkouts.root) and self._project.holds(str(path))

    def guarded(self, system: str, variables: Mapping[str, str]) -> dict[str, str]:
        """With those that make any Python load our `sitecustomize`."""
        return {
            **variables,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self._startup), variables.get("PYTHONPATH")])),
            "HOWSURE_WORKING_TREE": str(self._checkouts.root),
            "HOWSURE_CHECKOUT": str(self._checkouts.folders[system]),
            "HOWSURE_IMPORTS": str(self._notes),
        }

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
