"""A cap at a percentile, which is known only once every unit of every system is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from howsure.columns import Binding
from howsure.columns.ledger import Group
from howsure.errors import Advice, Setting, quoted
from howsure.numerics.samples import Samples
from howsure.numerics.series import Series
from howsure.units.accumulator import Accumulator, Key, Units


def capped_at_percentiles(
    binding: Binding, gathered: Mapping[Key, Accumulator], found: Mapping[Key, Samples]
) -> dict[Key, Samples]:
    """Those of `found` that have such a cap. Each group has its own."""
    pools: dict[tuple[int, Group], list[Key]] = {}
    for key in gathered:
        if binding.measures[key.measure].cap_quantile:
            pools.setdefault((key.measure, key.group), []).append(key)
    capped: dict[Key, Samples] = {}
    for (position, _), keys in pools.items():
        measure, values = binding.measures[position], np.concatenate([found[key].systems[0].values for key in keys])
        cap = float(np.quantile(values, measure.cap_quantile or 1.0))
        if cap == values.min() < values.max():
            cause = f"{measure.cap} of {quoted(measure.label)} is {cap:g}, so that cap would make every value the same."
            raise binding.study.error("measure", cause, Advice("Raise ", Setting(cap=None), ", or give it as a value."))
        capped |= {key: _capped(gathered[key], found[key], cap) for key in keys}
    return capped


def _capped(gathered: Accumulator, samples: Samples, cap: float) -> Samples:
    (sample,), again = samples.systems, Accumulator(1)
    companion = np.concatenate(gathered.kept_companions) if gathered.kept_companions else None
    again.take(Units([sample.values], companion, cap).summarised(0))
    (capped,) = again.finish((sample.name,)).systems
    assert isinstance(capped.units, Series)
    assert isinstance(sample.units, Series)
    return Samples((replace(capped, units=replace(capped.units, places=sample.units.places), rows=sample.rows),))
