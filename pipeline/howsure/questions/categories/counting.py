"""Rows to each group's count of each label."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howsure.caveats import Caveat, Missing, NotIndependent, SummaryRow
from howsure.columns.ledger import Scope, file_and_line
from howsure.errors import Advice, HowsureError, Remedy, Setting, listing, quoted, refusal, suggestion
from howsure.models.counts.streaks import design_effect_of
from howsure.numerics.series import Floats, Integers
from howsure.questions.categories import spelling
from howsure.questions.categories.spec import LIST_THE_LABELS, MOST_LABELS, CategoryKeys
from howsure.read.arrays import split_by
from howsure.read.cells import is_missing
from howsure.read.text.summary_rows import is_average_or_total, is_summary_word
from howsure.units.tidy import TidyRows

MOST_GROUPS, MOST_SHARES = 200, 20_000
_LARGEST_COUNT = 1e15
_NO_LABEL = -1
_SKIP = Setting("measure", missing="skip")
_LIST = Advice("list the labels, as in ", LIST_THE_LABELS, ".")


class Counted(NamedTuple):
    group: dict[str, str]
    counts: Floats
    design_effect: float
    #: Rows with no label, unless the spec accepts their loss.
    unlabelled: int
    caveats: list[Caveat]


def counted_as(stated: Sequence[str], seen: Sequence[str]) -> dict[str, str]:
    """Each label as the spec spells it, or else as it is. One that means a missing value counts only if stated."""
    own = {label: label for label in seen if not is_missing(label)}
    return own | spelling.matched(seen, stated) if stated else own


class Counting:
    def __init__(self, rows: TidyRows) -> None:
        self._rows, self._spec, self._keys = rows, rows.study.spec, rows.study.spec.own(CategoryKeys)
        (self._seen,), self._column = rows.labels.values(), quoted(self._spec.measure[0].column)
        self._skips_missing = self._spec.measure[0].missing == "skip"
        self._refuse_too_many_labels()
        stated = self._keys.expected if isinstance(self._keys.expected, dict) else self._equal_shares()
        self._total = math.fsum(stated.values())
        self.labels, self.shares = list(stated), np.array(list(stated.values())) / self._total
        self._matches = spelling.matched(self._seen.names, self.labels)
        self._refuse_unexpected_labels()

    @property
    def assumed(self) -> list[str]:
        respelt = [f"{quoted(seen)} is {quoted(label)}" for seen, label in self._matches.items() if seen != label]
        said = [f"in the data, {', '.join(respelt[:6])}{', …' if len(respelt) > 6 else ''}"] if respelt else []
        if not math.isclose(self._total, 1):
            said.append(f"the expected shares were rounded, so their sum of {100 * self._total:.6g}% is scaled to 100%")
        return said

    def groups(self) -> list[Counted]:
        rows, weights = self._rows, self._weights()
        if len(rows.groups) > min(MOST_GROUPS, MOST_SHARES // len(self.labels)):
            cause = f"there are {len(rows.groups):,} groups of {len(self.labels):,} labels."
            remedy = f"Keep to {MOST_GROUPS} groups, and {MOST_SHARES:,} shares in all."
            raise rows.study.error("for_each", cause, remedy)
        positions = {label: at for at, label in enumerate(self.labels)}
        codes = np.array([positions.get(self._matches.get(name, ""), _NO_LABEL) for name in self._seen.names], np.int16)
        parts = sorted(split_by(rows.group_codes, np.arange(len(rows.places))), key=lambda part: part[0])
        counted = [self._counted(part, codes[self._seen.codes[part]], weights) for part in parts]
        self._refuse_lost_groups()
        return counted

    def _counted(self, part: Integers, codes: Integers, weights: Floats) -> Counted:
        rows, group, has_label = self._rows, int(self._rows.group_codes[part[0]]), codes != _NO_LABEL
        rows.ledger.add(Scope(Missing, rows.groups[group], ""), rows.places[part[~has_label]])
        codes, named = codes[has_label], rows.group_named(group)
        counts = np.bincount(codes, weights[part[has_label]], len(self.labels)).astype(float)
        if not counts.any():
            where = f" for {listing(named.values())}" if named else ""
            raise refusal(f"nothing was counted{where}.", "Check that the labels and counts are filled in.", self._file)
        caveats = rows.caveats(group)
        self._refuse_lost_counts(counts, caveats)
        unlabelled = 0 if self._skips_missing else rows.lost(group).get(Missing.code, 0)
        order = rows.successions.get(rows.groups[group]) if self._spec.check_dependence else None
        design_effect = design_effect_of(counts, order.changes) if order else 1.0
        if design_effect > 1 and not self._spec.widens_for_dependence:
            return Counted(named, counts, 1.0, unlabelled, [*caveats, NotIndependent()])
        return Counted(named, counts, design_effect, unlabelled, caveats)

    def _weights(self) -> Floats:
        if self._rows.repeats is not None:
            return self._rows.repeats.astype(float)
        ((counts, unit),) = self._rows.numbers.values()
        remedy = "The test needs how many times each label came up, not shares, rates or weights."
        if unit:
            raise refusal(f"{quoted(self._keys.count)} is in {unit}, so it is not a count.", remedy, self._file)
        is_bad = (counts < 0) | (counts > _LARGEST_COUNT) | (counts != np.floor(counts))
        if is_bad.any():
            row = int(is_bad.argmax())
            cause = f"{counts[row]:.12g} in {quoted(self._keys.count)} is not a count: a whole number from 0 to 1e15."
            raise self._at_row(row, cause, remedy)
        return counts

    def _refuse_doubtful_labels(self, labels: list[str]) -> None:
        """With no list of labels, nothing says whether an odd one is meant."""
        if not self._skips_missing and (doubtful := next(filter(is_missing, self._seen.names), None)):
            remedy = Advice("If it is missing, set ", _SKIP, ". If it is a label, ", _LIST)
            raise self._at_label(doubtful, f"{quoted(doubtful)} could be a label or a missing value.", remedy)
        if self._keys.count and (summary := next(filter(is_average_or_total, labels), None)):
            remedy = Advice("If it is a summary, remove its row. If it is a label, ", _LIST)
            raise self._at_label(summary, f"{quoted(summary)} could be a label or a summary of the others.", remedy)
        for spellings in spelling.by_meaning(labels).values():
            if len(spellings) > 1:
                cause = f"{listing(spellings)} could be one label or several."
                raise self._at_label(spellings[1], cause, Advice("Spell it one way, or ", _LIST))

    def _equal_shares(self) -> dict[str, float]:
        labels = [label for label in self._seen.names if not is_missing(label)]
        self._refuse_doubtful_labels(labels)
        if len(labels) < 2:
            held = f"only {quoted(labels[0])}" if labels else "no label"
            cause = f"{self._column} holds {held}, and equal shares take two labels."
            raise refusal(cause, Advice("To test against those that never came up, ", _LIST), self._file)
        return dict.fromkeys(spelling.in_order(labels), 1 / len(labels))

    def _refuse_too_many_labels(self) -> None:
        if len(self._seen.names) > MOST_LABELS:
            cause = f"{self._column} has {len(self._seen.names):,} different labels, and the most is {MOST_LABELS:,}."
            raise refusal(cause, "Check that it holds labels, not measurements or ids.", self._file)

    def _refuse_unexpected_labels(self) -> None:
        for label in self._seen.names:
            if label not in self._matches and not is_missing(label):
                ways = Advice(" Give it a share, or keep only the others with ", Setting(where=None), ".")
                remedy = Advice(suggestion(label, self.labels, "expected labels"), ways)
                raise self._at_label(label, f"{quoted(label)} came up, but has no expected share.", remedy)

    def _refuse_lost_counts(self, counts: Floats, caveats: list[Caveat]) -> None:
        """One row of a table of counts may hold any number of the counted."""
        for caveat in caveats:
            if isinstance(caveat, Missing) and self._keys.count and not self._skips_missing:
                first, remedy = (
                    caveat.first[0],
                    Advice("Fill it in, with 0 if it never came up, or set ", _SKIP, "."),
                )
                raise refusal("a row lacks its label or its count.", remedy, first["file"], first.get("line"))
        unseen = [label for label, count in zip(self.labels, counts, strict=True) if not count]
        if SummaryRow in map(type, caveats) and (label := next(filter(is_summary_word, unseen), None)):
            cause = f"the row of {quoted(label)} reads as a summary of the other rows."
            raise refusal(cause, "Give that label another name.", self._file)

    def _refuse_lost_groups(self) -> None:
        for group in self._rows.ledger.groups - set(self._rows.groups):
            if all(group) and not self._skips_missing:
                remedy = Advice("Fill them in, or set ", _SKIP, ".")
                raise refusal(f"every row of {listing(group)} lacks its label or its count.", remedy, self._file)

    @property
    def _file(self) -> str | None:
        return self._rows.tables[0].source.shown if len(self._rows.tables) == 1 else None

    def _at_label(self, label: str, cause: str, remedy: Remedy) -> HowsureError:
        return self._at_row(int(np.argmax(self._seen.codes == self._seen.names.index(label))), cause, remedy)

    def _at_row(self, row: int, cause: str, remedy: Remedy) -> HowsureError:
        file, line = file_and_line(int(self._rows.places[row]))
        table = self._rows.tables[file]
        return refusal(cause, remedy, table.source.shown, None if table.separator is None else line)
