"""Fits one experiment, and chooses the errors that its data can bear."""

import math

from howsure.caveats import (
    BackToBack,
    Caveat,
    EmptyCells,
    NoReplicates,
    NotIndependent,
    NoVariation,
    RepeatsAveraged,
    UnequalSpreads,
    Wanders,
)
from howsure.errors import Advice, Setting
from howsure.intervals.pivots import Pivot
from howsure.models.factorial.contrast import Contrast
from howsure.models.factorial.drift import Halves, Wander, stretches_differ, stretches_of
from howsure.models.factorial.fit import FactorialFit
from howsure.models.factorial.noise import FactorialNoise, own_spreads, spreads_surely_differ
from howsure.models.factorial.plots import PlotNoise, Plots, Strata, factors_between, plots_of
from howsure.models.factorial.terms import Term, highest_order
from howsure.numerics.reference import STUDENT
from howsure.numerics.series import Floats, Integers
from howsure.questions.factorial.layout import Layout
from howsure.questions.factorial.spec import FactorialKeys
from howsure.spec.study import Study


class Experiment:
    """One measure of one group, fitted. Its caveats grow as its errors are chosen."""

    def __init__(self, study: Study, layout: Layout) -> None:
        self.study, self.layout, self.measure = study, layout, study.spec.measure[layout.measure]
        self.keys, self.factors = study.spec.own(FactorialKeys), list(layout.levels)
        self.is_log, self.sizes = self.keys.scale == "log", list(map(len, layout.levels.values()))
        self.order = self._order()
        self.caveats: list[Caveat] = list(layout.caveats)
        #: The factors that never change within a block.
        self.between: list[str] = []
        if layout.blocks:
            self.between = [self.factors[at] for at in factors_between(layout.units, layout.settings)]
        self.plots = self._plots()
        self.fit = FactorialFit(self.plots.units if self.plots else layout.units, layout.settings, self.order)
        self.noise = PlotNoise(self.fit, self.plots.pools) if self.plots else self._noise_of_units()
        #: The variation is shared out in this one. With plots, it holds what varies within a plot's setting too.
        self.whole = FactorialFit(layout.units.unblocked(), layout.settings, self.order) if self.plots else self.fit
        self.strata = Strata(self.fit.block_squares, 0, self.fit.residual_squares, self.fit.df)
        if self.plots:
            self.strata = Strata.of(self.whole, FactorialFit(layout.units, layout.settings, self.order))
        self._require_factors_within_blocks()
        self.is_exact = bool(self.measure.exact) and not self.fit.residual_squares
        self.has_errors = self.is_exact or self.fit.residual_squares > 0
        if not self.has_errors:
            self.caveats.append(NoVariation() if self.fit.df else NoReplicates())
        elif study.spec.is_textbook and self._spreads_mislead_the_book():
            self.caveats.append(UnequalSpreads())
        if len(layout.settings) < math.prod(self.sizes):
            self.caveats.append(EmptyCells(measured=len(layout.settings), possible=math.prod(self.sizes)))

    def _order(self) -> int:
        most, asked = highest_order(self.sizes), self.keys.interactions
        if asked and min(asked, len(self.sizes)) > most:
            remedy = Advice("Use ", Setting(interactions=str(most)), ".")
            raise self.study.error("interactions", "the model would have too many terms.", remedy)
        return min(asked or most, most)

    def _plots(self) -> Plots | None:
        """Blocks are plots if a factor changes only between them, or if they are the clusters that were sampled."""
        layout = self.layout
        if layout.blocks is None or not (self.between or layout.blocks.key == "cluster_by"):
            return None
        return plots_of(layout.units, layout.settings, is_classical=self.study.spec.is_textbook)

    def _noise_of_units(self) -> FactorialNoise:
        if not self.fit.residual_squares:
            return FactorialNoise(self.fit)
        # This may average the repeats, and so replace the fit.
        wander = self._allow_for_order()
        is_pooled = self.study.spec.is_textbook or not self.fit.residual_squares
        return FactorialNoise(self.fit, None if is_pooled else own_spreads(self.fit), wander)

    def _spreads_mislead_the_book(self) -> bool:
        if self.plots is None:
            return spreads_surely_differ(self.fit)
        return self.plots.hides_unequal_spreads or any(map(self._needs_sphericity, self.fit.design.kept))

    def _needs_sphericity(self, term: Term) -> bool:
        """The book shows that it matters, and the correction of Greenhouse and Geisser would not."""
        weights = self.fit.test_weights(term)
        by_the_book = self.p_value(weights)
        return by_the_book is not None and by_the_book < 1 - self.study.spec.level <= self.noise.p_value(weights)

    def _require_factors_within_blocks(self) -> None:
        blocks = self.layout.blocks
        for term, carriers in self.fit.design.aliases.items():
            if blocks and len(term) == 1 and not carriers:
                factor = self.name(term)
                cause = (
                    f"{factor} never changes within a {blocks.name}, and its effect cannot be told from theirs "
                    f"without two or more at each level, most of them measured at every setting."
                )
                others = [name for name in self.study.spec.own(FactorialKeys).factors if name != factor]
                each = Advice("analyse each level by itself with ", Setting(factors=others, for_each=factor))
                way = each if others else Advice("remove ", Setting(**{blocks.key: None}))
                raise self.study.error(blocks.key, cause, Advice("Measure more of them, or ", way, "."))

    def _allow_for_order(self) -> Wander | None:
        """Settings that take turns share any drift. Those measured in stretches do not."""
        spec, units = self.study.spec, self.fit.units
        if not (spec.check_dependence and spec.is_ordered):
            return None
        stretches = stretches_of(units)
        count = int(stretches[-1]) + 1
        has_turns = count >= 2 * len(self.layout.settings)
        # Stretches this short on average come about by chance when the order is shuffled.
        shortest = 3 if has_turns and not self.layout.blocks else 2
        if len(stretches) < shortest * count:
            return None
        halves = Halves(self.fit, stretches)
        is_dependent = halves.show_dependence()
        averaged = FactorialFit(units.averaged(stretches), self.layout.settings, self.order) if has_turns else None
        is_dependent = is_dependent or (averaged is not None and stretches_differ(self.fit, averaged))
        if not spec.widens_for_dependence:
            # The book's tables are sorted by setting, so that alone is no cause for doubt.
            self.caveats += [NotIndependent()] if is_dependent else []
            return None
        if averaged is None:
            self.caveats.append(Wanders() if is_dependent else BackToBack())
            return halves.wander() if is_dependent else None
        if is_dependent:
            self.fit = averaged
            self.caveats.append(RepeatsAveraged())
        return None

    @property
    def method(self) -> str:
        if not self.has_errors:
            return "none"
        if self.is_exact:
            return "exact"
        return "least squares, with a spread for each setting" if self.noise.has_own_spreads else "least squares"

    @property
    def replicates(self) -> int:
        return int(self.counts.min())

    @property
    def counts(self) -> Integers:
        """Of each setting's units."""
        return self.plots.counts if self.plots else self.fit.counts

    @property
    def nested(self) -> str | None:
        blocks = self.layout.blocks
        return blocks.name if blocks and blocks.key == "factors" else None

    @property
    def term_count(self) -> int:
        return len(self.fit.design.kept) + bool(self.nested)

    def name(self, term: Term) -> str:
        return ":".join(self.factors[at] for at in term)

    def aliases(self, term: Term) -> list[Term]:
        return [other for other, carriers in self.fit.design.aliases.items() if term in carriers]

    def in_units(self, value: float) -> float:
        return math.exp(value) if self.is_log else float(value)

    def contrast(self, weights: Floats) -> Contrast:
        if self.has_errors and self.noise.can_judge(weights[None]):
            return Contrast(self.noise.pivot(weights), self.method, self.is_log)
        return Contrast(Pivot(self.fit.estimate(weights), math.inf, math.inf, 1, STUDENT), "none", self.is_log)

    def p_value(self, weights: Floats) -> float | None:
        noise = self.noise
        if not (self.has_errors and noise.can_judge(weights)):
            return None
        if isinstance(noise, PlotNoise) and self.study.spec.is_textbook and not noise.has_own_spreads:
            return noise.classical_p_value(weights)
        return noise.p_value(weights)

    def overall_p_value(self) -> float | None:
        """That no term matters. With plots the terms have unlike errors, and the book has no such test."""
        weights = self.fit.test_weights(None)
        return self.noise.p_value(weights) if self.has_errors and self.noise.can_judge(weights) else None
