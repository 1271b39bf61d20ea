"""Commits in the order of their ancestry: those between the ends of a bisection, and those that a history names."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from howsure.errors import quoted, refusal
from howsure.runner.revisions import git
from howsure.runner.revisions.revision import Revision

#: As git shortens a hash.
SHORT_HASH = 7

#: A hash, alone or at the end of a file's name.
_HASH_IN_NAME = re.compile(r"(?:.*[\W_])?([0-9a-f]{7,64})")


class GitCommit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    subject: str

    @property
    def name(self) -> str:
        return self.hash[:SHORT_HASH]

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


def commits_between(root: Path, good: Revision, bad: Revision) -> list[GitCommit]:
    """The commits along first parents, oldest first. A merge then stands for all that it brought in.

    The first is `good` or, if that is off the line, the newest commit on the line that it contains.
    """
    names = f"{quoted(good.revision)} and {quoted(bad.revision)}"
    if good.commit == bad.commit:
        raise refusal(f"{names} are the same commit.", "Give an older commit, and then a newer one.")
    commits = _log(root, "--first-parent", "--reverse", bad.commit, f"^{good.commit}")
    if not commits:
        cause = f"{quoted(bad.revision)} is older than {quoted(good.revision)}."
        raise refusal(cause, "Give the older one first, also to look for an improvement.")
    if not commits[0].parents:
        cause = f"no line of first parents joins {names}"
        if git.is_shallow(root):
            raise refusal(f"{cause} in this shallow clone.", "Get the rest with `git fetch --unshallow`.")
        raise refusal(f"{cause}.", "Give an ancestor of the second.")
    return [*_log(root, "--max-count=1", commits[0].parents[0]), *commits]


def _log(root: Path, *selection: str) -> list[GitCommit]:
    listed = git.run(
        root, "log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%P%n%s", *selection, "--"
    )
    fields = (entry.split("\n", 2) for entry in git.entries(listed))
    return [GitCommit(commit, tuple(parents.split()), subject) for commit, parents, subject in fields]


def oldest_first(folders: Iterable[Path], commits: Sequence[str]) -> list[str]:
    """Those of `commits` that git knows, each after its ancestors.

    Each of `folders` may be in a repository. The one that knows the most commits decides.
    """
    hashes = {match[1]: name for name in commits if (match := _HASH_IN_NAME.fullmatch(name.lower()))}
    if len(hashes) < 2 or not shutil.which("git"):
        return []
    roots = dict.fromkeys(filter(None, map(_root_above, folders)))
    known = max((_known_in(root, hashes) for root in roots), key=len, default=[])
    # One commit has no order, and is all that a shallow clone may have.
    return known if len(known) > 1 else []


def _root_above(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next(filter(git.is_repository, (folder, *folder.parents)), None)


def _known_in(repository: Path, hashes: dict[str, str]) -> list[str]:
    # Every commit is listed, since to ask a partial clone about one that it lacks would make it fetch.
    listed = git.ask(repository, "rev-list", "--all", "--date-order", "--reverse").split()
    lengths = sorted(set(map(len, hashes)))
    return list(dict.fromkeys(hashes[full[:n]] for full in listed for n in lengths if full[:n] in hashes))
