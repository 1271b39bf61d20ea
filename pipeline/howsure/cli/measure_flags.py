"""The flags that describe measures, dealt out to them."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from howsure.bind import names
from howsure.errors import listing, refusal
from howsure.infer import Guess
from howsure.read import columns
from howsure.read.table import Convention, Table

#: Each flag's values: one for all the measures, or one for each.
Options = Mapping[str, Sequence[Any]]


def measures_of(found: Guess, table: Table, options: Options, named: Sequence[str]) -> list[Any]:
    """The spec's `measure`. `named` are the measures that the user asked for."""
    keys, convention = found.keys, table.convention
    chosen: list[str] = list(keys.get("measure", ()))
    if convention and options and not chosen:
        chosen = [measure.column for measure in convention.measures[: convention.default_measures] if measure.column]
    _check_counts(options, named, chosen, table)
    hypothesis = keys.get("hypothesis")
    needs_direction = hypothesis == "better" or (isinstance(hypothesis, dict) and "no_worse_than" in hypothesis)
    if convention and needs_direction and "better" not in options and not named:
        _refuse_unknown_directions(convention)
    measures: list[Any] = []
    for at, name in enumerate(chosen or [""]):
        own = {} if "success" in options else _outcome(found, name)
        own |= {key: values[at % len(values)] for key, values in options.items()}
        if needs_direction and "better" not in own and not convention:
            column = name or keys.get("baseline") or table.columns[0]
            unit = own.get("unit") or columns.unit_of(table, column)
            if names.direction_of_unit(unit) != "lower" or names.likely_direction(column, unit) != "lower":
                remedy = _one_each("better", chosen, table) if len(chosen) > 1 else None
                cause = f"a margin needs to know which way is better{f' for {name}' if name else ''}."
                raise refusal(cause, remedy or "Add --better lower or --better higher.")
            own["better"] = "lower"
            found.said.append(f"better: lower ({name or 'the measure'} is in {unit})")
        if own or name:
            identity = {"name" if "summary" in keys else "column": name} if name else {}
            measures.append(identity | own if own or "summary" in keys else name)
    return measures


def _refuse_unknown_directions(convention: Convention) -> None:
    defaults = convention.measures[: convention.default_measures]
    if unknown := [measure.label for measure in defaults if measure.better is None]:
        flags = (f"--measure {shlex.quote(one.label)} --better {one.better or '...'}" for one in defaults)
        cause = f"a margin needs to know which way is better for {listing(unknown)}."
        raise refusal(cause, f"Name the measures to gate on, each with its own: {' '.join(flags)}")


def _outcome(found: Guess, name: str) -> dict[str, Any]:
    if name not in found.successes:
        return {}
    success = found.successes[name]
    found.said.append(f"success: {success} (in {name})")
    # Passing is good, where a plain Y may not be.
    return {"success": success} | ({"better": "higher"} if len(success) > 1 else {})


def _direction(table: Table, name: str) -> str | None:
    known = [m.better for m in table.convention.measures if name in (m.column, m.name)] if table.convention else []
    return known[0] if known else names.likely_direction(name, columns.unit_of(table, name))


def _one_each(key: str, chosen: Sequence[str], table: Table) -> str:
    examples = [
        f"--measure {shlex.quote(name)} --{key} {(key == 'better' and _direction(table, name)) or '...'}"
        for name in chosen
    ]
    return f"Name the measures, each with its own: {' '.join(examples)}"


def _check_counts(options: Options, named: Sequence[str], chosen: Sequence[str], table: Table) -> None:
    for key, values in options.items():
        if len(values) not in (1, len(named)):
            cause = f"--{key} is given {len(values)} times, for {len(named)} of --measure."
            raise refusal(cause, f"Give one --{key} for all the measures, or one after each --measure.")
        if len(values) > 1 or len(chosen) < 2:
            continue
        if key == "better":
            is_unsafe = {_direction(table, name) for name in chosen} != {str(values[0]).casefold()}
        else:
            is_unsafe = key in ("success", "missing")
        if is_unsafe:
            raise refusal(f"one --{key} may not suit all of {listing(chosen, 6)}.", _one_each(key, chosen, table))
