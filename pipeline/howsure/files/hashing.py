"""Content hashes that survive git's line-end conversion."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from howsure.files.locations import opened
from howsure.files.stamps import settled_version
from howsure.files.urls import is_url

_BINARY_SIGNATURES = (b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"%PDF", b"\xff\xfe", b"\xfe\xff")


def content_hash(location: str | Path) -> str:
    """SHA-256 of a file. Text is hashed with LF line ends, so that git's conversion changes nothing."""
    version = None if is_url(str(location)) else settled_version(Path(location))
    return _hash_of_version(os.path.abspath(location), version) if version else _hash(location)


@lru_cache(maxsize=10_000)
def _hash_of_version(path: str, _version: object) -> str:
    """A build asks twice, and several specs may share their data."""
    return _hash(path)


def _hash(location: str | Path) -> str:
    digest = hashlib.sha256()
    with opened(str(location)) as stream:
        chunk = stream.read(1 << 20)
        is_text = not chunk.startswith(_BINARY_SIGNATURES)
        while chunk:
            if chunk.endswith(b"\r"):
                chunk += stream.read(1)
            digest.update(chunk.replace(b"\r\n", b"\n") if is_text and b"\r" in chunk else chunk)
            chunk = stream.read(1 << 20)
    return digest.hexdigest()


def bytes_hash(content: bytes) -> str:
    """What `content_hash` gives for a file with this content."""
    is_text = not content.startswith(_BINARY_SIGNATURES)
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if is_text else content).hexdigest()
