"""Which of the measured columns to analyse, and what their blanks and failures mean."""

from howsure.columns import failures, warning_signs
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.read import headers
from howsure.read.cells import mostly_values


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
    profile, found = reading.profile, candidates(reading)
    if not found:
        raise _none_found(reading)
    unclear = [name for name in found if _has_unclear_blanks(reading, name)]
    measures = [name for name in found if name not in unclear]
    if unclear and (reading.has_claim or not measures):
        raise warning_signs.unclear_blanks(profile.table, unclear[0], unclear[0])
    if reading.has_claim and len(profile.tables) > 1:
        _refuse_if_a_measure_is_lost(reading, measures)
    if len(profile.table.columns) > 1:
        why = "the only column of measurements" if len(found) == 1 else "every column of measurements"
        reading.assume("measure", measures, why)
    elif reading.free(ColumnKind.OUTCOME):
        reading.keys["measure"] = measures
    for name in unclear:
        setting = Setting("measure", column=name, missing="zero")
        reading.said.append(Advice(f"{name} is left out, since its blanks may be zeros (", setting, ", or skip)"))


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
