"""The one error that users see, and the words that go in it.

Bad input raises a `HowsureError`, usually made by `refusal`. Each of its problems has a cause and a remedy.

A remedy often names a spec key, which someone who typed `howsure compare` knows only as a flag. So it is built as
`Advice("Add ", Setting(pair_by="id"), ".")`, and whoever prints it chooses between `pair_by: id` and `--pair-by id`.
"""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class Setting:
    """Keys of a spec that advice refers to: `Setting("read", decimal=",")`. A value of None names the key alone."""

    def __init__(self, section: str | None = None, /, **values: str | Sequence[str] | None) -> None:
        self.section, self.values = section, values

    def as_yaml(self) -> str:
        entries = [key if value is None else f"{key}: {_yaml(value)}" for key, value in self.values.items()]
        keys = ", ".join(entries)
        return f"{self.section}: {{{keys}}}" if self.section else keys

    def __str__(self) -> str:
        return f"`{self.as_yaml()}`"


class Phrase(Setting):
    """For advice that the command line and a spec follow in different ways, such as a flag that no key matches."""

    def __init__(self, *, for_flags: str, for_spec: str) -> None:
        super().__init__()
        self.for_flags, self.for_spec = for_flags, for_spec

    def as_yaml(self) -> str:
        return self.for_spec

    def __str__(self) -> str:
        return self.for_spec


def _yaml(value: str | Sequence[str]) -> str:
    """As a person would write it: with no list of one, and no quotes unless they are needed."""
    if isinstance(value, str):
        is_bare = re.fullmatch(r"\w[\w .%-]*|\.\.\.", value)
        return value if is_bare else json.dumps(value, ensure_ascii=False)
    if len(value) == 1:
        return _yaml(value[0])
    return f"[{', '.join(map(_yaml, value))}]"


class Advice:
    """Words with settings among them, which read as a spec's keys or, on the command line, as flags."""

    def __init__(self, *parts: "str | Setting | Advice") -> None:
        self._parts = parts

    def worded(self, spell: Callable[[Setting], str] = str) -> str:
        return "".join(spell(part) if isinstance(part, Setting) else part for part in self._flattened())

    @property
    def has_settings(self) -> bool:
        return any(isinstance(part, Setting) for part in self._flattened())

    def _flattened(self) -> Iterator[str | Setting]:
        for part in self._parts:
            if isinstance(part, Advice):
                yield from part._flattened()
            else:
                yield part

    def __str__(self) -> str:
        return self.worded()


Remedy = str | Advice


class Problem(NamedTuple):
    cause: str
    remedy: Remedy
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line:
            place.append(f"line {self.line}")
        text = f"{self.cause}\n  {self.remedy}"
        return f"{', '.join(place)}: {text}" if place else text


class HowsureError(Exception):
    """Bad input. Each of its `problems` has a file, a line, a cause and a remedy."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(cause: str, remedy: Remedy, file: str | None = None, line: int | None = None) -> HowsureError:
    return HowsureError(Problem(cause, remedy, file, line))


@contextmanager
def refusing_os_errors(what: str, remedy: str, file: object) -> Iterator[None]:
    """`what` is followed by the system's reason, as in "cannot be written: Permission denied."."""
    try:
        yield
    except OSError as error:
        raise refusal(f"{what}: {error.strerror}.", remedy, str(file)) from None


def quoted(text: object, longest: int = 60) -> str:
    shown = str(text)
    return repr(shown if len(shown) <= longest else shown[: longest - 1] + "…")


def listing(names: Iterable[object], most: int = 12) -> str:
    """As in: 'a', 'b' and 3 more."""
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(quoted(item) for item in items[:most]) + rest


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped word most likely meant, if any is near enough."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str], what: str) -> str:
    """A remedy for a name that was not found: the likely meaning, then all the choices."""
    known = list(choices)
    every_choice = f"The {what} are {listing(known, 30)}."
    if meant := closest(word, known):
        return f"Did you mean {quoted(meant)}? {every_choice}"
    return every_choice
