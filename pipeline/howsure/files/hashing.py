"""Content hashes that survive git's line-end conversion."""

import hashlib
from pathlib import Path

from howsure.files.locations import opened

_BINARY_SIGNATURES = (b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"%PDF", b"\xff\xfe", b"\xfe\xff")


def content_hash(location: str | Path) -> str:
    """SHA-256 of a file. Text is hashed with LF line ends, so that git's conversion changes nothing."""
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
