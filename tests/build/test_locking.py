import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from howsure.build.locking import locked

fcntl = pytest.importorskip("fcntl")


def test_the_lock_is_one_that_nfs_grants_and_leaves_no_file(write, cli, monkeypatch):
    write("specs/notes.txt", "")
    modes = []
    monkeypatch.setattr(fcntl, "flock", lambda file, _: modes.append(fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE))
    assert (cli("build").status, modes, os.listdir("reports")) == (0, [os.O_WRONLY], [])


def test_a_file_system_without_locks_still_builds(write, cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    write("specs/notes.txt", "")
    monkeypatch.setattr(fcntl, "flock", refuse)
    assert (cli("build").status, os.listdir("reports")) == (0, [])


def test_builds_take_turns_although_each_removes_the_lock(write):
    counter = write("counter", "0")

    def count(_):
        with locked(Path("reports")):
            before = int(counter.read_text())
            time.sleep(0.001)
            counter.write_text(str(before + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(60)))
    assert counter.read_text() == "60"
