"""Which expected label each of the data's labels is. One tool writes 1 and yes where another writes 1.0 and True."""

import re
from collections.abc import Sequence
from decimal import Decimal

from howsure.read.cells import FALSE, TRUE

_NUMBER = re.compile(r"[-+]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})")


def meaning(label: str) -> Decimal | str:
    """The same for every spelling of a number, a truth value or a word."""
    if _NUMBER.fullmatch(label):
        return Decimal(label)
    word = label.casefold()
    return next((words[0] for words in (TRUE, FALSE) if word in words), word)


def by_meaning(labels: Sequence[str]) -> dict[Decimal | str, list[str]]:
    spellings: dict[Decimal | str, list[str]] = {}
    for label in labels:
        spellings.setdefault(meaning(label), []).append(label)
    return spellings


def matched(seen: Sequence[str], expected: Sequence[str]) -> dict[str, str]:
    """Another spelling counts only where just one expected label has that meaning, so A and a can be told apart."""
    spellings, exact = by_meaning(expected), set(expected)
    matches = {label: [label] if label in exact else spellings.get(meaning(label), []) for label in seen}
    return {label: found[0] for label, found in matches.items() if len(found) == 1}


def in_order(labels: Sequence[str]) -> list[str]:
    """Numbers by size, then words, so that the order of the rows changes nothing."""
    return sorted(labels, key=lambda label: (isinstance(meaning(label), str), meaning(label), label))
