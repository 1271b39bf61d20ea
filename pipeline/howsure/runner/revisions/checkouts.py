"""A checkout of each revision, outside the user's working tree, for as long as a run lasts."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from howsure.errors import refusal, refusing_os_errors
from howsure.runner.revisions import git
from howsure.runner.revisions.resolving import Revision, hash_of_tree
from howsure.spec.run import WORKING_TREE


class Checkouts:
    def __init__(self, root: Path, revisions: Mapping[str, Revision], scratch: Path) -> None:
        if scratch.is_relative_to(root):
            raise refusal("the temporary folder is inside the repository.", "Set TMPDIR to a folder outside it.")
        self.root = root
        # Paths of one length, because their length shifts a program's memory, and with it the program's speed.
        self.folders = {name: scratch / f"{at:03}" / (root.name or "root") for at, name in enumerate(revisions)}
        #: Each with the hash of its content.
        self.revisions = {name: self._make(one, self.folders[name]) for name, one in revisions.items()}

    def _make(self, revision: Revision, folder: Path) -> Revision:
        if revision.revision != WORKING_TREE:
            git.check_out(self.root, revision.commit, folder)
            return replace(revision, content=hash_of_tree(folder, revision.left_out))
        git.borrow(self.root, revision.commit, folder)
        files = list(git.files_in(self.root))
        for name in files:
            with refusing_os_errors("cannot be copied", "Have git ignore it, or check the disk.", self.root / name):
                self._copy(name, folder)
        if hash_of_tree(folder, revision.left_out, files) != revision.content:
            raise refusal("the working tree changed while it was being copied.", "Run again.")
        return revision

    def _copy(self, name: str, folder: Path) -> None:
        os.makedirs((folder / name).parent, exist_ok=True)
        shutil.copy2(self.root / name, folder / name, follow_symlinks=False)
