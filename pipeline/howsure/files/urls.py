"""URLs: their parts, and the files at them, which are read through fsspec.

A URL may hold credentials, so only `without_credentials` is ever shown. For the same reason no message repeats a
driver's own words.
"""

import io
import os
import re
import string
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import quote, unquote

from howsure.errors import HowsureError, refusal

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")
#: Off the web a lone ? is a wildcard, so only `?name=` starts a query.
_NAMED_QUERY = r"\?[^/?=@]*="

#: Each fsspec driver has its own names for these.
_VERSION_FIELD = re.compile(r"size|etag|generation|created|mtime|last.?modified", re.I)
_WILDCARD = re.compile(r"[*?\[]")
_PATIENCE_SECONDS = 60
#: The first row that names the class of an error, or one of its bases, explains it.
_FAILURES = (
    ({"FileNotFoundError"}, "there is no such file", "Check the URL."),
    ({"PermissionError"}, "access is denied", "Check the credentials, and whether they have expired."),
    ({"NoCredentialsError"}, "no credentials were found", "Set them as for the store's own tools."),
    ({"ClientSSLError", "SSLError"}, "no secure connection could be made", "Check the server's certificate."),
    ({"ClientConnectorError", "EndpointConnectionError"}, "no server answers there", "Check the host and the port."),
    ({"TimeoutError", "ReadTimeoutError"}, "the server stopped answering", "Try again."),
    (
        {"ClientPayloadError", "ServerDisconnectedError", "IncompleteReadError"},
        "the download was cut short",
        "Try again.",
    ),
)


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_http(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def split_query(url: str) -> tuple[str, str]:
    """What is before the query or fragment, and the rest."""
    start = re.search(r"[?#]" if is_http(url) else rf"{_NAMED_QUERY}|#", url)
    return (url[: start.start()], url[start.start() :]) if start else (url, "")


def without_credentials(location: str) -> str:
    """A URL without its user, password, query and fragment, any of which may be a secret."""
    if not is_url(location):
        return location
    # The query goes first, because an @ in it would pass for the end of a password.
    url = re.sub(rf"(://[^/]*/.*?){_NAMED_QUERY}.*", r"\1", location, flags=re.S)
    # Up to the last @, because people paste passwords that hold an unescaped / or ?.
    return split_query(re.sub(r"://(?=[^/]*[:@]).*@", "://", url, flags=re.S))[0]


class _Downloads:
    """Local copies of files on the web, which last as long as anyone keeps them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keepers = 0
        self._paths: dict[str, str] = {}

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Inside this block, each URL is downloaded once."""
        with self._lock:
            self._keepers += 1
        try:
            yield
        finally:
            with self._lock:
                self._keepers -= 1
                while self._paths and not self._keepers:
                    with suppress(OSError):
                        os.remove(self._paths.popitem()[1])

    @contextmanager
    def opened(self, url: str) -> Iterator[IO[bytes]]:
        with self.kept():
            with self._lock:
                if url not in self._paths:
                    self._paths[url] = _download(url)
            with open(self._paths[url], "rb") as copy:
                yield copy


downloads = _Downloads()


def _download(url: str) -> str:
    with _store(url) as (system, path):
        descriptor, copy = tempfile.mkstemp(prefix="howsure-")
        try:
            with open(descriptor, "wb") as stream:
                system.get_file(path, stream)
        except BaseException:
            os.remove(copy)
            raise
    return copy


@contextmanager
def opened(url: str) -> Iterator[IO[bytes]]:
    if is_http(url):
        # Readers seek, and many web servers give neither a file's size nor a part of it.
        with downloads.opened(url) as copy:
            yield copy
    else:
        with _store(url) as (system, path), system.open(path, "rb") as stream:
            # fsspec's own readline takes no limit.
            yield io.BufferedReader(stream)


def version(url: str) -> dict[str, object]:
    """What the store says that changes with a file's content. Empty if it will not say; reading then tells why."""
    with suppress(HowsureError), _store(url) as (system, path):
        system.invalidate_cache(path)
        return {key: value for key, value in system.info(path).items() if _VERSION_FIELD.fullmatch(key)}
    return {}


def matches(pattern: str) -> list[str]:
    """The URL itself, unless its path has a wildcard."""
    address, query = split_query(pattern)
    # A password or an IPv6 host may look like a pattern.
    path_start = address.find("/", address.find("://") + len("://"))
    wildcard = _WILDCARD.search(address, path_start) if path_start > 0 else None
    if wildcard is None:
        return [pattern]
    # The listing loses the URL's host and credentials, so the folder is put back as it was written.
    folder_end = address.rindex("/", 0, wildcard.start())
    folder, rest = address[:folder_end], address[folder_end:]
    with _store(folder) as (system, path):
        system.invalidate_cache()
        if "*" not in rest and system.isfile(path + rest):
            return [pattern]
        found = _web_glob(system, path, rest) if is_http(pattern) else _store_glob(system, path, rest)
    return [folder + name.removeprefix(path) + query for name in found]


def _store_glob(system: Any, folder: str, pattern: str) -> list[str]:
    return [name for name, facts in system.glob(folder + pattern, detail=True).items() if facts["type"] == "file"]


def _web_glob(system: Any, folder: str, pattern: str) -> list[str]:
    """fsspec's own passes over a folder that it fails to list, which would leave data out in silence."""
    from fsspec.utils import glob_translate

    wanted, found, unlisted = re.compile(glob_translate(unquote(pattern))), [], [f"{folder}/"]
    while unlisted:
        parent = unlisted.pop()
        for link in system.ls(parent, detail=False):
            # An index also links to other folders, and to itself sorted in other ways.
            if not re.fullmatch(r"[^/?#.][^/?#]*/?", link.removeprefix(parent)):
                continue
            name = link.removeprefix(folder)
            if name.endswith("/") and ("**" in pattern or name.count("/") <= pattern.count("/")):
                unlisted.append(link)
            elif not name.endswith("/") and wanted.match(unquote(name)):
                found.append(link)
    return found


@contextmanager
def _store(url: str) -> Iterator[tuple[Any, str]]:
    """The file system, and the path in it."""
    shown = without_credentials(url)
    try:
        import fsspec

        if is_http(url):
            import aiohttp

            # A download may take any time while bytes arrive. A signed URL must be sent with its escapes as they are.
            timeout = aiohttp.ClientTimeout(sock_connect=_PATIENCE_SECONDS, sock_read=_PATIENCE_SECONDS)
            yield fsspec.filesystem("http", encoded=True, timeout=timeout), quote(url, safe=string.punctuation)
        else:
            yield fsspec.url_to_fs(url)
    except ImportError as error:
        remedy = "Install howsure with its `remote` extra. Stores other than HTTP and S3 also need their fsspec driver."
        raise refusal(f"cannot be read: {error}.", remedy, shown) from None
    except (HowsureError, MemoryError):
        raise
    except Exception as error:
        cause, remedy = _explained(error)
        raise refusal(f"cannot be read: {cause}.", remedy, shown) from None


def _explained(error: Exception) -> tuple[str, str]:
    kinds = {kind.__name__ for kind in type(error).__mro__}
    for names, cause, remedy in _FAILURES:
        if names & kinds:
            return cause, remedy
    status = next((known for known in HTTPStatus if known == getattr(error, "status", None)), None)
    cause = f"the server answered {status.value} {status.phrase}" if status else type(error).__name__
    return cause, "Check the URL and its credentials, and whether they have expired."
