"""Measurements belong to the code that was measured."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT
from howsure.files.locations import expand

SPEC, DATA, RECORD = "specs/s.yaml", Path("data/runs.csv"), Path("data/runs.run.json")
SCRIPT = "#!/bin/sh\n:\n"


@pytest.fixture
def study(write):
    """Writes a project, and a spec whose claim any command supports."""
    for name in ("app.sh", "bin/tool", "src/a.c", "pkg/__main__.py", "pkg/util.py", "my file.txt"):
        write(name, SCRIPT.replace(":", "#")).chmod(0o755)

    def study(command, hypothesis=None, **run):
        run = {"commands": {"it": command}, "budget": 3} | run
        keys = {"design": "single", "data": f"../{DATA}", "hypothesis": hypothesis or {"less_than": 100}, "run": run}
        return write(SPEC, keys)

    return study


def edit(name):
    with open(name, "a") as stream:
        stream.write("# edited\n")


def assert_stopped(cli, words):
    before, ran, checked = DATA.read_bytes(), cli("run", SPEC), cli("check")
    assert (ran.status, words in ran.err) == (2, True), ran
    assert (checked.status, words in checked.out, "SUPPORTED" in checked.out) == (3, True, False), checked
    assert DATA.read_bytes() == before


def assert_current(cli):
    ran, checked = cli("run", SPEC), cli("check", "--strict")
    assert (ran.status, checked.status) == (0, 0), (ran, checked)


def git(*words):
    subprocess.run(["git", *words], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("command", "run", "changed"),
    [
        ("../app.sh", {}, "app.sh"),
        ("sh ../app.sh", {}, "app.sh"),
        ("tool", {}, "bin/tool"),
        ("env A=1 tool", {}, "bin/tool"),
        ("true --input=../app.sh", {}, "app.sh"),
        ("true -I../src", {}, "src/a.c"),
        ("true ../app.sh::test", {}, "app.sh"),
        ("sh -c 'cat <../app.sh|wc'", {}, "app.sh"),
        ("true -m pkg", {}, "pkg/util.py"),
        ("ls ../src", {}, "src/a.c"),
        ("cd .. && ./app.sh;true", {"shell": True}, "app.sh"),
        ('echo "$(cat $PWD/../app.sh)"', {"shell": True}, "app.sh"),
        ("cat ../src/*.c", {"shell": True}, "src/a.c"),
        ("cat ../{f}", {"parameters": {"f": ["app.sh", "my file.txt"]}}, "my file.txt"),
        ("cat ../{f}", {"parameters": {"f": ["app.sh", "my file.txt"]}, "shell": True}, "my file.txt"),
        ("true", {"setup": "cat ../src/a.c"}, "src/a.c"),
        ("true", {"prepare": "cat ../src/a.c"}, "src/a.c"),
        ("true", {"inputs": "../**/*.c"}, "src/a.c"),
        ("true", {"inputs": "../src"}, "src/a.c"),
        ("true", {"inputs": "../src/a.c", "prepare": "touch ../src/a.c"}, "src/a.c"),
    ],
)
def test_a_changed_file_stops_run_and_check(cli, study, monkeypatch, folder, command, run, changed):
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")
    assert cli("run", study(command, **run)).status == 0
    assert cli("check").status == 0
    assert str(folder) not in RECORD.read_text()
    edit(changed)
    assert_stopped(cli, f"{changed} has changed")


@pytest.mark.parametrize(("command", "run"), [("true", {"inputs": "../pkg/*.py"}), ("ls ../pkg", {})])
def test_a_new_or_vanished_match_is_a_change(cli, study, write, command, run):
    cli("run", study(command, **run))
    write("pkg/notes.log", "")
    write("pkg/__pycache__/util.pyc", "")
    assert_current(cli)
    write("pkg/new.py", "")
    assert_stopped(cli, "pkg/new.py is new")
    Path("pkg/new.py").unlink()
    Path("pkg/util.py").unlink()
    assert_stopped(cli, "pkg/util.py is gone")


@pytest.mark.parametrize("run", [{}, {"setup": "true"}])
def test_inputs_that_match_nothing_are_refused(cli, study, run):
    done = cli("run", study("true", inputs=["../app.sh", "../scr/*.c"], **run))
    assert (done.status, "no file matches '../scr/*.c'" in done.err, DATA.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("command", "run"),
    [
        ("sort -o ../out.txt ../app.sh", {}),
        ("echo $$ > ../out.txt 2>/dev/null", {"shell": True}),
        ("echo $$ | tee -a ../out.txt /dev/null", {"shell": True}),
        ("echo $$ | tee ../out.txt", {"shell": True, "inputs": "../**/*"}),
        ("ls ../src; echo > ../src/$$.c", {"shell": True}),
        ("true ../data/runs.csv s.yaml /dev/zero", {}),
        ("cat ../out.txt", {"setup": "sh -c 'echo $$ > ../out.txt'", "inputs": "!../out.txt"}),
        ("true ../out.txt", {"prepare": "rm -f ../out.txt"}),
    ],
)
def test_what_the_commands_write_does_not_stop_unchanged_code(cli, study, write, command, run):
    write("out.txt", "from an earlier day")
    assert cli("run", study(command, **run)).status == 0
    edit("out.txt")
    study(command, **run, budget=5)
    assert_current(cli)
    assert len(DATA.read_text().splitlines()) == 6


def test_naming_the_whole_project_leaves_out_what_howsure_and_git_do(cli, study, write):
    git("init")
    write(".gitignore", "/pkg/made.py\n")
    write("pkg/made.py", "")
    cli("run", study("ls .."))
    cli("run", SPEC, "--fresh")
    cli("register", SPEC)
    write("reports/.howsure-build.json", "{}")
    write("reports/s.txt", "")
    edit("pkg/made.py")
    assert_current(cli)
    edit("pkg/util.py")
    assert_stopped(cli, "pkg/util.py has changed")


def test_setup_runs_before_old_data_is_trusted(cli, study, write):
    write("specs/make.sh", "cp ../app.sh built")
    cli("run", study("./built", setup="sh make.sh"))
    assert_current(cli)
    edit("app.sh")
    assert_stopped(cli, "specs/built has changed")


def test_random_input_from_setup_does_not_stop_a_run(cli, study):
    setup = "sh -c 'echo $$ > random'"
    cli("run", study("cat random", setup=setup))
    assert_current(cli)


def test_a_program_that_never_builds_the_same_twice_needs_its_sources_listed(cli, study, write):
    write("specs/make.sh", 'cp ../app.sh built; echo "# $$" >> built')
    cli("run", study("./built", setup="sh make.sh"))
    assert_stopped(cli, "specs/built has changed")
    cli("run", study("./built", setup="sh make.sh", inputs="../app.sh"), "--fresh")
    assert_current(cli)
    edit("app.sh")
    assert_stopped(cli, "app.sh has changed")


@pytest.mark.parametrize(("call", "status", "lines"), [(1, 0, 4), (3, 2, 3)])
def test_no_block_is_kept_from_while_a_file_changed(cli, study, write, call, status, lines):
    write("specs/editor.sh", f"echo >> calls; [ $(wc -l < calls) != {call} ] || echo >> ../app.sh")
    done = cli("run", study("sh editor.sh ../app.sh"))
    assert (done.status, len(DATA.read_text().splitlines())) == (status, lines)
    edit("app.sh")
    assert_stopped(cli, "app.sh has changed")


def test_files_outside_the_project_count_for_run_alone(cli, study, tmp_path_factory, monkeypatch):
    outside = tmp_path_factory.mktemp("outside")
    for name in ("helper", "input"):
        shutil.copy("app.sh", outside / name)
    monkeypatch.setenv("PATH", f"{outside}:{os.environ['PATH']}")
    cli("run", study(f"helper {outside}/input"))
    assert outside.name not in json.dumps(json.loads(RECORD.read_text())["measured"])
    assert_current(cli)
    for name in ("helper", "input"):
        edit(outside / name)
        assert (f"{outside / name} has changed" in cli("run", SPEC).err, cli("check").status) == (True, 0)


def test_a_clone_may_lack_what_git_ignores_and_nothing_else(cli, study, write, tmp_path_factory, monkeypatch):
    git("init")
    write(".gitignore", "bin/\n")
    write("venv/pyvenv.cfg", "")
    write("venv/bin/script", "")
    cli("run", study("../bin/tool ../app.sh ../venv/bin/script"))
    clone = tmp_path_factory.mktemp("clone") / "deeper"
    shutil.copytree(".", clone, ignore=shutil.ignore_patterns("bin"))
    monkeypatch.chdir(clone)
    done = cli("check")
    assert (done.status, "bin/tool was measured but is not built here" in done.out) == (0, True)
    Path("app.sh").unlink()
    assert cli("check").status == 3


def test_check_notices_an_edited_spec(cli, study):
    cli("run", study("true {n}", parameters={"n": [1]}))
    study("true {n}", parameters={"n": [1, 2]})
    done = cli("check", "--markdown")
    assert (done.status, "no runs with n" in done.out) == (3, True)
    assert_current(cli)
    study("sleep {n}", parameters={"n": [1, 2]})
    assert_stopped(cli, "the spec now differs")


def test_a_spec_that_only_reads_the_data_is_held_to_its_record(cli, study, write):
    cli("run", study("../app.sh"))
    other = write("s.yaml", {"design": "single", "data": str(DATA), "measure": "wall_s", "hypothesis": "greater"})
    assert cli("check", other).status == 0
    edit("app.sh")
    assert cli("check", other).status == 3


def test_fresh_keeps_every_earlier_run_out_of_the_way(cli, study):
    earlier = []
    for _ in range(3):
        edit("app.sh")
        assert cli("run", study("../app.sh"), "--fresh").status == 0
        earlier.append(DATA.read_bytes())
    assert cli("run", SPEC, "--fresh", "--dry-run").status == 0
    kept = sorted(Path("data/.earlier-runs").glob("*/runs.csv"))
    assert [path.read_bytes() for path in [*kept, DATA]] == earlier
    assert all(path.with_name(RECORD.name).exists() for path in kept)
    assert expand("data/**/*", Path()) == [str(DATA), str(RECORD)]


@pytest.mark.parametrize(("limit", "flags", "status"), [(100, [], 0), (-100, [], 1), (0, [], 0), (0, ["--strict"], 3)])
def test_run_with_check_measures_again_and_exits_as_check_does(cli, study, write, limit, flags, status):
    write("specs/score.sh", """echo >> calls; echo "{\\"x\\": $(($(wc -l < calls) % 3 * 4 - 5))}" """)
    keys = json.loads(study("sh score.sh", {"less_than": limit}).read_text())
    cli("run", write(SPEC, keys | {"measure": "x"}))
    assert cli("run", SPEC, "--check", *flags).status == cli("check", *flags).status == status
    assert len(Path("specs/calls").read_text()) == 6


def test_a_gate_that_cannot_work_is_refused_before_anything_runs(cli, study, write):
    keys = json.loads(study("touch ran").read_text())
    assert "needs --check" in cli("run", SPEC, "--strict").err
    assert "no hypothesis" in cli("run", write(SPEC, keys | {"hypothesis": None}), "--check").err
    assert not Path("specs/ran").exists()


def test_a_run_that_measured_nothing_says_so_first(cli, study):
    assert "Nothing was measured" not in cli("run", study("true")).out
    assert cli("run", SPEC).out.startswith("Nothing was measured")
    done = cli("run", SPEC, "--json")
    assert (done.json["verdict"], done.err.startswith("Nothing was measured")) == ("supported", True)


def test_a_record_with_no_hashes_continues_and_is_never_vouched_for(cli, folder, write):
    shutil.copytree(ROOT / "tests/stored/format-1", folder, dirs_exist_ok=True)
    spec = Path("specs/stored.yaml")
    assert "cannot be tied to the code" in cli("check").out
    write(spec, spec.read_text().replace("budget: 12", "budget: 13") + f"  inputs: ../{write('app.sh', SCRIPT)}\n")
    assert "the first 24 rows" in cli("run", spec).out
    assert "the first 24 rows" in cli("check").out
    (registration,) = cli("analyze", spec, "--json").json["provenance"]["registrations"]
    assert "inputs = ../app.sh" in registration["departures"][0]
    edit("app.sh")
    assert cli("check").status == 3


def test_a_project_that_was_moved_continues(cli, study, tmp_path_factory, monkeypatch):
    cli("run", study("../app.sh", shell=True))
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "deeper"))
    assert_current(cli)
