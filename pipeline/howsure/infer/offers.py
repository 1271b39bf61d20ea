"""The other questions that a file seems fit for. `compare` mentions their flags, and `init` gives a line to paste."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from howsure.bind import names
from howsure.errors import Advice, HowsureError
from howsure.infer.designs.categories import count_columns
from howsure.infer.designs.factorial import FEW_LEVELS, likely_factors
from howsure.infer.labels import is_counted_or_measured, labels
from howsure.infer.profile import Offer, Profile
from howsure.read.cells import is_value
from howsure.results import Analysis

_FEWEST_RANKED, _FEWEST_SETTINGS = 3, 4
#: With more values than these, whole numbers are more likely amounts, and words are more likely names.
_MOST_NUMBERED_LABELS, _MOST_WORDS = 12, 100
#: A user who gives one of these has chosen the question.
_DECIDING_KEYS = {"hypothesis", "rank", "baseline", "candidate"}


class UnclearTable(HowsureError):
    """No plain estimate or comparison could be drafted, but other questions may fit."""

    def __init__(self, error: HowsureError, offers: Sequence[Offer]) -> None:
        self.error, self.offers = error, offers
        *others, last = error.problems
        ways = (Advice(f" Or, to {offer.purpose}, use ", offer.settings, ".") for offer in offers)
        super().__init__(*others, last._replace(remedy=Advice(last.remedy, *ways)))


def is_open(given: Mapping[str, Any]) -> bool:
    return not _DECIDING_KEYS & given.keys() and given.get("design") in (None, "paired", "unpaired")


def for_table(profile: Profile) -> list[Offer]:
    """By its columns, before any role is guessed for them."""
    return list(filter(None, (_factorial(profile), _regression(profile), _categories(profile))))


def for_result(analysis: Analysis, given: Mapping[str, Any], offered: Sequence[Offer]) -> list[Offer]:
    """Those of the table, and those that show only once the systems and groups of a tool's files are known."""
    if not is_open(given) or analysis.question not in ("estimate", "compare"):
        return []
    by_question: dict[str, Offer] = {}
    for offer in filter(None, (_ranking(analysis), *offered, _regression_over_groups(analysis))):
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
    usual = "higher" if first.statistic == "proportion" else "lower"
    better = first.better or names.likely_direction(first.measure, first.unit) or usual
    return Offer("ranking", f"rank the systems, {better} first", keys, {"better": [better]})


def _factorial(profile: Profile) -> Offer | None:
    """Where several settings, each of a few levels, were measured in every combination."""
    chosen = profile.chosen("compare_by", "for_each")
    # Coded levels such as 0 and 1 could be outcomes, but those would not be perfectly balanced.
    for settings, must_balance in ((likely_factors(profile), True), (labels(profile), False)):
        factors = [name for name in (*chosen, *settings) if not names.matches(names.BLOCK, name)]
        if _are_crossed(profile, factors, must_balance) and _measured(profile, [*chosen, *settings]):
            return Offer("factorial", "find which factor matters", {"factors": factors}, {})
    return None


def _are_crossed(profile: Profile, factors: Sequence[str], must_balance: bool) -> bool:
    sizes = [len(profile.values(name)) for name in factors]
    if len(factors) < 2 or max(sizes) > FEW_LEVELS:
        return False
    rows = Counter(zip(*(profile.cells[name] for name in factors), strict=True))
    return len(rows) == math.prod(sizes) and (not must_balance or len(set(rows.values())) == 1)


def _measured(profile: Profile, settings: Sequence[str]) -> list[str]:
    return [
        name
        for name in profile.cells
        if profile.is_numeric(name) and name not in settings and not profile.is_counter(name)
    ]


def _regression(profile: Profile) -> Offer | None:
    """A number that was chosen. With no replicates, only its name says so."""
    named = [name for name in profile.cells if names.matches(names.FACTOR, name) or names.matches(names.SIZE, name)]
    numbers = list(filter(profile.is_numeric, [*profile.chosen("for_each"), *labels(profile), *named]))
    for name in numbers:
        # A tally of labels may be called n too.
        is_setting = name not in named or not _is_tally(profile) or profile.is_numeric(next(iter(profile.cells)))
        if is_setting and len(profile.values(name)) >= _FEWEST_SETTINGS and _measured(profile, [name]):
            return _scaling(name)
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
            return _scaling(name)
    return None


def _scaling(column: str) -> Offer:
    return Offer("regression", f"fit how it scales with {column}", {"against": column}, {})


def _categories(profile: Profile) -> Offer | None:
    if not (_is_tally(profile) or _is_lone_column_of_labels(profile)):
        return None
    return Offer("categories", "test the labels' shares", {"expected": ["equal"]}, {})


def _is_tally(profile: Profile) -> bool:
    """A row for each label, with its count."""
    counts = count_columns(profile)
    if len(profile.cells) != 2 or len(counts) != 1 or not all(map(str.isdecimal, profile.values(counts[0]))):
        return False
    (other,) = profile.cells.keys() - counts
    return 1 < len(profile.values(other)) == profile.rows and not is_counted_or_measured(profile, other)


def _is_lone_column_of_labels(profile: Profile) -> bool:
    """Not of outcomes such as yes and no, whose rate is the likelier question."""
    name, *others = profile.cells
    values = profile.values(name)
    if others or profile.success(name) or not 1 < len(values) < profile.rows:
        return False
    if not profile.is_numeric(name):
        return len(values) <= _MOST_WORDS
    are_few = 2 < len(values) <= min(_MOST_NUMBERED_LABELS, profile.rows / 2)
    return are_few and all(map(str.isdecimal, values)) and not is_counted_or_measured(profile, name)
