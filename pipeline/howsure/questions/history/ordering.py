"""Which commit came first."""

import heapq
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

import numpy as np

from howsure.errors import Advice, Setting, listing, quoted
from howsure.read.arrays import factorized
from howsure.read.columns import holds_versions
from howsure.reduce.tidy import TidyRows
from howsure.spec.study import Study
from howsure.stats.codes import stable_order
from howsure.stats.series import Integers

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", re.I)
#: With the year first or the month in words, so that day and month cannot be confused.
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([T ].*)?|(?=.*\b[A-Za-z]{3,9}\b)(?=.*\b\d{4}\b).* .* .*")
_VERSION = re.compile(r"(?P<prefix>[A-Za-z_ -]*)(?P<release>\d+(\.\d+)*)(?P<rest>.*)")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}.*|\d\d?[-/]\d\d?[-/]\d\d\b.*")
_HASH = re.compile(r"(?=.*\d[a-f])[0-9a-f]{7,}")
_BEFORE_RELEASE = re.compile(r"[-._]?(dev|a|alpha|b|beta|pre|preview|rc|snapshot)(?![a-z])", re.I)
_PAST_MICROSECONDS = re.compile(r":\d\d\.\d{6}(\d{1,3})")

#: The release's numbers, whether it is out yet, and the rest.
VersionKey = tuple[tuple[int, ...], bool, str]
#: A time, and the nanoseconds that `datetime` drops.
Instant = tuple[datetime, int]
Sortable = TypeVar("Sortable", float, Instant, VersionKey)


def oldest_first(rows: TidyRows, order_by: str | None) -> Integers:
    """The commits' codes."""
    commits = rows.system
    if order_by is None:
        return np.arange(len(commits.names)) if rows.tables[0].convention else _in_file_order(rows)
    codes, texts = rows.labels[order_by]
    # A commit that was measured again keeps its first place.
    first = np.full(len(commits.names), len(texts))
    np.minimum.at(first, commits.codes, _ranks(rows.study, order_by, texts)[codes])
    return np.argsort(first, kind="stable")


def _successions(rows: TidyRows) -> list[tuple[int, int]]:
    """Each commit with one that comes just before it in some group."""
    count = len(rows.system.names)
    groups, commits = np.divmod(factorized(rows.group_codes.astype(np.int64) * count + rows.system.codes)[1], count)
    order = stable_order(groups)
    groups, commits = groups[order], commits[order]
    steps = (commits[1:] * count + commits[:-1])[groups[1:] == groups[:-1]]
    return [divmod(step, count) for step in factorized(steps)[1].tolist()]


def _in_file_order(rows: TidyRows) -> Integers:
    """One that every group agrees with. A commit that the first group skipped must not land at the end."""
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(rows.system.names)), ()))
    for commit, previous in _successions(rows):
        sorter.add(commit, previous)
    try:
        sorter.prepare()
    except CycleError:
        remedy = Advice("Add ", Setting(order_by=None), " with a column of numbers, dates or versions.")
        raise rows.study.error("for_each", "the groups list the commits in different orders.", remedy) from None
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        for commit in sorter.get_ready():
            heapq.heappush(ready, commit)
        order.append(heapq.heappop(ready))
        sorter.done(order[-1])
    return np.array(order)


def _ranks(study: Study, column: str, texts: Sequence[str]) -> Integers:
    if all(map(_NUMBER.fullmatch, texts)):
        return _of_numbers(study, column, texts)
    ranks = _of_dates(texts) if all(map(_DATE.fullmatch, texts)) else _of_versions(texts)
    if ranks is None:
        cause = f"{quoted(column)} does not hold numbers, dates or versions alone: {listing(texts[:3])}."
        raise study.error("order_by", cause, "Name a column that does. Write dates with the year first: 2026-03-01.")
    return ranks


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


def _of_dates(texts: Sequence[str]) -> Integers | None:
    try:
        return _dense_ranks(list(map(_instant, texts)))
    except (ValueError, OverflowError):
        return None


def _instant(text: str) -> Instant:
    """A time with no zone is in UTC."""
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        # Imported here, since few histories need it.
        from dateutil import parser

        date = parser.parse(text, default=datetime.min, tzinfos=_zone)
    finer = _PAST_MICROSECONDS.search(text)
    return date.replace(tzinfo=date.tzinfo or UTC), int(finer[1].ljust(3, "0")) if finer else 0


def _zone(name: str | None, seconds: int | None) -> tzinfo:
    """A name alone does not tell the offset: CST is in America and in China."""
    if name and seconds is None:
        raise ValueError(name)
    return timezone(timedelta(seconds=seconds or 0))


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
