"""A checkout of each revision, outside the user's working tree, for as long as a run lasts.

Each is a new repository that borrows the objects, tags and settings of the user's, and writes nothing to it. `git
worktree` would leave a note in the user's repository, which a kill would never clear. Submodules and files in Git LFS
come from what is already on the disk.
"""

import itertools
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from howsure.errors import quoted, refusal, refusing_os_errors
from howsure.runner.revisions import git
from howsure.runner.revisions.revision import Revision, hash_of_tree
from howsure.spec.run import WORKING_TREE

_SUBMODULE_MODE = "160000"


#: Settings that describe the user's own folder, run a hook, or reach a server.
_NOT_BORROWED = re.compile(
    r"core\.(bare|worktree|repositoryformatversion|sparsecheckout.*|splitindex|hookspath|fsmonitor)$|index\.sparse$"
    r"|(extensions|include|includeif|hook|remote|branch|submodule|http|credential)\."
)

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Submodule(NamedTuple):
    path: str
    commit: str
    #: Git keeps its objects under this, which a move leaves as it was.
    name: str


def submodules_of(repository: Path, commit: str) -> Iterator[Submodule]:
    """The submodules that a commit pins, wherever they have moved since."""
    listed = git.ask(repository, "config", "-z", "--blob", f"{commit}:.gitmodules", "--get-regexp", r"\.path$")
    settings = (entry.partition("\n") for entry in git.entries(listed))
    names = {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in settings}
    for entry in git.entries(git.ask(repository, "ls-tree", "-r", "-d", "-z", commit)):
        details, _, path = entry.partition("\t")
        mode, _, pinned = details.split()
        if mode == _SUBMODULE_MODE:
            yield Submodule(path, pinned, names.get(path, path))


def clone_of(repository: Path, wanted: Submodule) -> Path | None:
    """A repository that has its commit. None for one that is empty in the user's own tree, and never was cloned."""
    current = list(submodules_of(repository, "HEAD"))
    same = [one for one in current if one.name == wanted.name or one.path == wanted.path]
    own = _clones(repository, [wanted, *same])
    for clone in (*own, *_clones(repository, current)):
        if git.commit_of(clone, wanted.commit):
            return clone
    if same and not own:
        return None
    cause = f"the submodule {wanted.path} lacks the commit {wanted.commit[:12]}, which a revision needs."
    raise refusal(cause, "Check that revision out once, and run `git submodule update --init --recursive` there.")


def _clones(repository: Path, submodules: list[Submodule]) -> list[Path]:
    # A linked working tree has its own `modules`, beside those of the main one.
    stores = (git.own_file(repository, "modules"), git.shared_folder(repository) / "modules")
    in_tree = [repository / one.path for one in submodules]
    kept = [store / one.name for one in submodules for store in stores]
    return [*filter(git.is_repository, in_tree), *(one for one in kept if (one / "HEAD").is_file())]


class Checkouts:
    def __init__(self, root: Path, revisions: Mapping[str, Revision], scratch: Path) -> None:
        if scratch.is_relative_to(root):
            raise refusal("the temporary folder is inside the repository.", "Set TMPDIR to a folder outside it.")
        self.root, self._scratch = root, scratch
        self.folders: dict[str, Path] = {}
        #: Each with the hash of its content.
        self.revisions: dict[str, Revision] = {}
        self._numbers = itertools.count()
        self._in_lfs: list[Path] = []
        self.add(revisions)

    def add(self, revisions: Mapping[str, Revision]) -> None:
        for name, revision in revisions.items():
            # Paths of one length, because their length shifts a program's memory, and with it the program's speed.
            self.folders[name] = self._scratch / f"{next(self._numbers):03}" / (self.root.name or "root")
            self.revisions[name] = self._make(revision, self.folders[name])
        # Less the two folders that each checkout has under `scratch`.
        for file in sorted({Path(*path.relative_to(self._scratch).parts[2:]) for path in self._in_lfs}):
            refuse_lfs_pointers(file, self.root, self.folders)

    def remove(self, name: str) -> None:
        self.revisions.pop(name, None)
        shutil.rmtree(self.folders.pop(name).parent, ignore_errors=True)

    def _make(self, revision: Revision, folder: Path) -> Revision:
        if revision.revision != WORKING_TREE:
            self._check_out(self.root, revision.commit, folder)
            return replace(revision, content=hash_of_tree(folder, revision.left_out))
        borrow(self.root, revision.commit, folder)
        files = list(git.files_in(self.root))
        for name in files:
            with refusing_os_errors("cannot be copied", "Have git ignore it, or check the disk.", self.root / name):
                self._copy(name, folder)
        if hash_of_tree(folder, revision.left_out, files) != revision.content:
            raise refusal("the working tree changed while it was being copied.", "Run again.")
        # One that the user has emptied is filled in the other checkouts, so it must be here.
        for one in submodules_of(self.root, revision.commit or "HEAD"):
            if (self.root / one.path).is_dir() and not os.listdir(self.root / one.path):
                self._check_out_submodule(self.root, one, folder)
        return revision

    def _copy(self, name: str, folder: Path) -> None:
        os.makedirs((folder / name).parent, exist_ok=True)
        shutil.copy2(self.root / name, folder / name, follow_symlinks=False)

    def _check_out(self, repository: Path, commit: str, target: Path) -> None:
        borrow(repository, commit, target)
        # Where a filter that is not required fails, git leaves the file as it is stored, and goes on.
        required = []
        for key in _set_keys(target):
            if match := re.fullmatch(r"(filter\..+)\.(smudge|process)", key):
                required += ["-c", f"{match[1]}.required=true"]
        remedy = "If this is a partial clone, clone again without --filter. A filter must work in a fresh clone."
        git.run(target, *required, "checkout-index", "--all", "--force", "--index", remedy=remedy)
        self._in_lfs += fill_in_lfs_files(target)
        for one in submodules_of(target, commit):
            self._check_out_submodule(repository, one, target)

    def _check_out_submodule(self, repository: Path, submodule: Submodule, target: Path) -> None:
        if source := clone_of(repository, submodule):
            self._check_out(source, submodule.commit, target / submodule.path)


