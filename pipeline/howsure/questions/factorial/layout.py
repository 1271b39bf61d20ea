"""Tidy rows to the settings and units of each experiment: one for each measure of each group."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from howsure.caveats import Caveat, FailedRuns
from howsure.columns.blocks import Labels
from howsure.errors import Advice, HowsureError, Remedy, Setting, quoted
from howsure.models.factorial.fit import Observations
from howsure.numerics.codes import renumbered, stable_order
from howsure.numerics.losses import Loss
from howsure.numerics.series import Floats, Integers
from howsure.questions.factorial.spec import FactorialKeys
from howsure.questions.losses import is_lopsided, is_too_much, lost_rows, unaccepted
from howsure.questions.sampled.goals import stated_claim
from howsure.read.headers import holds_versions
from howsure.spec.keys import Spec
from howsure.spec.run import SYSTEM
from howsure.units.tidy import TidyRows

#: A column with more levels is more likely a measurement than a factor.
MOST_LEVELS = 100
#: The fit keeps a matrix of settings by settings, and one of settings by blocks.
MOST_SETTINGS, MOST_SETTINGS_BY_BLOCKS = 1024, 20_000_000
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.ASCII)
_MAJOR_MINOR = re.compile(r"\d+(\.(0|[1-9]\d*))?")


class Blocks(NamedTuple):
    """What the units' blocks are: those of `block_by`, clusters that span settings, or a nested factor's levels."""

    key: Literal["block_by", "cluster_by", "factors"]
    name: str


@dataclass(frozen=True)
class Layout:
    #: Its position among the study's measures.
    measure: int
    group: Mapping[str, str]
    #: Each factor's, from low to high. A nested factor is not among them.
    levels: Mapping[str, tuple[str, ...]]
    #: A row for each setting, with the position of its level of each factor.
    settings: Integers
    #: For each setting.
    rows: Integers
    units: Observations
    blocks: Blocks | None
    caveats: tuple[Caveat, ...]


def layouts_of(rows: TidyRows) -> Iterator[Layout]:
    spec = rows.study.spec
    factors = {name: _low_to_high(spec, name, rows.labels[name]) for name in spec.own(FactorialKeys).factors}
    by_group = np.split(stable_order(rows.group_codes), np.cumsum(np.bincount(rows.group_codes))[:-1])
    for group, own in enumerate(by_group):
        for measure in range(len(spec.measure)):
            yield _Arranger(rows, factors, group, measure).layout(own)


def _low_to_high(spec: Spec, name: str, labels: Labels) -> Labels:
    """Numbers and versions rise. Other levels come as first seen, or as `run` lists them before it shuffles."""
    listed: Mapping[str, Sequence[str]] = {SYSTEM: list(spec.run.systems), **spec.run.parameters} if spec.run else {}
    places = np.array([float(level) if _NUMBER.fullmatch(level) else np.nan for level in labels.names])
    if np.isnan(places).any():
        known = {level: at for at, level in enumerate(listed.get(name, ()))}
        places = np.array([known.get(level, len(known)) for level in labels.names])
    elif _are_versions(name, labels.names):
        # 1.9 and 1.10 become 1 × 11 + 9 and 1 × 11 + 10.
        minors = [float(level.partition(".")[2] or 0) for level in labels.names]
        places = np.floor(places) * (max(minors) + 1) + minors
    order = np.argsort(places, kind="stable")
    return Labels(np.argsort(order)[labels.codes], [labels.names[at] for at in order])


def _are_versions(name: str, levels: Sequence[str]) -> bool:
    """The column's name says so, or 1.10 stands beside 1.9. Decimals are padded with zeros alike, or not at all."""
    if not all(map(_MAJOR_MINOR.fullmatch, levels)):
        return False
    minors = [level.partition(".")[2] for level in levels]
    has_tenth = any(len(minor) > 1 and minor.endswith("0") for minor in minors)
    return holds_versions(name) or (has_tenth and 1 in map(len, minors))


