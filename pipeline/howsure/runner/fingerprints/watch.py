"""Keeping a run's fingerprint true while it measures.

Only watching can tell a command's inputs from its outputs. So when a file is touched during a group's first block,
that block is taken again. Touched again, the file is an output. Left alone, it was changed once, which matters only
if earlier rows were measured with it.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from howsure.errors import HowsureError, quoted, refusal
from howsure.files.locations import relative
from howsure.runner.execution.commands import ParameterValues, commands_for
from howsure.runner.execution.environment import environment_in
from howsure.runner.fingerprints.fingerprint import (
    EXCLUDE,
    Fingerprint,
    fate,
    hash_of,
    in_words,
    matches,
    without_excluded,
)
from howsure.runner.fingerprints.named_files import Named, named_by, named_from_checkouts
from howsure.runner.fingerprints.project import Project, is_under
from howsure.runner.storage.recording import Recording
from howsure.spec.study import Study

Result = TypeVar("Result")
#: Cheap to read after every block, and different after any write.
Stamp = tuple[int, int, int] | None
_PACKAGED_CODE = (".jar", ".war", ".whl", ".pyz", ".zip", ".so", ".dll", ".wasm", ".js")


def require_inputs(study: Study, project: Project) -> None:
    """A glob that matches nothing would watch nothing, in silence."""
    assert study.spec.run
    for pattern in study.spec.run.inputs or ():
        if not pattern.startswith(EXCLUDE) and not matches(project, [pattern]):
            remedy = "Mend it or remove it. It is relative to the spec's folder, and `**` reaches into subfolders."
            raise study.error(("run", "inputs"), f"no file matches {quoted(pattern)}.", remedy)


class Watch:
    """Looks at the measured files after every block, and refuses to go on if one of them has changed."""

    def __init__(self, study: Study, recording: Recording) -> None:
        assert study.spec.run
        self._study, self._run, self._data = study, study.spec.run, recording.path
        self.project = Project(study.folder, recording.path, study.path)
        self._inputs = self._run.inputs or ()
        self._environment = environment_in(study.folder)
        self.fingerprint = recording.fingerprint or Fingerprint(untied_rows=recording.rows)
        self._describe_study()
        #: The name behind each label of the fingerprint's `elsewhere`.
        self._labels: dict[str, str] = {}
        self._stamps: dict[str, Stamp] = {}
        #: Files that no recorded row depends on yet.
        self._unproven: set[str] = set()
        self._is_tied = recording.fingerprint is not None

    def _describe_study(self) -> None:
        project, data = self.project, self._data.absolute()
        self.fingerprint.folder = (
            relative(project.folder, data.resolve().parent) if data.resolve().is_relative_to(project.root) else None
        )
        patterns = map(project.pattern, self._inputs)
        self.fingerprint.inputs = [one for one in patterns if project.holds(one.removeprefix(EXCLUDE))]

    def resume(self, measured: Sequence[ParameterValues], set_up: Callable[[], None]) -> None:
        """Refuses to go on from rows that measured other files. `setup` runs first, as it may rebuild a program."""
        set_up()
        if self._run.setup and (changes := self._changes(measured)):
            self._ignore_random_outputs(changes, set_up)
        self.verify(measured)
        require_inputs(self._study, self.project)

    def _ignore_random_outputs(self, names: Iterable[str], set_up: Callable[[], None]) -> None:
        """What `setup` makes differently every time, such as random input, says nothing about the code.

        A program is excused only where `inputs` lists its sources, since otherwise its hash is all that there is.
        """
        has_sources = bool(matches(self.project, self._inputs))
        first = {name: hash_of(self.project, name) for name in names if has_sources or not self._is_program(name)}
        if first:
            set_up()
        for name, content in first.items():
            if hash_of(self.project, name) != content:
                self._count_as_written(name)

    def _is_program(self, name: str) -> bool:
        return name.endswith(_PACKAGED_CODE) or os.access(self.project.path(name), os.X_OK)

    def verify(self, measured: Sequence[ParameterValues]) -> None:
        if changes := self._changes(measured):
            raise out_of_date(self._data, in_words(self.project, changes))

    def _changes(self, measured: Sequence[ParameterValues]) -> dict[str, str]:
        """What became of each file that is no longer as it was measured, such as "has changed"."""
        known, project = self.fingerprint, self.project
        self._labels |= self._named(measured).elsewhere
        self._stamps = {name: self._stamp(name) for name in self._hashes()}
        changes = known.changed(project, self._inputs)
        for label, recorded in known.elsewhere.items():
            now = hash_of(project, self._labels[label]) if label in self._labels else None
            if now != recorded:
                changes[self._labels.get(label, label)] = fate(now)
        for label, name in self._listed_inputs().elsewhere.items():
            self._labels[label] = name
            if label not in known.elsewhere and label not in known.written:
                changes[name] = "is new"
        return {name: changes[name] for name in without_excluded(changes, self._inputs)}

    def first_block(self, setting: ParameterValues, set_up: Callable[[], None], take: Callable[[], Result]) -> Result:
        """The first block of a group, which shows what its commands read and what they write."""
        self._set_up(setting, set_up)
        if not self._is_tied:
            require_inputs(self._study, self.project)
        self._add(self._named([setting]))
        result = take()
        if once := self._touched():
            result = take()
            self._tell_outputs_from_edits(once, self._touched())
        self._allow_for_new_files()
        self._unproven.clear()
        self._is_tied = True
        return result

    def later_block(self, take: Callable[[], Result]) -> Result:
        result = take()
        self._refuse_if_changed(self._touched())
        return result

    def _set_up(self, setting: ParameterValues, set_up: Callable[[], None]) -> None:
        if not self._run.setup:
            return
        self._refuse_if_changed(self._touched())
        before = {name: self._stamp(name) for name in self._files_of(self._named([setting]))}
        set_up()
        after = self._files_of(self._named([setting]))
        self.fingerprint.generated += [name for name in after if self._stamp(name) != before.get(name)]
        # One group's setup may rewrite a file that another's made.
        for name in self._touched():
            if hash_of(self.project, name) != self._hashes()[name]:
                self._count_as_written(name)

    def _tell_outputs_from_edits(self, once: set[str], again: set[str]) -> None:
        """`once` are the files that a first block touched, and `again` those touched when it was repeated."""
        hashes, listed = self._hashes(), set(matches(self.project, self._inputs))
        for name in once & again:
            # A listed input that keeps its content was only touched, as for timing an incremental build.
            if name not in listed or hash_of(self.project, name) != hashes[name]:
                self._count_as_written(name)
        for name in (once - again) & self._unproven:
            self._hash_again(name)
        self._refuse_if_changed((once | again) & set(self._stamps))

    def _allow_for_new_files(self) -> None:
        """Stops watching a folder for new files if the commands themselves add some to it."""
        known = self.fingerprint
        gained = set(known.newcomers(self.project, ()))
        if gained:
            known.collections = [one for one in known.collections if gained.isdisjoint(self.project.members(one))]
        if self._inputs:
            self._add(self._listed_inputs())

    def _named(self, settings: Iterable[ParameterValues]) -> Named:
        commands = {command for setting in settings for _, command in commands_for(self._run, setting)}
        find = named_from_checkouts if self._run.revisions else named_by
        named, listed = find(commands, self.project, self._environment), self._listed_inputs()
        return Named(named.files | listed.files, named.collections, named.elsewhere | listed.elsewhere)

    def _listed_inputs(self) -> Named:
        named = Named()
        for name in matches(self.project, self._inputs):
            named.add_file(self.project, name)
        return named

    def _files_of(self, named: Named) -> set[str]:
        return named.files.union(*map(self.project.members, named.collections))

    def _add(self, named: Named) -> None:
        known, project = self.fingerprint, self.project
        for label, name in named.elsewhere.items():
            if label not in known.elsewhere and label not in known.written:
                self._labels[label] = name
                self._start_watching(known.elsewhere, label, name)
        known.collections = sorted({*known.collections, *named.collections})
        if new := self._files_of(named) - set(known.files) - set(known.written):
            ignored = [one for one in project.ignored_by_git() if any(is_under(name, one) for name in new)]
            known.generated += ignored
            for name in new.intersection(self._worth_watching(named, ignored)):
                self._start_watching(known.files, name, name)

    def _worth_watching(self, named: Named, ignored: list[str]) -> Iterator[str]:
        """What git ignores inside a named folder is debris, unless it ignores the folder itself."""
        yield from named.files
        for collection in named.collections:
            debris = [one for one in ignored if not is_under(collection, one)]
            yield from (name for name in self.project.members(collection) if not is_under(name, *debris))

    def _start_watching(self, hashes: dict[str, str], key: str, name: str) -> None:
        stamp = self._stamp(name)
        if any(without_excluded([name], self._inputs)) and (content := hash_of(self.project, name)):
            hashes[key], self._stamps[name] = content, stamp
            self._unproven.add(name)

    def _places_of(self, name: str) -> list[tuple[dict[str, str], str]]:
        """Where the fingerprint has a file's hash. A program in the project is there by name and by label."""
        known = self.fingerprint
        labels = [label for label in known.elsewhere if self._labels.get(label) == name]
        places = [(known.elsewhere, label) for label in labels]
        return [*places, (known.files, name)] if name in known.files else places

    def _hash_again(self, name: str) -> None:
        content = hash_of(self.project, name)
        if content is None:
            self._count_as_written(name)
            return
        for hashes, key in self._places_of(name):
            hashes[key] = content

    def _count_as_written(self, name: str) -> None:
        """Treats a file as the commands' output from now on, so that it is never compared."""
        self._stamps.pop(name, None)
        for hashes, key in self._places_of(name):
            del hashes[key]
            self.fingerprint.written.append(key)

    def _hashes(self) -> dict[str, str]:
        """Of every watched file, by name."""
        known = self.fingerprint
        return {self._labels[key]: value for key, value in known.elsewhere.items() if key in self._labels} | known.files

    def _stamp(self, name: str) -> Stamp:
        try:
            status = os.stat(os.path.join(self.project.folder, name))
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _touched(self) -> set[str]:
        """Since the last look."""
        before, self._stamps = self._stamps, {name: self._stamp(name) for name in self._stamps}
        return {name for name in before if before[name] != self._stamps[name]}

    def _refuse_if_changed(self, names: set[str]) -> None:
        if not names:
            return
        hashes = self._hashes()
        now = {name: hash_of(self.project, name) for name in without_excluded(names, self._inputs)}
        if changes := {name: fate(content) for name, content in now.items() if content != hashes[name]}:
            cause = f"{in_words(self.project, changes)} in the middle of the run, so the last block was dropped."
            remedy = "Start again with `howsure run --fresh`. If the commands write it, put `!PATH` in `run.inputs`."
            raise refusal(cause, remedy, os.path.normpath(self._data))


def out_of_date(data: Path, changes: str) -> HowsureError:
    remedy = "`howsure run --fresh` moves the old data aside and measures again."
    return refusal(f"since this was measured, {changes}.", remedy, os.path.normpath(data))
