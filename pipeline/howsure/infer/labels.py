"""Which columns are labels: their few values recur, and were chosen rather than measured."""

from collections import Counter
from itertools import filterfalse

from howsure.bind import names
from howsure.infer.profile import Profile
from howsure.read import columns
from howsure.read.cells import is_missing
from howsure.read.table import folded

_MOST_SETTINGS = 100


def labels(profile: Profile) -> list[str]:
    """Text before numbers."""
    free = [name for name in profile.free() if name not in profile.markers]
    texts = [
        name for name in filterfalse(profile.is_numeric, free) if _recurs(profile, name) and _is_name(profile, name)
    ]
    return texts + _settings(profile, list(filter(profile.is_numeric, free)))


def _settings(profile: Profile, numeric: list[str]) -> list[str]:
    settings = [name for name in numeric if _recurs(profile, name) and _is_setting(profile, name, numeric)]
    if settings and settings == numeric and not (profile.chosen("measure") or profile.outcomes()):
        # Something must be left to measure, if need be the last column.
        settings.remove(next((name for name in settings[::-1] if not _is_known(name)), settings[-1]))
    return settings


def _is_known(name: str) -> bool:
    return any(names.matches(pattern, name) for pattern in (names.SYSTEM, names.FACTOR, names.WORKLOAD))


def _recurs(profile: Profile, name: str) -> bool:
    most = max(profile.rows / 2, 2 if profile.rows <= 3 and not profile.is_numeric(name) else 0)
    return 2 <= len(profile.values(name)) <= most


def _is_name(profile: Profile, name: str) -> bool:
    if names.matches(names.SYSTEM, name) or names.matches(names.WORKLOAD, name):
        return True
    if profile.success(name) or names.matches(names.PRODUCED, name):
        return False
    # A client or a prompt with a name may be what is compared, or a benchmark.
    return not profile.is_counter(name) or (name in profile.sampled_ids and not folded(name).endswith("id"))


def _is_index(values: list[str]) -> bool:
    """1, 2, 3 number repetitions more often than settings."""
    return any(set(values) == set(map(str, range(start, start + len(values)))) for start in (0, 1))


def is_counted_or_measured(profile: Profile, name: str) -> bool:
    """By its name, a column of numbers that nobody chose."""
    # "row" numbers the rows, where "rows" says how many.
    is_plural = folded(name).endswith("s") and not names.matches(names.PROCESS, name)
    if profile.is_counter(name) and not is_plural:
        return True
    is_ambiguous = names.matches(names.SIZE, name)
    return names.likely_direction(name, columns.unit_of(profile.table, name)) is not None and not is_ambiguous


def _is_setting(profile: Profile, name: str, numeric: list[str]) -> bool:
    values = profile.values(name)
    if len(values) > _MOST_SETTINGS or any(map(is_missing, values)):
        return False
    if names.matches(names.SYSTEM, name):
        # Beside a column "control", "treatment" holds measurements.
        return not any(names.baseline_rank(other) >= names.LIKELY_BASELINE for other in numeric)
    if _is_known(name):
        return True
    if _is_index(values) or is_counted_or_measured(profile, name):
        return False
    counts = Counter(zip(profile.systems(), profile.cells[name], strict=True))
    if len(counts) < len(values) * len(set(profile.systems())):
        return False
    if names.matches(names.SIZE, name):
        return 3 * min(counts.values()) >= 2 * max(counts.values()) > 2
    return len(set(counts.values())) == 1 and min(counts.values()) > 2
