"""Which of the measured columns to analyse, and what their blanks and failures mean."""

import re
from functools import partial

import numpy as np

from howsure.columns import failures, names, timeouts, warning_signs
from howsure.errors import Advice, Remedy, Setting, listing, quoted, refusal
from howsure.infer import summaries
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import NO_TIME, ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading, statistics_in
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.read import headers
from howsure.read.cells import is_missing, mostly_values
from howsure.results import Direction
from howsure.spec import dimensions

_MOST_MEASURES = 5
#: Values whose ranks correlate so well with the order of the rows have a trend.
_STEADILY, _FEWEST_FOR_A_TREND = 0.85, 10
_HEADLINE = re.compile(r"acc(uracy)?|f1|auc|m?iou|bleu|rmse|throughput|time|latency|elapsed|test")
_ASIDE = re.compile(r"train|initial|class|median|p\d\d+")


def candidates(reading: TableReading) -> list[str]:
    found = reading.free(ColumnKind.MEASURE, ColumnKind.OUTCOME)
    measured = [one for one in found if not _describes_a_key(reading, one)]
    return [one.name for one in measured or found]


def _describes_a_key(reading: TableReading, column: ColumnProfile) -> bool:
    """As an age describes a person, or a length an input: it is the same whatever the system."""
    if column.unit or reading.profile.share < 1:
        return False
    splits = () if is_named_as_measure(column) else ("for_each",)
    keys = [reading.profile[name] for name in reading.chosen("pair_by", *splits)]
    return reading.is_comparison and any(patterns.determines(key.codes, column.codes) for key in keys)


def settle(reading: TableReading) -> None:
    if "measure" not in reading.keys and not reading.wide:
        _choose(reading)
    for name in reading.chosen("measure"):
        if success := reading.profile[name].success:
            reading.successes[name] = success


def _choose(reading: TableReading) -> None:
    profile, found = reading.profile, summaries.those_with_spreads(reading, candidates(reading))
    if not found:
        raise _none_found(reading)
    unclear = [name for name in found if _has_unclear_blanks(reading, name)]
    measures = [name for name in found if name not in unclear]
    if unclear and (reading.has_claim or not measures):
        raise warning_signs.unclear_blanks(profile.table, unclear[0], unclear[0])
    if reading.has_claim and len(profile.tables) > 1:
        _refuse_if_a_measure_is_lost(reading, measures)
    if len(profile.table.columns) > 1:
        why: Remedy = "the only column of measurements" if len(found) == 1 else "every column of measurements"
        # A gate, a history or two files' differences could lie in any column.
        needs_all = reading.has_claim or len(profile.tables) > 1 or reading.keys.get("design") == "history"
        leading = measures if needs_all else _leading(reading, measures)
        if len(leading) < len(measures):
            why = Advice(f"of {len(measures)} columns; ", Setting(measure=None), " chooses others")
        reading.assume("measure", leading, why)
    elif reading.free(ColumnKind.OUTCOME):
        reading.keys["measure"] = measures
    for name in unclear:
        setting = Setting("measure", column=name, missing="zero")
        reading.said.append(Advice(f"{name} is left out, since its blanks may be zeros (", setting, ", or skip)"))


def _leading(reading: TableReading, measures: list[str]) -> list[str]:
    """Few enough to read."""
    columns = [reading.profile[name] for name in measures]
    columns = [one for one in columns if not names.is_spread(one.name, reading.profile.columns)] or columns
    columns = without_restatements(columns)
    is_a_log = any(names.matches(names.PROGRESS, name) for name in reading.chosen("against"))
    # Headers that are numbers are the sizes of one measure.
    if len(columns) > _MOST_MEASURES and not mostly_values([one.name for one in columns]):
        directed = list(filter(_says_what_is_better, columns))
        columns = sorted(directed if len(directed) > 1 else columns, key=partial(_prominence, is_a_log), reverse=True)[
            : _MOST_MEASURES - 1
        ]
    columns.sort(key=lambda one: (_is_aside(one, is_a_log), not _says_what_is_better(one)))
    return [one.name for one in columns]


def _says_what_is_better(column: ColumnProfile) -> bool:
    return names.usual_direction(column.name, column.unit) is not None


