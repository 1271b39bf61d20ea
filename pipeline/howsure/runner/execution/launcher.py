"""Starts and times commands for the executor. It runs as a script, in a bare interpreter.

A child's peak memory, as the kernel reports it, is at least what its parent held when it started. So commands are
started from this process, which imports almost nothing, and never from the analyzer.
"""

import _signal as signal  # type: ignore[import-not-found]
import marshal
import os
import sys
import time

CHECK_SECONDS = 0.5
CANNOT_EXECUTE = 127
#: Wall, user and system time, peak memory, exit status, and whether it timed out.
Measured = tuple[float, float, float, int, int, bool]


class Launcher:
    def __init__(self) -> None:
        self.child, self.parent, self.deadline, self.timed_out, self.is_stopping = 0, os.getppid(), 0.0, False, False
        signal.signal(signal.SIGTERM, self.stop)
        signal.signal(signal.SIGALRM, self.check)

    def kill(self) -> None:
        if self.child:
            try:  # noqa: SIM105 (contextlib would add to every command's peak memory)
                os.killpg(self.child, signal.SIGKILL)
            except OSError:
                pass

    def stop(self, *_: object) -> None:
        self.is_stopping = True
        self.kill()

    def check(self, *_: object) -> None:
        if os.getppid() != self.parent:
            self.stop()
        elif self.deadline and time.monotonic() >= self.deadline:
            self.timed_out = True
            self.kill()

    def run(
        self,
        program: str,
        arguments: list[str],
        environment: dict[str, str],
        folder: str,
        output: str,
        errors: str,
        timeout: float,
    ) -> Measured:
        streams = [
            os.open(os.devnull, os.O_RDONLY),
            *(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) for path in (output, errors)),
        ]
        actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
        try:
            os.chdir(folder)
            return self._timed(program, arguments, environment, actions, timeout)
        except (OSError, ValueError) as error:
            os.write(streams[2], str(error).encode())
            return 0.0, 0.0, 0.0, 0, CANNOT_EXECUTE, False
        finally:
            for stream in streams:
                os.close(stream)

    def _timed(
        self,
        program: str,
        arguments: list[str],
        environment: dict[str, str],
        actions: list[tuple[int, int, int]],
        timeout: float,
    ) -> Measured:
        ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ
        started = time.monotonic_ns()
        # A fork would charge the command almost half a millisecond for tearing down its copy of this interpreter.
        # Some builds of Python lack `setsid`. A process group is enough, as this session has no terminal.
        child = os.posix_spawn(
            program, arguments, environment, file_actions=actions, setpgroup=0, setsigdef=ignored_by_python
        )
        self.child, self.timed_out, self.deadline = child, False, timeout and time.monotonic() + timeout
        if self.is_stopping:
            self.kill()
        signal.setitimer(signal.ITIMER_REAL, (timeout % CHECK_SECONDS or CHECK_SECONDS) + 0.001, CHECK_SECONDS)
        _, status, usage = os.wait4(child, 0)
        ended = time.monotonic_ns()
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.child = 0
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return (
            (ended - started) / 1e9,
            usage.ru_utime,
            usage.ru_stime,
            peak,
            os.waitstatus_to_exitcode(status),
            self.timed_out,
        )

    def serve(self) -> None:
        try:
            while not self.is_stopping:
                os.write(1, marshal.dumps(self.run(*marshal.load(sys.stdin.buffer))))
        except (EOFError, BrokenPipeError):
            pass


if __name__ == "__main__":
    Launcher().serve()
