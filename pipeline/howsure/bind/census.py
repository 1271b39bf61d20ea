"""The coordinator's running count of all blocks, in file order, and the checks that need the whole of it."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from howsure.bind.cleaning import MOST_CELLS, Cell, Tally, too_many_groups
from howsure.bind.implied import is_wide
from howsure.bind.layout import Channel
from howsure.bind.ledger import Group, Ledger
from howsure.errors import Advice, Setting, listing, quoted, refusal, suggestion
from howsure.read.table import Table
from howsure.spec.study import Study
from howsure.stats.series import Integers

MOST_SYSTEMS = 1000


class Census:
    def __init__(self, study: Study, tables: Sequence[Table], channels: Sequence[Channel]) -> None:
        self._study, self._tables, self._channels = study, tables, channels
        self.ids: dict[Cell, int] = {}
        self.rows: list[int] = []
        self.ledger = Ledger()
        self.read = self.filtered = 0
        self._is_binary = [True] * len(channels)
        #: Where each system, and each value of a `where` column, was first seen.
        self.systems: dict[str, tuple[int, int | None]] = {}
        self.where: list[dict[str, tuple[int, int | None]]] = [{} for _ in study.spec.where]
        self._decimals: dict[tuple[int, int], str] = {}
        self._read_by_file = [0] * len(tables)
        #: By cell and channel, then by file: how many blanks end the column.
        self._last_blanks: dict[tuple[Cell, int], dict[int, int]] = {}

    def admit(self, tally: Tally) -> tuple[Integers, Integers]:
        """Each cell's id, and how many of its rows came before this block."""
        ids = [self.id_of(cell) for cell in tally.cells]
        before = [self.rows[at] for at in ids]
        for at, count in zip(ids, tally.counts, strict=True):
            self.rows[at] += count
        self.ledger.absorb(tally.ledger)
        self._count_last_blanks(tally)
        self.read, self.filtered = self.read + tally.read, self.filtered + tally.filtered
        self._read_by_file[tally.file] += tally.read
        self._is_binary = [one and other for one, other in zip(self._is_binary, tally.is_binary, strict=True)]
        for known, seen in zip([self.systems, *self.where], [tally.systems, *tally.where], strict=True):
            for name, line in seen.items():
                known.setdefault(name, (tally.file, line))
        if len(self.systems) > MOST_SYSTEMS:
            cause = f"{quoted(self._study.spec.compare_by)} names over {MOST_SYSTEMS:,} systems."
            raise self._study.error("compare_by", cause, "Name a column of labels, not of measurements or ids.")
        for channel, mark in enumerate(tally.decimals):
            if mark and self._decimals.setdefault((tally.file, channel), mark) != mark:
                cause = f"column {quoted(self._channels[channel].column)} has both decimal points and decimal commas."
                raise refusal(cause, "Write every number the same way.", self._tables[tally.file].source.shown)
        return np.array(ids, dtype=np.int32), np.array(before, dtype=np.int64)

    def _count_last_blanks(self, tally: Tally) -> None:
        if not self._last_blanks and not any(map(len, tally.missing)):
            return
        ends = np.cumsum(tally.counts)
        for channel, missing in enumerate(tally.missing):
            # Along a run of blanks, a blank's position less its rank among them stays the same.
            runs, before_end = missing - np.arange(len(missing)), np.searchsorted(missing, ends)
            lengths = np.minimum(before_end - np.searchsorted(runs, ends - before_end), tally.counts)
            for cell, count, length in zip(tally.cells, tally.counts, lengths.tolist(), strict=True):
                if length or (cell, channel) in self._last_blanks:
                    by_file = self._last_blanks.setdefault((cell, channel), {})
                    by_file[tally.file] = length + (by_file.get(tally.file, 0) if length == count else 0)

    def last_blanks(self, group: Group, system: str, measure: int) -> int:
        """The blanks below a column that is shorter than its neighbours."""
        return sum(
            sum(self._last_blanks.get(((group, "" if channel.system else system), at), {}).values())
            for at, channel in enumerate(self._channels)
            if channel.measure == measure and channel.system in ("", system)
        )

    def is_binary(self, measure: int) -> bool:
        """Whether every value of the measure so far is 0 or 1."""
        return all(
            flag for flag, channel in zip(self._is_binary, self._channels, strict=True) if channel.measure == measure
        )

    def id_of(self, cell: Cell) -> int:
        if cell not in self.ids:
            if len(self.ids) == MOST_CELLS:
                raise too_many_groups()
            self.ids[cell] = len(self.rows)
            self.rows.append(0)
        return self.ids[cell]

    def checked_systems(self) -> list[str]:
        """The baseline and the candidates, or the one system, once the data is known to fit the spec."""
        spec = self._study.spec
        for table, read in zip(self._tables, self._read_by_file, strict=True):
            if not read and not (table.convention and table.convention.summaries):
                raise no_rows(table)
        for (column, accepted), seen in zip(spec.where.items(), self.where, strict=True):
            for value in accepted:
                if value not in seen:
                    cause = f"no row has {quoted(value)} in {quoted(column)}."
                    raise self._study.error(("where", column), cause, suggestion(value, seen, "values"))
            self._refuse_other_case(seen, accepted, accepted, column)
        if not self.ids and not self.systems:
            raise self._study.error(
                "where" if spec.where else "data",
                "no row is left to analyse.",
                Advice("Check ", Setting(where=None), " and the labels."),
            )
        if spec.design == "single":
            return [next(iter(spec.data))]
        if is_wide(spec):
            return [spec.baseline or "", *spec.candidate]
        seen_names = list(spec.data) if spec.has_named_data else [name for name in self.systems if name]
        baseline = spec.baseline or (seen_names[0] if spec.has_named_data else None)
        if baseline is None:
            raise self._study.error(
                "compare_by",
                "the spec does not say which system is the baseline.",
                Advice("Add ", Setting(baseline=None), f", one of {listing(seen_names)}."),
            )
        for key, name in [("baseline", baseline), *(("candidate", name) for name in spec.candidate)]:
            if name not in seen_names:
                raise self._study.error(
                    key, f"the data has no system {quoted(name)}.", suggestion(name, seen_names, "systems")
                )
        systems = [baseline, *(spec.candidate or (name for name in seen_names if name != baseline))]
        if len(systems) < 2:
            raise self._study.error(
                "compare_by",
                f"the data has only the system {quoted(baseline)}.",
                Advice("Measure a candidate too, or use ", Setting(design="single"), "."),
            )
        if spec.compare_by and not self._tables[0].convention and not spec.run:
            self._refuse_other_case(self.systems, systems, [baseline, *spec.candidate], spec.compare_by)
        return systems

    def _refuse_other_case(
        self, seen: dict[str, tuple[int, int | None]], used: Sequence[str], named: Sequence[str], column: str
    ) -> None:
        by_folded = {_loosely(name): name for name in reversed(used)}
        for name, (file, line) in seen.items():
            twin = by_folded.get(_loosely(name), name)
            if twin != name and name not in named:
                cause = (
                    f"{quoted(name)} in {quoted(column)} differs from {quoted(twin)} only by case, "
                    "spacing, a full stop or how it is encoded."
                )
                remedy = "Spell them the same way or, if they really differ, name both in the spec."
                raise refusal(cause, remedy, self._tables[file].source.shown, line)


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def no_rows(table: Table) -> Exception:
    cause = "the file has a header but no measurements." if table.has_header else "the file holds no measurements."
    return refusal(cause, "Check that the run finished and wrote its results.", table.source.shown)
