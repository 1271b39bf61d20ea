"""A drafted spec's `measure`: the columns that were chosen, each with the options that the user gave.

An option such as `--better` is given once for all the measures, or once for each. Which way is better decides a gate,
so it is assumed only for a cost, and is otherwise asked for.
"""

from collections.abc import Sequence
from typing import Any

from howsure import statistics
from howsure.columns import names, units_of_measure
from howsure.errors import Advice, Setting, listing, refusal
from howsure.infer.reading import Guess, Options
from howsure.read import headers
from howsure.read.convention import Convention
from howsure.read.table import Table


def measures_of(found: Guess, table: Table, options: Options, named: Sequence[str]) -> list[Any]:
    """The spec's `measure`. `named` are the measures that the user asked for."""
    convention = table.convention
    chosen: list[str] = list(found.keys.get("measure", ()))
    if convention and options and not chosen:
        chosen = [measure.column for measure in convention.default_measures if measure.column]
    if "timeout" in options and not named:
        # A time limit says nothing of a count of nodes, or of the share that succeeded.
        numbers = [name for name in chosen if name not in found.successes]
        chosen = [name for name in numbers if names.is_time_or_speed(name, headers.unit_of(table, name))] or numbers
    _check_counts(options, named, chosen, table)
    if convention and _needs_direction(found) and "better" not in options and not named:
        _refuse_unknown_directions(convention, _what_needs_direction(found))
    measures = [_measure(found, table, options, chosen, at) for at in range(max(len(chosen), 1))]
    return [measure for measure in measures if measure]


def _measure(found: Guess, table: Table, options: Options, chosen: Sequence[str], at: int) -> str | dict[str, Any]:
    """A column's name where that says it all. With none chosen the measure has no name, as in a wide table."""
    name = chosen[at] if chosen else ""
    own = {} if "success" in options else _outcome(found, name)
    own |= found.measure_keys.get(name, {})
    own |= {key: values[at % len(values)] for key, values in options.items()}
    statistic = statistics.find(str(own.get("statistic")).casefold())
    is_directed = (
        "better" in own or "timeout" in own or (statistic and statistic.better) or _has_own_directions(table, name)
    )
    if _needs_direction(found) and not is_directed:
        own["better"] = _assumed_direction(found, table, name, own.get("unit"), chosen)
    if name in found.trials:
        own = {"out_of": found.trials[name]} | own
    if not name:
        return own
    return ({"column": name} | own) if own else name


def _has_own_directions(table: Table, name: str) -> bool:
    """From its tool, or from a column of units of several kinds."""
    return table.convention is not None or len(_kinds_beside(table, name)) > 1


def _kinds_beside(table: Table, name: str) -> list[str]:
    position = units_of_measure.position_of(table, name)
    written = [] if position is None else headers.all_labels(table, position)
    return units_of_measure.kinds_of(written) if units_of_measure.are_units(written) else []


def _needs_direction(found: Guess) -> bool:
    hypothesis = found.keys.get("hypothesis")
    if found.keys.get("rank"):
        return True
    return hypothesis == "better" or (isinstance(hypothesis, dict) and "no_worse_than" in hypothesis)


def _what_needs_direction(found: Guess) -> str:
    return "a ranking" if found.keys.get("rank") else "a margin"


def _assumed_direction(found: Guess, table: Table, name: str, unit: str | None, chosen: Sequence[str]) -> str:
    """Only a cost, such as a time, is safe to assume."""
    column = name or found.keys.get("baseline") or [*found.keys.get("candidate", ()), *table.columns][0]
    unit = unit or headers.unit_of(table, column)
    if unit is None and names.likely_direction(column, None) == "lower":
        # A `value` in hours may be a battery's life.
        unit = next(iter(_kinds_beside(table, column)), None)
    if (
        "hypothesis" not in found.keys
        and headers.direction_of_unit(unit) == names.usual_direction(column, unit) == "higher"
    ):
        return "higher"
    if headers.direction_of_unit(unit) == names.likely_direction(column, unit) == "lower":
        found.said.append(f"better: lower ({name or 'the measure'} is in {unit})")
        return "lower"
    subject = f" for {name}" if name else ""
    cause = f"{_what_needs_direction(found)} needs to know which way is better{subject}."
    if len(chosen) > 1:
        raise refusal(cause, _one_each("better", chosen, table))
    raise refusal(cause, Advice("Add ", Setting(better="lower"), " or ", Setting(better="higher"), "."))


def _refuse_unknown_directions(convention: Convention, in_need: str) -> None:
    defaults = convention.default_measures
    if unknown := [measure.label for measure in defaults if measure.better is None]:
        examples = [_example(one.label, "better", one.better) for one in defaults]
        cause = f"{in_need} needs to know which way is better for {listing(unknown)}."
        raise refusal(cause, Advice("Name the measures to use, each with its own:", *examples))


def _outcome(found: Guess, name: str) -> dict[str, Any]:
    if name not in found.successes:
        return {}
    success = found.successes[name]
    found.said.append(f"success: {success} (in {name})")
    keys = {"success": success}
    # A word such as "pass" is good, where a plain Y may not be.
    if len(success) > 1:
        keys["better"] = "higher"
    return keys


def _direction(table: Table, name: str) -> str | None:
    """As the tool says, or else as the name and the unit suggest."""
    for measure in table.convention.measures if table.convention else ():
        if name in (measure.column, measure.name):
            return measure.better
    return names.likely_direction(name, headers.unit_of(table, name))


def _example(name: str, key: str, value: str | None) -> Advice:
    return Advice(" ", Setting("measure", column=name, **{key: value or "..."}))


def _one_each(key: str, chosen: Sequence[str], table: Table) -> Advice:
    examples = [_example(name, key, _direction(table, name) if key == "better" else None) for name in chosen]
    return Advice("Name the measures, each with its own:", *examples)


def _check_counts(options: Options, named: Sequence[str], chosen: Sequence[str], table: Table) -> None:
    for key, values in options.items():
        if len(values) not in (1, len(named)):
            cause = f"--{key} is given {len(values)} times, for {len(named)} of --measure."
            option, measure = Setting(**{key: None}), Setting(measure=None)
            raise refusal(cause, Advice("Give one ", option, " for all the measures, or one after each ", measure, "."))
        if len(values) > 1 or len(chosen) < 2:
            continue
        if key == "better":
            is_unsafe = {_direction(table, name) for name in chosen} != {str(values[0]).casefold()}
        else:
            is_unsafe = key in ("success", "missing")
        if is_unsafe:
            raise refusal(f"one --{key} may not suit all of {listing(chosen, 6)}.", _one_each(key, chosen, table))
