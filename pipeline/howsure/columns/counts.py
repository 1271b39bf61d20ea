"""Rows that each count successes out of trials."""

import re
from collections.abc import Sequence

import numpy as np

from howsure.columns import names
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.numerics.series import Floats, Integers
from howsure.read import headers, numbers
from howsure.read.numbers import Style
from howsure.read.table import Table
from howsure.spec.keys import Spec
from howsure.spec.study import Study

#: Among a measure's columns, the name of the one that says which day or week a row counts.
PERIOD = "period"
_LARGEST_COUNT = 1e15


def period_column(spec: Spec, table: Table) -> str | None:
    """The column that says which day or week a row counts. Of several, the one with the shortest periods."""
    taken = {headers.find(table, name) for name in (*spec.compare_by, *spec.for_each) if name}
    found = [at for at, header in enumerate(table.columns) if at not in taken and names.matches(names.PERIOD, header)]
    finest = max(found, key=lambda at: len(set(headers.head_cells(table, at))), default=None)
    return None if finest is None else table.columns[finest]


def beside_each(table: Table, systems: Sequence[str], name: str) -> list[str] | None:
    """A_visitors and B_visitors, for `visitors` and the systems A_orders and B_orders. None if a system has none."""
    by_words = {frozenset(names.words_of(header)): header for header in table.columns}
    found = [by_words.get(frozenset([*own, *names.words_of(name)])) for own in names.own_words(systems)]
    return None if None in found else list(filter(None, found))


def for_each_system(table: Table, systems: Sequence[str], name: str) -> list[str]:
    """Where each system has a column of values, each has its own further column, or all share one."""
    if not systems:
        return [name]
    return beside_each(table, systems, name) or [name] * len(systems)


def decimal_mark(table: Table, position: int) -> str | None:
    """In a column of whole numbers, both 1,250 and 1.250 are over a thousand."""
    if proven := numbers.proven_decimal(table.head.column(position)):
        return proven
    own = headers.head_cells(table, position)
    if any(re.fullmatch(r"\d{1,3},(?!000)\d{3}", cell) for cell in own) or (
        table.separator == "," and "," in "".join(own)
    ):
        return "."
    is_grouped = any(re.fullmatch(r"\d{1,3}\.(?!000)\d{3}", cell) for cell in own)
    return "," if is_grouped and table.separator not in (",", None) else None


def check_counts(successes: Floats, trials: Floats, lines: Integers, of_successes: Style, of_trials: Style) -> None:
    for values, style in ((successes, of_successes), (trials, of_trials)):
        if (is_bad := (values < 0) | (values > _LARGEST_COUNT) | (values > np.floor(values))).any():
            at = int(is_bad.argmax())
            cause = f"{values[at]:.12g} in column {quoted(style.column)} is not a count: a whole number, 0 or more."
            remedy = "`out_of` needs counts, not rates or amounts. For a ratio of amounts, use `per`."
            if values[at] < 0:
                remedy = "If it stands for no value, list it in `read: {missing_codes: [...]}`."
            raise refusal(cause, remedy, style.file, int(lines[at]))
    if (is_over := successes > trials).any():
        at = int(is_over.argmax())
        cause = (
            f"there are more successes than trials: {successes[at]:,.0f} in {quoted(of_successes.column)}, "
            f"out of {trials[at]:,.0f} in {quoted(of_trials.column)}."
        )
        remedy = "Check that the columns are not swapped. If one trial can succeed several times, use `per`."
        raise refusal(cause, remedy, of_successes.file, int(lines[at]))


def period_of_totals(spec: Spec, table: Table) -> str | None:
    """The column of days or weeks, if the systems share its periods and each has one row in a period."""
    period = period_column(spec, table)
    if not period or not spec.compare_by:
        return None
    found = [headers.find(table, name) for name in (period, *spec.compare_by, *spec.for_each)]
    cells = [headers.head_cells(table, at) for at in found if at is not None]
    if len(cells) < len(found):
        return None
    rows = list(zip(*cells, strict=False))
    is_shared = 1.5 * len(set(cells[0])) <= len(rows)
    return period if is_shared and len(set(rows)) == len(rows) else None


def key_that_counts_users(spec: Spec) -> str | None:
    """`allocation` or `traffic`, if the spec has one. Both take each unit to be a user."""
    return next((key for key in ("allocation", "traffic") if getattr(spec, key, None) not in (None, "unplanned")), None)


def refuse_totals(study: Study, evidence: str) -> None:
    """Rows of totals would be counted as users: 14 days against 14 would pass for an even split."""
    if key := key_that_counts_users(study.spec):
        plainly = Advice(Setting(out_of=None), " with no ", Setting(per=None), ", clusters or covariate")
        otherwise = Advice("Otherwise give one row per user, or remove ", Setting(**{key: None}), ".")
        remedy = Advice("For successes out of visitors, use ", plainly, ". ", otherwise)
        raise study.error(key, f"`{key}` counts each unit as one user, but {evidence}.", remedy)
