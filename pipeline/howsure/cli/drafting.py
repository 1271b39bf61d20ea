"""A spec for data files: what `compare` analyses and `init` starts from."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from howsure.cli.analyzing import named_file
from howsure.errors import refusal
from howsure.files.locations import expand, is_url, relative, without_credentials
from howsure.measurements.guess import guess, unit_of
from howsure.measurements.sources import open_table, source_of
from howsure.measurements.table import Table
from howsure.spec import units
from howsure.spec.loader import load

_ORDER = ("title", "design", "data", "read", "measure", "compare_by", "baseline", "candidate")


def system_names(arguments: Sequence[str]) -> dict[str, str]:
    """Each file by the shortest part of its path that tells it from the others."""
    given = [named_file(argument) for argument in arguments]
    paths = [Path(without_credentials(file).removesuffix(".gz")) for _, file in given]
    spellings = (
        [path.stem for path in paths],
        [path.parent.name for path in paths],
        [path.as_posix() for path in paths],
    )
    names = next((names for names in spellings if all(names) and len(set(names)) == len(names)), None)
    names = names or [f"{path.stem} ({at + 1})" for at, path in enumerate(paths)]
    files = {name or default: file for (name, file), default in zip(given, names, strict=True)}
    if len(files) < len(given):
        raise refusal("two files have the same name.", "Give each its own, as NAME=FILE.")
    return files


def draft(
    arguments: Sequence[str], given: Mapping[str, Any], options: Mapping[str, Any], may_split: bool = True
) -> tuple[dict[str, Any], list[str]]:
    """The spec's keys and what was assumed. `options` apply to every measure."""
    files = system_names(arguments)
    read = load({"design": "single", "data": "any", "read": given.get("read")}).spec.read
    wanted = [*given.get("measure", ()), *filter(None, [given.get("compare_by")])]
    tables = []
    for file in files.values():
        if not (matches := expand(file, Path())):
            is_pipe = file == "-" or (os.path.exists(file) and not os.path.isdir(file))
            if is_pipe:
                raise refusal("a pipe cannot be read twice, as howsure needs to.", "Save it to a file first.", file)
            raise refusal("there is no such file.", "Check the path.", without_credentials(file))
        tables.append(open_table(source_of(matches[0], Path(), ""), read, wanted))
    is_pooled = len(files) == 1 or "compare_by" in given or given.get("design") == "single"
    found = guess(tables[:1] if is_pooled else tables, given, may_split)
    keys = found.keys | {
        "data": files if not is_pooled else list(files.values()) if len(files) > 1 else next(iter(files.values()))
    }
    if not is_pooled and "baseline" not in given:
        found.said.insert(0, f"baseline: {next(iter(files))} (the first file)")
    if measures := _measures(keys, tables[0], options, found.said):
        keys["measure"] = measures[0] if len(measures) == 1 else measures
    keys["title"] = " vs ".join(files)
    keys = {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in keys.items()}
    return {key: keys[key] for key in _ORDER if key in keys} | keys, found.said


def _measures(keys: Mapping[str, Any], table: Table, options: Mapping[str, Any], said: list[str]) -> list[Any]:
    names, convention = list(keys.get("measure", ())), table.convention
    if convention and options and not names:
        names = [measure.column for measure in convention.measures[: convention.default_measures]]
    hypothesis = keys.get("hypothesis")
    needs_direction = hypothesis == "better" or (isinstance(hypothesis, dict) and "no_worse_than" in hypothesis)
    measures: list[Any] = []
    for name in names or [None]:
        own = dict(options)
        if needs_direction and "better" not in own and not convention:
            unit = own.get("unit") or unit_of(table, name or keys.get("baseline") or table.columns[0])
            if not unit or not units.ladder(unit) or "/s" in unit:
                raise refusal("a margin needs to know which way is better.", "Add --better lower or --better higher.")
            own["better"] = "lower"
            said.append(f"better: lower ({name or 'the measure'} is in {unit})")
        measures += [({"column": name} if name else {}) | own] if own else [name] if name else []
    return measures


def relocated(data: Any, folder: Path) -> Any:
    """Paths from the working folder, as a spec in `folder` must write them."""
    if isinstance(data, dict):
        return {name: relocated(item, folder) for name, item in data.items()}
    if isinstance(data, list):
        return [relocated(item, folder) for item in data]
    return without_credentials(data) if is_url(data) else relative(os.path.realpath(data), os.path.realpath(folder))
