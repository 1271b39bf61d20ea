"""Long names, shortened or broken only between their words."""

import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from howsure.report.escaping import one_line

#: Labels up to this long keep their shared start, as do those that share too little.
_LONGEST_WHOLE_LABEL, _SHORTEST_PREFIX = 28, 13

#: After punctuation or a space, and at a capital inside camelCase.
_BETWEEN_WORDS = re.compile(r"(?<=[\s/._:,=-])(?=[^\W_])|(?<=[a-z])(?=[A-Z])")


def chunks(text: str, room: int) -> list[str]:
    """Each fits the room, unless it is a single word."""
    lines = [""]
    for word in _BETWEEN_WORDS.split(text):
        if lines[-1] and len(lines[-1] + word) > room:
            lines.append("")
        lines[-1] += word
    return lines


def short(text: str, longest: int = 22) -> str:
    """Loses whole words from the middle, since names more often differ at their ends."""
    text = one_line(text)
    if len(text) <= longest:
        return text
    words = _BETWEEN_WORDS.split(text)
    head = "".join(_fitting(words, longest // 2))
    room = longest - len(head) - 1
    tail = "".join(reversed(_fitting(reversed(words), room)))
    return f"{head}…{tail or text[-room:]}"


def _fitting(words: Iterable[str], room: int) -> list[str]:
    taken = []
    for word in words:
        room -= len(word)
        if room < 0:
            break
        taken.append(word)
    return taken


def breakable(text: str) -> Markup:
    """As HTML that tells a browser where a name with no spaces may break."""
    text = one_line(text)
    return Markup("<wbr>").join(chunks(text, 10) if re.search(r"\S{20}", text) else [text])


def shared_prefix(labels: Sequence[str]) -> str:
    """What all the labels start with, up to a dot, slash or colon. Empty unless it is worth saying only once."""
    if len(labels) < 2 or max(map(len, labels)) <= _LONGEST_WHOLE_LABEL:
        return ""
    # What the first and the last in order share, all those between share too.
    first, last = min(labels), max(labels)
    starts = [first[: mark.end()] for mark in re.finditer("[./:]", first)]
    prefix = max(filter(last.startswith, starts), default="")
    return prefix if len(prefix) >= _SHORTEST_PREFIX else ""
