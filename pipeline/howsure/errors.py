"""The one error that users see."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    cause: str
    remedy: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place + ': ' if place else ''}{self.cause}\n  {self.remedy}"


class HowsureError(Exception):
    """Bad input. Each of its `problems` has a file, a line, a cause and a remedy."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(cause: str, remedy: str, file: str | None = None, line: int | None = None) -> HowsureError:
    return HowsureError(Problem(cause, remedy, file, line))


def quoted(text: object, longest: int = 60) -> str:
    shown = str(text)
    return repr(shown if len(shown) <= longest else shown[: longest - 1] + "…")


def listing(names: Iterable[object], most: int = 12) -> str:
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(quoted(item) for item in items[:most]) + rest


def closest(word: str, choices: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str], what: str) -> str:
    """A remedy for a name that was not found: the likely meaning, then all the choices."""
    known = list(choices)
    meant = closest(word, known)
    return (f"Did you mean {quoted(meant)}? " if meant else "") + f"The {what} are {listing(known, 30)}."
