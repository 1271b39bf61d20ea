"""The project around a spec: which files belong to it, and what a run record calls them."""

import glob
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from howsure.files.locations import relative, run_record_of

_INSTALLED = ("pyvenv.cfg", "conda-meta")
_BUILD_MANIFEST = ".howsure-build.json"
_CACHES = ("__pycache__", "node_modules")


def _root_of(folder: Path) -> Path:
    """The git working tree; outside one, the folder that holds `specs/`, or else the spec's own."""
    above = [folder, *folder.parents]
    trees = [one for one in above if (one / ".git").exists()]
    studies = [one.parent for one in above if one.name == "specs"]
    return [*trees, *studies, folder][0]


def is_installed(folder: Path) -> bool:
    return any(os.path.exists(folder / marker) for marker in _INSTALLED)


def is_under(name: str, *folders: str) -> bool:
    return any(name == folder or name.startswith(folder + "/") for folder in folders)


class Project:
    """Names are relative to `folder`, where the commands run."""

    def __init__(self, folder: Path, data: Path, spec: Path | None) -> None:
        self.folder = folder.resolve()
        self.root = _root_of(self.folder)
        self._own = {os.path.realpath(path) for path in (data, run_record_of(data), spec) if path}

    def name(self, path: str | Path) -> str:
        """Links keep their own names, so that pointing one elsewhere is a change."""
        whole = self.folder / path
        short, real = os.path.normpath(whole), os.path.realpath(whole)
        is_alias = not Path(short).is_relative_to(self.root) and Path(real).is_relative_to(self.root)
        return relative(real if is_alias or os.path.realpath(short) != real else short, self.folder)

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / name))

    def holds(self, name: str) -> bool:
        """A virtual environment belongs to the machine, wherever it is kept."""
        path = self.path(name)
        between = [one for one in (path, *path.parents) if self.root in one.parents]
        return path.is_relative_to(self.root) and not any(map(is_installed, between))

    def is_input(self, name: str) -> bool:
        """False for devices, and for the spec and what `run` writes."""
        path = self.path(name)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return False
        real = os.path.realpath(path)
        return real not in self._own and not real.startswith(("/proc/", "/sys/"))

    def pattern(self, pattern: str) -> str:
        """A glob with no absolute path in it."""
        whole = os.path.expanduser(pattern)
        return self.name(whole) if os.path.isabs(whole) else whole

    def members(self, pattern: str) -> list[str]:
        """The files that a path, a folder or a glob stands for."""
        literal = os.path.exists(self.folder / pattern)
        matches = [pattern] if literal else glob.glob(pattern, root_dir=self.folder, recursive=True)
        names: list[str] = []
        for name in map(self.name, matches):
            if not self.path(name).is_dir():
                names += [name] if literal or not is_by_product(self.path(name)) else []
            elif "**" not in pattern or pattern.endswith("/"):
                names += self._walk(self.path(name))
        return sorted(filter(self.is_input, set(names)))

    def _walk(self, top: Path) -> Iterator[str]:
        for place, folders, files in os.walk(top):
            folders[:] = [one for one in folders if not one.startswith(".") and one not in _CACHES]
            folders[:] = [one for one in folders if not is_installed(Path(place, one))]
            for path in (Path(place, one) for one in files if not one.startswith(".")):
                if not is_by_product(path) and not self._is_another_study(path):
                    yield relative(path, self.folder)

    def _is_another_study(self, path: Path) -> bool:
        if path.suffix == ".csv":
            return run_record_of(path).exists()
        return path.suffix in (".yaml", ".yml") and path.parent == self.folder and self.folder.name == "specs"

    def ignored_by_git(self) -> list[str]:
        """Files and whole folders that a clone would lack. Only `howsure run` may ask, as this executes git."""
        words = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
        try:
            listed = subprocess.run(words, cwd=self.root, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return []
        return [relative(self.root / path, self.folder) for path in os.fsdecode(listed).split("\0") if path]


def is_by_product(path: Path) -> bool:
    """What howsure, Python or an editor leaves among the files that matter."""
    is_left_behind = re.search(r"(\.run\.json|\.registration\.json|~)$", path.name) or "__pycache__" in path.parts
    return bool(is_left_behind) or (path.parent / _BUILD_MANIFEST).exists()