def _combinations(columns: Sequence[Integers]) -> Integers:
    """Numbers the rows' combinations from 0, in sorted order."""
    codes: Integers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = renumbered(codes * (int(column.max()) + 1) + column)[0]
    return codes


@dataclass(frozen=True)
class _Arranger:
    """Makes the layout of one measure of one group, or says why its rows have none."""

    rows: TidyRows
    factors: Mapping[str, Labels]
    group: int
    measure: int

    def layout(self, positions: Integers) -> Layout:
        is_lost = np.isnan(self.rows.values[self.measure][positions])
        kept = positions[~is_lost]
        values = self._values(kept)
        factors = {name: self._seen(name, kept) for name in self.factors}
        nested = self._nested(factors)
        factors = {name: labels for name, labels in factors.items() if name != nested}
        settings = _combinations([labels.codes for labels in factors.values()])
        if settings.max() >= MOST_SETTINGS:
            raise self._error("factors", f"there are over {MOST_SETTINGS:,} settings", "Use fewer factors or levels.")
        counts = np.bincount(settings)
        examples = np.zeros(len(counts), int)
        examples[settings] = np.arange(len(settings))
        losses = self._lost_rows(positions) if is_lost.any() else []
        blocks, codes = self._blocks(kept, settings, nested)
        if blocks and (codes.max() + 1) * len(counts) > MOST_SETTINGS_BY_BLOCKS:
            cause = f"the values of {quoted(blocks.name)} times the settings come to over {MOST_SETTINGS_BY_BLOCKS:,}"
            raise self._error(blocks.key, cause, "Use larger blocks, or fewer settings.")
        return Layout(
            measure=self.measure,
            group=self.rows.group_named(self.group),
            levels={name: tuple(labels.names) for name, labels in factors.items()},
            settings=np.column_stack([labels.codes[examples] for labels in factors.values()]),
            rows=counts,
            units=self._clustered(Observations(values, settings, codes), kept),
            blocks=blocks,
            caveats=(*losses, *self.rows.caveats(self.group, self.measure)),
        )

    def _error(self, key: str, cause: str, remedy: Remedy) -> HowsureError:
        group = ", ".join(self.rows.groups[self.group])
        return self.rows.study.error(key, f"{cause} in {quoted(group)}." if group else f"{cause}.", remedy)

    def _values(self, kept: Integers) -> Floats:
        spec, values = self.rows.study.spec, self.rows.values[self.measure][kept]
        name = quoted(spec.measure[self.measure].label)
        if not len(values):
            raise self._error("measure", f"there is no value of {name}", "Fill it in, or leave the group out.")
        if spec.measure[self.measure].is_share:
            remedy = Advice("Give each run's rate instead, or use ", Setting(statistic="mean"), " if rows are many.")
            raise self._error("measure", f"{name} holds only successes and failures", remedy)
        if np.ptp(values) == 0 and len(values) > 1:
            cause = f"there is no variation to explain: {name} is always {values[0]:g}"
            raise self._error("measure", cause, "Check the column, or measure more finely.")
        if spec.own(FactorialKeys).scale != "log":
            return values
        if values.min() <= 0:
            remedy = Advice("Remove ", Setting(scale="log"), ".")
            raise self._error("scale", f"{values.min():g} has no logarithm, and is a value of {name}", remedy)
        return np.log(values)

    def _seen(self, name: str, kept: Integers) -> Labels:
        codes, seen = renumbered(self.factors[name].codes[kept])
        if len(seen) > MOST_LEVELS:
            cause = f"{quoted(name)} has {len(seen):,} levels, where a factor may have {MOST_LEVELS}"
            raise self._error("factors", cause, "Check that it is a setting that you chose, and not a measurement.")
        levels = [self.factors[name].names[at] for at in seen]
        if len(levels) < 2:
            cause = f"{quoted(name)} has only the level {quoted(levels[0])}"
            raise self._error("factors", cause, "Measure it at another level, or remove it from the factors.")
        return Labels(codes, levels)

    def _nested(self, factors: Mapping[str, Labels]) -> str | None:
        """A factor whose every level occurs at only one level of another, as a batch comes from one supplier."""
        outer_of = {
            inner: outer
            for (inner, own), (outer, other) in permutations(factors.items(), 2)
            if len(own.names) > len(other.names) and _combinations([own.codes, other.codes]).max() < len(own.names)
        }
        if not outer_of:
            return None
        spec, inner = self.rows.study.spec, max(outer_of, key=lambda name: len(factors[name].names))
        cause = f"each {quoted(inner)} has only one {quoted(outer_of[inner])}"
        if len(outer_of) > 1 or spec.own(FactorialKeys).block_by or stated_claim(self.rows.study, self.measure):
            others, crossed = ([name for name in factors if name != one] for one in (outer_of[inner], inner))
            unblocked = Advice(" and no ", Setting(block_by=None)) if spec.own(FactorialKeys).block_by else ""
            remedy = Advice(
                *(f"To compare the values of {quoted(inner)}, use ", Setting(factors=others), ". To take them as"),
                *(" samples, use ", Setting(factors=crossed, cluster_by=inner), unblocked, "."),
            )
            raise self._error("factors", f"{cause}, so their effects cannot both be judged here", remedy)
        return inner

    def _blocks(self, kept: Integers, settings: Integers, nested: str | None) -> tuple[Blocks | None, Integers]:
        spec = self.rows.study.spec
        if nested:
            return Blocks("factors", nested), _combinations([self.factors[nested].codes[kept]])
        if block_by := spec.own(FactorialKeys).block_by:
            return Blocks("block_by", block_by), _combinations([self.rows.labels[block_by].codes[kept]])
        if self.rows.cluster:
            clusters = _combinations([self.rows.cluster.codes[kept]])
            if _combinations([clusters, settings]).max() > clusters.max():
                return Blocks("cluster_by", " and ".join(spec.cluster_by)), clusters
        return None, np.zeros(len(kept), np.int64)

    def _clustered(self, units: Observations, kept: Integers) -> Observations:
        """A cluster counts once. One that spans settings must be a block."""
        if self.rows.cluster is None:
            return units
        clusters = _combinations([self.rows.cluster.codes[kept]])
        parts = _combinations([clusters, units.blocks, units.settings])
        # Two numberings part the rows alike if they have as many combinations as each has values.
        is_each_a_block = _combinations([clusters, units.blocks]).max() == clusters.max() == units.blocks.max()
        if parts.max() > clusters.max() and not is_each_a_block:
            remedy = Advice(
                "If each cluster met several settings, remove ",
                Setting(block_by=None),
                " or name the cluster's column there. If the ids start again for each setting, add the factors to ",
                Setting(cluster_by=None),
                ".",
            )
            raise self._error("cluster_by", "a cluster has rows of several settings or blocks", remedy)
        return units.averaged(parts)

    def _lost_rows(self, positions: Integers) -> list[Caveat]:
        """Where one setting lost more than the rest, or all of them too many."""
        tally = self.rows.lost(self.group, self.measure)
        causes = unaccepted(self.rows.study.spec, self.measure, tally)
        if not causes:
            return []
        settings = _combinations([labels.codes[positions] for labels in self.factors.values()])
        is_lost = np.isnan(self.rows.values[self.measure][positions])
        totals, lost = np.bincount(settings), np.bincount(settings, is_lost)
        at = int(np.argmax(lost / totals))
        worst = Loss(int(lost[at]), int(totals[at]))
        whole = Loss(int(lost.sum()), len(positions))
        rest = whole.without(worst)
        failed = tally[FailedRuns.code] if FailedRuns.code in causes else 0
        if not (is_lopsided(worst, rest) or is_too_much(whole, failed)):
            return []
        row = positions[np.argmax(settings == at)]
        name = ", ".join(f"{factor}={labels.names[labels.codes[row]]}" for factor, labels in self.factors.items())
        return [lost_rows({name: worst, "the other settings": rest}, causes)]
