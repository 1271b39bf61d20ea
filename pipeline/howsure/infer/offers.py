"""The other questions that a file seems fit for. `compare` mentions their flags, and `init` gives a line to paste."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from howsure import statistics
from howsure.columns import names
from howsure.infer.designs.categories import count_columns
from howsure.infer.designs.factorial import FEW_LEVELS, likely_factors
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.profile import Profile
from howsure.infer.reading import ColumnKind, Offer, TableReading
from howsure.infer.roles import kinds
from howsure.read.cells import is_value
from howsure.results import Analysis

_FEWEST_RANKED, _FEWEST_SETTINGS, _FEWEST_COMMITS = 3, 4, 8
#: With more values than these, whole numbers are more likely amounts, and words are more likely names.
_MOST_NUMBERED_LABELS, _MOST_WORDS = 12, 100
#: A user who gives one of these has chosen the question.
_DECIDING_KEYS = {"hypothesis", "rank", "baseline", "candidate"}


def is_open(given: Mapping[str, Any]) -> bool:
    return not _DECIDING_KEYS & given.keys() and given.get("design") in (None, "paired", "unpaired")


def for_table(start: TableReading) -> list[Offer]:
    """By what its columns are, before any role is guessed for them."""
    reading = kinds.assign(start)[0].reading
    return list(
        filter(None, (_history(reading), _factorial(reading), _regression(reading), _categories(reading.profile)))
    )


def for_result(analysis: Analysis, given: Mapping[str, Any], offered: Sequence[Offer]) -> list[Offer]:
    """Those of the table, and those that show only once the systems and groups of a tool's files are known."""
    if is_open(given) and analysis.question in ("curves", "ranking") and "against" not in given:
        return [offer for offer in offered if offer.question in ("regression", "columns")]
    if not is_open(given) or analysis.question not in ("estimate", "compare"):
        return []
    by_question: dict[str, Offer] = {}
    of_groups = (_comparison_of_groups(analysis), _regression_over_groups(analysis))
    for offer in filter(None, (_ranking(analysis), *offered, *of_groups)):
        by_question.setdefault(offer.question, offer)
    return list(by_question.values())


def _ranking(analysis: Analysis) -> Offer | None:
    systems = {system.name for finding in analysis.findings for system in finding.systems}
    if analysis.question != "compare" or analysis.models or len(systems) < _FEWEST_RANKED:
        return None
    first, keys = analysis.findings[0], dict[str, Any](rank=True)
    if all(finding.better for finding in analysis.findings):
        return Offer("ranking", "rank the systems", keys, {})
    if len({finding.measure for finding in analysis.findings}) > 1:
        keys["measure"] = [first.measure]
    values = [system.value for finding in analysis.findings for system in finding.systems if system.value is not None]
    is_score = not first.unit and 0.25 < max(values, default=0) <= 1 and min(values) >= 0
    usual = "higher" if statistics.named(first.statistic).is_share or is_score else "lower"
    better = first.better or names.usual_direction(first.measure, first.unit) or usual
    return Offer("ranking", f"rank the systems, {better} first", keys, {"better": [better]})


def _comparison_of_groups(analysis: Analysis) -> Offer | None:
    """A tool's benchmarks may be rivals, if they were all run with the same parameters."""
    groups = [finding.group for finding in analysis.findings]
    if analysis.question != "estimate" or not groups or len(groups[0]) < 2:
        return None
    name = next(iter(groups[0]))
    rivals = list(dict.fromkeys(group[name] for group in groups))
    if not 1 < len(rivals) <= FEW_LEVELS:
        return None
    return Offer("compare", f"compare one {name} with another", {"compare_by": name, "baseline": rivals[0]}, {})


def _history(reading: TableReading) -> Offer | None:
    commits = [column for column in reading.free() if names.matches(names.COMMIT, column.name)]
    if len(commits) == 1 and len(commits[0].values) >= _FEWEST_COMMITS:
        return Offer("history", "find the commits at which it changed", {"design": "history"}, {})
    return None


