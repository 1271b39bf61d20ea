"""Windows' habits, simulated: its code page on standard output, and paths that no relative path joins."""

import os
import subprocess
import sys

import pytest

from helpers import SPEC, TIMES


def test_redirected_markdown_is_utf8_whatever_the_code_page(write, cli):
    data = write("d.csv", TIMES.replace("new", "né字"))
    command = [sys.executable, "-m", "howsure", "compare", data, "--markdown"]
    western = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert western.stdout.decode() == cli("compare", data, "--markdown").out
    assert "né字" in western.stdout.decode()


@pytest.fixture
def other_drive(tmp_path_factory, monkeypatch):
    drive, relpath = tmp_path_factory.mktemp("drive"), os.path.relpath

    def on_one_drive(path, start=os.curdir):
        if len({os.path.abspath(one).startswith(str(drive)) for one in (path, start)}) > 1:
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", on_one_drive)
    (drive / "data").mkdir()
    (drive / "data/times.csv").write_text(TIMES)
    return drive


@pytest.mark.usefixtures("blank_charts")
def test_data_may_be_on_another_drive(cli, other_drive):
    data = other_drive / "data/times.csv"
    done = [
        cli("compare", data, "--save", "specs/s.yaml"),
        cli("analyze", "specs/s.yaml", "--data", data),
        cli("register", "specs/s.yaml"),
        cli("build", "-j1", "--depfile", "reports.d"),
        cli("verify"),
    ]
    assert [one.status for one in done] == [0] * 5
    data.write_text(TIMES + "new,9.2\n")
    assert "times.csv changed" in cli("build", "-j1").out


@pytest.mark.usefixtures("blank_charts")
def test_a_spec_may_be_on_another_drive(cli, other_drive):
    (other_drive / "specs").mkdir()
    (spec := other_drive / "specs/s.yaml").write_text(SPEC)
    assert [cli("build", spec, "--out", "reports", "-j1").status for _ in range(2)] == [0, 0]
