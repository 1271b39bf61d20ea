"""Paths, globs and URLs."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from howsure.errors import HowsureError, refusal
from howsure.files.bundles import bundle_at

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")
#: Each fsspec driver has its own names for these.
_VERSION_FIELD = re.compile(r"size|etag|generation|created|mtime|last.?modified", re.I)


class NamedFile(NamedTuple):
    #: The system's, or empty.
    name: str
    location: str


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def without_credentials(location: str) -> str:
    """A URL without its user, password, query and fragment, any of which may be a secret."""
    if not is_url(location):
        return location
    # Up to the last @, because people paste passwords that hold an unescaped / or ?.
    return re.sub(r"[?#].*", "", re.sub(r"://.*@", "://", location, flags=re.S), flags=re.S)


def relative(path: Path | str, folder: Path | str) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def portable(pattern: str, folder: Path) -> str:
    """With no secret and no absolute path, so that it can be committed."""
    if is_url(pattern):
        return without_credentials(pattern)
    return relative(pattern, folder) if os.path.isabs(pattern) else pattern


def table_names(pattern: str, folder: Path) -> list[str]:
    """The tables that a path, glob or URL names, with run2 before run10. Each is a file or a bundle's folder."""
    if is_url(pattern):
        return _expand_url(pattern)
    if bundle_at(pattern, folder):
        return [pattern]
    if files := _expand_path(pattern, folder):
        return files
    return [name for name in _expand_path(pattern, folder, os.path.isdir) if bundle_at(name, folder)]


def expand(pattern: str, folder: Path) -> list[str]:
    """Every file that those tables are read from, relative to `folder`."""
    files = []
    for name in table_names(pattern, folder):
        members = _member_globs(name, folder)
        files += [file for member in members for file in _expand_path(member, folder)] if members else [name]
    return files


def searched(pattern: str, folder: Path) -> list[str]:
    """The paths and globs that decide what a local pattern expands to."""
    return [pattern, *(member for name in table_names(pattern, folder) for member in _member_globs(name, folder))]


def _member_globs(name: str, folder: Path) -> list[str]:
    bundle = None if is_url(name) else bundle_at(name, folder)
    return [Path(glob.escape(bundle.root), member).as_posix() for member in bundle.members] if bundle else []


def _expand_path(pattern: str, folder: Path, is_wanted: Callable[[Path], bool] = os.path.isfile) -> list[str]:
    if is_wanted(folder / pattern):
        return [pattern]
    for spelling in (pattern, pattern.replace("\\", "/")):
        matches = glob.glob(os.path.expanduser(spelling), root_dir=folder, recursive=True)
        if found := [Path(match).as_posix() for match in matches if is_wanted(folder / match)]:
            return sorted(found, key=natural_order)
    return []


def natural_order(name: str) -> list[str]:
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", name)] + [name]


@contextmanager
def opened(location: str) -> Iterator[IO[bytes]]:
    if is_url(location):
        with _remote(location) as fsspec, fsspec.open(location, "rb", expand=False) as remote:
            yield remote
    else:
        try:
            with open(location, "rb") as local:
                yield local
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise refusal(
                f"cannot be read: {error.strerror}.", "Check the path and its permissions.", location
            ) from None


def remote_version(url: str) -> dict[str, object]:
    """What the store says that changes with a file's content. Empty if it will not say; reading then tells why."""
    with suppress(HowsureError), _remote(url) as fsspec:
        system, path = fsspec.url_to_fs(url)
        system.invalidate_cache(path)
        return {key: value for key, value in system.info(path).items() if _VERSION_FIELD.fullmatch(key)}
    return {}


def _expand_url(pattern: str) -> list[str]:
    if "*" not in pattern:
        return [pattern]
    with _remote(pattern) as fsspec:
        system, path = fsspec.url_to_fs(pattern)
        # The listing loses the URL's host and credentials; put back everything before the first wildcard.
        kept, listed = pattern[: pattern.index("*")], path[: path.index("*")]
        return sorted((kept + match.removeprefix(listed) for match in system.glob(path)), key=natural_order)


@contextmanager
def _remote(url: str) -> Iterator[Any]:
    shown = without_credentials(url)
    try:
        import fsspec

        yield fsspec
    except ImportError as error:
        remedy = "Install howsure with its `cluster` extra, and the fsspec driver for this kind of URL."
        raise refusal(f"cannot be read: {error}.", remedy, shown) from None
    except HowsureError:
        raise
    except Exception as error:
        # Each driver has its own exceptions, and their text may repeat the credentials.
        cause = f"cannot be read ({type(error).__name__})."
        raise refusal(cause, "Check the URL and its credentials.", shown) from None


def is_recorded_run(location: str) -> bool:
    """Whether `howsure run` wrote this file."""
    return not is_url(location) and location.casefold().endswith(".csv") and run_record_of(Path(location)).is_file()


def run_record_of(data: Path) -> Path:
    """Where `howsure run` describes the commands and the machine behind a data file."""
    return data.with_suffix(".run.json")
