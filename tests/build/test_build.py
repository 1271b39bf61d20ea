import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from helpers import SPEC, TIMES
from howsure.build.discovery import find_specs
from howsure.build.tracking import dependencies, inputs
from howsure.files import hashing
from howsure.report.render import render

GUESS = "design: single\nassume: {mean: 20, sd: 5}\n"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def study(write):
    write("data/times.csv", TIMES)
    return write("specs/speed.yaml", SPEC)


@pytest.mark.usefixtures("blank_charts")
def test_only_what_is_stale_is_rebuilt_and_it_says_why(study, cli, write, monkeypatch):
    write("specs/plan.yaml", GUESS + "data: ../data/later.csv\n")
    assert "built speed (new)" in cli("build").out
    write("data/times.csv", TIMES.replace("\n", "\r\n"))
    assert cli("build").out == "2 reports are up to date\n"
    for name, text, reason in [
        ("data/times.csv", TIMES + "new,9.2\n", "speed (data ../data/times.csv changed)"),
        ("specs/speed.yaml", SPEC + "confidence: 90%\n", "speed (spec changed)"),
        ("reports/speed.md", "scribbled", "speed (speed.md was edited)"),
        ("data/later.csv", "1\n2\n", "plan (data ../data/later.csv is new)"),
    ]:
        write(name, text)
        before = contents("reports")
        assert cli("build", "--dry-run").out == f"would build {reason}\n1 report is up to date\n"
        assert contents("reports") == before
        assert f"built {reason}" in cli("build").out
    monkeypatch.setattr(inputs, "VERSION", "99")
    assert cli("build", "--dry-run").out.count("(howsure changed)") == 2


def test_the_same_inputs_give_the_same_bytes_anywhere_and_in_parallel(study, cli, write, folder):
    write("specs/plan.yaml", GUESS + "accuracy: 5%\n")
    shutil.copytree(folder, folder.with_name(folder.name + "-copy"))
    cli("build", "--format", "tex", "-j1")
    copy = folder.with_name(folder.name + "-copy")
    subprocess.run(
        [sys.executable, "-m", "howsure", "build", "--format=tex", "-j2"], cwd=copy, check=True, capture_output=True
    )
    assert contents(copy / "reports") == contents("reports")
    assert not any(str(folder).encode() in content for content in contents("reports").values())


def test_a_fresh_build_and_help_import_nothing_heavy(write, cli):
    write("specs/plan.yaml", GUESS)
    cli("build")
    for command in ("build", "--help"):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "howsure", command], capture_output=True, text=True, check=True
        )
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "howsure.cli" in imported
        assert not imported & {"pandas", "scipy", "numpy", "matplotlib", "jinja2"}


def test_a_bad_spec_keeps_its_report_and_stops_no_other(write, cli):
    write("specs/a.yaml", GUESS)
    cli("build")
    good = Path("reports/a.md").read_bytes()
    write("specs/a.yaml", "design: triple\n")
    write("specs/b.yaml", GUESS)
    done = cli("build")
    assert (done.status, "built b" in done.out, "specs/a.yaml, line 1" in done.err) == (2, True, True)
    assert Path("reports/a.md").read_bytes() == good
    assert "out of date" in Path("reports/index.md").read_text()
    write("specs/a.yaml", GUESS)
    assert cli("build").status == 0
    assert "out of date" not in Path("reports/index.md").read_text()


def test_a_failed_write_leaves_the_old_file_whole(write, cli, monkeypatch):
    write("specs/a.yaml", GUESS)
    cli("build")
    before = contents("reports")

    def fill_the_disk(path, content):
        path.write_text("half of a ")
        raise OSError(28, "No space left on device")

    write("specs/a.yaml", GUESS + "title: Other\n")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert cli("build").status == 2
    assert contents("reports") == before


def test_only_our_own_files_are_removed_or_overwritten(write, cli):
    for name in "ab":
        write(f"specs/{name}.yaml", GUESS)
    write("reports/notes.md", "mine")
    cli("build")
    write("reports/a.md", "edited by hand")
    Path("specs/a.yaml").unlink()
    write("specs/notes.yaml", GUESS)
    done = cli("build")
    assert (done.status, "removed a" in done.out, "did not write" in done.err) == (2, True, True)
    assert [name for name in contents("reports") if name.startswith(("a.", "notes."))] in (
        ["a.md", "notes.md"],
        ["notes.md", "a.md"],
    )
    assert Path("reports/notes.md").read_text() == "mine"
    assert "a.md" not in Path("reports/index.md").read_text()


def test_a_manifest_cannot_point_outside_the_reports(write, cli):
    write("specs/a.yaml", GUESS)
    cli("build")
    precious = write("precious.md", Path("reports/a.md").read_bytes())
    manifest = json.loads(Path("reports/.howsure-build.json").read_text())
    manifest["reports"]["gone"] = {
        "spec": "gone.yaml",
        "outputs": {"../precious.md": manifest["reports"]["a"]["outputs"]["a.md"]},
    }
    write("reports/.howsure-build.json", manifest)
    assert (cli("build").status, precious.exists()) == (0, True)


@pytest.mark.parametrize("other", ["specs/more/a.yaml", "specs/A.yml"])
def test_two_specs_cannot_write_one_report(write, cli, other):
    write("specs/a.yaml", GUESS)
    write(other, GUESS)
    done = cli("build")
    assert (done.status, "same report" in done.err, Path("reports/a.md").exists()) == (2, True, False)


