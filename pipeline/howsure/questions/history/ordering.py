"""Which commit came first."""

import heapq
import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from howsure.errors import Advice, Setting, listing, quoted
from howsure.read.columns import holds_versions
from howsure.reduce.tidy import TidyRows
from howsure.spec.study import Study
from howsure.stats.series import Integers

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", re.I)
#: With the year first or the month in words, so that day and month cannot be confused.
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([T ].*)?|(?=.*\b[A-Za-z]{3,9}\b)(?=.*\b\d{4}\b).* .* .*")
_VERSION = re.compile(r"(?P<prefix>[A-Za-z_ -]*)(?P<release>\d+(\.\d+)*)(?P<rest>.*)")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}.*|\d\d?[-/]\d\d?[-/]\d\d\b.*")
_HASH = re.compile(r"(?=.*\d[a-f])[0-9a-f]{7,}")
_BEFORE_RELEASE = re.compile(r"[-._]?(dev|a|alpha|b|beta|pre|preview|rc|snapshot)(?![a-z])", re.I)


def oldest_first(rows: TidyRows, order_by: str | None) -> Integers:
    """The commits' codes."""
    commits = rows.system
    if order_by is None:
        return np.arange(len(commits.names)) if rows.tables[0].convention else _in_file_order(rows)
    codes, texts = rows.labels[order_by]
    # A commit that was measured again keeps its first place.
    first = pd.Series(_ranks(rows.study, order_by, texts)[codes]).groupby(commits.codes).min()
    return np.asarray(first.sort_values(kind="stable").index)


def _in_file_order(rows: TidyRows) -> Integers:
    """One that every group agrees with. A commit that the first group skipped must not land at the end."""
    seen = pd.DataFrame({"group": rows.group_codes, "commit": rows.system.codes}).drop_duplicates()
    seen["previous"] = seen.groupby("group")["commit"].shift(fill_value=-1)
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(rows.system.names)), ()))
    for commit, previous in seen.loc[seen["previous"] >= 0, ["commit", "previous"]].drop_duplicates().to_numpy():
        sorter.add(int(commit), int(previous))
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


def _dense_ranks(keys: pd.Index) -> Integers:
    return np.asarray(pd.factorize(keys, sort=True)[0])


def _of_numbers(study: Study, column: str, texts: Sequence[str]) -> Integers:
    """1.10 comes before 1.9 as a number, and after it as a version."""
    as_numbers, as_versions = _dense_ranks(pd.Index(list(map(float, texts)))), _of_versions(texts)
    if as_versions is None or not all(re.fullmatch(r"\d{1,4}(\.\d+)?", text) for text in texts):
        return as_numbers
    if holds_versions(column) or np.array_equal(as_numbers, as_versions):
        return as_versions
    cause = f"{quoted(column)} has one order as numbers, and another as versions."
    raise study.error("order_by", cause, "Call the column version, or give every number as many decimals.")


def _of_dates(texts: Sequence[str]) -> Integers | None:
    dates = pd.to_datetime(pd.Index(texts), format="mixed", utc=True, errors="coerce")
    return None if dates.hasnans else _dense_ranks(dates)


def _of_versions(texts: Sequence[str]) -> Integers | None:
    matches = [match for text in texts if _could_be_version(text) and (match := _VERSION.fullmatch(text))]
    if len(matches) < len(texts) or len({match["prefix"].lower().removesuffix("v") for match in matches}) > 1:
        return None
    keys = list(map(_version_key, matches))
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys])


def _could_be_version(text: str) -> bool:
    return not (_DAY_OR_MONTH_FIRST.fullmatch(text) or _HASH.fullmatch(text))


def _version_key(version: re.Match[str]) -> tuple[tuple[int, ...], bool, str]:
    """2.0rc1 is before 2.0, and 2.0-5-g1a2b, as git describes a later commit, is after it."""
    release = re.sub(r"(\.0+)+$", "", version["release"])
    rest = re.sub(r"\d+", lambda digits: digits[0].zfill(20), version["rest"].lower())
    # A development version precedes the alphas.
    return tuple(map(int, release.split("."))), not _BEFORE_RELEASE.match(rest), rest.lstrip("-._").replace("dev", " ")
