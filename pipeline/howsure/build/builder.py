"""Brings reports up to date, as make would but by content. When nothing is stale it loads no heavy library."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from howsure.build.discovery import is_document, specs_beside
from howsure.build.folder import Action, Event, ReportFolder
from howsure.build.locking import locked
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import has_tex
from howsure.errors import HowsureError, refusal
from howsure.files.locations import relative
from howsure.files.urls import is_url

if TYPE_CHECKING:
    from howsure.build.outputs import Report
    from howsure.report.quoting import Quotes
    from howsure.units.workers import Workers

#: A worker process takes about as long to start as two reports do to build.
_REPORTS_WORTH_A_PROCESS = 2

Made: TypeAlias = "Report | HowsureError"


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


def build(sources: Sequence[Path], options: Options) -> Iterator[Event]:
    """`sources` are specs and documents.

    A document brings in the studies that it quotes, and a study brings in the documents that lag behind it.
    """
    specs = [source for source in sources if not is_document(source)]
    documents = [source for source in sources if is_document(source)]
    with nullcontext() if options.dry_run else locked(options.out):
        folder = ReportFolder(options.out, sources, options.force, options.dry_run)
        yield from folder.remove_orphans({source.stem for source in sources})
        has_documents = any(map(is_document, (*sources, *folder.origins.values())))
        studies = _Studies(folder, options, has_documents)
        yield from studies.update(specs)
        for path in documents:
            yield from _Document(path, folder, studies).update()
        # These options were given for what was asked for, and not for the other studies of a document.
        studies.options = replace(options, force=False, tex=False)
        asked = {document.stem for document in documents}
        for name, source in folder.origins.items():
            document = _Document(Path(relative(source)), folder, studies)
            if name not in asked and document.lags_behind():
                yield from document.update()
        if not options.dry_run:
            yield from folder.update_index()


def _make(spec: Path, out: Path, with_tex: bool, with_quotes: bool, workers: "Workers | None" = None) -> Made:
    from howsure.build.outputs import make_report

    try:
        return make_report(spec, out, with_tex, with_quotes, workers)
    except HowsureError as error:
        return error


def _in_brief(reasons: list[str]) -> str:
    shown, others = ", ".join(reasons[:3]), reasons[3:]
    return f"{shown} and {len(others)} more" if others else shown


class _Studies:
    """The specs of one build. Each is looked at once, however many documents quote it."""

    def __init__(self, folder: ReportFolder, options: Options, has_documents: bool) -> None:
        self._folder, self.options, self._has_documents = folder, options, has_documents
        #: What has become of each spec so far, by its real path.
        self._actions: dict[str, Action] = {}
        #: By the study's name.
        self._quotes: dict[str, Quotes] = {}

    def action_of(self, spec: Path) -> Action | None:
        return self._actions.get(os.path.realpath(spec))

    def update(self, specs: Sequence[Path]) -> Iterator[Event]:
        stale: dict[Path, str] = {}
        clashes = self._folder.clashes(specs)
        for spec in specs:
            try:
                if spec in clashes:
                    raise clashes[spec]
                reason = self._staleness(spec)
            except HowsureError as error:
                yield self._done("failed", spec, error)
                continue
            if reason:
                stale[spec] = reason
            else:
                self._folder.mark(spec.stem, is_outdated=False)
                yield self._done("fresh", spec)
        if self.options.dry_run:
            yield from (self._done("stale", spec, reason) for spec, reason in stale.items())
        else:
            yield from self._rebuild(stale)

    def quotes_of(self, spec: Path) -> "Quotes":
        """Its report must be up to date. It is computed again only if neither this build nor an earlier kept them."""
        from howsure.build.documents import stored_quotes

        name, out, entries = spec.stem, self._folder.out, self._folder.entries
        quotes = self._quotes.get(name) or stored_quotes(spec, out, entries)
        if quotes is None:
            from howsure.build.outputs import make_quotes

            with self.options.workers() as workers:
                quotes = make_quotes(spec, out, entries[name], workers)
        self._quotes[name] = quotes
        return quotes

    def _done(self, action: Action, spec: Path, reason: str | HowsureError = "") -> Event:
        self._actions[os.path.realpath(spec)] = action
        return Event(action, spec.stem, reason)

    def _staleness(self, spec: Path) -> str:
        """Why the spec's report must be built, or nothing if it is up to date."""
        entry = self._folder.entries.get(spec.stem)
        if entry is None or self.options.force:
            return "forced" if entry else "new"
        if any(map(is_url, entry.patterns)):
            return "its data is remote"
        reasons = self._folder.changes(spec, inputs.fingerprint(spec, entry.patterns))
        if self.options.tex and not entry.has_tex:
            reasons.append("TeX asked for")
        return _in_brief(reasons)

    def _rebuild(self, stale: dict[Path, str]) -> Iterator[Event]:
        waiting = dict(stale)
        try:
            for spec, made in zip(stale, self._made(list(stale)), strict=True):
                yield from self._finish(spec, made, waiting.pop(spec))
        except HowsureError as error:
            # The workers are lost, and with them every report that was still to come.
            for spec in waiting:
                self._folder.mark(spec.stem, is_outdated=True)
                self._done("failed", spec)
            yield Event("failed", "", error)

    def _made(self, specs: list[Path]) -> Iterator[Made]:
        options, out = self.options, self._folder.out
        tex = [options.tex or has_tex(out, spec.stem, self._folder.entries.get(spec.stem)) for spec in specs]
        worthwhile = min(os.cpu_count() or 1, len(specs) // _REPORTS_WORTH_A_PROCESS)
        processes = min(options.jobs or worthwhile, len(specs))
        if processes > 1:
            from howsure.build.processes import map_in_processes

            yield from map_in_processes(processes, _make, specs, repeat(out), tex, repeat(self._has_documents))
            return
        for spec, with_tex in zip(specs, tex, strict=True):
            with options.workers() as workers:
                made = _make(spec, out, with_tex, self._has_documents, workers)
            yield made

    def _finish(self, spec: Path, made: Made, reason: str) -> Iterator[Event]:
        name = spec.stem
        try:
            if isinstance(made, HowsureError):
                raise made
            yield from self._folder.store(name, made.entry, made.files)
            if made.quotes:
                self._quotes[name] = made.quotes
            self._folder.mark_others_with_same_data(name)
            yield self._done("built", spec, reason)
        except HowsureError as error:
            self._folder.mark(name, is_outdated=True)
            yield self._done("failed", spec, error)


class _Document:
    """One document in one build. Its studies come first, since it links their charts and must agree with them."""

    def __init__(self, path: Path, folder: ReportFolder, studies: _Studies) -> None:
        self._path, self._name = path, path.stem
        self._folder, self._studies = folder, studies
        #: A study may be built in the middle of the template, so events wait here.
        self._events: list[Event] = []

    def lags_behind(self) -> bool:
        """Whether a study of this build has left it out of date.

        One that was edited waits until it is asked for. It may quote other studies now, which its depfile must learn.
        """
        entry, out = self._folder.entries.get(self._name), self._folder.out
        if not (entry and entry.is_document):
            return False
        specs = specs_beside(self._path)
        actions = {
            name: self._studies.action_of(specs[name]) for name in inputs.quoted_studies(entry.inputs) if name in specs
        }
        current = [name for name, action in actions.items() if action in ("built", "fresh")]
        is_behind = (
            "stale" in actions.values() or not inputs.quoted_hashes(current, out).items() <= entry.inputs.items()
        )
        if is_behind and inputs.document_fingerprint(self._path, [], out)["document"] != entry.inputs.get("document"):
            self._folder.mark(self._name, is_outdated=True)
            return False
        return is_behind

    def update(self) -> list[Event]:
        try:
            self._update()
        except HowsureError as error:
            # After a clash of names, the entry may be a study's.
            if (entry := self._folder.entries.get(self._name)) and entry.is_document:
                self._folder.mark(self._name, is_outdated=True)
            self._events.append(Event("failed", self._name, error))
        return self._events

    def _update(self) -> None:
        specs = specs_beside(self._path)
        if clashes := self._folder.clashes([self._path], specs.values()):
            raise clashes[self._path]
        reason = self._staleness(specs)
        if not reason:
            self._folder.mark(self._name, is_outdated=False)
            self._events.append(Event("fresh", self._name))
        elif self._studies.options.dry_run:
            self._events.append(Event("stale", self._name, reason))
        else:
            from howsure.build.documents import make_document

            entry, files = make_document(self._path, self._folder.out, self._quotes_of)
            self._events += self._folder.store(self._name, entry, files)
            self._events.append(Event("built", self._name, reason))

    def _staleness(self, specs: dict[str, Path]) -> str:
        entry, options = self._folder.entries.get(self._name), self._studies.options
        if entry is None or options.force:
            return "forced" if entry else "new"
        now = inputs.document_fingerprint(self._path, [], options.out)
        is_edited = now["document"] != entry.inputs.get("document")
        quoted = [specs[name] for name in inputs.quoted_studies(entry.inputs) if name in specs]
        for spec in quoted:
            # Once it has been edited, only running it tells which studies it still needs.
            if not is_edited or options.dry_run:
                self._update_study(spec)
            if self._studies.action_of(spec) in ("failed", "stale"):
                now[inputs.STUDY + spec.stem] = "unknown"
            else:
                now |= inputs.quoted_hashes([spec.stem], options.out)
        return _in_brief(self._folder.changes(self._path, now))

    def _update_study(self, spec: Path) -> None:
        if self._studies.action_of(spec) is None:
            self._events += [event for event in self._studies.update([spec]) if event.action != "fresh"]

    def _quotes_of(self, spec: Path) -> "Quotes":
        self._update_study(spec)
        if self._studies.action_of(spec) == "failed":
            raise refusal(f"it quotes {spec.stem}, which failed to build.", f"Fix {spec} first.")
        return self._studies.quotes_of(spec)
