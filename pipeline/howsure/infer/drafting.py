"""A spec for data files: what `compare` analyses and `init` starts from."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from howsure.columns import derived
from howsure.errors import Advice, Remedy, Setting, listing, refusal
from howsure.files.locations import NamedFile, relative, table_names
from howsure.files.urls import is_url, without_credentials
from howsure.infer import reshaping
from howsure.infer.designs import categories, factorial
from howsure.infer.guessing import guess, guess_categories, guess_factorial, guess_history
from howsure.infer.measure_options import measures_of
from howsure.infer.offers import for_result
from howsure.infer.reading import Guess, Offer, Options
from howsure.read.joined import joined
from howsure.read.sources import open_table, open_together, short_names, source_of
from howsure.read.table import Source, Table
from howsure.results.analysis import Analysis
from howsure.spec import baselines
from howsure.spec.keys import Read, Spec
from howsure.spec.study import Study

_ORDER = ("title", "description", "design", "data", "read", "derive", "measure", "compare_by", "baseline", "candidate")


class Draft(NamedTuple):
    keys: dict[str, Any]
    assumed: list[Remedy]
    #: The keys that the user chose, and the other questions that the table seems fit for.
    given: Mapping[str, Any]
    table_offers: list[Offer]
    doubts: list[Advice]
    #: Of the data, in bytes.
    size: int

    def offers(self, analysis: Analysis, works: Callable[[Offer], bool]) -> list[Offer]:
        return list(filter(works, for_result(analysis, self.given, self.table_offers)))

    def explained(self, analysis: Analysis, word: Callable[[Remedy], str], works: Callable[[Offer], bool]) -> Analysis:
        """With what was assumed, what else could be asked, and any doubt. `word` spells the settings in them."""
        remarks = [*self.assumed, *(offer.remark for offer in self.offers(analysis, works))]
        conclusion = " ".join([analysis.conclusion, *map(word, self.doubts)])
        return replace(analysis, implied=(*map(word, remarks), *analysis.implied), conclusion=conclusion)

    def saved_in(self, folder: Path) -> dict[str, Any]:
        """The keys as a spec in `folder` must write them."""
        return {key: _relocated(value, folder) if key == "data" else value for key, value in self.keys.items()}


def draft(
    named: Sequence[NamedFile],
    read: Read,
    given: Mapping[str, Any],
    options: Options,
    may_split: bool = True,
    in_memory: Sequence[Table] = (),
) -> Draft:
    """`given` are the keys that the user chose. `may_split` allows groups and clusters to be inferred.

    `in_memory` has a table for each of `named`, where those are not files.
    """
    files = _system_names(named)
    about_rows = Study(
        Spec.model_validate({"design": "single", "read": read} | {key: given.get(key) for key in ("derive", "where")})
    )
    wanted = derived.in_the_file(about_rows, [*given.get("measure", ()), *given.get("compare_by", ())])
    is_history = given.get("design") == "history"
    tables = in_memory or [open_together(sources, read, wanted) for sources in _studied(files, given)]
    if not in_memory and (change := reshaping.needed(tables, read, given)):
        keys = {**given, "read": {**given.get("read", {}), **change.keys}}
        reshaped = draft(named, Read.model_validate(keys["read"]), keys, options, may_split)
        return reshaped._replace(assumed=[change.reason, *reshaped.assumed])
    tables, as_typed = derived.with_derived(about_rows, tables), {key: given[key] for key in given.keys() & {"where"}}
    if isinstance(given.get("where"), str):
        given = {**given, "where": about_rows.spec.where}
    if not is_history and not in_memory:
        given = _with_systems_in_files(named, tables, given, read)
    if is_history or _is_whole_history(tables[0], given):
        has_names = any(name for name, _ in named)
        found = guess_history(tables, given, may_split, options, has_names)
        keys = found.keys | {"title": _history_title(files), "data": files if has_names else list(files.values())}
    elif factorial.is_asked(given):
        found = guess_factorial(tables, given, may_split, options)
        keys = found.keys | {"title": f"Factors in {', '.join(files)}", "data": list(files.values())}
    elif categories.is_asked(given):
        found = guess_categories(tables, given)
        keys = found.keys | {"title": f"Shares in {', '.join(files)}", "data": list(files.values())}
    else:
        found, keys = _comparison(named, tables, given, options, may_split)
    if measures := measures_of(found, tables[0], options, given.get("measure", ())):
        keys["measure"] = measures
    return Draft(
        _tidied(keys | as_typed), found.said, given, found.offers, found.doubts, sum(table.size for table in tables)
    )


def _with_systems_in_files(
    named: Sequence[NamedFile], tables: Sequence[Table], given: Mapping[str, Any], read: Read
) -> Mapping[str, Any]:
    """Where each file says which model it measured and the user named none, the models are the systems."""
    tool = tables[0].convention
    if not (tool and tool.model) or any(name for name, _ in named) or given.get("design") == "single":
        return given
    others = (open_table(source_of(name, Path(), ""), read, []) for _, file in named for name in _matches(file)[1:])
    models = dict.fromkeys(table.convention and table.convention.model for table in chain(tables, others))
    if len(models) < 2 or None in models or "compare_by" in given:
        return given
    return {"compare_by": tool.compare_by, "title": " vs ".join(map(str, models))} | dict(given)


def _is_pooled(files: Mapping[str, str], given: Mapping[str, Any]) -> bool:
    """Otherwise each file is a system."""
    return len(files) == 1 or "compare_by" in given or given.get("design") == "single"


def _studied(files: Mapping[str, str], given: Mapping[str, Any]) -> list[list[Source]]:
    """The files of each system, or each file of a history. The analysis will find them already open."""
    is_history = given.get("design") == "history"
    are_systems = not is_history and not _is_pooled(files, given)
    matches = [
        [source_of(match, Path(), name if are_systems else "", file) for match in _matches(file)]
        for name, file in files.items()
    ]
    return [[source] for source in chain(*matches)] if is_history else matches


def _is_whole_history(table: Table, given: Mapping[str, Any]) -> bool:
    return "design" not in given and table.convention is not None and table.convention.commit_order is not None


def _history_title(files: Mapping[str, str]) -> str:
    first, *others = files
    return "History" if others or "*" in first else f"History of {first}"


def _comparison(
    named: Sequence[NamedFile], tables: Sequence[Table], given: Mapping[str, Any], options: Options, may_split: bool
) -> tuple[Guess, dict[str, Any]]:
    files = _system_names(named)
    is_pooled = _is_pooled(files, given)
    found = guess([joined(tables)] if is_pooled else tables, given, may_split, options)
    keys = {"title": " vs ".join(files)} | found.keys
    keys["data"] = list(files.values()) if is_pooled else files
    require_systems(keys, given, tables[0])
    if not is_pooled and "baseline" not in given and not given.get("rank"):
        found.said.insert(0, _first_is_baseline(files, named, given))
    return found, keys


def _tidied(keys: Mapping[str, Any]) -> dict[str, Any]:
    """As a person would write them: in the usual order, and with no list of one."""
    ordered = {key: keys[key] for key in _ORDER if key in keys} | dict(keys)
    return {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in ordered.items()}


def _matches(file: str) -> list[str]:
    if matches := table_names(file, Path()):
        return matches
    if os.path.isdir(file):
        raise refusal("this is a folder.", f"Name its files, as in '{file.rstrip('/')}/*.csv'.", file)
    if file == "-" or os.path.exists(file):
        raise refusal("a pipe cannot be read twice, as howsure needs to.", "Save it to a file first.", file)
    raise refusal("there is no such file.", "Check the path.", without_credentials(file))


def _system_names(given: Sequence[NamedFile]) -> dict[str, str]:
    names = short_names([file for _, file in given])
    files = {name or default: file for (name, file), default in zip(given, names, strict=True)}
    if len(files) < len(given):
        raise refusal("two files have the same name.", "Give each its own, as NAME=FILE.")
    return files


def _first_is_baseline(files: Mapping[str, str], named: Sequence[NamedFile], given: Mapping[str, Any]) -> Remedy:
    """Says so, or asks if a claim depends on it and the names disagree: `*.csv` puts after.csv first."""
    spellings = [name or without_credentials(file) for name, file in named]
    names = {
        spelt: name for spelt, name in zip(spellings, files, strict=True) if name not in given.get("candidate", ())
    }
    first, likelier = next(iter(files)), baselines.likelier_than_first(list(names))
    if likelier is None:
        return f"baseline: {first} (the first file)"
    if "hypothesis" in given:
        cause, _ = baselines.doubt(spellings[0], likelier)
        raise refusal(cause, baselines.doubt(first, names[likelier])[1])
    return Advice(f"baseline: {first} (the first file; ", Setting(baseline=names[likelier]), " turns it round)")


def _relocated(data: Any, folder: Path) -> Any:
    """A spec's `data`, with each path made relative to `folder`."""
    if isinstance(data, dict):
        return {name: _relocated(item, folder) for name, item in data.items()}
    if isinstance(data, list):
        return [_relocated(item, folder) for item in data]
    if is_url(data):
        return without_credentials(data)
    return relative(os.path.realpath(data), os.path.realpath(folder))


def require_systems(keys: Mapping[str, Any], given: Mapping[str, Any], table: Table) -> None:
    if given.get("rank") and keys["design"] == "single" and "design" not in given:
        remedy = Advice("Give a file for each, or ", Setting(compare_by=None), f" one of {listing(table.columns)}.")
        raise refusal("a ranking needs several systems, and no column seems to name them.", remedy, table.source.shown)
