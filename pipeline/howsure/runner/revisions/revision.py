"""Which code each revision names now, and whether that is the code that was measured."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from howsure.errors import closest, quoted
from howsure.files.hashing import content_hash
from howsure.files.locations import relative, run_record_of
from howsure.runner.fingerprints.fingerprint import EXCLUDE, without_excluded
from howsure.runner.fingerprints.project import is_by_product
from howsure.runner.revisions import git
from howsure.runner.storage.archive import ARCHIVE
from howsure.spec.run import WORKING_TREE
from howsure.spec.study import Study


@dataclass(frozen=True)
class Revision:
    #: As the spec has it.
    revision: str
    #: For the working tree, the commit that it started from, if any.
    commit: str
    #: The SHA-256 of its files, less `left_out`. Only a checkout shows it for a commit.
    content: str = ""
    #: Globs from the repository's root, each after a `!`: the spec, and what its `inputs` leave out.
    left_out: Sequence[str] = ()


def resolve(study: Study, root: Path, data: Path) -> dict[str, Revision]:
    assert study.spec.run
    folder = study.folder.resolve()
    excluded = [folder / one[1:] for one in study.spec.run.inputs or () if one.startswith(EXCLUDE)]
    own = [path.resolve() for path in (data, study.path) if path]
    paths = [Path(os.path.normpath(path)) for path in (*own, *excluded)]
    left_out = [EXCLUDE + relative(path, root) for path in paths if path.is_relative_to(root)]
    found = {}
    for name, revision in (study.spec.run.revisions or {}).items():
        found[name] = as_it_is_now(root, Revision(revision, "", left_out=left_out))
        if revision != WORKING_TREE and not found[name].commit:
            cause = f"git knows no commit {quoted(revision)}."
            raise study.error(("run", "revisions", name), cause, _how_to_get(root, revision))
    return found


def _how_to_get(root: Path, revision: str) -> str:
    branches = git.branches(root)
    if remote := [branch for branch in branches if branch.partition("/")[2] == revision]:
        return f"There is no such branch here. Did you mean {quoted(remote[0])}?"
    if git.is_shallow(root):
        return (
            "This is a shallow clone. Fetch the rest with `git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*'`, or give actions/checkout `fetch-depth: 0`."
        )
    meant = closest(revision, branches)
    return f"Did you mean {quoted(meant)}?" if meant else "Check its name, or get it with `git fetch`."


def as_it_is_now(root: Path, known: Revision) -> Revision:
    if known.revision == WORKING_TREE:
        return Revision(WORKING_TREE, git.commit_of(root, "HEAD"), hash_of_tree(root, known.left_out), known.left_out)
    return Revision(known.revision, git.commit_of(root, known.revision), left_out=known.left_out)


def moves(measured: Mapping[str, Revision], now: Mapping[str, Revision]) -> Iterator[str]:
    """How the revisions name other code than they did, in words."""
    for name, was in measured.items():
        current = now[name]
        if was.revision == WORKING_TREE:
            if current.content != was.content:
                yield "the working tree has changed"
        elif not current.commit:
            yield f"{was.revision} is gone"
        elif current.commit != was.commit:
            yield f"{was.revision} has moved from {was.commit[:12]} to {current.commit[:12]}"


def hash_of_tree(tree: Path, left_out: Sequence[str], files: Sequence[str] | None = None) -> str:
    """What howsure itself writes is left out, or measuring would change the code."""
    digest = hashlib.sha256()
    for name in sorted(without_excluded(git.files_in(tree) if files is None else files, left_out)):
        if not _is_output(tree, name):
            digest.update(os.fsencode(f"{name}\0{_state_of(tree / name)}\0"))
    return digest.hexdigest()


def _is_output(tree: Path, name: str) -> bool:
    path = tree / name
    is_recorded = path.suffix == ".csv" and run_record_of(path).exists()
    is_lock = path.name.startswith(".") and path.name.casefold().endswith(".csv.lock")
    return is_recorded or is_lock or ARCHIVE in Path(name).parts or is_by_product(path)


def _state_of(path: Path) -> str:
    if path.is_symlink():
        return f"link to {os.readlink(path)}"
    if not os.access(path, os.R_OK):
        return "unreadable"
    return f"{'program' if os.access(path, os.X_OK) else 'file'} {content_hash(path)}"
