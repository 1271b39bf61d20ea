"""Columns that say whether a run failed, and which measures they bear on."""

import re
from collections.abc import Collection
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from howsure.columns import names
from howsure.columns.needs import Needs
from howsure.read import cells, headers
from howsure.read.convention import Convention
from howsure.read.table import Table, folded
from howsure.spec.keys import Measure, Spec

YES = {*cells.TRUE, "1", "1.0", "y", "t"}
NO = {*cells.FALSE, "0", "0.0", "n", "f"}
GOOD_WORD = re.compile(r"(2\d\d )?ok|pass(ed)?|succe(ss(ful)?|eded)|no errors?|completed?|done|finished")
BAD_WORD = re.compile(
    r"(.*[_ ])?(fail(ed|ure)?|err(or)?|time[d _-]*out|crash(ed)?|killed|aborted|cancell?ed|exceeded|refused|unavailable"
    r"|interrupted|exception|panic|segfault|skipped|oom|dnf|ko|tle)([\W_].*)?"
)
#: A status of only these is no HTTP code: success, or how shells report a timeout or a signal.
_SHELL_STATUS = re.compile(r"0|1[2-9]\d|-\d+")
_HTTP_CODE = re.compile(r"[1-5]\d\d|0+")


class Meaning(Enum):
    """What a column's values say. Each value is the pattern of such a column's name."""

    SUCCESS = r"(is[_ ]?)?(success(ful)?|succeeded|ok|pass(ed)?)"
    FAILURE = r"((is|has)[_ ]?)?(fail(ed|ure)?|err(or|ored)?|exception|crash(ed)?|(timed?|mem)[_ ]?out|oom|killed)"
    MESSAGE = r"(err(or)?|exception|fail(ure)?)([_ ]?(message|msg|type|reason))?"
    EXIT_CODE = r"(exit|return|ret|error)[_ ]?(status|code)|exit|rc"
    SHELL_STATUS = r"status"
    HTTP_STATUS = r"(http[_ ]?)?status([_ ]?code)?|(http|response)[_ ]?code"
    STATUS = r"((run|job|test)[_ ]?)?(status|result|outcome)"


CODES = (Meaning.EXIT_CODE, Meaning.SHELL_STATUS, Meaning.HTTP_STATUS)


class Marker(NamedTuple):
    """A column that marks failed rows, and how to read its cells."""

    position: int
    meaning: Meaning
    #: Some rows say "ok" or the like, so that any other word is a failure.
    has_good_word: bool = False
    #: In a tool's history, the cell names the one measure that the failed benchmark would have had.
    names_measure: bool = False
    #: A tool leaves the cell empty unless the row failed, so even "0" or "None" is an error's message.
    is_empty_unless_failed: bool = False

    def spoils(self, measure: str, cell: str) -> bool:
        """Whether a row with this cell is left out of the measure."""
        return cell == measure if self.names_measure else self.has_failed(cell)

    def has_failed(self, cell: str) -> bool:
        word = folded(cell)
        if self.is_empty_unless_failed:
            return word != ""
        if cells.is_missing(word) or GOOD_WORD.fullmatch(word):
            return False
        match self.meaning:
            case Meaning.SUCCESS:
                return word in NO or bool(BAD_WORD.fullmatch(word))
            case Meaning.HTTP_STATUS:
                return not re.fullmatch(r"[123]\d\d", word)
            case Meaning.STATUS:
                return self.has_good_word or bool(BAD_WORD.fullmatch(word))
        return word not in NO


def is_word_for_failure(cell: str) -> bool:
    return BAD_WORD.fullmatch(folded(cell)) is not None


def _fits(meaning: Meaning, words: set[str]) -> bool:
    """The name alone is not enough: `error` may be a measurement, and `timeout` a setting."""
    numbers = set(filter(cells.is_value, words)) - YES - NO
    match meaning:
        case Meaning.SUCCESS | Meaning.MESSAGE:
            return not numbers
        case Meaning.FAILURE:
            return words <= YES | NO and words != {"1"}
        case Meaning.EXIT_CODE:
            return all(re.fullmatch(r"-?\d+(\.0)?", number) for number in numbers)
        case Meaning.SHELL_STATUS:
            return bool(words) and all(map(_SHELL_STATUS.fullmatch, words))
        case Meaning.HTTP_STATUS:
            return bool(numbers) and all(map(_HTTP_CODE.fullmatch, numbers))
    return not any(map(cells.is_value, words))


@lru_cache(maxsize=1000)
def _meanings_of(header: str) -> tuple[Meaning, ...]:
    return tuple(meaning for meaning in Meaning if re.fullmatch(meaning.value, folded(header)))


def markers_in(table: Table, labels: Collection[int] = ()) -> list[Marker]:
    """A tool names its own column. In a plain table it is known by its name and its first rows."""
    if table.convention:
        return _tools_markers(table, table.convention)
    markers = []
    for position, header in enumerate(table.columns):
        meanings = _meanings_of(header)
        # Whoever selects or splits rows by such a column has dealt with the failures.
        if meanings and position not in labels:
            words = first_words(table, position)
            has_good_word = any(map(GOOD_WORD.fullmatch, words))
            markers += [Marker(position, meaning, has_good_word) for meaning in meanings if _fits(meaning, words)][:1]
    return markers


def first_words(table: Table, position: int) -> set[str]:
    return {folded(cell) for cell in set(headers.head_cells(table, position)) if not cells.is_missing(cell)}


def _tools_markers(table: Table, tool: Convention) -> list[Marker]:
    if tool.failed is None or (position := headers.find(table, tool.failed.name)) is None:
        return []
    if tool.failed.holds == "exit code":
        return [Marker(position, Meaning.EXIT_CODE)]
    if tool.failed.holds == "message":
        return [Marker(position, Meaning.MESSAGE, is_empty_unless_failed=True)]
    return [Marker(position, Meaning.SUCCESS, names_measure=tool.failed.holds == "measure")]


def is_cost(table: Table, column: str, unit: str | None, is_lower_better: bool) -> bool:
    """A failed run says nothing of speed or cost. But a visitor who did not succeed still counts towards revenue."""
    position = headers.find(table, column)
    if position is None or set(map(folded, headers.head_cells(table, position))) <= YES | NO | {""}:
        return False
    return is_lower_better or names.is_speed_or_cost(column, unit or headers.unit_of(table, column))


def is_spoilt_by_failure(measure: Measure, spec: Spec, needs: Needs, table: Table, position: int) -> bool:
    """Whether failed rows are left out of this measure. Unless the spec or a tool says, only a cost leaves them out."""
    tool = table.convention
    if tool and tool.failed and measure.column in tool.failed.exempt:
        return False
    if spec.failed or tool or measure.timeout:
        return spec.failed != "keep"
    column, is_lower_better = table.columns[position], measure.better == "lower"
    return not needs.is_outcome(measure) and is_cost(table, column, measure.unit, is_lower_better)
