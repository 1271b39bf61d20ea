"""The folder of reports, and its manifest. Only this writes or removes anything there."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from howsure.build.index import index_files, index_inputs
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import INDEX, ManifestEntry, is_ours, read_manifest, write_manifest
from howsure.build.tracking.origins import locate_specs, path_from, spec_at
from howsure.errors import HowsureError, refusal
from howsure.files.atomic import write_atomically
from howsure.files.hashing import bytes_hash, content_hash
from howsure.files.locations import relative

Action = Literal["built", "stale", "fresh", "removed", "kept", "failed"]


class Event(NamedTuple):
    action: Action
    name: str
    reason: str | HowsureError = ""


def _set_aside(path: Path) -> str:
    """Copies a file to the first free name among NAME.edited, NAME.edited-2 and so on."""
    copy = path.with_name(f"{path.name}.edited")
    numbers = count(2)
    while copy.exists():
        copy = path.with_name(f"{path.name}.edited-{next(numbers)}")
    write_atomically(copy, path.read_bytes())
    return copy.name


class ReportFolder:
    """It never destroys what a person wrote. A report that was edited is copied aside before it is replaced."""

    def __init__(self, out: Path, sources: Sequence[Path], force: bool, dry_run: bool) -> None:
        self.out, self._force, self._dry_run = out, force, dry_run
        self.entries = read_manifest(out)
        #: The source of each report that was here before, unless it is gone.
        self.origins = locate_specs(out, self.entries, sources)
        for name, source in self.origins.items():
            self.entries[name].spec = path_from(out, source)
        self._real_folder = cache(lambda recorded: os.path.realpath(spec_at(out, recorded).parent))

    def clashes(self, sources: Sequence[Path], rivals: Iterable[Path] = ()) -> dict[Path, HowsureError]:
        """The error for each source whose report would have another's name.

        Case is ignored, as some file systems do.
        """
        earlier = filter(os.path.isfile, self.origins.values())
        by_name: dict[str, dict[str, Path]] = {}
        for source in (*sources, *rivals, *earlier):
            same_name = by_name.setdefault(source.stem.casefold(), {})
            same_name.setdefault(os.path.realpath(source), Path(relative(source)))
        clashes = {}
        for source in sources:
            name, own = source.stem, os.path.realpath(source)
            others = [str(other) for real, other in by_name[name.casefold()].items() if real != own]
            if others or name.casefold() == INDEX:
                cause = f"it would write the same report, {name}.md, as {others[0] if others else 'the index'}."
                clashes[source] = refusal(cause, "Rename it.", str(source))
            elif own == os.path.realpath(self.out / f"{name}.md"):
                clashes[source] = refusal("its report would replace it.", "Give --out another folder.", str(source))
        return clashes

    def changes(self, source: Path, fingerprint: dict[str, str]) -> list[str]:
        """Each way in which a source that has been built, or its report, is no longer as it was."""
        entry = self.entries[source.stem]
        reasons = inputs.changes(entry.inputs, fingerprint) or entry.damaged(self.out)
        if entry.spec != path_from(self.out, source):
            reasons.append(f"{entry.source_kind} moved")
        return reasons

    def store(self, name: str, entry: ManifestEntry, files: dict[str, bytes]) -> Iterator[Event]:
        before = self.entries.get(name, ManifestEntry())
        entry.outputs = {file: bytes_hash(content) for file, content in files.items()}
        self._refuse_to_overwrite(name, files, before)
        edited = [file for file in files if self._may_hold_edits(file, before, entry)]
        kept = [Event("kept", _set_aside(self.out / file), f"{file} was not as howsure wrote it") for file in edited]
        for file, content in files.items():
            write_atomically(self.out / file, content)
        for file in set(before.outputs) - set(files):
            if before.is_intact(self.out, file):
                (self.out / file).unlink()
        self.entries[name] = entry
        write_manifest(self.out, self.entries)
        yield from kept

    def _refuse_to_overwrite(self, name: str, files: Iterable[str], before: ManifestEntry) -> None:
        owners = {file: owner for owner, other in self.entries.items() if owner != name for file in other.outputs}
        for file in files:
            path = self.out / file
            if file in owners:
                cause = f"the reports {name} and {owners[file]} would both write this."
                raise refusal(cause, "Rename one spec.", str(path))
            if file not in before.outputs and path.is_file() and not self._force and not is_ours(path):
                cause = "howsure did not write this file, and will not overwrite it."
                raise refusal(cause, "Move it, or use --force.", str(path))

    def _may_hold_edits(self, file: str, before: ManifestEntry, now: ManifestEntry) -> bool:
        path = self.out / file
        return path.is_file() and content_hash(path) not in (before.outputs.get(file), now.outputs[file])

    def mark(self, name: str, is_outdated: bool) -> None:
        if name in self.entries and self.entries[name].is_outdated != is_outdated and not self._dry_run:
            self.entries[name].is_outdated = is_outdated
            write_manifest(self.out, self.entries)

    def mark_others_with_same_data(self, built: str) -> None:
        """Other studies of the same data are out of date if it has changed since they were built."""

        def data(entry: ManifestEntry) -> dict[str, str]:
            folder, hashes = self._real_folder(entry.spec), inputs.data_hashes(entry.inputs)
            return {os.path.normpath(os.path.join(folder, name)): value for name, value in hashes.items()}

        now = data(self.entries[built])
        for name, entry in self.entries.items():
            if any(now.get(file, value) != value for file, value in data(entry).items()):
                self.mark(name, is_outdated=True)

    def remove_orphans(self, wanted: set[str]) -> Iterator[Event]:
        for name, entry in list(self.entries.items()):
            if name == INDEX or name in wanted or name in self.origins:
                continue
            for file in entry.outputs:
                if entry.is_intact(self.out, file):
                    if not self._dry_run:
                        (self.out / file).unlink()
                elif (self.out / file).exists():
                    yield Event("kept", file, f"its {entry.source_kind} is gone, but it was edited by hand")
            if not self._dry_run:
                del self.entries[name]
                write_manifest(self.out, self.entries)
            yield Event("removed", name, f"its {entry.source_kind} is gone")

    def update_index(self) -> Iterator[Event]:
        entry, now = self.entries.get(INDEX), index_inputs(self.out, self.entries)
        is_fresh = entry and entry.inputs == now and not entry.damaged(self.out)
        if not self.entries or (is_fresh and not self._force):
            return
        try:
            files = index_files(self.out, self.entries)
            yield from self.store(INDEX, ManifestEntry(inputs=now), files)
        except HowsureError as error:
            yield Event("failed", INDEX, error)
