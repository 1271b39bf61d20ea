"""Numbers, dates and versions, as ranks from the earliest."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from howsure.errors import Advice, Setting, listing, quoted
from howsure.numerics.series import Integers
from howsure.questions.history import dates
from howsure.read.headers import holds_versions
from howsure.spec.keys import ROW_ORDER
from howsure.spec.study import Study

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", re.I)
_VERSION = re.compile(r"(?P<prefix>[A-Za-z_ #-]*)(?P<release>\d+(\.\d+)*)(?P<rest>.*)")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}.*|\d\d?[-/]\d\d?[-/]\d\d\b.*|\d{4}[-/]\d\d?[-/]\d.*")
_HASH = re.compile(r"(?=.*\d[a-f])[0-9a-f]{7,}")
_BEFORE_RELEASE = re.compile(r"[-._]?(dev|a|alpha|b|beta|pre|preview|rc|snapshot)(?![a-z])", re.I)
_PLAIN_VERSION = re.compile(r"[A-Za-z_ #-]*\d+(\.\d.*|[-_+].*)?")
AS_THE_ROWS = Advice("If the rows run from the oldest commit to the newest, use ", Setting(order_by=ROW_ORDER), ".")

#: The release's numbers, whether it is out yet, and the rest.
VersionKey = tuple[tuple[int, ...], bool, str]
Sortable = TypeVar("Sortable", float, dates.Instant, VersionKey)


class Ranks(NamedTuple):
    #: For each text. Equal ones share a rank.
    of_texts: Integers
    kind: Literal["numbers", "dates", "versions"]
    #: How the dates were read, where there was a choice.
    way: str = ""


def are_numbered(texts: Sequence[str]) -> bool:
    """As 12, r12 and v1.2rc1 are, and a hash that happens to begin with a digit is not."""
    is_plain = all(_PLAIN_VERSION.fullmatch(text) for text in texts)
    return is_plain and _of_versions(texts) is not None


def ranked(study: Study, column: str, texts: Sequence[str], way: dates.DateStyle | None = None) -> Ranks:
    # 1.2.10 is a date too.
    may_be_versions = not way and all(re.fullmatch(r"\d\d?\.\d\d?\.\d\d", text) for text in texts)
    is_date_like = all(re.fullmatch(r"\d\d\.\d\d\.\d\d", text) for text in texts) and not holds_versions(column)
    if (is_date_like or not may_be_versions) and (found := _of_dates(study, column, texts, way)):
        return found
    if way:
        cause = f"{quoted(column)} does not hold dates with the {way} alone: {listing(texts[:3])}."
        raise study.error("order_by", cause, "Check the column, and which comes first.")
    if all(map(_NUMBER.fullmatch, texts)):
        return Ranks(_of_numbers(study, column, texts), "numbers")
    if (as_versions := _of_versions(texts)) is not None:
        return Ranks(as_versions, "versions")
    odd = [text for text in texts if not dates.readings([text])] or texts
    cause = f"{quoted(column)} does not hold numbers, dates or versions alone: {listing(odd[:3])}."
    remedy = Advice("Write dates as 2026-03-01, or name another column with ", Setting(order_by=None), ". ")
    raise study.error("order_by", cause, Advice(remedy, AS_THE_ROWS))


def _dense_ranks(keys: Sequence[Sortable]) -> Integers:
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys])


def _of_numbers(study: Study, column: str, texts: Sequence[str]) -> Integers:
    """1.10 comes before 1.9 as a number, and after it as a version."""
    as_numbers, as_versions = _dense_ranks(list(map(float, texts))), _of_versions(texts)
    if as_versions is None or not all(re.fullmatch(r"\d{1,4}(\.\d+)?", text) for text in texts):
        return as_numbers
    if holds_versions(column) or np.array_equal(as_numbers, as_versions):
        return as_versions
    cause = f"{quoted(column)} has one order as numbers, and another as versions."
    raise study.error("order_by", cause, "Call the column version, or give every number as many decimals.")


def _of_dates(study: Study, column: str, texts: Sequence[str], stated: dates.DateStyle | None) -> Ranks | None:
    found = {way: _dense_ranks(instants) for way, instants in dates.readings(texts, stated).items()}
    if not found:
        return None
    (way, first), *others = found.items()
    if all(np.array_equal(first, other) for _, other in others):
        return Ranks(first, "dates", "" if others else way)
    cause = f"the dates in {quoted(column)} could be {' or '.join(found)}, which changes their order."
    one, *more = (Setting(order_by=f"{column} ({way})") for way in found)
    raise study.error("order_by", cause, Advice("Say which with ", one, *(Advice(" or ", own) for own in more), "."))


def _of_versions(texts: Sequence[str]) -> Integers | None:
    matches = [match for text in texts if _could_be_version(text) and (match := _VERSION.fullmatch(text))]
    if len(matches) < len(texts) or len({match["prefix"].lower().removesuffix("v") for match in matches}) > 1:
        return None
    return _dense_ranks(list(map(_version_key, matches)))


def _could_be_version(text: str) -> bool:
    return not (_DAY_OR_MONTH_FIRST.fullmatch(text) or _HASH.fullmatch(text))


def _version_key(version: re.Match[str]) -> VersionKey:
    """2.0rc1 is before 2.0, and 2.0-5-g1a2b, as git describes a later commit, is after it."""
    release = re.sub(r"(\.0+)+$", "", version["release"])
    rest = re.sub(r"\d+", lambda digits: digits[0].zfill(20), version["rest"].lower())
    # A development version precedes the alphas.
    return tuple(map(int, release.split("."))), not _BEFORE_RELEASE.match(rest), rest.lstrip("-._").replace("dev", " ")
