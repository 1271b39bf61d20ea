"""Brings reports up to date, as make would but by content. When nothing is stale it loads no heavy library."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from howsure.build.index import index_files, index_inputs
from howsure.build.locking import locked
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import INDEX, ManifestEntry, has_tex, is_ours, read_manifest, write_manifest
from howsure.build.tracking.origins import locate_specs, path_from, spec_at
from howsure.errors import HowsureError, refusal
from howsure.files.atomic import write_atomically
from howsure.files.hashing import bytes_hash, content_hash
from howsure.files.locations import relative
from howsure.files.urls import is_url

if TYPE_CHECKING:
    from howsure.units.workers import Workers

#: A worker process takes about as long to start as two reports do to build.
_REPORTS_WORTH_A_PROCESS = 2

Made = tuple[ManifestEntry, dict[str, bytes]] | HowsureError


class Event(NamedTuple):
    action: Literal["built", "stale", "fresh", "removed", "kept", "failed"]
    name: str
    reason: str | HowsureError = ""


@dataclass(frozen=True)
class Options:
    out: Path
    force: bool = False
    dry_run: bool = False
    tex: bool = False
    #: None is one process for each core, when there is enough to build.
    jobs: int | None = None
    #: Opens the workers for one spec built in this process.
    workers: "Callable[[], AbstractContextManager[Workers | None]]" = nullcontext


def build(specs: Sequence[Path], options: Options) -> Iterator[Event]:
    with nullcontext() if options.dry_run else locked(options.out):
        yield from _Build(specs, options).run()


def _make(spec: Path, out: Path, with_tex: bool, workers: "Workers | None" = None) -> Made:
    from howsure.build.outputs import make_report

    try:
        return make_report(spec, out, with_tex, workers)
    except HowsureError as error:
        return error


def _set_aside(path: Path) -> str:
    """Copies a file to the first free name among NAME.edited, NAME.edited-2 and so on."""
    copy = path.with_name(f"{path.name}.edited")
    numbers = count(2)
    while copy.exists():
        copy = path.with_name(f"{path.name}.edited-{next(numbers)}")
    write_atomically(copy, path.read_bytes())
    return copy.name


class _Build:
    """One build: finds the stale reports, removes those whose specs are gone, rebuilds, and updates the index.

    It never destroys what a person wrote. A report that was edited is copied aside before it is replaced.
    """

    def __init__(self, specs: Sequence[Path], options: Options) -> None:
        self._specs, self._options, self._out = specs, options, options.out
        self._entries = read_manifest(self._out)
        self._origins = locate_specs(self._out, self._entries, specs)
        for name, spec in self._origins.items():
            self._entries[name].spec = path_from(self._out, spec)
        self._real_folder = cache(lambda recorded: os.path.realpath(spec_at(self._out, recorded).parent))

    def run(self) -> Iterator[Event]:
        specs = self._specs
        stale: dict[Path, str] = {}
        clashes = self._clashes(specs)
        for spec in specs:
            try:
                if spec in clashes:
                    raise clashes[spec]
                reason = self._staleness(spec)
            except HowsureError as error:
                yield Event("failed", spec.stem, error)
                continue
            if reason:
                stale[spec] = reason
            else:
                self._mark(spec.stem, is_outdated=False)
                yield Event("fresh", spec.stem)
        yield from self._remove_orphans({spec.stem for spec in specs})
        if self._options.dry_run:
            yield from (Event("stale", spec.stem, reason) for spec, reason in stale.items())
            return
        yield from self._rebuild(stale)
        yield from self._update_index()

    def _rebuild(self, stale: dict[Path, str]) -> Iterator[Event]:
        waiting = dict(stale)
        try:
            for spec, made in zip(stale, self._made(list(stale)), strict=True):
                yield from self._finish(spec.stem, made, waiting.pop(spec))
        except HowsureError as error:
            # The workers are lost, and with them every report that was still to come.
            for spec in waiting:
                self._mark(spec.stem, is_outdated=True)
            yield Event("failed", "", error)

    def _finish(self, name: str, made: Made, reason: str) -> Iterator[Event]:
        try:
            if isinstance(made, HowsureError):
                raise made
            yield from self._store(name, *made)
            self._mark_others_with_same_data(name)
            yield Event("built", name, reason)
        except HowsureError as error:
            self._mark(name, is_outdated=True)
            yield Event("failed", name, error)

    def _clashes(self, specs: Sequence[Path]) -> dict[Path, HowsureError]:
        """The error for each spec whose report would have another's name. Case is ignored, as some file systems do."""
        earlier = filter(os.path.isfile, self._origins.values())
        by_name: dict[str, dict[str, Path]] = {}
        for spec in (*specs, *earlier):
            by_name.setdefault(spec.stem.casefold(), {}).setdefault(os.path.realpath(spec), Path(relative(spec)))
        clashes = {}
        for spec in specs:
            others = [
                str(other) for real, other in by_name[spec.stem.casefold()].items() if real != os.path.realpath(spec)
            ]
            if others or spec.stem.casefold() == INDEX:
                cause = f"it would write the same report, {spec.stem}.md, as {others[0] if others else 'the index'}."
                clashes[spec] = refusal(cause, "Rename the spec.", str(spec))
        return clashes

    def _staleness(self, spec: Path) -> str:
        """Why the spec's report must be built, or nothing if it is up to date."""
        entry = self._entries.get(spec.stem)
        if entry is None or self._options.force:
            return "forced" if entry else "new"
        if any(map(is_url, entry.patterns)):
            return "its data is remote"
        reasons = inputs.changes(entry.inputs, inputs.fingerprint(spec, entry.patterns)) or entry.damaged(self._out)
        if entry.spec != path_from(self._out, spec):
            reasons.append("spec moved")
        if self._options.tex and not entry.has_tex:
            reasons.append("TeX asked for")
        shown, others = ", ".join(reasons[:3]), reasons[3:]
        return f"{shown} and {len(others)} more" if others else shown

    def _made(self, specs: list[Path]) -> Iterator[Made]:
        options = self._options
        tex = [options.tex or has_tex(self._out, spec.stem, self._entries.get(spec.stem)) for spec in specs]
        worthwhile = min(os.cpu_count() or 1, len(specs) // _REPORTS_WORTH_A_PROCESS)
        processes = min(options.jobs or worthwhile, len(specs))
        if processes > 1:
            from howsure.build.processes import map_in_processes

            yield from map_in_processes(processes, _make, specs, [self._out] * len(specs), tex)
            return
        for spec, with_tex in zip(specs, tex, strict=True):
            with options.workers() as workers:
                made = _make(spec, self._out, with_tex, workers)
            yield made

    def _store(self, name: str, entry: ManifestEntry, files: dict[str, bytes]) -> Iterator[Event]:
        before = self._entries.get(name, ManifestEntry())
        entry.outputs = {file: bytes_hash(content) for file, content in files.items()}
        self._refuse_to_overwrite(name, files, before)
        edited = [file for file in files if self._may_hold_edits(file, before, entry)]
        kept = [Event("kept", _set_aside(self._out / file), f"{file} was not as howsure wrote it") for file in edited]
        for file, content in files.items():
            write_atomically(self._out / file, content)
        for file in set(before.outputs) - set(files):
            if before.is_intact(self._out, file):
                (self._out / file).unlink()
        self._entries[name] = entry
        write_manifest(self._out, self._entries)
        yield from kept

    def _refuse_to_overwrite(self, name: str, files: Iterable[str], before: ManifestEntry) -> None:
        owners = {file: owner for owner, other in self._entries.items() if owner != name for file in other.outputs}
        for file in files:
            path = self._out / file
            if file in owners:
                cause = f"the reports {name} and {owners[file]} would both write this."
                raise refusal(cause, "Rename one spec.", str(path))
            if file not in before.outputs and path.is_file() and not self._options.force and not is_ours(path):
                cause = "howsure did not write this file, and will not overwrite it."
                raise refusal(cause, "Move it, or use --force.", str(path))

    def _may_hold_edits(self, file: str, before: ManifestEntry, now: ManifestEntry) -> bool:
        path = self._out / file
        return path.is_file() and content_hash(path) not in (before.outputs.get(file), now.outputs[file])

    def _mark(self, name: str, is_outdated: bool) -> None:
        if name in self._entries and self._entries[name].is_outdated != is_outdated and not self._options.dry_run:
            self._entries[name].is_outdated = is_outdated
            write_manifest(self._out, self._entries)

    def _mark_others_with_same_data(self, built: str) -> None:
        """Other studies of the same data are out of date if it has changed since they were built."""

        def data(entry: ManifestEntry) -> dict[str, str]:
            folder, hashes = self._real_folder(entry.spec), inputs.data_hashes(entry.inputs)
            return {os.path.normpath(os.path.join(folder, name)): value for name, value in hashes.items()}

        now = data(self._entries[built])
        for name, entry in self._entries.items():
            if any(now.get(file, value) != value for file, value in data(entry).items()):
                self._mark(name, is_outdated=True)

    def _remove_orphans(self, wanted: set[str]) -> Iterator[Event]:
        for name, entry in list(self._entries.items()):
            if name == INDEX or name in wanted or name in self._origins:
                continue
            for file in entry.outputs:
                if entry.is_intact(self._out, file):
                    if not self._options.dry_run:
                        (self._out / file).unlink()
                elif (self._out / file).exists():
                    yield Event("kept", file, "its spec is gone, but it was edited by hand")
            if not self._options.dry_run:
                del self._entries[name]
                write_manifest(self._out, self._entries)
            yield Event("removed", name, "its spec is gone")

    def _update_index(self) -> Iterator[Event]:
        entry, now = self._entries.get(INDEX), index_inputs(self._out, self._entries)
        is_fresh = entry and entry.inputs == now and not entry.damaged(self._out)
        if not self._entries or (is_fresh and not self._options.force):
            return
        try:
            files = index_files(self._out, self._entries)
            yield from self._store(INDEX, ManifestEntry(inputs=now), files)
        except HowsureError as error:
            yield Event("failed", INDEX, error)
