"""Which columns hold measurements."""

from collections.abc import Callable

from howsure.bind import doubts, failures, names
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.infer.labels import labels
from howsure.infer.profile import Profile
from howsure.read.cells import is_missing


def may_be_wide(profile: Profile, headers: list[str]) -> bool:
    is_open = len(profile.tables) == 1 and "compare_by" not in profile.keys
    return is_open and any(names.baseline_rank(name) >= names.LIKELY_BASELINE for name in headers)


def numeric_columns(profile: Profile) -> list[str]:
    """Without counters and constants, unless nothing else is left."""

    def is_constant(name: str) -> bool:
        distinct = sum(not is_missing(cell) for cell in profile.values(name)[:20])
        return distinct < 2 < profile.rows and not profile.blanks_may_be_zeros(name)

    def without(numeric: list[str], is_doubtful: Callable[[str], bool]) -> list[str]:
        return [name for name in numeric if not is_doubtful(name)] or numeric

    others = {*labels(profile), *profile.sampled_ids}
    numeric = [name for name in profile.free() if profile.is_numeric(name) and name not in others]
    numeric = without(numeric, profile.is_counter)
    for is_doubtful in (profile.counts_up, is_constant):
        if len(numeric) > 2 or not may_be_wide(profile, numeric):
            numeric = without(numeric, is_doubtful)
    return numeric


def settle(profile: Profile, knows_blanks: bool) -> None:
    table, found, has_claim = profile.table, profile.found, "hypothesis" in profile.keys
    amounts = _amounts(profile)
    candidates = sorted({*amounts, *profile.outcomes()}, key=profile.free().index)
    if not candidates:
        raise _none_found(profile)
    unclear = [] if knows_blanks else list(filter(profile.blanks_may_be_zeros, amounts))
    measures = [name for name in candidates if name not in unclear]
    if unclear and (has_claim or not measures):
        raise doubts.unclear_blanks(table, unclear[0], unclear[0])
    if has_claim and len(profile.tables) > 1:
        _refuse_if_a_measure_is_lost(profile, measures)
    if len(table.columns) > 1:
        why = "the only column of measurements" if len(candidates) == 1 else "every column of measurements"
        found.assume("measure", measures, why)
    elif profile.outcomes():
        found.keys["measure"] = measures
    for name in unclear:
        setting = Setting("measure", column=name, missing="zero")
        found.said.append(Advice(f"{name} is left out, since its blanks may be zeros (", setting, ", or skip)"))


def _amounts(profile: Profile) -> list[str]:
    """Beside a column of outcomes, a counter is never the measure."""
    numeric = numeric_columns(profile)
    return [] if profile.outcomes() and all(map(profile.is_counter, numeric)) else numeric


def _refuse_if_a_measure_is_lost(profile: Profile, measures: list[str]) -> None:
    """A gate must not pass on the columns that are left."""
    not_numeric = [name for name in profile.free() if not profile.is_numeric(name)]
    for name in (*profile.unshared, *not_numeric):
        if profile.is_numeric_in_first(name) and not profile.is_counter(name):
            cause = f"{quoted(name)} is measured in the first file, and not in every other."
            remedy = Advice("Measure it there too, or leave it out of the gate with ", Setting(measure=measures), ".")
            raise refusal(cause, remedy)


def account_for_failures(profile: Profile, is_lower_better: bool) -> None:
    """Says that failed runs are left out, or asks where they might count."""
    used = profile.chosen("where", "for_each", "segment_by", "compare_by")
    for name, marker in profile.markers.items():
        if name not in used and "failed" not in profile.keys and any(map(marker.has_failed, profile.values(name))):
            _account_for_marker(profile, name, is_lower_better)


def _account_for_marker(profile: Profile, name: str, is_lower_better: bool) -> None:
    measured = profile.chosen("measure") or profile.chosen("baseline", "candidate")
    others = [other for other in measured if other not in profile.markers]
    costs = [other for other in others if failures.is_cost(profile.table, other, None, is_lower_better)]
    if costs:
        profile.found.said.append(f"rows that failed, by {name}, are left out of {', '.join(costs)}")
    rest = [other for other in others if other not in costs]
    if name in measured or not rest:
        return
    # A failure counts against a rate of success, as it should.
    if any(len(profile.values(other)) > 2 for other in rest):
        cause = f"{quoted(name)} says that some rows failed, and their values may or may not count."
        keep, skip = Setting(failed="keep"), Setting(failed="skip")
        remedy = Advice("Say which: ", keep, " uses them, and ", skip, " leaves them out.")
        raise refusal(cause, remedy, profile.table.source.shown)
    profile.found.said.append(f"rows that failed, by {name}, still count in {', '.join(rest)}")


def _none_found(profile: Profile) -> Exception:
    start = f"Give a table with a column of numbers, or name one of {listing(profile.table.columns)} with "
    remedy = Advice(start, Setting(measure=None), " (and ", Setting(success=None), " for outcomes).")
    firsts = [cell for name in profile.free() if not profile.is_counter(name) for cell in profile.values(name)[:1]]
    near = [cell for cell in firsts if cell[0].isdigit()]
    example = f"; cells such as {quoted(near[0])} are not plain numbers" if near else ""
    return refusal(f"no measurements were found in it{example}.", remedy, profile.table.source.shown)