def _factorial(reading: TableReading) -> Offer | None:
    """Where several settings, each of a few levels, were measured in every combination."""
    chosen = [reading.profile[name] for name in reading.chosen("compare_by", "for_each")]
    # Coded levels such as 0 and 1 could be outcomes, but those would not be perfectly balanced.
    for settings, must_balance in ((likely_factors(reading), True), (reading.free(ColumnKind.LABEL), False)):
        factors = [column for column in (*chosen, *settings) if not names.matches(names.BLOCK, column.name)]
        if _are_crossed(factors, must_balance) and _has_a_measure(reading.profile, [*chosen, *settings]):
            return Offer("factorial", "find which factor matters", {"factors": [one.name for one in factors]}, {})
    return None


def _are_crossed(factors: Sequence[ColumnProfile], must_balance: bool) -> bool:
    sizes = [column.distinct for column in factors]
    if len(factors) < 2 or max(sizes) > FEW_LEVELS:
        return False
    rows = np.bincount(patterns.combined(*(column.codes for column in factors)))
    return len(rows) == math.prod(sizes) and (not must_balance or np.ptp(rows) == 0)


def _has_a_measure(profile: Profile, settings: Sequence[ColumnProfile]) -> bool:
    others = [column for column in profile.columns.values() if column not in settings]
    return any(column.is_numeric and not profile.is_named_as_counter(column.name) for column in others)


def _regression(reading: TableReading) -> Offer | None:
    """A number that was chosen. With no replicates, only its name says so."""
    profile, first = reading.profile, next(iter(reading.profile.columns.values()))
    named = [name for name in profile.columns if names.matches(names.FACTOR, name) or names.matches(names.SIZE, name)]
    for name in (*reading.chosen("for_each"), *(one.name for one in reading.free(ColumnKind.LABEL)), *named):
        column = profile[name]
        # A tally of labels may be called n too.
        is_setting = column.is_numeric and (name not in named or not _is_tally(profile) or first.is_numeric)
        if is_setting and column.distinct >= _FEWEST_SETTINGS and _has_a_measure(profile, [column]):
            return scaling(name)
    return None


def _regression_over_groups(analysis: Analysis) -> Offer | None:
    groups = [finding.group for finding in analysis.overall_findings]
    for name in groups[0] if groups else ():
        values = {group[name] for group in groups}
        if (
            len(values) >= _FEWEST_SETTINGS
            and all(map(is_value, values))
            and not names.matches(names.WORKLOAD_ID, name)
        ):
            return scaling(name)
    return None


def scaling(column: str) -> Offer:
    return Offer("regression", f"fit how it scales with {column}", {"against": column}, {})


def _categories(profile: Profile) -> Offer | None:
    if not (_is_tally(profile) or _is_lone_column_of_labels(profile)):
        return None
    return Offer("categories", "test the labels' shares", {"expected": ["equal"]}, {})


def _is_tally(profile: Profile) -> bool:
    """A row for each label, with its count."""
    counts = count_columns(profile)
    if len(profile.columns) != 2 or len(counts) != 1 or not all(map(str.isdecimal, counts[0].values)):
        return False
    (other,) = [column for column in profile.columns.values() if column not in counts]
    return 1 < other.distinct == profile.rows and _could_be_labels(profile, other)


def _is_lone_column_of_labels(profile: Profile) -> bool:
    """Not of outcomes such as yes and no, whose rate is the likelier question."""
    column, *others = profile.columns.values()
    if others or column.success or not 1 < column.distinct < profile.rows:
        return False
    if not column.is_numeric:
        return column.distinct <= _MOST_WORDS
    are_few = 2 < column.distinct <= min(_MOST_NUMBERED_LABELS, profile.rows / 2)
    return are_few and all(map(str.isdecimal, column.values)) and _could_be_labels(profile, column)


def _could_be_labels(profile: Profile, column: ColumnProfile) -> bool:
    return not kinds.is_named_as_measure(column) and not kinds.is_named_as_numbering(profile, column.name)
