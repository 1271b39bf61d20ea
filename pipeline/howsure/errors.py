"""The one error that users see."""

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
        keys = ", ".join(key if value is None else f"{key}: {_yaml(value)}" for key, value in self.values.items())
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
    if not isinstance(value, str):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    return value if re.fullmatch(r"\w[\w .%-]*|\.\.\.", value) else json.dumps(value, ensure_ascii=False)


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
            yield from part._flattened() if isinstance(part, Advice) else [part]

    def __str__(self) -> str:
        return self.worded()


Remedy = str | Advice


class Problem(NamedTuple):
    cause: str
    remedy: Remedy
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
