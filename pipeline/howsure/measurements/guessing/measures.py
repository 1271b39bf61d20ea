"""Which columns hold measurements."""

import shlex
from collections.abc import Callable

from howsure.errors import listing, quoted, refusal
from howsure.measurements import doubts, names
from howsure.measurements.cells import is_missing
from howsure.measurements.guessing.labels import labels
from howsure.measurements.guessing.profile import Profile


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
    table, found = profile.table, profile.found
    outcomes = list(filter(profile.success, profile.free()))
    numeric = numeric_columns(profile)
    if outcomes and all(map(profile.is_counter, numeric)):
        numeric = []
    measures = [name for name in profile.free() if name in numeric or name in outcomes]
    if not measures:
        raise _none_found(profile)
    unclear = [name for name in numeric if not knows_blanks and profile.blanks_may_be_zeros(name)]
    if unclear and (len(unclear) == len(measures) or "hypothesis" in profile.keys):
        raise doubts.unclear_blanks(table, unclear[0], unclear[0])
    measures = [name for name in measures if name not in unclear]
    if len(table.columns) > 1:
        why = "the only column of measurements" if len(measures) + len(unclear) == 1 else "every column of measurements"
        found.assume("measure", measures, why)
    elif outcomes:
        found.keys["measure"] = measures
    found.said += [
        f"{name} is left out, since its blanks may be zeros (--measure {shlex.quote(name)} --missing zero, or skip)"
        for name in unclear
    ]


def _none_found(profile: Profile) -> Exception:
    remedy = (
        f"Give a table with a column of numbers, or name one of {listing(profile.table.columns)} with --measure "
        "(and --success for outcomes)."
    )
    firsts = [cell for name in profile.free() if not profile.is_counter(name) for cell in profile.values(name)[:1]]
    near = [cell for cell in firsts if cell[0].isdigit()]
    example = f"; cells such as {quoted(near[0])} are not plain numbers" if near else ""
    return refusal(f"no measurements were found in it{example}.", remedy, profile.table.source.shown)
