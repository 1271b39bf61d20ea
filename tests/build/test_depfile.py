"""With real make. The reports have one stand-in file each, since drawing them is not what is tested."""

import os
import subprocess
from pathlib import Path

import pytest

from helpers import SPEC, TIMES
from howsure.build import outputs

LONG_AGO = (1e9, 1e9)


@pytest.fixture
def build(write, cli, monkeypatch):
    monkeypatch.setattr(outputs, "texts_of", lambda name, *_: {f"{name}.md": b"report"})
    write("Makefile", "reports/%.md:\n\t@echo asked\n-include howsure.d\n")

    def run(pattern, *files, name="a"):
        for file in files:
            write(f"data/{file}", TIMES)
        data = pattern if "://" in pattern else f"../data/{pattern}"
        write(f"specs/{name}.yaml", SPEC.replace("../data/times.csv", f"'{data}'"))
        done = cli("build", "--depfile")
        assert done.status == 0, done.err
        # With everything equally old, any later change is seen, however coarse the clock.
        for path in Path().rglob("*"):
            os.utime(path, LONG_AGO)

    return run


@pytest.fixture
def asks(program):
    def run(name="a"):
        done = subprocess.run([program("make"), f"reports/{name}.md"], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return "asked" in done.stdout

    return run


@pytest.mark.parametrize("file", ["load50%.csv", "sys=a/p.csv", "a b#c$d:e,f&é.csv", "a%=b%.csv"])
def test_make_follows_an_odd_name(build, asks, file):
    build(file, file)
    assert not asks()
    Path("data", file).touch()
    assert asks()
    Path("data", file).unlink()
    assert asks()


@pytest.mark.parametrize("file", ["run (1).csv", "a;b.csv", "a[1].csv", "a|b.csv", "a\\b.csv", "a\tb.csv"])
def test_make_always_asks_about_a_name_that_it_cannot_quote(build, asks, file):
    build("*.csv", file)
    assert asks()


@pytest.mark.parametrize("name", ["a b", "50%", "a=b", "run (1)", "a;b", "a[1]", "a#$b"])
def test_a_report_may_have_an_odd_name(build, asks, name):
    build("x.csv", "x.csv", name=name)
    Path("data/x.csv").touch()
    assert asks(name)


@pytest.mark.parametrize(
    ("pattern", "first", "new"),
    [
        ("d*/x.csv", "d1/x.csv", "data/d2/x.csv"),
        ("d*/x.csv", "d1/x.csv", "data/deep/x.csv"),
        ("q?.csv", "q1.csv", "data/q2.csv"),
        ("q[12].csv", "q1.csv", "data/q2.csv"),
        ("**/x.csv", "d1/x.csv", "data/deep/er/x.csv"),
        ("x.csv", "x.csv", "data/x.run.json"),
        ("x.csv", "x.csv", "specs/a.registration.json"),
        ("x.csv", "x.csv", "templates/report.md"),
    ],
)
def test_make_notices_a_new_file_however_old(build, asks, write, pattern, first, new):
    write("data/deep/er/notes.txt", "")
    build(pattern, first)
    assert not asks()
    os.utime(write(new, TIMES), LONG_AGO)
    assert asks()


def test_make_notices_the_first_data_of_a_plan(build, asks, write, cli):
    write("specs/a.yaml", "design: single\nassume: {mean: 20, sd: 5}\ndata: ../data/later.csv\n")
    cli("build", "--depfile")
    assert not asks()
    write("data/later.csv", "1\n2\n")
    assert asks()


def test_make_always_asks_about_a_link(build, asks, write):
    write("data/run1.csv", TIMES)
    Path("data/latest.csv").symlink_to("run1.csv")
    build("latest.csv")
    assert asks()


def test_make_always_asks_about_a_url(build, asks, write):
    pytest.importorskip("fsspec")
    build(write("data/x.csv", TIMES).absolute().as_uri())
    assert asks()


def test_make_keeps_asking_after_a_failure(build, asks, write, cli):
    build("x.csv", "x.csv")
    write("data/x.csv", "nonsense\n")
    assert cli("build", "--depfile").status == 2
    assert asks()


def test_make_asks_about_data_saved_while_the_report_was_drawn(build, asks, write, monkeypatch):
    def save_meanwhile(name, *_):
        write("data/x.csv", TIMES + "new,9.2\n")
        return {f"{name}.md": b"report"}

    monkeypatch.setattr(outputs, "texts_of", save_meanwhile)
    build("x.csv", "x.csv")
    assert asks()
