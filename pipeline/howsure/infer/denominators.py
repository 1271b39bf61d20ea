"""Counts that differ between the systems as a denominator would, such as the visits beside orders."""

from collections.abc import Collection, Iterator

import numpy as np

from howsure.columns import counts, names
from howsure.errors import quoted
from howsure.infer.asking import as_a_way
from howsure.infer.evidence import patterns
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.evidence.observations import Observations
from howsure.infer.reading import Doubt, Offer, TableReading
from howsure.infer.roles.kinds import is_named_as_numbering

#: Totals within this ratio of each other are the same.
_SAME_TOTAL = 1.02
#: Fewer rows than this for each system cannot surprise a test.
_FEWEST_TO_TEST = 5


def doubts(reading: TableReading, seen: Observations, given: Collection[str]) -> Iterator[Doubt]:
    if not seen.is_comparison or reading.options.keys() & {"per", "out_of", "covariate", "truth"}:
        return
    if reading.wide:
        yield from _beside_the_systems(reading, given)
        return
    measured = [reading.profile[name] for name in reading.chosen("measure")]
    # Among the many counts of a results table, some always differ between the systems.
    must_be_named = not reading.has_claim and len(measured) > 2
    for count in [*reading.free(), *([] if "measure" in given else measured)]:
        if must_be_named and not names.matches(names.TRIALS, count.name):
            continue
        if not _is_a_count(reading, count) or not _differs(seen, count):
            continue
        for measure in measured:
            if measure is not count and _could_divide(seen, measure, count):
                cause = (
                    f"{quoted(count.name)} differs between the systems, and {quoted(measure.name)} may only follow it"
                )
                is_alone = "measure" not in given or len(measured) == 1
                yield Doubt(cause, _as_rate(reading, measure, count, given) if is_alone else None)


def _is_a_count(reading: TableReading, column: ColumnProfile) -> bool:
    if not column.is_numeric or not column.is_whole or column.unit or column.ascending[0] <= 0:
        return False
    name = column.name
    is_named_as_id = is_named_as_numbering(reading.profile, name) and not names.matches(names.TRIALS, name)
    is_counted_off = column.distinct == column.rows and (column.is_serial or column.rise > patterns.NOTABLE)
    return not is_named_as_id and not is_counted_off


def _differs(seen: Observations, count: ColumnProfile) -> bool:
    """Beyond chance or, in a few rows of totals, at all."""
    means = patterns.means_by(seen.systems, np.nan_to_num(count.numbers[seen.rows]))
    is_few = np.bincount(seen.cells).max() < _FEWEST_TO_TEST
    return bool(means.max() > _SAME_TOTAL * means.min()) and (is_few or seen.shift(count) > patterns.NOTABLE)


def _is_out_of(measure: ColumnProfile, count: ColumnProfile) -> bool:
    is_counted = measure.is_whole and not measure.unit and not names.is_speed_or_cost(measure.name, None)
    return is_counted and measure.ascending[-1] > 1 and not (measure.numbers > count.numbers).any()


def _could_divide(seen: Observations, measure: ColumnProfile, count: ColumnProfile) -> bool:
    """A time for each operation falls as their number rises, and is divided by it already."""
    known = ~np.isnan(measure.numbers + count.numbers)
    values, divisors, cells = measure.numbers[known], count.numbers[known], patterns.renumbered(seen.cells[known])
    if not len(values) or patterns.correlation(values, -divisors, cells) > patterns.FAINT:
        return False
    is_named = names.matches(names.TRIALS, count.name) or names.matches(names.WORK, count.name)
    goes_with_it = patterns.correlation(values, divisors, cells) > patterns.NOTABLE
    if _is_out_of(measure, count):
        return is_named or goes_with_it or not names.is_metric(count.name)
    if names.is_average(measure.name):
        return False
    if names.is_speed_or_cost(measure.name, measure.unit):
        is_a_speed = names.likely_direction(measure.name, measure.unit) == "higher"
        return is_named and not is_a_speed and not _moves_against(seen, measure, count)
    return is_named or goes_with_it


def _moves_against(seen: Observations, measure: ColumnProfile, count: ColumnProfile) -> bool:
    """As a tool runs a slower benchmark fewer times, so that their product stays much the same."""
    values, divisors = (
        np.log(patterns.means_by(seen.systems, np.nan_to_num(one.numbers)) + 1e-300) for one in (measure, count)
    )
    return bool(np.ptp(values + divisors) < np.ptp(divisors) / 2)


def _as_rate(reading: TableReading, measure: ColumnProfile, count: ColumnProfile, given: Collection[str]) -> Offer:
    now, key = as_a_way(reading, given), "out_of" if _is_out_of(measure, count) else "per"
    keys = {name: value for name, value in now.keys.items() if name != "measure"}
    keys |= {} if "measure" in given else {"measure": [measure.name]}
    purpose = f"compare {quoted(measure.name)} {key.replace('_', ' ')} {quoted(count.name)}"
    return now._replace(purpose=purpose, keys=keys, options={key: [count.name]})


def _beside_the_systems(reading: TableReading, given: Collection[str]) -> Iterator[Doubt]:
    """Such as A_exposed and B_exposed, beside the systems A_bought and B_bought."""
    profile, first = reading.profile, names.own_words(reading.wide)[0]
    for other in reading.free():
        words = " ".join(word for word in names.words_of(other.name) if word not in first)
        beside = counts.beside_each(profile.table, reading.wide, words)
        if not beside or not set(beside) <= profile.columns.keys() - set(reading.wide):
            continue
        pairs = [(profile[own], profile[count]) for own, count in zip(reading.wide, beside, strict=True)]
        totals = [count.known.sum() for _, count in pairs]
        are_trials = all(_is_a_count(reading, count) and _is_out_of(own, count) for own, count in pairs)
        if are_trials and max(totals) > _SAME_TOTAL * min(totals):
            cause = f"the systems differ in {quoted(words)}, and their values may only follow that"
            keys = {key: value for key, value in as_a_way(reading, given).keys.items() if key != "pair_by"}
            yield Doubt(cause, Offer("reading", f"compare them out of {quoted(words)}", keys, {"out_of": [words]}))