def _set_keys(repository: Path) -> list[str]:
    return [key for key, value in git_settings(repository).items() if value]


def borrow(repository: Path, commit: str, target: Path) -> None:
    """Makes `target` a repository at `commit`, with no files yet."""
    target.mkdir(parents=True, exist_ok=True)
    hashing = git.run(repository, "rev-parse", "--show-object-format")
    git.run(target, "init", "--quiet", "--template=", f"--object-format={hashing}")
    for folder in ("objects/info", "info"):
        (target / ".git" / folder).mkdir(parents=True, exist_ok=True)
    # Git LFS follows this to the other's files too.
    (target / ".git/objects/info/alternates").write_bytes(os.fsencode(git.own_file(repository, "objects")) + b"\n")
    for name in ("shallow", "info/attributes", "info/exclude"):
        if (file := git.own_file(repository, name)).is_file():
            shutil.copy(file, target / ".git" / name)
    _copy_settings(repository, target)
    # Builds often take their version from `git describe`.
    tags = git.run(repository, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
    git.run(target, "update-ref", "--stdin", given=tags and tags + "\n")
    if commit:
        git.run(target, "update-ref", "--no-deref", "HEAD", commit)
        git.run(target, "read-tree", commit)


def git_settings(repository: Path) -> dict[str, str]:
    """The value in force for each key. One with no value is true."""
    settings = {}
    for entry in git.entries(git.run(repository, "config", "--list", "-z")):
        key, has_value, value = entry.partition("\n")
        settings[key] = value if has_value else "true"
    return settings


def _copy_settings(repository: Path, target: Path) -> None:
    """Not only the local ones, since a global `includeIf` may apply to the user's folder alone."""
    wanted, present = git_settings(repository), git_settings(target)
    if "lfs.storage" in wanted:
        wanted["lfs.storage"] = str(git.shared_folder(repository) / wanted["lfs.storage"])
    for key, value in wanted.items():
        if present.get(key) != value and not _NOT_BORROWED.match(key):
            git.run(target, "config", "--local", "--", key, value)


def fill_in_lfs_files(checkout: Path) -> list[Path]:
    """Replaces the pointers whose files git has, downloads nothing, and gives all the files that belong in LFS."""
    names = git.entries(git.run(checkout, "ls-files", "-z", "--", ":(attr:filter=lfs)"))
    if names:
        # If this fails, as it does without git-lfs, `refuse_lfs_pointers` judges what is left.
        git.ask(checkout, "lfs", "checkout")
    return [checkout / name for name in names]


def refuse_lfs_pointers(name: Path, root: Path, checkouts: Mapping[str, Path]) -> None:
    """A pointer of 130 bytes must never be timed against the file that it stands for.

    A file that is a pointer everywhere is allowed, since the user evidently has no need of it.
    """
    lacking = [system for system, folder in checkouts.items() if _is_pointer(folder / name)]
    having = [system for system, folder in checkouts.items() if (folder / name).is_file()]
    if lacking and (lacking != having or not _is_pointer(root / name)):
        cause = f"{name} is only a Git LFS pointer in the checkout of {quoted(lacking[0])}."
        raise refusal(cause, "Run `git lfs fetch origin REVISION` for each revision, and then `git lfs checkout`.")


def _is_pointer(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_LFS_POINTER)) == _LFS_POINTER
