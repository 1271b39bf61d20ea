"""Exit status 1 is a verdict, and never an accident. These start real processes, since that is where it is decided."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import SPEC, TIMES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, /proc and Linux's limits")
HOWSURE = [sys.executable, "-m", "howsure"]


def with_check_doing(statement, **streams):
    """Runs the real entry point with a stand-in for `check`, which saves loading the libraries."""
    script = (
        "import ctypes, sys, typer, howsure.cli, howsure.cli.commands.analyzing\n"
        f"def check():\n    {statement}\n"
        "howsure.cli.commands.analyzing.check = check\n"
        "howsure.cli.main()"
    )
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", script, "check"], text=True, **streams)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("status", [0, 1, 3])
def test_a_closed_pipe_leaves_the_status_as_it_was(closed_pipe, status):
    talk = f"print('x' * 100_000); print('x', file=sys.stderr); raise typer.Exit({status})"
    assert with_check_doing(talk, stdout=closed_pipe, stderr=closed_pipe).returncode == status


def test_a_passing_gate_passes_with_its_output_closed(write):
    write("data/times.csv", TIMES)
    write("specs/a.yaml", SPEC)
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *HOWSURE, "check"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("option", ["--version", "--help"])
def test_a_full_disk_is_a_failure(option):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*HOWSURE, option], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (2, 2, True)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("bytearray(1 << 60)", "not enough memory"),
        ('raise RuntimeError("can\'t start new thread")', "not enough memory"),
        ("raise ImportError('numpy') from ImportError('failed to map segment')", "not enough memory"),
        ("open('/dev/null/x')", "/dev/null/x: the system refused"),
        ("1 / 0", "ZeroDivisionError"),
        ("raise BaseException('a panic')", "a panic"),
        ("raise EOFError", "EOFError"),
        ("raise BrokenPipeError(32, 'not our output')", "not our output"),
        ("raise typer.Abort", "Abort"),
        ("sys.exit('a library gives up')", "a library gives up"),
    ],
)
def test_a_failure_exits_2_with_one_message(statement, words):
    done = with_check_doing(statement)
    assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (2, 2, True), done.stderr


def test_a_native_library_cannot_exit_1():
    assert with_check_doing("ctypes.CDLL(None).exit(1)").returncode == 2


def test_an_interrupt_exits_130():
    assert with_check_doing("raise KeyboardInterrupt").returncode == 130


def test_too_little_memory_to_load_the_libraries(write):
    write("specs/a.yaml", SPEC)
    done = subprocess.run(["sh", "-c", 'ulimit -v 60000; "$@"', "sh", *HOWSURE, "check"], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (2, False)


@pytest.fixture
def busy_build(write):
    """A parallel build and its two workers' ids, once both are at work that does not end."""
    for name in "abc":
        write(f"specs/{name}.yaml", SPEC)
    write(
        "stuck.py",
        "import os, time, howsure.cli, howsure.build.builder\n"
        "def stick(*_):\n    os.write(1, b'%d\\n' % os.getpid()); time.sleep(600)\n"
        "howsure.build.builder._make = stick\n"
        "if __name__ == '__main__': howsure.cli.main()",
    )
    command = [sys.executable, "stuck.py", "build", "-j2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as build:
        workers = [int(build.stdout.readline()) for _ in range(2)]
        yield build, workers
        if not build.stdout.closed:
            for process in (*workers, build.pid):
                if Path(f"/proc/{process}").exists():
                    os.kill(process, signal.SIGKILL)


def test_a_killed_worker_exits_2_with_one_message(busy_build):
    build, workers = busy_build
    os.kill(workers[0], signal.SIGKILL)
    errors = build.communicate(timeout=30)[1]
    assert (build.returncode, errors.count("\n"), "worker was killed" in errors) == (2, 2, True), errors


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_killed_build_leaves_no_workers(busy_build, name):
    build, _ = busy_build
    build.send_signal(getattr(signal, name))
    # The workers share the build's output, which ends only when the last of them has gone.
    build.communicate(timeout=30)
