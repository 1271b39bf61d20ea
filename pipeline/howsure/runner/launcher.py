"""Starts and times commands for the executor. It runs as a script, in a bare interpreter.

A child's peak memory, as the kernel reports it, is at least what its parent held when it forked. So commands are
forked from this process, which imports almost nothing, and never from the analyzer.
"""

import _signal as signal  # type: ignore[import-not-found]
import marshal
import os
import sys
import time

CHECK_SECONDS = 0.5
CANNOT_EXECUTE = 127


class Launcher:
    def __init__(self) -> None:
        self.child, self.parent, self.deadline, self.timed_out, self.is_stopping = 0, os.getppid(), 0.0, False, False
        signal.signal(signal.SIGTERM, self.stop)
        signal.signal(signal.SIGALRM, self.check)

    def kill(self) -> None:
        # The child itself too, in case it has not yet made its own group.
        for target in (-self.child, self.child) if self.child else ():
            try:  # noqa: SIM105 (contextlib would add to every command's peak memory)
                os.kill(target, signal.SIGKILL)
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
        self, program: str, arguments: list[str], environment: dict[str, str], output: str, errors: str, timeout: float
    ) -> tuple[float, float, float, int, int, bool]:
        streams = [
            os.open(os.devnull, os.O_RDONLY),
            *(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) for path in (output, errors)),
        ]
        reader, writer = os.pipe()
        child = os.fork()
        if not child:
            try:
                os.setsid()
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                for number in (signal.SIGPIPE, signal.SIGXFSZ):
                    signal.signal(number, signal.SIG_DFL)
                # The clock starts here, so that copying this interpreter is not charged to the command.
                os.write(writer, time.monotonic_ns().to_bytes(8))
                os.execve(program, arguments, environment)
            except (OSError, ValueError) as error:
                os.write(2, str(error).encode())
            finally:
                os._exit(CANNOT_EXECUTE)
        self.child, self.timed_out, self.deadline = child, False, timeout and time.monotonic() + timeout
        if self.is_stopping:
            self.kill()
        signal.setitimer(signal.ITIMER_REAL, (timeout % CHECK_SECONDS or CHECK_SECONDS) + 0.001, CHECK_SECONDS)
        _, status, usage = os.wait4(child, 0)
        ended = time.monotonic_ns()
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.child = 0
        for descriptor in (*streams, writer):
            os.close(descriptor)
        started = int.from_bytes(os.read(reader, 8))
        os.close(reader)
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
