"""A spec for data files: what `compare` analyses and `init` starts from."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from howsure.cli.commands.analyzing import named_file
from howsure.cli.measure_flags import Options, measures_of
from howsure.errors import refusal
from howsure.files.locations import expand, is_url, relative, without_credentials
from howsure.infer import guess
from howsure.questions import load
from howsure.read.sources import open_table, source_of
from howsure.spec import baselines

_ORDER = ("title", "description", "design", "data", "summary", "read", "measure", "compare_by", "baseline", "candidate")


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
    arguments: Sequence[str], given: Mapping[str, Any], options: Options, may_split: bool = True
) -> tuple[dict[str, Any], list[str]]:
    """The spec's keys and what was assumed."""
    files = system_names(arguments)
    read = load({"design": "single", "data": "any", "read": given.get("read")}).spec.read
    wanted = [*given.get("measure", ()), *filter(None, [given.get("compare_by")])]
    tables = []
    for file in files.values():
        if not (matches := expand(file, Path())):
            if os.path.isdir(file):
                raise refusal("this is a folder.", f"Name its files, as in '{file.rstrip('/')}/*.csv'.", file)
            if file == "-" or os.path.exists(file):
                raise refusal("a pipe cannot be read twice, as howsure needs to.", "Save it to a file first.", file)
            raise refusal("there is no such file.", "Check the path.", without_credentials(file))
        tables.append(open_table(source_of(matches[0], Path(), ""), read, wanted))
    is_pooled = len(files) == 1 or "compare_by" in given or given.get("design") == "single"
    found = guess(tables[:1] if is_pooled else tables, given, may_split, options)
    keys = dict(found.keys)
    if "summary" not in keys:
        keys["data"] = list(files.values()) if is_pooled else files
    if not is_pooled and "baseline" not in given:
        found.said.insert(0, _first_is_baseline(files, arguments, given))
    if measures := measures_of(found, tables[0], options, given.get("measure", ())):
        keys["measure"] = measures[0] if len(measures) == 1 else measures
    keys["title"] = " vs ".join(files)
    keys = {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in keys.items()}
    return {key: keys[key] for key in _ORDER if key in keys} | keys, found.said


def _first_is_baseline(files: Mapping[str, str], arguments: Sequence[str], given: Mapping[str, Any]) -> str:
    """Says so, or asks if a claim depends on it and the names disagree: `*.csv` puts after.csv first."""
    spellings = [name or without_credentials(file) for name, file in map(named_file, arguments)]
    names = {
        spelt: name for spelt, name in zip(spellings, files, strict=True) if name not in given.get("candidate", ())
    }
    first, likelier = next(iter(files)), baselines.likelier_than_first(list(names))
    if likelier is None:
        return f"baseline: {first} (the first file)"
    if "hypothesis" in given:
        cause, _ = baselines.doubt(spellings[0], likelier)
        raise refusal(cause, baselines.doubt(first, names[likelier])[1])
    return f"baseline: {first} (the first file; --baseline {shlex.quote(names[likelier])} turns it round)"


def saved_in(folder: Path, keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _relocated(value, folder) if key == "data" else value for key, value in keys.items()}


def _relocated(data: Any, folder: Path) -> Any:
    """Paths from the working folder, as a spec in `folder` must write them."""
    if isinstance(data, dict):
        return {name: _relocated(item, folder) for name, item in data.items()}
    if isinstance(data, list):
        return [_relocated(item, folder) for item in data]
    return without_credentials(data) if is_url(data) else relative(os.path.realpath(data), os.path.realpath(folder))
