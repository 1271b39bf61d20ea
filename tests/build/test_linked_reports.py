import json
import shutil
from pathlib import Path

import pytest

GUESS = "design: single\nassume: {mean: 20, sd: 5}\n"
MANIFEST = Path("reports/.howsure-build.json")


@pytest.fixture
def store(write, cli, folder, monkeypatch):
    """The real folder of reports. The working folder is a built project whose reports/ links to it."""
    for name in ("specs/a", "specs/b", "loose/c"):
        write(f"project/{name}.yaml", GUESS)
    store = folder / "site/static/reports"
    store.mkdir(parents=True)
    monkeypatch.chdir(folder / "project")
    Path("reports").symlink_to(store)
    assert cli("build", "specs", "loose").status == 0
    return store


def record_paths_from_the_link():
    """As howsure 0.1.0 did."""
    manifest = json.loads(MANIFEST.read_text())
    for name, folder in (("a", "specs"), ("b", "specs"), ("c", "loose")):
        manifest["reports"][name]["spec"] = f"../{folder}/{name}.yaml"
    MANIFEST.write_text(json.dumps(manifest))


@pytest.mark.parametrize("is_old", [False, True])
def test_the_link_and_the_real_path_are_one_folder(store, cli, is_old):
    if is_old:
        record_paths_from_the_link()
    for out in ("reports", store):
        assert cli("build", "specs/a.yaml", "--out", out).out == "1 report is up to date\n"
        done = cli("verify", "--out", out)
        assert (done.status, done.out) == (0, "verified a\nverified b\nverified c\n")
    Path("specs/b.yaml").unlink()
    assert "removed b" in cli("build", "--out", store).out
    assert sorted(path.name for path in store.glob("?.md")) == ["a.md", "c.md"]


def test_an_old_path_that_seems_to_lead_to_the_working_folder(store, cli, folder, monkeypatch):
    record_paths_from_the_link()
    monkeypatch.chdir(folder)
    store.rename("public")
    assert cli("build", "project/specs/a.yaml", "--out", "public").out == "1 report is up to date\n"


def test_a_project_that_moved_keeps_its_reports(store, cli, folder, monkeypatch):
    monkeypatch.chdir(folder)
    shutil.move("project", "renamed")
    assert cli("build", "renamed/specs/a.yaml", "--out", "renamed/reports").out == "1 report is up to date\n"


def test_another_project_can_share_the_folder(store, cli, write, folder, monkeypatch):
    write("other/specs/d.yaml", GUESS)
    monkeypatch.chdir(folder / "other")
    Path("reports").symlink_to(store)
    assert "removed" not in cli("build").out


def test_a_spec_behind_a_broken_link_is_not_gone(write, cli):
    write("specs/a.yaml", GUESS)
    write("mounted/b.yaml", GUESS)
    Path("specs/more").symlink_to("../mounted")
    cli("build", "-j1")
    Path("mounted").rename("unmounted")
    assert cli("build", "specs/a.yaml").out == "1 report is up to date\n"
