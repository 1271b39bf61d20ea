"""Standard output and error that never raise, so that a command reaches its verdict whatever becomes of its text."""

import io
import os
from typing import Any, TextIO, cast


class Outlet(io.RawIOBase):
    """Drops what cannot be written, and remembers why."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.failure: OSError | None = None

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def write(self, content: Any) -> int | None:
        try:
            return cast(int | None, self._raw.write(content))
        except BrokenPipeError:
            pass  # The reader has seen all that it wants, as `head` does.
        except OSError as error:
            self.failure = error
        return len(content)


def guarded(stream: TextIO | None) -> tuple[TextIO, Outlet]:
    """A replacement for a standard stream, which is None if it was closed before we started."""
    if stream is None:
        outlet = Outlet(io.FileIO(os.devnull, "w"))
        return io.TextIOWrapper(io.BufferedWriter(outlet), "utf-8", "backslashreplace"), outlet
    # Under `python -u` the buffer is itself the raw file.
    outlet = Outlet(getattr(stream.buffer, "raw", stream.buffer))
    by_line = bool(stream.line_buffering or getattr(stream, "write_through", False))
    # Windows gives files and pipes its legacy code page, but whatever reads Markdown or JSON expects UTF-8.
    encoding = stream.encoding if stream.isatty() else "utf-8"
    text = io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=by_line)
    return text, outlet
