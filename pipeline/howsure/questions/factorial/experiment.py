"""Fits one experiment, and chooses the errors that its data can bear."""

import math

from howsure.caveats import BackToBack, Caveat, EmptyCells, NoReplicates, NoVariation, RepeatsAveraged, Wanders
from howsure.errors import Advice, Setting
from howsure.questions.factorial.keys import FactorialKeys
from howsure.questions.factorial.layout import Layout
from howsure.spec.study import Study
from howsure.stats.factorial.contrast import Contrast
from howsure.stats.factorial.drift import Halves, Wander, stretches_differ, stretches_of
from howsure.stats.factorial.fit import Fit
from howsure.stats.factorial.noise import Noise, own_spreads
from howsure.stats.factorial.terms import Term, highest_order
from howsure.stats.methods.pivots import Pivot
from howsure.stats.reference import STUDENT
from howsure.stats.series import Floats


class Experiment:
    def __init__(self, study: Study, layout: Layout) -> None:
        self.study, self.layout, self.measure = study, layout, study.spec.measure[layout.measure]
        self.keys, self.factors = study.spec.own(FactorialKeys), list(layout.levels)
        self.is_log, self.sizes = self.keys.scale == "log", list(map(len, layout.levels.values()))
        self.order = self._order()
        self.fit = Fit(layout.units, layout.settings, self.order)
        self.caveats: list[Caveat] = list(layout.caveats)
        self._require_factors_within_blocks()
        is_plain = study.spec.method == "textbook" or not self.fit.residual_squares
        wander = None if is_plain else self._allow_for_order()
        is_plain |= not self.fit.residual_squares
        self.noise = Noise(self.fit, None if is_plain else own_spreads(self.fit), wander)
        self.is_exact = bool(self.measure.exact) and not self.fit.residual_squares
        self.has_errors = self.is_exact or self.fit.residual_squares > 0
        if not self.has_errors:
            self.caveats.append(NoVariation() if self.fit.df else NoReplicates())
        if len(layout.settings) < math.prod(self.sizes):
            self.caveats.append(EmptyCells(measured=len(layout.settings), possible=math.prod(self.sizes)))

    def _order(self) -> int:
        most, asked = highest_order(self.sizes), self.keys.interactions
        if asked and min(asked, len(self.sizes)) > most:
            remedy = Advice("Use ", Setting(interactions=str(most)), ".")
            raise self.study.error("interactions", "the model would have too many terms.", remedy)
        return min(asked or most, most)

    def _require_factors_within_blocks(self) -> None:
        for term, carriers in self.fit.design.aliases.items():
            if len(term) == 1 and not carriers:
                cause = f"{self.name(term)} never changes within a block, so its effect cannot be told from theirs."
                remedy = Advice(
                    "Remove ", Setting(block_by=None), ", or analyse each level with ", Setting(for_each=None), "."
                )
                raise self.study.error("block_by", cause, remedy)

    def _allow_for_order(self) -> Wander | None:
        """Settings that take turns share any drift. Those measured in stretches do not."""
        spec, units = self.study.spec, self.fit.units
        if not (spec.check_dependence and spec.is_ordered):
            return None
        stretches = stretches_of(units)
        count = int(stretches[-1]) + 1
        has_turns = count >= 2 * len(self.layout.settings)
        if 2 * count > len(stretches) or (has_turns and 3 * count > len(stretches) and not self.keys.block_by):
            return None
        halves = Halves(self.fit, stretches)
        is_dependent = halves.show_dependence()
        if not has_turns:
            self.caveats.append(Wanders() if is_dependent else BackToBack())
            return halves.wander() if is_dependent else None
        averaged = Fit(units.averaged(stretches), self.layout.settings, self.order)
        if is_dependent or stretches_differ(self.fit, averaged):
            self.fit = averaged
            self.caveats.append(RepeatsAveraged())
        return None

    @property
    def method(self) -> str:
        if not self.has_errors:
            return "none"
        if self.is_exact:
            return "exact"
        return "least squares, with a spread for each setting" if self.noise.spreads else "least squares"

    @property
    def replicates(self) -> int:
        return int(self.fit.counts.min())

    def name(self, term: Term) -> str:
        return ":".join(self.factors[at] for at in term)

    def aliases(self, term: Term) -> list[Term]:
        return [other for other, carriers in self.fit.design.aliases.items() if term in carriers]

    def in_units(self, value: float) -> float:
        return math.exp(value) if self.is_log else float(value)

    def contrast(self, weights: Floats) -> Contrast:
        if self.has_errors:
            return Contrast(self.noise.pivot(weights), self.method, self.is_log)
        return Contrast(Pivot(self.fit.estimate(weights), math.inf, math.inf, 1, STUDENT), self.method, self.is_log)

    def p_value(self, weights: Floats) -> float | None:
        return self.noise.p_value(weights) if self.has_errors else None
