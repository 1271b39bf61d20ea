"""Which commit each row of a history is of, and the order of the commits, where the spec does not say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from howsure.bind.needs import Needs
from howsure.errors import Advice, Setting, listing, refusal
from howsure.files.locations import natural_order
from howsure.read import columns
from howsure.read.sources import short_names
from howsure.read.table import Table, short_ids
from howsure.spec.study import Study

_HASH = re.compile(r"(.*[\W_])?(?=\d*[a-f])[0-9a-f]{7,40}")
#: Fewer names than this may be in alphabetical order by chance.
_FEWEST_SORTED = 5


class Commits(NamedTuple):
    study: Study
    #: Oldest first.
    tables: Sequence[Table]
    #: By table: the system that the whole file measures, or no name where a column says.
    names: Sequence[str]
    said: Sequence[str] = ()


def as_given(study: Study, tables: Sequence[Table]) -> Commits:
    return Commits(study, tables, [table.source.system for table in tables])


def _refuse_histories(study: Study, tables: Sequence[Table]) -> None:
    for table in tables:
        if table.convention and table.convention.commit_order:
            cause = f"{table.source.shown} is a history from {table.convention.tool}, with a result for each commit."
            raise study.error("design", cause, Advice("Find its changes with ", Setting(design="history"), "."))


def find_commits(study: Study, needs: Needs, tables: Sequence[Table]) -> Commits:
    """For any other question, the files stay as they were given."""
    if not (needs.tidy and needs.is_history):
        _refuse_histories(study, tables)
        return as_given(study, tables)
    commits, order = _named_and_ordered(study, tables)
    if needs.tidy.labels:
        return commits
    if order is None:
        _refuse_sorted_hashes(commits)
    return commits._replace(said=[*commits.said, f"order: {order or _span_of(commits.names)}"])


def _named_and_ordered(study: Study, tables: Sequence[Table]) -> tuple[Commits, str | None]:
    """With the order in words, or None if it is that of the files' names."""
    spec, tool = study.spec, tables[0].convention
    stated = tool.commit_order if tool else None
    if stated and (len(tables) > 1 or spec.has_named_data):
        raise study.error("data", "each of these holds a whole history.", "Give one, with no name.")
    if spec.has_named_data:
        return as_given(study, tables), "as listed, oldest first"
    tables = _in_natural_order(tables)
    by_column = stated or "as in the rows, oldest first"
    if spec.compare_by:
        return as_given(study, tables), by_column
    if all(columns.find(table, columns.COMMIT) is not None for table in tables):
        commits = as_given(study.changed(compare_by=columns.COMMIT), tables)
        return commits._replace(said=[f"compare_by: {columns.COMMIT}"]), by_column
    return _a_file_each(study, tables)


def _a_file_each(study: Study, tables: Sequence[Table]) -> tuple[Commits, str | None]:
    if len(tables) == 1:
        remedy = Advice(
            "Add ", Setting(compare_by=None), f", one of {listing(tables[0].columns)}; or give a file for each."
        )
        raise study.error("data", "nothing says which commit each row is of.", remedy)
    recorded = [table.convention.commit for table in tables if table.convention and table.convention.commit]
    # Files that share a commit may have measured changes that were not yet committed.
    if len({commit.id for commit in recorded}) < len(tables):
        names = short_names([table.source.name for table in tables])
        return Commits(study, tables, names, ["each file is one commit"]), None
    order = sorted(range(len(tables)), key=lambda at: recorded[at].date.timestamp())
    names, said = short_ids([recorded[at].id for at in order]), ["each file is the commit that it records"]
    return Commits(study, [tables[at] for at in order], names, said), "by the commit's date"


def _in_natural_order(tables: Sequence[Table]) -> Sequence[Table]:
    """A shell lists run10 before run2. Any other order was chosen, and is kept."""
    names = [table.source.name for table in tables]
    if names in (sorted(names), sorted(names, key=_as_a_locale_sorts)):
        return sorted(tables, key=lambda table: natural_order(table.source.name))
    return tables


def _as_a_locale_sorts(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _refuse_sorted_hashes(commits: Commits) -> None:
    files = [table.source.name for table in commits.tables]
    hashes = [match for name in commits.names if (match := _HASH.fullmatch(name))]
    # A hash may happen to have no letter. What comes before it may number the files.
    are_hashes = 2 * len(hashes) > len(files) and len({match[1] for match in hashes}) == 1
    if are_hashes and len(files) >= _FEWEST_SORTED and files == sorted(files, key=natural_order):
        cause = "the files are named by their commits' hashes, which do not tell their order."
        raise refusal(cause, "List them oldest first, or begin each name with a number or a date.")


def _span_of(names: Sequence[str]) -> str:
    return f"the files, from {names[0]} to {names[-1]}"
