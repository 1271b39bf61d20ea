"""Every caveat in words, from which the reference page is generated."""

from dataclasses import fields
from typing import NamedTuple

from howsure.caveats import (
    adjustments,
    counts,
    factorial,
    gathering,
    history,
    precision,
    regression,
    rows,
    shape,
    textbook,
)
from howsure.caveats.base import Caveat, Weight

_THEMES = {
    "Rows that were left out": rows,
    "How the data was gathered": gathering,
    "What limits or widens an interval": precision,
    "The shape of the values": shape,
    "Counts": counts,
    "A covariate and a cap": adjustments,
    "Regression": regression,
    "Factorial experiments": factorial,
    "Histories": history,
    "By the textbook": textbook,
}


class Entry(NamedTuple):
    kind: type[Caveat]
    theme: str
    code: str
    meaning: str
    #: On the verdict and the gate, in sentences. Empty if it has none.
    effect: str
    remedy: str
    #: The keys of its `details` in the JSON.
    details: tuple[str, ...]


def all_caveats() -> list[Entry]:
    """Those that the JSON lists under `caveats`, theme by theme."""
    return [
        _entry(kind, theme)
        for theme, module in _THEMES.items()
        for kind in vars(module).values()
        if _is_listed(kind) and kind.__module__ == module.__name__
    ]


def all_doubts() -> list[Entry]:
    """The values of `doubt` in a history's series."""
    return [_entry(kind, "Histories") for kind in history.DOUBTS.values()]


def _is_listed(kind: object) -> bool:
    is_caveat = isinstance(kind, type) and issubclass(kind, Caveat)
    return is_caveat and "code" in vars(kind) and kind not in history.DOUBTS.values()


def _entry(kind: type[Caveat], theme: str) -> Entry:
    details = tuple(member.name for member in fields(kind) if member.name != "message")
    return Entry(kind, theme, kind.code, kind.__doc__ or "", _effect(kind), kind.remedy, details)


def _effect(kind: type[Caveat]) -> str:
    sentences = []
    if kind.weight is Weight.VOIDS:
        sentences.append("No claim is supported or refuted.")
    elif kind.weight is Weight.WITHHOLDS:
        sentences.append("No claim is supported.")
    if kind.gate_reason:
        sentences.append(f"Stops the gate {kind.gate_condition}".rstrip() + ".")
    if kind.strict_gate_reason:
        sentences.append("Stops a strict gate unless the spec accepts it.")
    return " ".join(sentences)
