"""Which commit each row of a history is of, and the order of the commits, where the spec does not say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from howsure.columns.needs import Needs
from howsure.errors import Advice, Setting, listing, refusal
from howsure.files.locations import natural_order
from howsure.read import headers
from howsure.read.convention import Commit, short_ids
from howsure.read.sources import short_names
from howsure.read.table import Table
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
    spec, tool = study.spec, tables[0].convention
    if tool and tool.commit_order and (len(tables) > 1 or spec.has_named_data):
        raise study.error("data", "each of these holds a whole history.", "Give one, with no name.")
    if spec.has_named_data:
        return as_given(study, tables)
    tables = _in_natural_order(tables)
    if spec.compare_by:
        return as_given(study, tables)
    if all(headers.find(table, headers.COMMIT) is not None for table in tables):
        commits = as_given(study.changed(compare_by=(headers.COMMIT,)), tables)
        return commits._replace(said=[f"compare_by: {headers.COMMIT}"])
    return _a_file_each(study, tables)


def _a_file_each(study: Study, tables: Sequence[Table]) -> Commits:
    if len(tables) == 1:
        remedy = Advice(
            "Add ", Setting(compare_by=None), f", one of {listing(tables[0].columns)}; or give a file for each."
        )
        raise study.error("data", "nothing says which commit each row is of.", remedy)
    if not (recorded := _recorded(tables)):
        return Commits(study, tables, short_names([table.source.name for table in tables]), ["each file is one commit"])
    order = sorted(range(len(tables)), key=lambda at: recorded[at].date.timestamp())
    names, said = short_ids([recorded[at].id for at in order]), ["each file is the commit that it records"]
    return Commits(study, [tables[at] for at in order], names, said)


def _recorded(tables: Sequence[Table]) -> list[Commit]:
    """Each file's own commit, or none. Files that share one may have measured changes that were not yet committed."""
    recorded = [table.convention.commit for table in tables if table.convention and table.convention.commit]
    return recorded if len({commit.id for commit in recorded}) == len(tables) else []


def _tools_order(study: Study, tables: Sequence[Table]) -> str | None:
    tool = tables[0].convention
    if tool and tool.commit_order:
        return tool.commit_order
    return "by the commit's date" if not study.spec.compare_by and _recorded(tables) else None


def has_own_order(study: Study, tables: Sequence[Table]) -> bool:
    """Whether the tool that wrote them recorded one."""
    return _tools_order(study, tables) is not None


def given_order(study: Study, tables: Sequence[Table], commits: Sequence[str]) -> str:
    """In words, the order in which `find_commits` leaves the rows."""
    if study.spec.has_named_data:
        return "as listed, oldest first"
    if order := _tools_order(study, tables):
        return order
    if study.spec.compare_by:
        return "as in the rows, oldest first"
    return f"the files, from {commits[0]} to {commits[-1]}"


def _in_natural_order(tables: Sequence[Table]) -> Sequence[Table]:
    """A shell lists run10 before run2. Any other order was chosen, and is kept."""
    names = [table.source.name for table in tables]
    if names in (sorted(names), sorted(names, key=_as_a_locale_sorts)):
        return sorted(tables, key=lambda table: natural_order(table.source.name))
    return tables


def _as_a_locale_sorts(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def refuse_sorted_hashes(tables: Sequence[Table], commits: Sequence[str]) -> None:
    """Files that are named by hash and listed alphabetically are in no order of time."""
    files = [table.source.name for table in tables]
    hashes = [match for name in commits if (match := _HASH.fullmatch(name))]
    # A hash may happen to have no letter. What comes before it may number the files.
    are_hashes = 2 * len(hashes) > len(files) and len({match[1] for match in hashes}) == 1
    if are_hashes and len(files) >= _FEWEST_SORTED and files == sorted(files, key=natural_order):
        cause = "the files are named by their commits' hashes, which do not tell their order."
        raise refusal(cause, "Work in their repository, list them oldest first, or begin each name with a date.")
