"""Whether each system is a column. Columns of numbers may as well be unlike measures of one system."""

from collections.abc import Iterator, Sequence

import numpy as np

from howsure.columns import names
from howsure.errors import listing
from howsure.infer.evidence.column import ColumnProfile
from howsure.infer.reading import ColumnKind, TableReading
from howsure.infer.weighing import FAIR, HINT, NAME, STRONG, Option, weigh
from howsure.spec import dimensions

#: What a header says for the columns being systems, by `names.baseline_rank`.
_BY_BASELINE = (0, HINT, STRONG, STRONG + HINT, STRONG + HINT)


def as_stated(reading: TableReading) -> TableReading | None:
    """Where the user has named a column as the baseline or as a candidate."""
    named = reading.chosen("baseline", "candidate")
    if not named or ("baseline" in reading.keys and not reading.chosen("baseline")):
        return None
    if "baseline" in reading.keys and "candidate" in reading.keys:
        return reading.varied(wide=named)
    others = _rivals([one for one in reading.free(ColumnKind.MEASURE) if one.name not in named])
    return reading.varied(wide=[*named, *(one.name for one in others)])


def options(reading: TableReading) -> list[Option]:
    columns = _rivals(reading.free(ColumnKind.MEASURE))
    if "measure" in reading.keys or len(columns) < 2:
        return []
    grids = [sets for sets in _grids(columns) if all(map(_could_be_rivals, sets))]
    if not grids:
        # Systems with other measures beside them are only ever offered.
        beside = [Option(min(_as_systems(own), 0), _as_wide(reading, own)) for own in _sharing_a_unit(columns)]
        return [Option(_as_systems(columns), _as_wide(reading, columns)), *beside]
    # A spec holds one measure of a wide table, so each measure's columns are a reading of their own.
    sets = max(grids, key=lambda sets: sum(map(_as_systems, sets)))
    score = max(map(_as_systems, sets))
    together = [columns] if _as_systems(columns) >= score else []
    return [Option(score, _as_wide(reading, own)) for own in (*together, *sets)]


def _rivals(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    return [one for one in columns if not names.matches(names.BESIDE, one.name)] or columns


def _sharing_a_unit(columns: Sequence[ColumnProfile]) -> list[list[ColumnProfile]]:
    sets = [[one for one in columns if one.unit == unit] for unit in dict.fromkeys(one.unit for one in columns) if unit]
    return [own for own in sets if len(own) > 1 and not _could_be_rivals(columns)]


def _as_wide(reading: TableReading, columns: Sequence[ColumnProfile]) -> TableReading:
    reading = reading.varied(wide=[column.name for column in columns])
    reading.said.insert(0, f"a column for each system ({listing(reading.wide, 4)})")
    return reading


def _grids(columns: Sequence[ColumnProfile]) -> Iterator[list[list[ColumnProfile]]]:
    """Headers such as slow_ms, fast_ms, slow_nodes, fast_nodes. The first word names the system, or the last does."""
    words = {column: tuple(names.words_of(column.name)) for column in columns}
    for system, measure in ((slice(1), slice(1, None)), (slice(-1, None), slice(-1))):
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
    shares_a_word = any(
        len(own.split()) < len(names.words_of(one.name)) for own, one in zip(own_words, columns, strict=True)
    )
    is_one_sort = _could_be_rivals(columns) and (all(have_units) or shares_a_word)
    return _BY_BASELINE[max(map(names.baseline_rank, own_words))] + weigh(
        (is_one_sort, HINT),
        (not _could_be_rivals(columns), -2 * STRONG if sum(have_units) > 1 else -FAIR),
        (any(map(names.is_metric, own_words)), -NAME - HINT),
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
