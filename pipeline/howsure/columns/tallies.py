"""The running sum of all blocks' tallies, in file order, and the checks that need the whole of it."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howsure.columns import names, spellings
from howsure.columns.blocks import Cell, Tally
from howsure.columns.cleaning import MOST_CELLS, too_many_groups
from howsure.columns.ids import IdsByCell
from howsure.columns.layout import Binding
from howsure.columns.ledger import LINE_BITS, Group, Ledger, file_and_line
from howsure.columns.predictions import LabelsSeen
from howsure.errors import Advice, Setting, listing, quoted, refusal, suggestion
from howsure.models.ranking.overall import RankSums
from howsure.numerics.series import Integers
from howsure.read.table import Table
from howsure.spec.expressions import CONDITION
from howsure.spec.keys import Measure
from howsure.spec.study import Study

MOST_SYSTEMS = 1000


#: Where each label was first seen: the file's index and the line, or 0 for none.
Sightings = dict[str, tuple[int, int]]


class Admitted(NamedTuple):
    """By cell of a block: its id, its rows in earlier blocks, and how many of its rows in this one are warm-up."""

    ids: Integers
    before: Integers
    warmup: Integers


def warmup_among(rows: Integers | int, before: Integers, warmup: int) -> Integers:
    """How many of the next `rows` of a cell or a cluster are warm-up, given how many came `before` them."""
    return np.clip(warmup - before, 0, rows)


class Tallies:
    def __init__(self, binding: Binding) -> None:
        self._binding, self._study, self._tables = binding, binding.study, binding.tables
        spec = binding.study.spec
        self.ids: dict[Cell, int] = {}
        self._rows: list[int] = []
        #: By cell of a tool's output, the files that it has rows in.
        self.files_of: dict[Cell, set[int]] = {}
        self.ledger, self.sampled_ids = Ledger(), IdsByCell()
        #: By measure and group, where the question `ranks_within_blocks`.
        self.rank_sums: dict[tuple[int, Group], RankSums] = {}
        self.read = self.filtered = self.warmed = 0
        # Each cluster has its own warm-up, which is known only once the join has brought its rows together.
        self._warmup = 0 if spec.cluster_by or binding.needs.tidy else spec.warmup
        #: By measure: whether every value so far is 0 or 1.
        self.is_binary = [True for _ in binding.measures]
        self.column_names: list[tuple[str, ...]] = []
        #: The cells and measures with any value. Noted only where the binding `has_sparse_pairs`.
        self.has_values: set[tuple[Cell, int]] = set()
        self._labels: dict[int, LabelsSeen] = {}
        self._systems: Sightings = {}
        self._where: list[Sightings] = [{} for _ in spec.where]
        self._decimals: dict[tuple[int, str], str] = {}
        self._files_with_rows: set[int] = set()
        #: By cell and measure, then by file: how many blanks end the column.
        self._last_blanks: dict[tuple[Cell, int], dict[int, int]] = {}

    def admit(self, tally: Tally) -> Admitted:
        """Adds the next block's tally, and tells that block where its rows come among those before it."""
        ids = self.register(tally)
        before = np.array([self._rows[at] for at in ids], dtype=np.int64)
        for at, count in zip(ids, tally.counts, strict=True):
            self._rows[at] += count
        warmup = warmup_among(np.array(tally.counts, dtype=np.int64), before, self._warmup)
        self.warmed += int(warmup.sum())
        self.ledger.absorb(tally.ledger)
        if tally.ids:
            self.sampled_ids.add(tally.ids, ids)
        self._count_last_blanks(tally)
        if self._binding.has_sparse_pairs:
            self._note_values(tally)
        self.read, self.filtered = self.read + tally.read, self.filtered + tally.filtered
        if tally.read:
            self._files_with_rows.update([tally.file, *tally.later_files])
        self.column_names = tally.column_names
        for measure, seen in tally.labels.items():
            self._labels.setdefault(measure, LabelsSeen()).absorb(seen)
        self.is_binary = [one and other for one, other in zip(self.is_binary, tally.is_binary, strict=True)]
        if len(self._systems) > MOST_SYSTEMS:
            cause = f"{listing(self._study.spec.compare_by)} names over {MOST_SYSTEMS:,} systems."
            raise self._study.error("compare_by", cause, "Name a column of labels, not of measurements or ids.")
        for column, mark in tally.decimals.items():
            if self._decimals.setdefault((tally.file, column), mark) != mark:
                cause = f"column {quoted(column)} has both decimal points and decimal commas."
                raise refusal(cause, "Write every number the same way.", self._tables[tally.file].source.shown)
        return Admitted(np.array(ids, dtype=np.int32), before, warmup)

    def register(self, tally: Tally) -> list[int]:
        """Notes the labels in a tally, and gives each of its cells an id."""
        for known, seen in zip([self._systems, *self._where], [tally.systems, *tally.where], strict=True):
            for name, line in seen.items():
                known.setdefault(name, file_and_line((tally.file << LINE_BITS) + line))
        if check_groups := self._binding.needs.check_groups:
            check_groups(group for group, _ in tally.cells)
        ids = [self.ids.setdefault(cell, len(self.ids)) for cell in tally.cells]
        if len(self.ids) > MOST_CELLS * self._binding.rows_per_line:
            raise too_many_groups()
        if self._tables[tally.file].convention:
            for cell in tally.cells:
                self.files_of.setdefault(cell, set()).add(tally.file)
        self._rows += [0] * (len(self.ids) - len(self._rows))
        return ids

    def _note_values(self, tally: Tally) -> None:
        ends = np.cumsum(tally.counts)
        for measure, missing in enumerate(tally.missing):
            blanks = np.diff(np.searchsorted(missing, ends), prepend=0)
            self.has_values.update((tally.cells[at], measure) for at in np.flatnonzero(blanks < tally.counts))

    def _count_last_blanks(self, tally: Tally) -> None:
        if not self._last_blanks and not any(map(len, tally.missing)):
            return
        owners, ends = _stretches(tally)
        counts = np.diff(ends, prepend=0)
        for measure, missing in enumerate(tally.missing):
            # Along a run of blanks, a blank's position less its rank among them stays the same.
            runs, before_end = missing - np.arange(len(missing)), np.searchsorted(missing, ends)
            lengths = np.minimum(before_end - np.searchsorted(runs, ends - before_end), counts)
            for (cell, file), count, length in zip(owners, counts.tolist(), lengths.tolist(), strict=True):
                if length or (cell, measure) in self._last_blanks:
                    by_file = self._last_blanks.setdefault((cell, measure), {})
                    by_file[file] = length + (by_file.get(file, 0) if length == count else 0)

    def rows_in(self, cell: Cell) -> int:
        """With or without a value."""
        return self._rows[self.ids[cell]] if cell in self.ids else 0

    def last_blanks(self, group: Group, system: str, measure: int) -> int:
        """The blanks below a column that is shorter than its neighbours."""
        return sum(self._last_blanks.get(((group, system), measure), {}).values())

    @property
    def row_counts(self) -> dict[str, int]:
        """Rows read, and those that the spec itself set aside."""
        return {"read": self.read, "filtered": self.filtered, "warmup": self.warmed // self._binding.rows_per_line}

    def settled_study(self) -> Study:
        """Each measure has its unit and its statistic."""
        measures = tuple(map(self._settled, self._binding.measures, self.is_binary))
        return self._study.changed(measure=measures) if measures else self._study

    def _settled(self, measure: Measure, is_binary: bool) -> Measure:
        """Zeros and ones are outcomes, unless the spec or a tool says what they measure."""
        needs = self._binding.needs
        tools = [table.convention for table in self._tables if table.convention and not table.convention.evaluation]
        listed = {known.column for tool in tools for known in tool.measures}
        # One token a second is no success.
        is_a_speed = names.is_speed(measure.label)
        return needs.settled(measure, is_binary and measure.column not in listed and not is_a_speed)

    def check(self) -> None:
        """Refuses a file with no rows, and a `where` that does not fit the data."""
        for file, table in enumerate(self._tables):
            if file not in self._files_with_rows and not (table.convention and table.convention.summaries):
                raise no_rows(table)
        self._check_where()

    def checked_predictions(self) -> list[str]:
        """Anything to be said of a classifier's labels, once they are known to fit the true ones."""
        return [remark for at, seen in self._labels.items() for remark in seen.checked(self._binding.measures[at])]

    def checked_systems(self) -> list[str]:
        """The systems, baseline first, once the data is known to fit the spec."""
        spec = self._study.spec
        self.check()
        if not self._binding.needs.has_systems:
            return [next(iter(spec.data))]
        if spec.compare_by:
            spellings.check_systems(self._study, self._systems)
        systems = self._baseline_first(self._binding.named_systems or list(filter(None, self._systems)))
        if spec.compare_by and not self._tables[0].convention and not spec.run:
            self._refuse_other_case(
                self._systems, systems, [systems[0], *spec.candidate], " and ".join(spec.compare_by)
            )
        return systems

    def _check_where(self) -> None:
        study = self._study
        for (column, accepted), seen in zip(study.spec.where.items(), self._where, strict=True):
            spellings.check_where(study, column, seen)
            for value in accepted:
                if value not in seen:
                    if column.startswith(CONDITION):
                        cause = f"{quoted(column.removeprefix(CONDITION), 200)} is true of no row."
                        raise study.error("where", cause, "Check its values, and the case of any text.")
                    cause = f"no row has {quoted(value)} in {quoted(column)}."
                    raise study.error(("where", column), cause, suggestion(value, seen, "values"))
            self._refuse_other_case(seen, accepted, accepted, column)
        if not self.ids and not self._systems:
            remedy = Advice("Check ", Setting(where=None), " and the labels.")
            raise study.error("where" if study.spec.where else "data", "no row is left to analyse.", remedy)

    def _baseline_first(self, names: list[str]) -> list[str]:
        study, spec = self._study, self._study.spec
        if spec.baseline is None and not spec.has_named_data and self._binding.needs.has_baseline:
            remedy = Advice("Add ", Setting(baseline=None), f", one of {listing(names)}.")
            raise study.error("compare_by", "the spec does not say which system is the baseline.", remedy)
        baseline = spec.baseline or names[0]
        for key, name in [("baseline", baseline), *(("candidate", name) for name in spec.candidate)]:
            if name not in names:
                raise study.error(key, f"the data has no system {quoted(name)}.", suggestion(name, names, "systems"))
        candidates = spec.candidate or [name for name in names if name != baseline]
        # One curve is worth drawing, where one system is nothing to compare.
        if not candidates and (self._binding.needs.has_baseline or not self._binding.needs.against):
            remedy = Advice("Measure a candidate too, or use ", Setting(design="single"), ".")
            raise study.error("compare_by", f"the data has only the system {quoted(baseline)}.", remedy)
        return [baseline, *candidates]

    def _refuse_other_case(self, seen: Sightings, used: Sequence[str], named: Sequence[str], column: str) -> None:
        by_folded = {_loosely(name): name for name in reversed(used)}
        for name, (file, line) in seen.items():
            twin = by_folded.get(_loosely(name), name)
            if twin != name and name not in named:
                cause = (
                    f"{quoted(name)} in {quoted(column)} differs from {quoted(twin)} only by case, "
                    "spacing, a full stop or how it is encoded."
                )
                remedy = "Spell them the same way or, if they really differ, name both in the spec."
                raise refusal(cause, remedy, self._tables[file].source.shown, line or None)


def _stretches(tally: Tally) -> tuple[list[tuple[Cell, int]], Integers]:
    """The sorted rows, cut wherever the cell or the file changes: each stretch's cell and file, and where it ends."""
    ends = np.cumsum(tally.counts, dtype=np.int64)
    if (files := tally.files_of_rows) is None:
        return [(cell, tally.file) for cell in tally.cells], ends
    cuts = np.union1d(ends, np.flatnonzero(np.diff(files)) + 1)
    cells = [tally.cells[at] for at in np.searchsorted(ends, cuts).tolist()]
    return list(zip(cells, files[cuts - 1].tolist(), strict=True)), cuts


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def no_rows(table: Table) -> Exception:
    cause = "the file has a header but no measurements." if table.has_header else "the file holds no measurements."
    return refusal(cause, "Check that the run finished and wrote its results.", table.source.shown)
