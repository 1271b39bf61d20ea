"""Revisions, with the real git. Each command prints the number in a file, so the expected values are those written."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

SPEC, DATA = "specs/gate.yaml", "data/gate.csv"
SETTINGS = ("user.name=A", "user.email=a@example.org", "protocol.file.allow=always", "commit.gpgsign=false")


def git(*words):
    options = [word for setting in SETTINGS for word in ("-c", setting)]
    return subprocess.run(["git", *options, *words], check=True, capture_output=True, text=True).stdout.strip()


def commit(folder="."):
    git("-C", folder, "add", "--all")
    git("-C", folder, "commit", "--message", "A change")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.parts[0] != "data"}


def costs():
    return pd.read_csv(DATA).groupby("system").cost.mean().to_dict()


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return path


@pytest.fixture
def study(write, program, temporary):
    """On main the cost is 10, and on the current branch 12."""
    program("git")
    git("init", "--initial-branch", "main")
    write(".gitignore", "ignored\n")
    write("cost", '{"cost": 10}')
    commit()
    git("switch", "--create", "change")
    write("cost", '{"cost": 12}')
    commit()

    def study(head="HEAD", base="main", **run):
        run = {"revisions": {"base": base, "head": head}, "command": "cat cost", "budget": 2} | run
        measure = {"column": "cost", "exact": True, "better": "lower"}
        keys = {"design": "paired", "data": f"../{DATA}", "measure": measure, "hypothesis": {"no_worse_than": "5%"}}
        write(SPEC, keys | {"run": run})

    return study


@pytest.mark.usefixtures("blank_charts")
def test_a_gate_names_its_commits_and_touches_nothing_even_inside_a_hook(cli, write, study, temporary, monkeypatch):
    study(".", setup="sh -c 'test ! -e ignored && cat cost extra* >> built; git add --all'", command="head -1 built")
    for name, text in {"cost": '{"cost": 15}\n', "extra": "untracked", "ignored": ""}.items():
        write(name, text)
    write(".git/hooks/post-index-change", f"#!/bin/sh\ntouch {Path.cwd()}/hooked\n").chmod(0o755)
    before, main = everything(), git("rev-parse", "main")
    monkeypatch.setenv("GIT_DIR", str(Path.cwd() / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path.cwd() / ".git/index"))
    ran = cli("run", SPEC, "--check")
    assert (ran.status, main[:12] in ran.out) == (1, True), ran
    assert costs() == {"base": 10, "head": 15}
    assert (everything(), os.listdir(temporary)) == (before, [])
    assert cli("build").status == 0
    assert main[:12] in Path("reports/gate.md").read_text()
    assert cli("check").status == 1


@pytest.mark.parametrize(("head", "words"), [("HEAD", "HEAD has moved"), (".", "the working tree has changed")])
def test_old_data_never_passes_for_new_code(cli, write, study, head, words):
    study(head, base="change~0" if head == "." else git("rev-parse", "HEAD"))
    first = cli("run", SPEC)
    assert (first.status, "are the same code" in first.out, cli("check").status) == (0, True, 0), first
    assert cli("run", SPEC).out.startswith("Nothing was measured")
    write("cost", '{"cost": 20}')
    if head == "HEAD":
        assert cli("check").status == 0
        commit()
    ran, checked = cli("run", SPEC), cli("check")
    assert (ran.status, words in ran.err, checked.status, words in checked.out) == (2, True, 3, True)
    assert cli("run", SPEC, "--check").status == 1


def test_a_clone_gets_remedies_and_then_works(cli, study, tmp_path_factory, monkeypatch):
    study()
    commit()
    clone = tmp_path_factory.mktemp("clone")
    git("clone", "--depth", "1", Path.cwd().as_uri(), str(clone))
    monkeypatch.chdir(clone)
    ran = cli("run", SPEC)
    assert (ran.status, "fetch-depth: 0" in ran.err) == (2, True)
    git("fetch", "--depth", "1", "origin", "+refs/heads/*:refs/remotes/origin/*")
    assert "Did you mean 'origin/main'" in cli("run", SPEC).err
    Path(SPEC).write_text(Path(SPEC).read_text().replace('"main"', '"origin/main"'))
    assert cli("run", SPEC).status == 0
    assert costs() == {"base": 10, "head": 12}


def test_a_failing_setup_names_its_revision(cli, study):
    study(setup="sh -c 'grep 10 cost || { echo broken >&2; exit 3; }'")
    ran = cli("run", SPEC)
    assert (ran.status, "checkout of 'head'" in ran.err, "| broken" in ran.err) == (2, True, True)


def test_checkouts_have_paths_of_one_length_and_their_own_programs(cli, write, study, monkeypatch):
    write("bin/tool", '#!/bin/sh\necho "{\\"cost\\": ${#PWD}, \\"own\\": ${#0}}"\n').chmod(0o755)
    commit()
    monkeypatch.setenv("PATH", f"{Path.cwd() / 'bin'}:{os.environ['PATH']}")
    study(revisions={"a": "HEAD", "a much longer name": "."}, command="tool")
    assert cli("run", SPEC).status == 0
    rows = pd.read_csv(DATA)
    assert (rows.cost.nunique(), set(rows.own - rows.cost)) == (1, {len("/bin/tool")})


def test_each_revision_gets_its_own_submodule(cli, write, study, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    git("init", str(library))
    (library / "cost").write_text('{"cost": 1}')
    commit(str(library))
    git("submodule", "add", str(library), "deps/lib")
    commit()
    write("deps/lib/cost", '{"cost": 2}')
    commit("deps/lib")
    commit()
    write("deps/lib/cost", '{"cost": 3}')
    study(revisions={"a": "HEAD~1", "b": "HEAD", "c": "."}, command="cat deps/lib/cost")
    assert (ran := cli("run", SPEC)).status == 0, ran
    assert costs() == {"a": 1, "b": 2, "c": 3}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_checkout_outlives_the_next_run(cli, study, temporary, number):
    started = temporary.with_name(f"started-{number}")
    study(setup=f"sh -c 'test -e {started} || {{ touch {started}; sleep 60; }}'")
    before = everything()
    with subprocess.Popen([sys.executable, "-m", "howsure", "run", SPEC]) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
    assert (everything(), bool(os.listdir(temporary))) == (before, number == signal.SIGKILL)
    assert (cli("run", SPEC).status, os.listdir(temporary)) == (0, [])


@pytest.fixture
def ways_in(write, study, tmp_path_factory, monkeypatch):
    """Commits a program that prints the cost beside it, and gives a function that fills in paths to the tree."""
    script = '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../cost"\n'
    root, outside = Path.cwd(), tmp_path_factory.mktemp("outside")
    write("bin/app", script).chmod(0o755)
    write("corpus/.gitkeep", "")
    write(".git/info/exclude", "/corpus/*\n!.gitkeep\n*.big\n/build\n/.venv\n")
    Path("absolute").symlink_to(root / "cost")
    for cost in (10, 12):
        write("cost", f'{{"cost": {cost}}}\n')
        write("a, b/the cost", f'{{"cost": {cost}}}\n')
        commit()
    for name in ("drafts/app", "build/app"):
        write(name, script).chmod(0o755)
    write(".venv/bin/tool", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
    for name in (".venv/pyvenv.cfg", "corpus/one", "input.big"):
        write(name, "\n")
    (outside / "alias").symlink_to(root)
    (outside / "linked-app").symlink_to(root / "bin/app")
    (outside / "wrapper.sh").write_text(f"exec {root}/bin/app\n")
    monkeypatch.setenv("PATH", f"{outside}:{root}/.venv/bin:{os.environ['PATH']}:{root}/build")
    monkeypatch.setenv("PROJECT", str(root))
    monkeypatch.setenv("ABOVE", str(root.parent))

    def filled(value):
        if isinstance(value, dict):
            return {key: filled(one) for key, one in value.items()}
        places = {"TREE": root, "OUTSIDE": outside, "NAME": root.name, "UP": "../" * 20}
        return re.sub("|".join(places), lambda word: str(places[word[0]]), value) if isinstance(value, str) else value

    return lambda run: study(base="HEAD~1", **filled({"command": run} if isinstance(run, str) else run))


@pytest.mark.parametrize(
    "run",
    [
        "TREE/bin/app",
        {"command": "TREE/bin/app", "head": "."},
        "dd if=TREE/cost",
        "sed -n '1r TREE/cost' TREE/input.big",
        "env -CTREE cat cost",
        "cat 'TREE/a, b/the cost'",
        "OUTSIDE/alias/bin/app",
        "cat TREE/../NAME/cost",
        "cat UP.TREE/cost",
        "cat absolute",
        "env linked-app",
        "TREE/drafts/app",
        "TREE/.venv/bin/tool cat TREE/input.big TREE/corpus/one TREE/cost",
        {"command": 'cd "TREE"&&tool cat TREE/*.big TREE/cos*', "shell": True},
        "find TREE/corpus -name one -exec cat TREE/cost ';'",
        {"command": 'cat "$PROJECT"/cost', "shell": True},
        {"command": "cat {file}", "parameters": {"file": "TREE/cost"}, "shell": True},
        {"command": "app", "env": {"PATH": "/nowhere:TREE/bin:$PATH"}},
        {"command": "cat made", "prepare": "cp TREE/cost made"},
        {"command": "TREE/build/app", "setup": "cp TREE/bin/app TREE/build/app"},
        {"command": "cat TREE/input.big", "setup": "cp cost input.big"},
    ],
    ids=str,
)
def test_a_path_to_the_working_tree_leads_to_each_checkout(cli, ways_in, run):
    ways_in(run)
    assert (ran := cli("run", SPEC, "--check")).status == 1, ran
    assert costs() == {"base": 10, "head": 12}


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("TREE/build/app", "build/app holds code that git does not track"),
        ("app", "build/app holds code that git does not track"),
        ({"command": "cat cost", "env": {"LD_LIBRARY_PATH": "TREE/build"}}, "build holds code"),
        ({"command": "cat TREE/input.big", "setup": "cp cost TREE/input.big"}, "which every revision shares"),
        ({"command": "$ABOVE/NAME/bin/app", "shell": True}, "leads to your working tree"),
        ({"command": "cd TREE/.. && NAME/bin/app", "shell": True}, "leads to your working tree"),
        ("sh OUTSIDE/wrapper.sh", "wrapper.sh names"),
    ],
    ids=str,
)
def test_a_way_to_the_working_tree_that_cannot_be_closed_is_refused(cli, ways_in, run, words):
    ways_in(run)
    ran = cli("run", SPEC, "--check")
    assert (ran.status, words in ran.err, Path(DATA).exists()) == (2, True, False), ran


@pytest.fixture
def package(write, study, tmp_path_factory, monkeypatch):
    """Commits a package twice, and gives a folder from which every Python imports."""
    for cost in (1, 2):
        write("src/app/__init__.py", f"COST = {cost}\n")
        commit()
    site = tmp_path_factory.mktemp("site")
    monkeypatch.setenv("PYTHONPATH", str(site))
    study(base="HEAD~1", command=f"""{sys.executable} -c 'import app; print("{{\\"cost\\": %d}}" % app.COST)'""")
    return site


def test_an_editable_install_by_path_imports_each_checkout(cli, package, tmp_path_factory, monkeypatch):
    environment = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    (next(environment.glob("lib/*/site-packages")) / "app.pth").write_text(str(Path.cwd() / "src"))
    Path(SPEC).write_text(Path(SPEC).read_text().replace(sys.executable, f"{environment}/bin/python"))
    assert (ran := cli("run", SPEC)).status == 0, ran
    assert costs() == {"base": 1, "head": 2}


@pytest.mark.parametrize("is_copy", [True, False])
def test_any_other_install_is_refused_and_the_remedy_works(cli, package, is_copy):
    if is_copy:
        shutil.copytree("src/app", package / "app")
    else:
        (package / "sitecustomize.py").write_text(f"import sys; sys.path.append({str(Path.cwd() / 'src')!r})")
    ran = cli("run", SPEC)
    assert (ran.status, "not its own code" in ran.err, Path(DATA).exists()) == (2, True, False), ran
    Path(SPEC).write_text(Path(SPEC).read_text().replace('"budget"', '"env": {"PYTHONPATH": "$PWD/src"}, "budget"'))
    assert cli("run", SPEC).status == 0
    assert costs() == {"base": 1, "head": 2}


def test_pytest_benchmark_in_two_revisions(cli, write, study, monkeypatch):
    # pytest-benchmark measures nothing where it sees this.
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    test = "def test_{}(benchmark):\n    benchmark.pedantic(sum, ([1, 2],), rounds=3)\n"
    for names in (["kept"], ["kept", "added"]):
        write("test_speed.py", "".join(map(test.format, names)))
        commit()
    command = f"{sys.executable} -m pytest -p pytest_benchmark.plugin --benchmark-json {{results}}"
    run = {"revisions": {"base": "HEAD~1", "head": "HEAD"}, "command": command, "budget": 2}
    run["env"] = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    write(SPEC, {"design": "paired", "data": f"../{DATA}", "run": run})
    found = {one["group"]["benchmark"]: one for one in cli("run", SPEC, "--json").json["findings"]}
    kept, added = found["test_speed.py::test_kept"], found["test_speed.py::test_added"]
    assert ([one["n"] for one in kept["systems"]], kept["unit"], kept["better"]) == ([2, 2], "s", "lower")
    assert "absent" in [caveat["code"] for caveat in added["caveats"]]
    assert "one_process" not in [caveat["code"] for caveat in kept["caveats"]]
