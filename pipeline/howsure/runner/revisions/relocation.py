"""Pointing each revision's commands at its own checkout, wherever they name the user's working tree."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from howsure.errors import refusing_os_errors
from howsure.runner.revisions import git
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.working_tree import PLACEHOLDERS, PathKind, WorkingTree

_START = re.compile(
    r"""
    \$\{?\w+\}?"                                      # Passed over, as a slash after "$HOME" starts no path.
    | (?: (?<![\w/.~*})-]) (?:-[A-Za-z]+)? | :// )    # It may follow an option, as in -I/src, or be in a file:// URL.
      (?P<path> /(?!/) | (?:\./)?\.\./ )
    """,
    re.VERBOSE,
)
_BREAK = re.compile(r"""[\s:,;=<>|&()\[\]{}'"`$\\]|\Z""")
_SLASH_OR_BREAK = re.compile(f"/|{_BREAK.pattern}")
_LONGEST_PATH = 4096


class Relocation:
    def __init__(self, checkouts: Checkouts) -> None:
        self.tree, self.folders = WorkingTree(checkouts), checkouts.folders
        # Every run asks the same of these, and they read the disk.
        self._mentions, self._links_in = cache(self._find_mentions), cache(self._find_links)
        self._supplied: set[tuple[Path, str]] = set()
        for system in self.folders:
            self._mend_links(system)

    def _mend_links(self, system: str) -> None:
        """A link that was committed with an absolute path leads back to the working tree."""
        for link in (self.folders[system] / name for name in git.files_in(self.folders[system])):
            if link.is_symlink() and os.path.isabs(target := os.readlink(link)):
                link.unlink()
                link.symlink_to(self.relocated(target, system))

    def _find_mentions(self, text: str, system: str) -> list[tuple[int, int, Path]]:
        folder = self.folders[system]
        found = ((start, end, self.tree.name_of(folder / text[start:end])) for start, end in paths_in(text, folder))
        return [(start, end, name) for start, end, name in found if name]

    def names_in(self, texts: Iterable[str], system: str) -> list[Path]:
        """What they name in the working tree."""
        return [name for text in texts for _, _, name in self._mentions(text, system)]

    def is_shared(self, name: Path) -> bool:
        """Data that `setup` has made in the checkouts is their own."""
        is_data = self.tree.kind_of(name) is PathKind.SHARED
        return is_data and not all(has_content(folder / name) for folder in self.folders.values())

    def relocated(self, text: str, system: str) -> str:
        for start, end, name in reversed(self._mentions(text, system)):
            if not self.is_shared(name):
                self._supply(name, system)
                slash = "/" if text[end - 1] == "/" else ""
                text = f"{text[:start]}{self.folders[system] / name}{slash}{text[end:]}"
        return text

    def _supply(self, name: Path, system: str) -> None:
        """Gives the checkout its copy of a draft, and the folder that an output is to go in."""
        if (name, system) in self._supplied:
            return
        self._supplied.add((name, system))
        root, folder = self.tree.root, self.folders[system]
        drafts = list(self.tree.files_under(name)) if self.tree.kind_of(name) is PathKind.DRAFT else []
        for one in (name, *drafts):
            if (root / one).parent.is_dir():
                # The revision may have a file of that name. The command will then say so.
                with suppress(FileExistsError, NotADirectoryError):
                    (folder / one).parent.mkdir(parents=True, exist_ok=True)
        for one in drafts:
            if not os.path.lexists(folder / one):
                with refusing_os_errors("cannot be copied", "Check the disk.", root / one):
                    shutil.copy2(root / one, folder / one, follow_symlinks=False)

    def search_path(self, entries: Iterable[str], system: str) -> Iterator[str]:
        """Before a folder with links into the working tree, as `npm link` makes, goes one for the checkout."""
        for entry in entries:
            if links := self._links_in(entry):
                own = self.folders[system].parent / ".links" / entry.lstrip("/")
                own.mkdir(parents=True, exist_ok=True)
                for link in links:
                    if not (own / link.name).is_symlink():
                        (own / link.name).symlink_to(self.relocated(str(link), system))
                yield str(own)
            yield entry

    def _find_links(self, entry: str) -> list[Path]:
        if not os.path.isabs(entry) or not os.path.isdir(entry) or not os.access(entry, os.R_OK):
            return []
        links = (Path(one) for one in os.scandir(entry) if one.is_symlink())
        inward = (link for link in links if Path(os.path.realpath(link)).is_relative_to(self.tree.root))
        return [link for link in inward if (name := self.tree.name_of(link)) and not self.is_shared(name)]


def has_content(path: Path) -> bool:
    """A folder that git keeps by a placeholder has none."""
    if path.is_dir():
        return any(name not in PLACEHOLDERS for name in os.listdir(path))
    return path.exists()


def paths_in(text: str, folder: Path) -> Iterator[tuple[int, int]]:
    """The start and end of each path in an argument or a script that is absolute, or that climbs out of `folder`.

    A path may hold spaces, so the disk says where it ends.
    """
    end = 0
    for match in _START.finditer(text):
        if match["path"] and (start := match.start("path")) >= end:
            end = _end_of(text, start, folder)
            yield start, end


def _end_of(text: str, start: int, folder: Path) -> int:
    """The first break after the longest stretch that exists."""
    known = start
    for stop in _SLASH_OR_BREAK.finditer(text, start + 1, start + _LONGEST_PATH):
        if os.path.lexists(folder / text[start : stop.start()]):
            known = stop.start()
        elif stop[0] == "/":
            break
    end = _BREAK.search(text, known)
    assert end
    return end.start()
