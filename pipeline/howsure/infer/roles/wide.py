"""Whether each system is a column. Columns of numbers may as well be unlike measures of one system."""

from collections.abc import Iterator, Sequence

import numpy as np

from howsure.columns import names
from howsure.errors import listing
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, Offer, TableReading
from howsure.infer.roles.kinds import is_named_as_measure
from howsure.infer.roles.measures import without_restatements
from howsure.infer.weighing import FAIR, HINT, NAME, STRONG, Option, weigh
from howsure.spec import dimensions

#: What a header says for the columns being systems, by `names.baseline_rank`.
_BY_BASELINE = (0, HINT, STRONG, STRONG + HINT, STRONG + HINT)
#: More columns than these, with no header, are likelier to be all that one program printed.
_MOST_UNNAMED = 4
_FAR_APART = 100


def as_stated(reading: TableReading) -> TableReading | None:
    """Where the user has named a column as the baseline or as a candidate."""
    named = reading.chosen("baseline", "candidate")
    if not named or ("baseline" in reading.keys and not reading.chosen("baseline")):
        return None
    if "baseline" in reading.keys and "candidate" in reading.keys:
        return reading.varied(wide=named)
    others = [one for one in _rivals(reading) if one.name not in named]
    return reading.varied(wide=[*named, *(one.name for one in others)])


def options(reading: TableReading) -> list[Option]:
    columns = _rivals(reading)
    if "measure" in reading.keys or len(columns) < 2:
        return []
    if "timeout" in reading.options and _are_names(columns, reading.profile.table.has_header):
        # One time limit for them all says that they are one measure.
        return [Option(2 * STRONG, _as_wide(reading, columns))]
    sets = _sets_by_measure(columns)
    if not sets:
        # Systems with other measures beside them are only ever offered.
        beside = [Option(min(_as_systems(own), 0), _as_wide(reading, own)) for own in _sharing_a_unit(columns)]
        return [Option(_as_systems(columns), _as_wide(reading, columns)), *beside]
    # A spec holds one measure of a wide table, so each measure's columns are a reading of their own.
    score = max(map(_as_systems, sets))
    together = [columns] if _as_systems(columns) >= score else []
    return [Option(score, _as_wide(reading, own)) for own in (*together, *sets)]


def beside_a_key(reading: TableReading, must_be_named: bool) -> TableReading:
    """Where every row is a setting or a test of its own, so that the values say little and the headers decide.

    `must_be_named` where the systems are likelier to be elsewhere, unless a header names a baseline.
    """
    columns = [one for one in _rivals(reading) if not names.is_spread(one.name, reading.profile.columns)]
    if "measure" in reading.keys or len(columns) < 2:
        return reading
    by_measure = _sets_by_measure(columns)
    found = []
    for own in by_measure or _sharing_a_unit(columns) or [columns]:
        words = [word for header in names.own_words([one.name for one in own]) for word in header]
        has_baseline = max(map(names.baseline_rank, words), default=0) > names.LIKELY_BASELINE
        is_named = has_baseline or sum(bool(names.RIVAL.fullmatch(word)) for word in words) > 1
        # As systems, these columns would leave out the other measures.
        loses_measures = not by_measure and any(is_named_as_measure(one) for one in columns if one not in own)
        is_likely = not must_be_named and not loses_measures and _are_names(own, reading.profile.table.has_header)
        if _could_be_rivals(own) and (is_named or is_likely):
            found.append(own)
    if not found:
        return reading
    first, *others = sorted(found, key=lambda own: not names.is_time_or_speed(own[0].name, own[0].unit))
    reading = _as_wide(reading, _with_zeros_among(reading, first))
    for baseline, *candidates in ([one.name for one in own] for own in others[:1]):
        keys = {"baseline": baseline, "candidate": candidates}
        reading.offers.append(Offer("columns", f"compare {baseline} and the like", keys, {}))
    return reading