def test_a_studys_templates_extend_ours_in_a_sandbox(write, cli):
    write("specs/a.yaml", GUESS + "title: <i>\n")
    write(
        "templates/report.html",
        '{% extends "howsure/report.html" %}{% block footer %}<b>{{ report.title }}</b>{% endblock %}',
    )
    cli("build")
    assert "<b>&lt;i&gt;</b>" in Path("reports/a.html").read_text()
    write("templates/report.html", "\n{{ report.__class__.__init__.__globals__ }}")
    done = cli("build")
    assert (done.status, "report.html, line 2" in done.err, "unsafe" in done.err) == (2, True, True)


@pytest.mark.usefixtures("blank_charts")
def test_make_follows_the_depfile(study, cli, write, program):
    study.rename("specs/my speed.yaml")
    write("Makefile", "reports/my\\ speed.md:\n\t@echo stale\n-include howsure.d\n")
    cli("build", "--depfile")

    def is_fresh(*more):
        return subprocess.run([program("make"), "-q", *more, "reports/my speed.md"]).returncode == 0

    assert is_fresh()
    assert not is_fresh("--assume-new=data/times.csv")


@pytest.mark.usefixtures("blank_charts")
def test_a_depfile_overwrites_nothing_of_the_users(study, cli):
    assert cli("build", "--depfile=data/times.csv").status == 2
    assert cli("build", "--depfile", study).status == 0
    assert (Path("data/times.csv").read_text(), study.read_text(), Path("howsure.d").exists()) == (TIMES, SPEC, True)


@pytest.mark.usefixtures("blank_charts")
def test_tex_stays_current_when_a_merge_mangles_the_manifest(write, cli):
    write("specs/a.yaml", GUESS + "accuracy: 5%\n")
    cli("build", "--format=tex")
    write("reports/.howsure-build.json", "<<<<<<< HEAD")
    write("specs/a.yaml", GUESS + "accuracy: 10%\n")
    assert cli("build").status == 0
    assert r"\APlannedN}{27}" in Path("reports/a.macros.tex").read_text()


@pytest.mark.usefixtures("blank_charts")
def test_the_index_marks_a_study_whose_data_another_build_found_changed(study, cli, write):
    write("specs/other.yaml", SPEC)
    cli("build", "-j1")
    write("data/times.csv", TIMES + "new,9.2\n")
    cli("build", study)
    assert ["out of date" in line for line in Path("reports/index.md").read_text().splitlines() if ".md)" in line] == [
        True,
        False,
    ]


@pytest.mark.usefixtures("blank_charts")
def test_watching_wakes_when_data_is_saved(study, cli, write, monkeypatch):
    sleeps = []

    def save_on_the_third_poll(seconds):
        sleeps.append(seconds)
        if len(sleeps) == 3:
            write("data/times.csv", TIMES + "new,9.2\n")

    monkeypatch.setattr(dependencies, "time", SimpleNamespace(sleep=save_on_the_third_poll, time_ns=time.time_ns))
    changes = dependencies.changes(lambda: find_specs([]), Path("reports"))
    next(changes)
    cli("build")
    next(changes)
    assert len(sleeps) == 4


def test_a_rebuild_keeps_what_was_edited_by_hand(write, cli):
    write("specs/a.yaml", GUESS)
    cli("build")
    built = Path("reports/a.md").read_text()
    for note, copy in (("first", "a.md.edited"), ("second", "a.md.edited-2")):
        write("reports/a.md", built + note)
        assert f"kept {copy}" in cli("build").out
        assert (Path("reports", copy).read_text(), Path("reports/a.md").read_text()) == (built + note, built)
    write("specs/a.yaml", GUESS + "confidence: 90%\n")
    assert "kept" not in cli("build").out


def test_a_registration_left_behind_by_a_rename_is_named(write, cli):
    spec = write("specs/a.yaml", GUESS)
    cli("register", spec)
    assert cli("build").err == ""
    spec.rename("specs/b.yaml")
    assert "a.registration.json has no spec" in cli("build").err


def test_a_misspelt_block_is_an_error(write, cli):
    write("specs/a.yaml", GUESS)
    write("templates/report.html", '{% extends "howsure/report.html" %}\n{% block foter %}Ours{% endblock %}')
    assert "line 2: there is no block 'foter' to replace.\n  Did you mean 'footer'?" in cli("build").err


@pytest.mark.parametrize("parent", ["report.md", "absent.md", "howsure/report.md"])
def test_an_extends_that_never_runs_is_ignored(write, parent):
    write("templates/report.md", f'{{% if false %}}{{% extends "{parent}" %}}{{% endif %}}')
    write("templates/index.md", '{% extends "report.md" %}')
    assert render("index.md", Path("templates")) == ""
    write("templates/report.md", Path("templates/report.md").read_text() + "{% block own %}Mine{% endblock %}")
    assert render("report.md", Path("templates")) == "Mine"


@pytest.mark.usefixtures("blank_charts")
def test_a_stale_build_hashes_its_data_once(cli, study, write, monkeypatch):
    cli("build")
    write("data/times.csv", TIMES + "new,9.2\n")
    hashed, plain = [], hashing._hash
    monkeypatch.setattr(hashing, "_hash", lambda path: hashed.append(Path(path).name) or plain(path))
    # A file that was written a moment ago could change again without a trace, and is hashed each time.
    monkeypatch.setattr("howsure.files.stamps._tick", lambda _: 0)
    assert "built speed" in cli("build").out
    assert hashed.count("times.csv") == 1


@pytest.mark.parametrize("command", ["build", "compare data/times.csv", "compare data/times.parquet"])
def test_no_command_loads_pandas(study, command):
    pd.read_csv("data/times.csv").to_parquet("data/times.parquet")
    words = [sys.executable, "-X", "importtime", "-m", "howsure", *command.split()]
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert (" pyarrow.lib\n" in imported, " pandas.core\n" in imported) == (True, False)
