"""Small words and names that all sentences share."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from howsure import statistics
from howsure.spec.dimensions import split_header

_IRREGULAR = {"person": "people", "child": "children", "mouse": "mice", "fish": "fish", "sheep": "sheep"}


def group_label(group: Mapping[str, str]) -> str:
    """The first label is a name; later ones, and bare numbers, need their column to make sense."""
    parts = [
        value if (at == 0 and not value[0].isdigit()) else f"{column}={value}"
        for at, (column, value) in enumerate(group.items())
        if value
    ]
    return (" / " if any(" " in part for part in parts) else " ").join(parts) or ("(blank)" if group else "")


def is_setting(group: Mapping[str, str]) -> bool:
    """Whether it is a condition such as threads=128, which cannot be a sentence's subject as a benchmark's name can."""
    return next(iter(group.values()), "")[:1].isdigit()


@lru_cache
def quantity(measure: str, statistic: str) -> str:
    return statistics.named(statistic).phrase(split_header(measure)[0])


def several(noun: str) -> str:
    *adjectives, last = noun.split(" ")
    if last in _IRREGULAR:
        return " ".join([*adjectives, _IRREGULAR[last]])
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search("[^siu]s$", noun):
        # A column may be named in the plural already, as `epochs` is.
        return noun
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def singular(nouns: str) -> str:
    """The noun whose plural this is, or itself if it is none."""
    guesses = (*_IRREGULAR, nouns[:-3] + "y", re.sub("(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", nouns))
    return next((guess for guess in guesses if several(guess) == nouns), nouns)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else several(noun)}"


def joined(names: Sequence[str], conjunction: str = "and") -> str:
    """As in: a, b and c."""
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def listed(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """As in: a, b, c and 4 more."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + rest


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    """A name that opens it keeps its case, as `gzip` must. Our own words, and such as "level 1", get a capital."""
    is_ordinary = re.match(r"(the|there|in|at|against|with) |[a-z]+ \d+ ", clause)
    return f"{capitalised(clause) if is_ordinary else clause}."


@lru_cache
def system_name(name: str) -> str:
    """A bare number would be read as an amount."""
    return f"group {name}" if re.fullmatch(r"[-+]?\d*\.?\d+", name) else name