def _with_zeros_among(reading: TableReading, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """A system that is always too quick for the clock has a column of zeros, and it is the one that wins."""
    free = reading.free()
    between = free[free.index(columns[0]) : free.index(columns[-1]) + 1]
    zeros = [one for one in between if one.is_numeric and one.ascending.tolist() == [0] and one not in columns]
    return [one for one in free if one in (*columns, *zeros)] if zeros else columns


def _are_names(columns: Sequence[ColumnProfile], has_header: bool) -> bool:
    """Whether the headers differ by what could be systems' names, and not by what was measured."""
    if not has_header:
        are_full = all(column.is_filled.all() for column in columns)
        return are_full and len({column.is_whole for column in columns}) == 1 and len(columns) <= _MOST_UNNAMED
    own_words = list(map(" ".join, names.own_words([column.name for column in columns])))
    metrics = sum(
        bool(
            names.is_metric(own)
            or names.usual_direction(own, None)
            or names.has_word(names.STAGE, own)
            or names.has_word(names.MEAN, own)
            or not own
        )
        for own in own_words
    )
    # Among many systems, one or two may have a word such as "cost" in their names.
    says_what = metrics > (len(columns) / 3 if len(columns) > _MOST_UNNAMED else 0)
    is_one_sort = all(column.unit for column in columns) or _share_a_word(columns)
    are_written_alike = len({column.is_whole for column in columns}) == 1
    return not says_what and (is_one_sort or (are_written_alike and _come_near(columns)))


def _come_near(columns: Sequence[ColumnProfile]) -> bool:
    """Rivals may drift far apart as a size grows, but on some row they are of a size."""
    sizes = np.abs([column.numbers for column in columns])
    # A zero may only be too small for the clock.
    sizes[sizes == 0] = np.nan
    is_shared = (~np.isnan(sizes)).sum(axis=0) > 1
    return bool((is_shared & (np.fmax.reduce(sizes) <= _FAR_APART * np.fmin.reduce(sizes))).any())


def _rivals(reading: TableReading) -> list[ColumnProfile]:
    """The measured columns that could be systems. A gate sets aside as few as it can."""
    columns = reading.free(ColumnKind.MEASURE)
    columns = [one for one in columns if not names.matches(names.BESIDE, one.name)] or columns
    if reading.has_claim:
        return columns
    columns = without_restatements([one for one in columns if not names.is_derived(one.name)] or columns)
    if len(columns) > 2 and np.allclose(columns[-1].numbers, sum(one.numbers for one in columns[:-1]), rtol=1e-3):
        # A pivot table ends with the total of each row.
        columns = columns[:-1]
    # Plain numbers beside several times describe the input, as coordinates do.
    described = [one for one in columns if one.unit or is_named_as_measure(one)]
    return described if sum(dimensions.is_time(one.unit) for one in columns) > 1 else columns


def _sets_by_measure(columns: Sequence[ColumnProfile]) -> list[list[ColumnProfile]]:
    """Where each system has several measures, the columns of each measure."""
    grids = [sets for sets in _grids(columns) if all(map(_could_be_rivals, sets))]
    return max(grids, key=lambda sets: (min(map(_as_systems, sets)), -len(sets)), default=[])


def _share_a_word(columns: Sequence[ColumnProfile]) -> bool:
    own_words = names.own_words([column.name for column in columns])
    return any(len(own) < len(names.words_of(one.name)) for own, one in zip(own_words, columns, strict=True))


def _sharing_a_unit(columns: Sequence[ColumnProfile]) -> list[list[ColumnProfile]]:
    sets = [[one for one in columns if one.unit == unit] for unit in dict.fromkeys(one.unit for one in columns) if unit]
    return [own for own in sets if len(own) > 1 and not _could_be_rivals(columns)]


def _as_wide(reading: TableReading, columns: Sequence[ColumnProfile]) -> TableReading:
    reading = reading.varied(wide=[column.name for column in columns])
    reading.said.insert(0, f"a column for each system ({listing(reading.wide, 4)})")
    return reading


def _grids(columns: Sequence[ColumnProfile]) -> Iterator[list[list[ColumnProfile]]]:
    """Headers such as slow_ms, fast_ms, slow_nodes, fast_nodes. The first or last word names the system or measure."""
    words = {column: tuple(names.words_of(column.name)) for column in columns}
    first, rest, last, start = slice(1), slice(1, None), slice(-1, None), slice(-1)
    for system, measure in ((first, rest), (last, start), (start, last)):
        sets: dict[tuple[str, ...], list[ColumnProfile]] = {}
        for column in columns:
            sets.setdefault(words[column][measure], []).append(column)
        full = [own for own in sets.values() if len(own) > 1]
        if len(full) > 1 and len({frozenset(words[one][system] for one in own) for own in full}) == 1:
            yield full


def _could_be_rivals(columns: Sequence[ColumnProfile]) -> bool:
    first, *others = (column.unit for column in columns)
    return all(unit == first or dimensions.conversion(unit or "", first or "") for unit in others)


def _as_systems(columns: Sequence[ColumnProfile]) -> float:
    own_words = list(map(" ".join, names.own_words([column.name for column in columns])))
    have_units = [bool(column.unit) for column in columns]
    is_one_sort = _could_be_rivals(columns) and (all(have_units) or _share_a_word(columns))
    are_rivals = dimensions.is_time(columns[0].unit) and all(map(names.RIVAL.fullmatch, own_words))
    return _BY_BASELINE[max(map(names.baseline_rank, own_words))] + weigh(
        (is_one_sort, HINT),
        (not _could_be_rivals(columns), -2 * STRONG if sum(have_units) > 1 else -FAIR),
        (any(map(names.is_metric, own_words)) and not are_rivals, -NAME - HINT),
        (not is_one_sort, _likeness(columns)),
    )


def _likeness(columns: Sequence[ColumnProfile]) -> float:
    """Rivals are written alike and vary alike, and are often of a size."""
    if not all(column.typical for column in columns):
        return 0
    sizes = np.array([column.typical for column in columns])
    spreads = np.array([column.known.std() for column in columns]) / sizes
    apart, spreads_apart = sizes.max() / sizes.min(), spreads.max() / max(spreads.min(), 1e-12)
    are_written_alike = len({(column.is_whole, _is_binary(column)) for column in columns}) == 1
    are_alike = are_written_alike and spreads_apart < 4
    return weigh((are_alike and apart < 1.6, HINT), (not are_alike and apart >= 1.6, -HINT))


def _is_binary(column: ColumnProfile) -> bool:
    """Whether it has two values, in enough rows for that to mean something."""
    return len(column.ascending) == 2 and column.rows > 4
