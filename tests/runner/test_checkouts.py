"""A checkout has the files that the user would get by checking that revision out, by the real git and git-lfs."""

import shutil
import subprocess
from pathlib import Path

import pytest

from howsure.errors import HowsureError
from howsure.runner.revisions.checkouts import Checkouts
from howsure.runner.revisions.revision import Revision, as_it_is_now


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout.strip()


def commit(folder="."):
    git("-C", folder, "add", "--all")
    git("-C", folder, "commit", "--allow-empty", "--message", "A change")


@pytest.fixture(autouse=True)
def settings(folder, program, tmp_path_factory, monkeypatch):
    """Starts a repository, and gives the file of global settings, which has no filters."""
    program("git")
    path = tmp_path_factory.mktemp("home") / "gitconfig"
    path.write_text('[user]\nname = A\nemail = a@example.org\n[protocol "file"]\nallow = always\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    git("init")
    return path


@pytest.fixture
def check_out(tmp_path_factory):
    def check_out(*revisions):
        known = {one: as_it_is_now(Path.cwd(), Revision(one, "")) for one in revisions}
        return list(Checkouts(Path.cwd(), known, tmp_path_factory.mktemp("scratch")).folders.values())

    return check_out


def texts(folders, name):
    return [(folder / name).read_text() for folder in folders]


@pytest.mark.parametrize("place", ["local", "included for this folder"])
def test_the_repositorys_own_filters_apply(write, check_out, settings, place):
    file = ".git/config" if place == "local" else str(settings.with_name("work"))
    git("config", "--global", f"includeIf.gitdir:{Path.cwd()}/.path", "work")
    git("config", "--file", file, "filter.packed.clean", "tr a-z A-Z")
    git("config", "--file", file, "filter.packed.smudge", "tr A-Z a-z")
    write(".git/info/attributes", "words filter=packed\n")
    write("words", "plain")
    commit()
    assert git("show", "HEAD:words") == "PLAIN"
    assert texts(check_out("HEAD", "."), "words") == ["plain", "plain"]


def test_a_filter_that_fails_is_refused_though_git_would_go_on(write, check_out):
    write(".gitattributes", "words filter=packed\n")
    write("words", "plain")
    commit()
    git("config", "filter.packed.smudge", "false")
    with pytest.raises(HowsureError, match="filter"):
        check_out("HEAD", ".")


def test_settings_are_borrowed_but_never_lead_back_to_the_users_folder(write, check_out):
    write("lines", "a\n")
    commit()
    for key, value in {"core.autocrlf": "true", "core.worktree": Path.cwd(), "remote.origin.url": "elsewhere"}.items():
        git("config", key, value)
    (checkout,) = check_out("HEAD")
    assert ((checkout / "lines").read_bytes(), Path("lines").read_bytes()) == (b"a\r\n", b"a\n")
    assert git("-C", checkout, "remote") == ""


@pytest.fixture
def lfs(write, program):
    def commit_twice(*options):
        program("git-lfs")
        git("lfs", "install", "--local", *options)
        git("lfs", "track", "big")
        for text in ("old", "new"):
            write("big", text)
            commit()

    return commit_twice


@pytest.mark.parametrize("way", ["local", "--skip-smudge", "lfs.storage"])
def test_lfs_files_are_whole(lfs, check_out, way):
    if way == "lfs.storage":
        git("config", way, "another-store")
    lfs(*[way] * way.startswith("--"))
    assert git("show", "HEAD:big").startswith("version ")
    assert texts(check_out("HEAD~1", "HEAD", "."), "big") == ["old", "new", "new"]


def test_a_pointer_is_never_measured_against_its_file(lfs, write, check_out):
    lfs()
    shutil.rmtree(".git/lfs/objects")
    with pytest.raises(HowsureError, match="big is only a Git LFS pointer in the checkout of 'HEAD~1'"):
        check_out("HEAD~1", ".")
    write("big", git("show", "HEAD:big") + "\n")
    assert all(text.startswith("version ") for text in texts(check_out("HEAD~1", "."), "big"))


@pytest.fixture
def submodule(tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    git("init", library)
    (library / "code").write_text("library")
    commit(library)
    return lambda *options: (git("submodule", "add", *options, library, "lib"), commit())


@pytest.mark.parametrize("name", ["lib", "another.name"])
@pytest.mark.parametrize("change", [("rm", "lib"), ("mv", "lib", "moved")])
def test_a_submodule_that_was_removed_or_moved(submodule, check_out, name, change):
    submodule("--name", name)
    git(*change)
    commit()
    assert texts(check_out("HEAD~1"), "lib/code") == ["library"]


def test_an_emptied_submodule_is_in_every_checkout(submodule, check_out):
    submodule()
    git("submodule", "deinit", "lib")
    assert texts(check_out("HEAD", "."), "lib/code") == ["library", "library"]


def test_a_submodule_never_cloned_is_empty_on_both_sides_or_refused(
    submodule, check_out, tmp_path_factory, monkeypatch
):
    submodule()
    git("clone", ".", clone := tmp_path_factory.mktemp("clone"))
    monkeypatch.chdir(clone)
    assert [list(folder.glob("lib/*")) for folder in check_out("HEAD", ".")] == [[], []]
    git("rm", "lib")
    commit()
    with pytest.raises(HowsureError, match="the submodule lib lacks"):
        check_out("HEAD~1", "HEAD")


def test_tags_are_there_under_reftable(check_out, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    shutil.rmtree(".git")
    git("init")
    if not Path(".git/reftable").exists():
        pytest.skip("reftable needs git 2.45")
    commit()
    git("tag", "--annotate", "--message", "A release", "v1")
    assert [git("-C", folder, "describe") for folder in check_out("HEAD", ".")] == ["v1", "v1"]
