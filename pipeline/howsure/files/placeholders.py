"""A path such as runs/{solver}/seed{seed}.csv. It matches as a glob does, and each placeholder becomes a column."""

import re
from functools import lru_cache

_PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
_WILDCARD = re.compile(r"(\{[^\W\d]\w*\}|\*\*/|\*+|\?|\[!?[^]]+\])")


def as_glob(pattern: str) -> str:
    return _PLACEHOLDER.sub("?*", pattern)


def is_only_wildcards(name: str) -> bool:
    """As * and {solver}_{seed} are, which say nothing of what the files hold."""
    return name != (rest := _WILDCARD.sub("", name)) and not re.search(r"[^\W_]", rest)


def values_in(path: str, pattern: str) -> dict[str, str] | None:
    """What each placeholder stands for in a path that its glob matched. None if one that recurs has two values."""
    if path == pattern or not (expression := _compiled(pattern)):
        return {}
    match = expression.search(path)
    return match.groupdict() if match else None


@lru_cache
def _compiled(pattern: str) -> re.Pattern[str] | None:
    """None if it has no placeholder."""
    if not (first := _PLACEHOLDER.search(pattern := pattern.replace("\\", "/"))):
        return None
    # The folders above the first placeholder may have been spelt otherwise, as ~ and ./ are.
    tail = re.sub(r"/(\.?/)+", "/", pattern[pattern.rfind("/", 0, first.start()) + 1 :])
    names: list[str] = []
    expression = "".join(_as_expression(piece, names) for piece in _WILDCARD.split(tail))
    return re.compile(rf"(?:^|/){expression}\Z")


def _as_expression(piece: str, names: list[str]) -> str:
    """A placeholder takes as little as it can, so {a}_{b} splits x_y_z after x."""
    if placeholder := _PLACEHOLDER.fullmatch(piece):
        name = placeholder[1]
        names.append(name)
        return f"(?P={name})" if names.count(name) > 1 else f"(?P<{name}>[^/]+?)"
    if not _WILDCARD.fullmatch(piece):
        return re.escape(piece)
    if piece == "**/":
        return "(?:.*/)?"
    return "[^/]*" if piece.startswith("*") else "[^/]"
