"""Rows that sum up several runs: a mean beside its standard deviation, or a cell such as `12.3 ± 0.4`."""

import re

import numpy as np

from howsure.columns import names
from howsure.errors import Advice, Setting, quoted
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import TableReading

_ONE_RUN = re.compile(r"(run|trial|rep|seed|fold)[_ #]*\d+")
_USUAL_RUNS = 50
#: What is assumed of a time that was measured once.
_USUAL_SPREAD = 0.05


def set_aside(reading: TableReading) -> None:
    """A spread, and the count and single runs that go with it, are neither measures nor settings."""
    stated = [name for key in ("sd", "n") for name in reading.options.get(key, ())]
    reading.taken |= set(filter(None, map(reading.profile.header, map(str, stated))))
    if not (spreads := _spreads(reading)):
        return
    # A gate judges every column that could show a regression.
    runs = [] if reading.has_claim else [name for name in reading.profile.columns if names.matches(_ONE_RUN, name)]
    reading.taken |= {*runs, *(sd.name for sd in spreads.values())} - set(reading.chosen("measure"))
    if (count := _count(reading)) and count.is_constant:
        reading.taken.add(count.name)


def settle(reading: TableReading) -> None:
    """Once the measures are known, gives each its spread and count."""
    profile, spreads, count = reading.profile, _spreads(reading), _count(reading)
    measured = reading.chosen("measure") or reading.wide
    n = {} if "n" in reading.options or not count else {"n": count.name}
    has_n = bool(n) or "n" in reading.options
    if cells := [name for name in measured if profile[name].has_plus_minus]:
        _require_plus_minus(reading, cells[0], has_n)
        reading.measure_keys |= {"" if reading.wide else name: dict(n) for name in cells}
    if "sd" in reading.options:
        reading.measure_keys |= {name: dict(n) for name in measured}
        return
    summed_up = [name for name in measured if name in spreads]
    if summed_up and has_n and not reading.wide:
        for name in summed_up:
            reading.measure_keys[name] = {"sd": spreads[name].name} | n
            runs = count.name if count and n else "n"
            reading.said.append(f"each {name} is a mean of runs (sd: {spreads[name].name}, n: {runs})")
    elif summed_up:
        _do_without_count(reading, summed_up[0], spreads[summed_up[0]])


def those_with_spreads(reading: TableReading, measures: list[str]) -> list[str]:
    """A count of runs that the user gives applies to every measure, so it chooses those that it suits."""
    if "n" not in reading.options or "sd" in reading.options:
        return measures
    spreads = _spreads(reading)
    return [name for name in measures if name in spreads or reading.profile[name].has_plus_minus] or measures


def _require_plus_minus(reading: TableReading, name: str, has_n: bool) -> None:
    if "plus_minus" in reading.options and has_n:
        return
    cause = f"{quoted(name)} has cells such as {quoted(reading.profile[name].values[0])}, and the file does not say "
    flags = [] if has_n else [Advice(Setting(n=None), " with the number of runs")]
    if "plus_minus" not in reading.options:
        flags.append(Advice(Setting(plus_minus="sd"), " (or se, for a standard error)"))
    lacking = "what follows the ±" if has_n else "how many runs each is of"
    raise reading.refusal(
        f"{cause}{lacking}.", Advice("Add ", flags[0], *(Advice(", and ", one) for one in flags[1:]), ".")
    )


def _do_without_count(reading: TableReading, name: str, sd: ColumnProfile) -> None:
    """The means still have an order, but a claim must not rest on a guess."""
    cause = "the file does not say how many runs there were"
    flags = Advice(Setting(n=None), " with that number")
    if reading.has_claim:
        raise reading.refusal(f"each row is a summary, and {cause}.", Advice("Add ", flags, "."))
    mean = reading.profile[name]
    share = np.nanmax(sd.numbers / np.where(mean.numbers == 0, np.inf, np.abs(mean.numbers)), initial=0)
    may_assume = "between_runs" not in reading.keys and str(reading.keys.get("method")).casefold() != "textbook"
    if share > _USUAL_SPREAD and names.is_speed_or_cost(name, mean.unit) and may_assume:
        # A mean varies no more than one of its runs does.
        reading.assume("between_runs", f"{min(share, 0.99):.0%}", f"the largest in {sd.name}")
    remedy = Advice() if reading.wide else Advice(" (add ", flags, ")")
    reading.said.append(Advice(f"each {name} counts as one run, since {cause}", remedy))


def _spreads(reading: TableReading) -> dict[str, ColumnProfile]:
    """By the column of means, that of their standard deviations: std_ms for mean_ms, or time_sd for time."""
    numeric = [one for one in reading.profile.columns.values() if one.is_numeric]
    found = {}
    for sd in (one for one in numeric if names.has_word(names.SD, one.name) and not (one.known < 0).any()):
        others = [one for one in numeric if one is not sd and not names.is_spread(one.name, reading.profile.columns)]
        means = [one for one in others if names.has_word(names.MEAN, one.name)]
        alike = [one for one in (*means, *others) if names.subject_of(one.name) == names.subject_of(sd.name)]
        # A bare `std` is of the only mean, wherever that is.
        if mean := next(iter(alike), means[0] if len(means) == 1 and not names.subject_of(sd.name) else None):
            found[mean.name] = sd
    return found


def _count(reading: TableReading) -> ColumnProfile | None:
    """The column that says how many runs each row is of. An `n` that was swept is a size."""
    has_role = set(reading.chosen("against", "for_each", "compare_by"))
    named = [one for one in reading.profile.columns.values() if names.matches(names.RUNS, one.name)]
    counts = [one for one in named if one.is_whole and one.ascending[0] > 1 and one.name not in has_role]
    counts = [one for one in counts if one.name.casefold() != "n" or _is_no_size(reading, one)]
    return counts[0] if len(counts) == 1 else next((one for one in counts if "runs" in one.name.casefold()), None)


def _is_no_size(reading: TableReading, n: ColumnProfile) -> bool:
    """Taken for a count, a size would make the intervals far too narrow. Sizes are written before the results."""
    columns = list(reading.profile.columns)
    follows_a_mean = any(name in _spreads(reading) for name in columns[: columns.index(n.name)])
    return follows_a_mean or (n.is_constant and n.typical <= _USUAL_RUNS)
