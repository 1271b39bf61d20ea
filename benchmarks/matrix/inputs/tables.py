"""Simulated tables. The measure is `x`, and where two systems are compared they are `old` and `new`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

SYSTEMS = ("old", "new")
FACES = ("one", "two", "three", "four", "five", "six")
COMMITS = 200


def _times(random: Generator, levels: np.ndarray) -> np.ndarray:
    return (levels * random.lognormal(0, 0.1, levels.shape)).round(5)


def _labels(prefix: str, codes: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(codes).cast(pa.string()), "")


def _two_systems(random: Generator, is_new: np.ndarray, levels: np.ndarray | float = 100, **others) -> pa.Table:
    system = pa.array(SYSTEMS).take(is_new)
    return pa.table({**others, "system": system, "x": _times(random, levels * (1 + 0.02 * is_new))})


def runs(rows: int, random: Generator, first: int = 0) -> pa.Table:
    """With two columns that a plain comparison does not use."""
    is_new = random.permutation(rows) % 2
    return _two_systems(random, is_new, id=first + np.arange(rows), load=random.integers(1, 1000, rows))


def with_unused_columns(rows: int, random: Generator) -> pa.Table:
    table = runs(rows, random).append_column("request", _labels("request-", random.integers(1 << 40, size=rows)))
    for number in range(8):
        table = table.append_column(f"counter_{number}", pa.array(random.random(rows)))
    return table


def wide(rows: int, random: Generator) -> pa.Table:
    levels = random.uniform(50, 150, rows)
    return pa.table({"old": _times(random, levels), "new": _times(random, levels * 1.02)})


def shuffled_pairs(pairs: int, random: Generator) -> pa.Table:
    key, is_new = np.divmod(random.permutation(2 * pairs), 2)
    return _two_systems(random, is_new, random.uniform(50, 150, pairs)[key], id=key)


def clusters(rows: int, random: Generator) -> pa.Table:
    user = random.permutation(rows) // 10
    return _two_systems(random, user % 2, random.uniform(50, 150, rows)[user], user=user)


def users(rows: int, random: Generator) -> pa.Table:
    earlier, orders = _times(random, np.full(rows, 50)), random.integers(1, 6, rows)
    region = _labels("region-", random.integers(10, size=rows))
    is_new = random.permutation(rows) % 2
    return _two_systems(random, is_new, earlier * orders, region=region, orders=orders, earlier=earlier)


def classified(rows: int, random: Generator) -> pa.Table:
    """Each row has its true `label`, a `score`, and the label that was predicted as `x`."""
    is_new, label = random.permutation(rows) % 2, (random.random(rows) < 0.2).astype(np.int8)
    score = (random.normal(size=rows) + label * (1.5 + 0.1 * is_new)).round(5)
    columns = {"system": pa.array(SYSTEMS).take(is_new), "label": label, "score": score}
    return pa.table(columns | {"x": (score > 1).astype(np.int8)})


def suite(groups: int, random: Generator, rows_each: int = 20) -> pa.Table:
    index = np.arange(groups * rows_each)
    group = index // rows_each
    return _two_systems(random, index % 2, random.uniform(10, 500, groups)[group], bench=_labels("bench-", group))


def as_outcomes(table: pa.Table, random: Generator) -> pa.Table:
    chance = np.where(pc.equal(table["system"], "new"), 0.32, 0.3)
    return table.drop_columns("x").append_column("x", pa.array(random.binomial(1, chance)))


def contest(systems: int, questions: int, random: Generator) -> pa.Table:
    question, system = np.divmod(np.arange(systems * questions), systems)
    levels = random.uniform(50, 150, questions)[question] * random.uniform(1, 1.2, systems)[system]
    return pa.table({"id": question, "system": _labels("model-", system), "x": _times(random, levels)})


def factors(rows: int, random: Generator) -> pa.Table:
    """Four factors of two levels, in every combination and in random order."""
    setting = random.permutation(rows)
    high = {name: (setting >> bit) & 1 for bit, name in enumerate("abcd")}
    levels = 100 + 8 * high["a"] + 3 * high["b"] + 2 * high["a"] * high["c"]
    return pa.table({name: _labels("level-", own) for name, own in high.items()} | {"x": _times(random, levels)})


def scaling(rows: int, random: Generator) -> pa.Table:
    n = 2 ** (4 + random.permutation(rows) % 10)
    return pa.table({"n": n, "x": _times(random, n**1.2)})


def throws(rows: int, random: Generator) -> pa.Table:
    return pa.table({"face": pa.array(FACES).take(random.integers(len(FACES), size=rows))})


def series(benchmarks: int, random: Generator) -> np.ndarray:
    """A row for each commit and a column for each benchmark. About one benchmark in five has a step."""
    is_after = np.arange(COMMITS)[:, None] >= random.integers(10, COMMITS - 10, benchmarks)
    steps = random.choice([1, 1.3], benchmarks, p=[0.8, 0.2])
    return _times(random, random.uniform(10, 500, benchmarks) * np.where(is_after, steps, 1))


def history(benchmarks: int, random: Generator) -> pa.Table:
    commit, bench = np.divmod(np.arange(COMMITS * benchmarks), benchmarks)
    values = series(benchmarks, random).ravel()
    return pa.table({"commit": _labels("c", commit), "bench": _labels("bench-", bench), "x": values})
