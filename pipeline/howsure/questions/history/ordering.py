"""Which commit came first: by `order_by`, else by git, else by a column or the files' names, else as given."""

import heapq
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from howsure.columns.commits import given_order, has_own_order, refuse_sorted_hashes
from howsure.errors import Advice, HowsureError, Setting, listing, quoted
from howsure.numerics.codes import stable_order
from howsure.numerics.series import Integers
from howsure.questions.history import ancestry, clues
from howsure.questions.history.clues import UNKNOWN, Clue
from howsure.questions.history.ranks import AS_THE_ROWS
from howsure.questions.history.spec import column_and_way
from howsure.read import headers
from howsure.read.arrays import factorized
from howsure.spec.keys import ROW_ORDER
from howsure.units.tidy import TidyRows

#: Fewer values than this may fall by chance.
_FEWEST_FALLING = 4


class Order(NamedTuple):
    #: The commits' codes, oldest first.
    commits: Integers
    #: What gave it.
    words: str
    #: Nothing bears it out but how the rows or files are listed.
    is_only_listed: bool = False


def oldest_first(rows: TidyRows, order_by: str | None) -> Order:
    if order_by == ROW_ORDER:
        return _as_given(rows)
    if order_by:
        clue = clues.stated(rows, *column_and_way(order_by))
        if UNKNOWN in clue.ranks:
            cause = f"{quoted(clue.column)} does not place {rows.system.names[int(clue.ranks.argmax())]}."
            raise rows.study.error("order_by", cause, "Give every commit a value.")
        return _sorted_by(rows, [clue])
    if rows.study.spec.has_named_data:
        return _as_given(rows)
    codes = {name: code for code, name in enumerate(rows.system.names)}
    known = np.array([codes[name] for name in ancestry.known_oldest_first(list(codes)) if name in codes], np.int64)
    if len(known) == len(codes):
        return Order(known, "as git has the commits")
    order = _by_the_data(rows)
    return _mended_by_git(rows, order, known) if len(known) else order


def _as_given(rows: TidyRows) -> Order:
    if (commits := _in_file_order(rows)) is None:
        remedy = Advice("Add ", Setting(order_by=None), " with a column of numbers, dates or versions.")
        raise rows.study.error("for_each", "the groups list the commits in different orders.", remedy)
    words = given_order(rows.study, rows.tables, [rows.system.names[code] for code in commits])
    return Order(commits, words, is_only_listed=not has_own_order(rows.study, rows.tables))


def _by_the_data(rows: TidyRows) -> Order:
    if has_own_order(rows.study, rows.tables):
        return _as_given(rows)
    found, errors = clues.found(rows)
    sure = [clue for clue in found if clue.is_sure]
    # The names of files may order them and yet not the commits in each.
    if errors and not any(len(set(clue.ranks.tolist())) == len(clue.ranks) for clue in sure):
        raise errors[0]
    if sure:
        return _sorted_by(rows, sure)
    if not found and not rows.study.spec.compare_by:
        refuse_sorted_hashes(rows.tables, rows.system.names)
    return _turned_if_newest_first(rows, found)


def _sorted_by(rows: TidyRows, by: list[Clue]) -> Order:
    """Commits that tie, as those of one day do, go the way that the rest of the rows run."""
    given = _in_file_order(rows)
    given = np.arange(len(rows.system.names)) if given is None else given
    by = sorted(by, key=lambda clue: -len(set(clue.ranks.tolist())))
    if by[0].column != headers.FILE and _steps(by[0].ranks, given).sum() < 0:
        given = given[::-1]
    commits = given[np.lexsort([clue.ranks[given] for clue in reversed(by)])]
    if any((_steps(clue.ranks, commits) < 0).any() for clue in by):
        raise _unclear(rows, by, f"{listing(clue.column for clue in by)} put the commits in different orders.")
    return Order(commits, by[0].words)


def _turned_if_newest_first(rows: TidyRows, doubtful: list[Clue]) -> Order:
    """A column that may be no order shows which way the rows run, if it only rises or only falls."""
    given = _as_given(rows)
    steps = [_steps(clue.ranks, given.commits) for clue in doubtful]
    rising = [own for own in steps if (own >= 0).all()]
    falling = [at for at, own in enumerate(steps) if (own <= 0).all() and own.any()]
    if len(rising) == len(steps) or (not falling and any(own.sum() >= _FEWEST_FALLING for own in rising)):
        return given
    if not rising and (clear := [at for at in falling if -steps[at].sum() >= _FEWEST_FALLING - 1]):
        return Order(given.commits[::-1], doubtful[clear[0]].words)
    cause = f"the rows are not in the order of {listing(clue.column for clue in doubtful)}, which may be the commits'."
    raise _unclear(rows, doubtful, cause)


def _mended_by_git(rows: TidyRows, order: Order, known: Integers) -> Order:
    """The commits that git has trade places among themselves, and the others stay where they are."""
    ranks = np.full(len(order.commits), UNKNOWN)
    ranks[known] = np.arange(len(known))
    commits, words = order.commits.copy(), order.words
    if order.is_only_listed and _steps(ranks, commits).sum() < 0:
        commits, words = commits[::-1], "the reverse of how they are listed"
    commits[ranks[commits] != UNKNOWN] = known
    return Order(commits, f"as git has {len(known)} of the {len(commits)} commits, and otherwise {words}")


def _steps(ranks: Integers, commits: Integers) -> Integers:
    """From each commit with a rank to the next: 1 if it rises, and -1 if it falls."""
    own = ranks[commits]
    return np.asarray(np.sign(np.diff(own[own != UNKNOWN])))


def _unclear(rows: TidyRows, by: list[Clue], cause: str) -> HowsureError:
    first, *others = (Setting(order_by=clue.column) for clue in by)
    remedy = Advice("To sort them, add ", first, *(Advice(" or ", other) for other in others), ". ", AS_THE_ROWS)
    return rows.study.error("order_by", cause, remedy)


def _successions(rows: TidyRows) -> list[tuple[int, int]]:
    """Each commit with one that comes just before it in some group."""
    count = len(rows.system.names)
    groups, commits = np.divmod(factorized(rows.group_codes.astype(np.int64) * count + rows.system.codes)[1], count)
    order = stable_order(groups)
    groups, commits = groups[order], commits[order]
    steps = (commits[1:] * count + commits[:-1])[groups[1:] == groups[:-1]]
    return [divmod(step, count) for step in factorized(steps)[1].tolist()]


def _in_file_order(rows: TidyRows) -> Integers | None:
    """One that every group agrees with, if any. A commit that the first group skipped must not land at the end."""
    if rows.tables[0].convention:
        return np.arange(len(rows.system.names))
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(rows.system.names)), ()))
    for commit, previous in _successions(rows):
        sorter.add(commit, previous)
    try:
        sorter.prepare()
    except CycleError:
        return None
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        for commit in sorter.get_ready():
            heapq.heappush(ready, commit)
        order.append(heapq.heappop(ready))
        sorter.done(order[-1])
    return np.array(order)


def rows_in_order(rows: TidyRows, order: Integers) -> tuple[Integers, list[Integers]]:
    """The position of each row's commit, and each group's rows, oldest first. `order` has the commits' codes."""
    positions = np.argsort(order)[rows.system.codes]
    by_group = stable_order(rows.group_codes.astype(np.int64) * len(order) + positions)
    return positions, np.split(by_group, np.cumsum(np.bincount(rows.group_codes, minlength=len(rows.groups)))[:-1])
