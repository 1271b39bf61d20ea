"""Paths, globs and URLs."""

import glob
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, NamedTuple

from howsure.errors import refusal
from howsure.files import urls
from howsure.files.bundles import bundle_at, dataset_globs
from howsure.files.placeholders import as_glob, values_in
from howsure.files.urls import is_url, without_credentials

_DIGITS = re.compile(r"(\d+)")


class NamedFile(NamedTuple):
    #: The system's, or empty.
    name: str
    location: str


def relative(path: Path | str, folder: Path | str = os.curdir) -> str:
    """Absolute where no relative path exists, as between two of Windows' drives."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(os.path.abspath(path)).as_posix()


def portable(pattern: str, folder: Path) -> str:
    """With no secret and no absolute path, so that it can be committed."""
    if is_url(pattern):
        return without_credentials(pattern)
    return relative(pattern, folder) if os.path.isabs(pattern) else pattern


def table_names(pattern: str, folder: Path) -> list[str]:
    """The tables that a path, glob or URL names, with run2 before run10. Each is a file or a bundle's folder."""
    if is_url(pattern):
        return sorted(urls.matches(pattern), key=natural_order)
    if bundle_at(pattern, folder):
        return [pattern]
    if files := _dataset_files(pattern, folder) or _expand_path(pattern, folder):
        return files
    return [name for name in _expand_path(pattern, folder, os.path.isdir) if bundle_at(name, folder)]


def expand(pattern: str, folder: Path) -> list[str]:
    """Every file that those tables are read from, relative to `folder`."""
    files = []
    for name in table_names(pattern, folder):
        members = _member_globs(name, folder)
        files += _member_files(members, folder) if members else [name]
    return files


def searched(pattern: str, folder: Path) -> list[str]:
    """The paths and globs that decide what a local pattern expands to."""
    members = (member for name in table_names(pattern, folder) for member in _member_globs(name, folder))
    return [pattern if (folder / pattern).exists() else as_glob(pattern), *dataset_globs(pattern, folder), *members]


def _dataset_files(name: str, folder: Path) -> list[str]:
    """Writers mark what is no data, such as a failed job's _temporary, with an underscore."""
    files = (file for one in dataset_globs(name, folder) for file in _expand_path(one, folder))
    return [file for file in files if not re.search(r"(^|/)_[^/=]*(/|$)", relative(folder / file, folder / name))]


def _member_globs(name: str, folder: Path) -> list[str]:
    bundle = None if is_url(name) else bundle_at(name, folder)
    return [Path(glob.escape(bundle.root), member).as_posix() for member in bundle.members] if bundle else []


def _member_files(members: list[str], folder: Path) -> list[str]:
    """Several globs go through the same folders, which are searched for and listed only once."""
    listings: dict[str, list[str]] = {}
    files: list[str] = []
    for parents, name in map(posixpath.split, members):
        if parents not in listings:
            listings[parents] = _expand_path(posixpath.join(parents, "*"), folder)
        files += [path for path in listings[parents] if fnmatch(posixpath.basename(path), name)]
    return files


def _expand_path(pattern: str, folder: Path, is_wanted: Callable[[str], bool] = os.path.isfile) -> list[str]:
    if is_wanted(os.path.join(folder, pattern)):
        return [pattern]
    for spelling in (pattern, pattern.replace("\\", "/")):
        matches = map(_tidied, glob.glob(os.path.expanduser(as_glob(spelling)), root_dir=folder, recursive=True))
        fitting = (match for match in matches if values_in(match, spelling) is not None)
        if found := [match for match in fitting if is_wanted(os.path.join(folder, match))]:
            return sorted(found, key=natural_order)
    return []


def _tidied(path: str) -> str:
    """As pathlib spells it. That takes longer than finding the file did, and most paths need no change."""
    return Path(path).as_posix() if re.search(r"//|\\|(^|/)\.(/|$)|/$", path) else path


def natural_order(name: str) -> list[str]:
    return [part.zfill(24) if part.isdigit() else part for part in _DIGITS.split(name)] + [name]


@contextmanager
def opened(location: str) -> Iterator[IO[bytes]]:
    if is_url(location):
        with urls.opened(location) as stream:
            yield stream
    else:
        try:
            with open(location, "rb") as local:
                yield local
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise refusal(
                f"cannot be read: {error.strerror}.", "Check the path and its permissions.", location
            ) from None


def is_recorded_run(location: str) -> bool:
    """Whether `howsure run` wrote this file."""
    return not is_url(location) and location.casefold().endswith(".csv") and run_record_of(Path(location)).is_file()


def run_record_of(data: Path) -> Path:
    """Where `howsure run` describes the commands and the machine behind a data file."""
    return data.with_suffix(".run.json")
