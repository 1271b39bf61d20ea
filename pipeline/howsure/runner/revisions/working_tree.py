"""What a path in the user's working tree is to the revisions: the code under test, or something that they share."""

import glob
import os
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from howsure.runner.fingerprints.project import is_installed
from howsure.runner.revisions import git
from howsure.runner.revisions.checkouts import Checkouts

#: How ELF and Mach-O programs begin.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_COMPILED_SUFFIXES = (".a", ".class", ".dll", ".jar", ".o", ".pyz", ".so", ".war", ".wasm", ".whl")
_SCRIPT_SUFFIXES = (".cjs", ".js", ".lua", ".mjs", ".php", ".pl", ".py", ".rb", ".sh")
PLACEHOLDERS = (".gitignore", ".gitkeep", ".keep", "README", "README.md")
_MOST_BYTES_TO_COPY = 1 << 20


class PathKind(Enum):
    #: Each revision has its own, or lacks it.
    TRACKED = auto()
    #: Untracked code. It was presumably built from the working tree, so no revision may use it.
    BUILT = auto()
    #: Small, and not added to git yet. It may find the code beside itself, so each checkout gets a copy.
    DRAFT = auto()
    #: Data, and other people's packages.
    SHARED = auto()


class WorkingTree:
    """Names are relative to its root."""

    def __init__(self, checkouts: Checkouts) -> None:
        self.root = checkouts.root
        tracked = {Path(name) for tree in (self.root, *checkouts.folders.values()) for name in git.tracked_in(tree)}
        self._not_ignored = set(map(Path, git.files_in(self.root)))
        # A folder that git keeps only by a placeholder is there for the untracked data in it.
        folders = {folder for name in tracked if name.name not in PLACEHOLDERS for folder in name.parents}
        self._tracked = {Path(), Path(".git"), *tracked, *folders}
        self._kinds: dict[Path, PathKind] = {}

    def name_of(self, path: Path) -> Path | None:
        """None outside the tree, and in a virtual environment. A tracked link is each revision's to follow."""
        here = Path("/")
        for part in path.parts[1:]:
            here = Path(os.path.normpath(here / part))
            if not (here.is_relative_to(self.root) and here.relative_to(self.root) in self._tracked):
                here = Path(os.path.realpath(here))
        if not here.is_relative_to(self.root):
            return None
        name = here.relative_to(self.root)
        is_environment = any(is_installed(self.root / one) for one in (name, *name.parents) if one not in self._tracked)
        return None if is_environment else name

    def kind_of(self, name: Path) -> PathKind:
        """As it was when first asked, so that what a command writes cannot move a path in the middle of a run."""
        if name not in self._kinds:
            self._kinds[name] = self._examine(name)
        return self._kinds[name]

    def _examine(self, name: Path) -> PathKind:
        if name in self._tracked:
            return PathKind.TRACKED
        if name.parts[0] == ".git":
            return PathKind.SHARED
        files = list(self.files_under(name))
        if not files and not os.path.lexists(self.root / name):
            return self.kind_of(name.parent)
        if glob.has_magic(str(name)) and not self._tracked.isdisjoint(files):
            return PathKind.TRACKED
        untracked = [one for one in files if one not in self._tracked]
        if any(map(self._is_built, untracked)):
            return PathKind.BUILT
        if not untracked or not self._not_ignored.issuperset(untracked):
            return PathKind.SHARED
        is_small = sum((self.root / one).lstat().st_size for one in untracked) <= _MOST_BYTES_TO_COPY
        return PathKind.DRAFT if is_small or any(is_script(self.root / one) for one in untracked) else PathKind.SHARED

    def files_under(self, name: Path) -> Iterator[Path]:
        """Of a file, a folder or a glob. A link counts as a file, and caches are left out."""
        matches = [str(name)] if os.path.lexists(self.root / name) else glob.glob(str(name), root_dir=self.root)
        for top in (self.root / one for one in matches):
            if top.is_symlink() or not top.is_dir():
                yield top.relative_to(self.root)
                continue
            for place, folders, files in os.walk(top):
                folders[:] = [one for one in folders if one not in (".git", "__pycache__")]
                links = [one for one in folders if os.path.islink(os.path.join(place, one))]
                yield from (Path(place, one).relative_to(self.root) for one in (*files, *links))

    def _is_built(self, name: Path) -> bool:
        path, is_ignored = self.root / name, name not in self._not_ignored
        if is_ignored and path.is_symlink() and self.name_of(path) in self._tracked:
            return True
        if "node_modules" in name.parts:
            return False
        is_compiled = path.suffix in _COMPILED_SUFFIXES or _start_of(path).startswith(_COMPILED)
        return is_compiled or (is_ignored and is_script(path))


def is_script(path: Path) -> bool:
    return path.suffix in _SCRIPT_SUFFIXES or _start_of(path).startswith(b"#!")


def _start_of(path: Path) -> bytes:
    """Only of what can be executed, since a folder of data may hold a million files."""
    if not os.access(path, os.R_OK | os.X_OK) or not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(4)
