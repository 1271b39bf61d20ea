"""Asking git about a repository, and checking a commit out somewhere else. Nothing here writes to the repository."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from howsure.errors import refusal
from howsure.runner.execution.environment import without_repository

_SUBMODULE_MODE = "160000"
#: Each of these would run a program that the repository's settings name.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


def _attempt(folder: Path, *words: str) -> "subprocess.CompletedProcess[bytes]":
    environment = without_repository(os.environ) | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    try:
        return subprocess.run(
            ["git", *_NO_HOOKS, *words], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise refusal(f"git cannot be run: {error.strerror}.", "Install git, which revisions need.") from None


def _ask(folder: Path, *words: str) -> str:
    """Empty where git has no answer."""
    done = _attempt(folder, *words)
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def _git(folder: Path, *words: str, remedy: str = "Mend that, and run again.") -> str:
    done = _attempt(folder, *words)
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:600]
        raise refusal(f"`git {words[0]}` failed: {said}", remedy)
    return os.fsdecode(done.stdout).removesuffix("\n")


def root_of(folder: Path) -> Path:
    remedy = "Revisions need a git repository. Keep the spec in one, or work from there."
    return Path(_git(folder, "rev-parse", "--show-toplevel", remedy=remedy)).resolve()


def commit_of(repository: Path, revision: str) -> str:
    """Empty if it names none."""
    # In two steps, as the suffix would become part of a search such as `:/fix`.
    found = _ask(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
    return found and _ask(repository, "rev-parse", "--quiet", "--verify", f"{found}^{{commit}}")


def is_shallow(repository: Path) -> bool:
    return _ask(repository, "rev-parse", "--is-shallow-repository") == "true"


def branches(repository: Path) -> list[str]:
    return _git(repository, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes").split()


def _is_repository(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.exists(folder / ".git")


def files_in(tree: Path) -> Iterator[str]:
    """Those that are tracked, or untracked and not ignored, with those of its submodules."""
    listed = _git(tree, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in dict.fromkeys(filter(None, listed.split("\0"))):
        path = tree / name
        if path.is_symlink() or path.is_file():
            yield name
        elif _is_repository(path):
            yield from (os.path.join(name, inner) for inner in files_in(path))


def _own_file(repository: Path, name: str) -> Path:
    return repository / _git(repository, "rev-parse", "--git-path", name)


def borrow(repository: Path, commit: str, target: Path) -> None:
    """Makes `target` a repository at `commit`, with no files yet, that reads the other's objects and tags.

    `git worktree` would leave a note in the user's repository, which a kill would never clear.
    """
    target.mkdir(parents=True, exist_ok=True)
    hashing = _git(repository, "rev-parse", "--show-object-format")
    _git(target, "init", "--quiet", "--template=", f"--object-format={hashing}")
    alternates = target / ".git/objects/info/alternates"
    alternates.parent.mkdir(parents=True, exist_ok=True)
    alternates.write_bytes(os.fsencode(_own_file(repository, "objects")) + b"\n")
    if is_shallow(repository):
        shutil.copy(_own_file(repository, "shallow"), target / ".git/shallow")
    # Builds often take their version from `git describe`.
    if tags := _ask(repository, "show-ref", "--tags"):
        (target / ".git/packed-refs").write_bytes(os.fsencode(tags) + b"\n")
    if commit:
        _git(target, "update-ref", "--no-deref", "HEAD", commit)
        _git(target, "read-tree", commit)


def check_out(repository: Path, commit: str, target: Path) -> None:
    borrow(repository, commit, target)
    remedy = "If this is a partial clone, clone again without --filter. If it uses Git LFS, set GIT_LFS_SKIP_SMUDGE=1."
    _git(target, "checkout-index", "--all", "--force", "--index", remedy=remedy)
    for entry in filter(None, _git(target, "ls-tree", "-r", "-d", "-z", commit).split("\0")):
        details, _, name = entry.partition("\t")
        mode, _, pinned = details.split()
        if mode == _SUBMODULE_MODE:
            _check_out_submodule(repository, name, pinned, target / name)


def _check_out_submodule(repository: Path, name: str, commit: str, target: Path) -> None:
    """One that the user never initialised stays empty, as it is in their own tree."""
    source = repository / name if _is_repository(repository / name) else _own_file(repository, f"modules/{name}")
    if not source.is_dir():
        return
    if not commit_of(source, commit):
        remedy = "Fetch it with `git submodule foreach --recursive git fetch`."
        raise refusal(f"the submodule {name} lacks the commit {commit[:12]}, which a revision needs.", remedy)
    check_out(source, commit, target)
