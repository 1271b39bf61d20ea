"""Under a timeout: the columns that say whether a run ended with an answer.

A run that gives up at once would count as the fastest of all, and solvers say so in many ways. So each status must be
known to mean an answer or none, and any other is asked about.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from howsure.columns import failures
from howsure.columns.failures import BAD_WORD, GOOD_WORD, NO, YES, Marker, Meaning
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import cells
from howsure.read.table import Table, folded

#: Also a pattern for Arrow. A SAT solver's line of output starts with `s`.
GAVE_UP = (
    rf"(s )?({BAD_WORD.pattern}|unknown|indet(erminate)?|(un|not[_ -]?)(solved|finished)|gave[_ ]?up|[tm][./]?o\.?"
    r"|(sig)?(segv|abrt|kill|term|xcpu)|mem(ory)?[_ -]?out|(.*[_ -])?out[_ -]of[_ -](time|memory)"
    r"|(time|mem(ory)?)[_ -]?limit.*)"
)
_ANSWER = re.compile(
    rf"(s )?({GOOD_WORD.pattern}|(un)?sat(isfiable)?|solved|optim(al|um)( found)?|(in)?feasible|(un)?solvable"
    r"|(un)?safe|(dis)?proved|(in)?valid|(counter)?satisfiable|theorem|correct|(true|false)\(.*\))"
)
#: SAT solvers exit with 10 for satisfiable and 20 for unsatisfiable, and MaxSAT solvers with 30 for an optimum.
_ANSWER_CODE = re.compile(r"(0|10|20|30)(\.0)?")
_SOLVED_COLUMN = re.compile(r"(is[_ ]?)?(solved|finished|completed?)|coverage")


class SolverStatus(NamedTuple):
    """It serves as a `Marker` does."""

    position: int
    column: str
    #: Its numbers are exit codes. Otherwise they are answers.
    holds_codes: bool
    #: It says only yes or no, which could be the answer, or whether there was one, or whether the run failed.
    is_two_valued: bool = False

    def spoils(self, measure: str, cell: str) -> bool:
        word = folded(cell)
        if cells.is_missing(word) or _ANSWER.fullmatch(word):
            return False
        if re.fullmatch(GAVE_UP, word):
            return True
        if self.holds_codes:
            return not _ANSWER_CODE.fullmatch(word)
        if not self.is_two_valued and cells.is_value(word):
            return False
        raise self._unclear(measure, cell)

    def _unclear(self, measure: str, cell: str) -> Exception:
        cause = f"there is no telling whether a run finished where {quoted(self.column)} is {quoted(cell)}."
        formula = f"col({measure!r}) if col({self.column!r}) in [...] else -1"
        derive = Advice("With ", Setting(derive=None), f", measure {formula}, listing the values that mean it did")
        return refusal(cause, Advice(derive, ", and add ", Setting(failed="keep"), "."))


def markers_in(table: Table, labels: Collection[int]) -> list[Marker | SolverStatus]:
    usual = {marker.position: marker for marker in failures.markers_in(table, labels)}
    # A tool names its own column.
    free = usual if table.convention else (at for at in range(len(table.columns)) if at not in labels)
    return list(filter(None, (_marker(table, position, usual.get(position)) for position in free)))


def _marker(table: Table, position: int, usual: Marker | None) -> Marker | SolverStatus | None:
    column = table.columns[position]
    if usual and usual.meaning is Meaning.EXIT_CODE:
        return SolverStatus(position, column, holds_codes=True)
    if table.convention:
        return usual
    if _SOLVED_COLUMN.fullmatch(folded(column)):
        is_a_flag = all(word in YES | NO or not cells.is_value(word) for word in failures.first_words(table, position))
        return Marker(position, Meaning.SUCCESS) if is_a_flag else None
    if not re.fullmatch(Meaning.STATUS.value, folded(column)):
        return usual
    words = failures.first_words(table, position)
    if usual and usual.meaning is Meaning.HTTP_STATUS and any(word.startswith("2") for word in words):
        return usual
    if words - {"0"} and words <= YES | NO:
        return SolverStatus(position, column, holds_codes=False, is_two_valued=True)
    are_whole = all(re.fullmatch(r"-?\d+(\.0)?", word) for word in words)
    if words and are_whole and (folded(column).endswith("status") or words >= {"10", "20"}):
        return SolverStatus(position, column, holds_codes=True)
    is_known = any(_ANSWER.fullmatch(word) or re.fullmatch(GAVE_UP, word) for word in words)
    return SolverStatus(position, column, holds_codes=False) if is_known else usual
