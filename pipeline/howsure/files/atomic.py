"""Writing a file whole or not at all."""

import os
from pathlib import Path

from howsure.errors import refusing_os_errors


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with refusing_os_errors("cannot be written", "Check the folder and the disk.", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
