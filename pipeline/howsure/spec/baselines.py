"""What the systems' names say about which is the baseline. With the two reversed, a regression reads as a gain."""

import re
from collections.abc import Sequence

from howsure.errors import Advice, Setting, quoted
from howsure.files.locations import natural_order

_FORMER = {"old", "older", "base", "baseline", "before", "control", "prev", "previous", "existing", "legacy", "earlier"}
_TRUNK = {"main", "master", "trunk", "default", "reference", "ref", "original", "orig", "pre", "upstream", "current"}
_RELEASE = {"v", "release", "released", "stable", "prod", "production", "lts", "tag"}
_LATTER = {
    "new", "newer", "after", "later", "latest", "candidate", "treatment", "head", "pr", "patch", "patched",
    "change", "changed", "feature", "fix", "branch", "dev", "nightly", "next", "post", "proposed", "optimized",
    "optimised", "contender", "modified",
}  # fmt: skip
_VERSION = re.compile(r"(?<![a-z])v\d+|\d+\.\d+")


def _own_words(names: Sequence[str]) -> list[set[str]]:
    """Without the words that all the names share: bench-old and benchNew differ by old and new."""
    words = [{word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)} for name in names]
    return [own - set.intersection(*words) for own in words]


def _age(words: set[str]) -> int:
    """How surely a name stands for the earlier system: 2 for "old", 1 for "main", and -1 for "new"."""
    if words & _LATTER:
        return -1
    if words & _FORMER:
        return 2
    return 1 if words & _TRUNK else 0


def likelier_than_first(names: Sequence[str]) -> str | None:
    """A later name that is at least as likely to be the baseline, if the names give cause to doubt the first."""
    if len(names) < 2:
        return None
    words = _own_words(names)
    ages = list(map(_age, words))
    releases = [name for name, own in zip(names, words, strict=True) if _is_release(name, own)]
    if ages[0] == 1 and releases and names[0] not in releases:
        # A branch is ahead of its last release, but behind the next one.
        return releases[0]
    is_release_before_trunk = ages[0] == 0 and names[0] in releases and max(ages) == 1
    if max(ages) > ages[0] and not is_release_before_trunk:
        return names[ages.index(max(ages))]
    # Names that differ only by a number are in doubt if they are versions, or as a shell lists them: 10 before 9.
    is_numbered = not any(words) and (len(releases) == len(names) or list(names) == sorted(names))
    # A name with no number is the original: run comes before run2.
    earliest = min(names, key=lambda name: (any(map(str.isdigit, name)), natural_order(name)))
    return earliest if is_numbered and earliest != names[0] else None


def plainly_earlier_than_first(names: Sequence[str]) -> str | None:
    """Like `likelier_than_first`, but only on plain evidence, such as new before old. A spec's order was chosen."""
    if not names:
        return None
    ages = list(map(_age, _own_words(names)))
    if max(ages) - ages[0] < 2:
        return None
    return names[ages.index(max(ages))]


def _is_release(name: str, words: set[str]) -> bool:
    """v1.2 and stable are releases; bump-go-1.22 is not."""
    return words <= _RELEASE and bool(words or _VERSION.search(name.lower()))


def doubt(first: str, likelier: str) -> tuple[str, Advice]:
    """The cause and the remedy."""
    cause = f"{quoted(first)} comes first, but by its name {quoted(likelier)} may be the baseline of the claim."
    return cause, Advice("Say which: ", Setting(baseline=likelier), " or ", Setting(baseline=first), ".")