def without_restatements(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    return [one for at, one in enumerate(columns) if not any(_restates(one, other) for other in columns[:at])]


def _restates(column: ColumnProfile, other: ColumnProfile) -> bool:
    """As minutes restate seconds."""
    if not (column.unit and other.unit and column.typical and column.unit != other.unit):
        return False
    return np.allclose(column.numbers / column.typical, other.numbers / (other.typical or 1), rtol=1e-3)


def _is_aside(column: ColumnProfile, is_a_log: bool) -> bool:
    """Such as a score on the training data, or the time that has passed so far."""
    keeps_rising = column.rise > patterns.SURE or (is_a_log and column.is_sorted)
    return names.has_word(_ASIDE, column.name) or (keeps_rising and names.is_time_or_speed(column.name, column.unit))


def _prominence(is_a_log: bool, column: ColumnProfile) -> tuple[bool, bool, bool, bool, int]:
    """A named score or cost comes first, on held-out data and under its plainest name."""
    name = column.name
    is_headline = names.has_word(_HEADLINE, name) or "mAP" in name
    return (
        not _is_aside(column, is_a_log),
        _says_what_is_better(column),
        is_headline,
        is_named_as_measure(column),
        -len(names.words_of(name)),
    )


def assume_directions(reading: TableReading) -> None:
    """Which way is better, by the names, so that the answer can say which system is best. Never for a claim."""
    if reading.has_claim or "better" in reading.options or statistics_in(reading.options):
        return
    said: dict[str, list[str]] = {}
    for name, direction in directions(reading).items():
        is_in_a_unit = direction == headers.direction_of_unit(
            reading.profile[name if not reading.wide else reading.wide[0]].unit
        )
        if direction and not is_in_a_unit and name not in reading.successes:
            own = reading.measure_keys.setdefault("" if reading.wide else name, {})
            own |= {"better": direction} | ({"name": name} if reading.wide else {})
            said.setdefault(direction, []).append(name)
    reading.said += [f"better: {direction} (by the name of {', '.join(own)})" for direction, own in said.items()]


def directions(reading: TableReading) -> dict[str, Direction | None]:
    """By measure. That of a column for each system is called by the words that the headers share."""
    profile = reading.profile
    if reading.wide:
        first, own = reading.wide[0], names.own_words(reading.wide)[0]
        shared = " ".join(word for word in names.words_of(first) if word not in own)
        return {shared: names.usual_direction(shared, profile[first].unit)}
    # A column of units may give each row its own direction.
    return {
        name: None if name in profile.units_of else names.usual_direction(name, profile[name].unit)
        for name in reading.chosen("measure")
    }


def doubt_a_trend(reading: TableReading) -> None:
    """A log of training may have no column of epochs, and then its rows pass for repeats."""
    if reading.is_comparison or reading.chosen("for_each"):
        return
    measured = (reading.profile[name] for name in reading.chosen("measure") or candidates(reading))
    if column := next(filter(_has_a_trend, measured), None):
        course = f"from {column.known[0]:.3g} in the first row to {column.known[-1]:.3g} in the last"
        advice = "If the rows are steps and not repeats, a mean says little."
        reading.doubts.append(Advice(f"But {column.name} moves steadily, {course}. {advice}"))


def _has_a_trend(column: ColumnProfile) -> bool:
    """Values that are wholly in order may only have been sorted."""
    known = column.known
    if len(known) < _FEWEST_FOR_A_TREND or column.distinct <= len(known) / 2 or column.is_sorted:
        return False
    return bool(abs(np.corrcoef(patterns.ranks(known), np.arange(len(known)))[0, 1]) > _STEADILY)


def account_for_words(reading: TableReading, has_repeats: bool) -> None:
    """Such as `timeout` or `inf`, among the numbers of a grid."""
    read = reading.keys.get("read", {})
    columns = [reading.profile[name] for name in reading.chosen("measure") or reading.wide]
    words = list(dict.fromkeys(word for column in columns for word in _stand_ins(column)))
    if "timeout" in reading.options:
        words = [word for word in words if not timeouts.says_unfinished(word)]
    if not words or "missing_codes" in read:
        return
    cause = f"some cells say {listing(words, 3)} in place of a number"
    if has_repeats:
        remedy = Advice(
            "To leave those runs out, which may flatter their systems, add ", Setting("read", missing_codes=words), "."
        )
        if "timeout" not in reading.options and all(map(timeouts.says_unfinished, words)):
            remedy = Advice("To count them as time-outs, give the limit in ", Setting(timeout=None), ". ", remedy)
        raise reading.refusal(f"{cause}.", remedy)
    reading.keys["read"] = {**read, "missing_codes": words}
    reading.doubts.append(Advice(f"But {cause}, and are left out."))


def _stand_ins(column: ColumnProfile) -> list[str]:
    """The cells that take the place of a number. Among times -1 does, since no time is negative."""
    if not column.is_numeric or column.has_plus_minus or column.success:
        return []
    found = []
    if column.is_duration or dimensions.is_time(column.unit):
        negative = [cell for cell in column.values if cell.startswith("-") and not is_missing(cell)]
        found = negative if set(negative) <= set(NO_TIME) else []
    unparsed = [] if column.is_duration else np.flatnonzero(np.isnan(column.numbers) & column.is_filled).tolist()
    cells = (column.cells[row] for row in unparsed)
    return found + [cell for cell in cells if not is_missing(cell) and not re.search(r"\d", cell)]


def _has_unclear_blanks(reading: TableReading, name: str) -> bool:
    is_open = "missing" not in reading.options and reading.kinds[name] is ColumnKind.MEASURE
    return is_open and reading.profile.blanks_may_be_zeros(name)


def _refuse_if_a_measure_is_lost(reading: TableReading, measures: list[str]) -> None:
    """A gate must not pass on the columns that are left."""
    profile, first = reading.profile, reading.profile.table
    not_numeric = [name for name in reading.kinds if not profile[name].is_numeric]
    for name in (*profile.unshared, *not_numeric):
        is_numeric_in_first = name in first.columns and mostly_values(
            headers.head_cells(first, first.columns.index(name))
        )
        if is_numeric_in_first and not profile.is_named_as_counter(name):
            cause = f"{quoted(name)} is measured in the first file, and not in every other."
            remedy = Advice("Measure it there too, or leave it out of the gate with ", Setting(measure=measures), ".")
            raise refusal(cause, remedy)


def account_for_failures(reading: TableReading) -> None:
    """Says that failed runs are left out, or asks where they might count."""
    used = reading.chosen("where", "for_each", "segment_by", "compare_by")
    for name, marker in reading.profile.markers.items():
        has_failures = any(map(marker.has_failed, reading.profile[name].values))
        if has_failures and name not in used and "failed" not in reading.keys:
            _account_for_marker(reading, name)


def _account_for_marker(reading: TableReading, name: str) -> None:
    profile, measured = reading.profile, reading.chosen("measure") or reading.wide
    is_lower_better = set(map(str.casefold, reading.options.get("better", ()))) == {"lower"}
    others = [other for other in measured if other not in profile.markers]
    costs = [other for other in others if failures.is_cost(profile.table, other, None, is_lower_better)]
    if costs:
        reading.said.append(f"rows that failed, by {name}, are left out of {', '.join(costs)}")
    rest = [other for other in others if other not in costs]
    if name in measured or not rest:
        return
    failed = np.array([profile.markers[name].has_failed(cell) for cell in profile[name].cells])
    if not reading.has_claim and all(np.isnan(profile[other].numbers[failed]).all() for other in rest):
        return
    # A failure counts against a rate of success, as it should.
    if any(profile[other].distinct > 2 for other in rest):
        cause = f"{quoted(name)} says that some rows failed, and their values may or may not count."
        keep, skip = Setting(failed="keep"), Setting(failed="skip")
        raise reading.refusal(cause, Advice("Say which: ", keep, " uses them, and ", skip, " leaves them out."))
    reading.said.append(f"rows that failed, by {name}, still count in {', '.join(rest)}")


def _none_found(reading: TableReading) -> Exception:
    profile = reading.profile
    start = f"Give a table with a column of numbers, or name one of {listing(profile.table.columns)} with "
    remedy = Advice(start, Setting(measure=None), " (and ", Setting(success=None), " for outcomes).")
    others = [one for one in reading.free() if not profile.is_named_as_counter(one.name)]
    near = [cell for one in others for cell in one.values[:1] if cell[0].isdigit()]
    example = f"; cells such as {quoted(near[0])} are not plain numbers" if near else ""
    return reading.refusal(f"no measurements were found in it{example}.", remedy)
