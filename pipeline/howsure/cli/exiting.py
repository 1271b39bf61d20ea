"""How the process ends. Status 1 is a verdict, so every failure, which would give 1 by default, gives 2.

For the same reason standard output and error never raise. A command reaches its verdict whatever becomes of its text.
"""

import errno
import io
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TextIO, cast

from howsure.errors import Problem

FAILED, INTERRUPTED = 2, 130
#: How the loader and the threading module say that there is no memory.
_SIGNS_OF_NO_MEMORY = ("failed to map segment", "cannot allocate memory", "can't start new thread", "bad_alloc")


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


def run_and_exit(command: Callable[[], None]) -> NoReturn:
    sys.stdout, out = guarded(sys.stdout)
    sys.stderr, err = guarded(sys.stderr)
    _fix_exit_status(FAILED)
    status = _status_of(command)
    sys.stdout.flush()
    if out.failure:
        _say(Problem(f"the output cannot be written: {out.failure.strerror}.", "Check where it goes, and the disk."))
    sys.stderr.flush()
    if out.failure or err.failure:
        status = FAILED
    _fix_exit_status(status)
    sys.exit(status)


def _status_of(command: Callable[[], None]) -> int:
    try:
        command()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BaseException as error:  # A panic in a Rust library is no Exception.
        # With no memory left, even the message may fail.
        with suppress(Exception):
            if os.environ.get("HOWSURE_TRACEBACK"):
                traceback.print_exception(error)
            _say(_explained(error))
        return FAILED
    return 0


def _say(problem: Problem) -> None:
    print(f"error: {problem}", file=sys.stderr)


def _explained(error: BaseException) -> Problem:
    if _is_lack_of_memory(error):
        return Problem("there is not enough memory.", "Free some, or raise the limit (`ulimit -v`, or a container's).")
    if isinstance(error, OSError) and error.strerror:
        file = str(error.filename) if error.filename else None
        return Problem(f"the system refused: {error.strerror}.", "Check the disk, permissions and limits.", file)
    detail = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    remedy = "Unless memory is short, this is a bug. Set HOWSURE_TRACEBACK=1 to see where, and please report it."
    return Problem(f"howsure failed unexpectedly ({detail}).", remedy)


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    if any(sign in str(error).lower() for sign in _SIGNS_OF_NO_MEMORY):
        return True
    # pandas, for one, wraps the failure of an import in its own.
    return error.__cause__ is not None and _is_lack_of_memory(error.__cause__)


def _fix_exit_status(status: int) -> None:
    """Makes C's exit() end the process with this status, whatever it is given. The latest call wins.

    OpenBLAS calls exit(1) when it has no memory, and Python never sees that. So C is told to run _exit(status) at exit.
    """
    if sys.platform != "linux":
        return
    with suppress(ImportError, MemoryError, OSError, AttributeError):
        import ctypes

        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(libc._exit, ctypes.c_void_p(status), None)
