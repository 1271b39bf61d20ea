"""Fits each experiment, and gives a finding for each effect and a model that holds its terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from howsure.caveats import Aliased, Caveat, Multiplies
from howsure.models.factorial.terms import Term
from howsure.numerics.series import Floats
from howsure.questions.factorial.anova import anova_of
from howsure.questions.factorial.experiment import Experiment
from howsure.questions.factorial.layout import layouts_of
from howsure.questions.factorial.planning import accuracy_goals, plan_of
from howsure.questions.family import Allowance, equal_share
from howsure.questions.judging import Judge
from howsure.questions.question import Question
from howsure.questions.sampled.goals import stated_claim
from howsure.results import Analysis, Claim, Finding, System
from howsure.results.factorial import FactorialModel, LevelMean, ModelTerm, SettingMean
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    experiments = [Experiment(measurements.study, layout) for layout in layouts_of(measurements)]
    terms = sum(experiment.term_count for experiment in experiments)
    judged = [JudgedExperiment(experiment, terms) for experiment in experiments]
    analysis = question.analysis(measurements, [finding for one in judged for finding in one.findings()])
    # Nobody claims that every term matters.
    verdict = analysis.verdict if measurements.study.spec.states_hypothesis else None
    return replace(analysis, verdict=verdict, models=tuple(one.model() for one in judged))


_DIFFERENT = Claim(0.0, 0.0, excludes_point=True, stated=False)
#: Over this ratio between settings, an interaction may be no more than two factors multiplying.
_WIDE_RANGE = 3


class _Effect(NamedTuple):
    kind: str
    name: str
    weights: Floats
    systems: tuple[System, ...]


class JudgedExperiment:
    """An experiment as findings and a model. `terms` is how many share the error rate, in the whole study."""

    def __init__(self, experiment: Experiment, terms: int) -> None:
        self._experiment, self._fit, self._spec = experiment, experiment.fit, experiment.study.spec
        self._terms, self._alpha = terms, 1 - self._spec.level
        claim = stated_claim(experiment.study, experiment.layout.measure)
        # The rules allow only `different`, which means the same on either scale.
        self._claim = replace(claim, relative=experiment.is_log) if claim else None
        self._goals = accuracy_goals(experiment)
        self._has_lost_rows = any(caveat.withholds_support for caveat in experiment.caveats)
        self._require_claimed_factors()

    def _require_claimed_factors(self) -> None:
        for term in self._fit.design.aliases:
            if self._claim and len(term) == 1:
                cause = f"{self._experiment.name(term)} changes only with other factors, so it cannot be judged."
                raise self._experiment.study.error("factors", cause, "Vary it by itself, or remove it.")

    def _allowance(self, effects: int = 1) -> Allowance:
        return equal_share(self._spec, self._terms * effects)

    def findings(self) -> list[Finding]:
        findings = []
        for term in self._fit.design.kept:
            effects = list(self._effects(term))
            findings += [self._finding(term, effect, self._allowance(len(effects))) for effect in effects]
        return findings

    def _is_two_level(self, term: Term) -> bool:
        return all(self._experiment.sizes[at] == 2 for at in term)

    def _effects(self, term: Term) -> Iterator[_Effect]:
        """A factor with more than two levels has one for each level after its first."""
        experiment, name = self._experiment, self._experiment.name(term)
        if len(term) > 1:
            if self._is_two_level(term):
                mean = experiment.in_units(self._fit.mean)
                whole = System("all settings", experiment.replicates, int(experiment.layout.rows.sum()), mean)
                yield _Effect("term", name, self._fit.effect_weights(term), (whole,))
            return
        levels = experiment.layout.settings[:, term[0]]
        weights, means = self._fit.mean_weights(term), self._fit.means(term)
        # Any one setting at a level has that level's weights and mean.
        examples = np.unique(levels, return_index=True)[1]
        rows = np.bincount(levels, experiment.layout.rows)
        first, *others = (
            System(level, experiment.replicates, int(count), experiment.in_units(means[example]))
            for level, count, example in zip(experiment.layout.levels[name], rows, examples, strict=True)
        )
        for other, example in zip(others, examples[1:], strict=True):
            kind, label = ("term", name) if len(others) == 1 else ("level", f"{name}={other.name}")
            yield _Effect(kind, label, weights[example] - weights[examples[0]], (first, other))

    def _finding(self, term: Term, effect: _Effect, allowance: Allowance) -> Finding:
        experiment, contrast = self._experiment, self._experiment.contrast(effect.weights)
        usual = _DIFFERENT if effect.kind == "term" else None
        claim = self._claim if self._claim and len(term) == 1 else usual
        judge = Judge(contrast, claim, self._spec.level, experiment.is_log, caveats=experiment.caveats)
        finding = judge.finding(allowance, effect.kind, experiment.measure, experiment.layout.group)
        caveats = list(experiment.caveats)
        if aliases := tuple(map(experiment.name, experiment.aliases(term))):
            caveats.append(Aliased(terms=aliases))
        return replace(
            finding,
            name=effect.name,
            systems=effect.systems,
            plan=plan_of(experiment, contrast, self._goals, allowance.alpha / 2),
            caveats=tuple(caveats),
        )

    def model(self) -> FactorialModel:
        experiment, fit = self._experiment, self._fit
        terms = (*map(self._term, fit.design.kept), *self._nested_term())
        blocks, strata = experiment.layout.blocks, experiment.strata
        return FactorialModel(
            kind="factorial",
            measure=experiment.measure.label,
            group=experiment.layout.group,
            p_value=experiment.overall_p_value(),
            method=experiment.method,
            unit=experiment.measure.unit,
            better=experiment.measure.better,
            scale=experiment.keys.scale or "linear",
            block_by=blocks.name if blocks else None,
            between=tuple(experiment.between),
            has_plots=experiment.plots is not None,
            levels=experiment.layout.levels,
            interactions=experiment.order,
            terms=terms,
            aliased=tuple(map(experiment.name, fit.design.aliases)),
            block_share=self._share(strata.plot_squares) if blocks and not experiment.nested else 0.0,
            residual_share=self._share(strata.residual_squares),
            residual_df=strata.residual_df,
            anova=() if self._has_lost_rows else anova_of(experiment),
            settings=self._settings,
            caveats=(*experiment.caveats, *self._scale_advice(terms)),
        )

    def _share(self, squares: float) -> float:
        total = self._experiment.whole.total_squares
        return min(squares / total, 1.0) if total else 0.0

    def _adjusted(self, p_value: float | None) -> float | None:
        if p_value is None or self._has_lost_rows:
            return None
        return min(p_value * self._allowance().p_factor, 1.0)

    def _nested_term(self) -> Iterator[ModelTerm]:
        """Its levels are samples, so it has a share and a test, but no effects."""
        if name := self._experiment.nested:
            strata = self._experiment.strata
            adjusted = self._adjusted(strata.p_value)
            yield ModelTerm(
                name=name,
                factors=(name,),
                df=strata.plot_df,
                share=self._share(strata.plot_squares),
                p_value=strata.p_value,
                p_adjusted=adjusted,
                matters=adjusted is not None and adjusted < self._alpha,
                aliased=(),
                means=(),
            )

    def _term(self, term: Term) -> ModelTerm:
        experiment, weights = self._experiment, self._fit.test_weights(term)
        p_value = deciding = experiment.p_value(weights)
        if self._is_two_level(term):
            # So that whether it matters agrees with its effect's interval.
            deciding = experiment.p_value(self._fit.effect_weights(term)[None])
        adjusted, whole = self._adjusted(deciding), experiment.whole
        parts = weights if whole is self._fit else whole.test_weights(term)
        return ModelTerm(
            name=experiment.name(term),
            factors=tuple(experiment.factors[at] for at in term),
            df=len(weights),
            share=self._share(sum(whole.estimate(own) ** 2 for own in parts)),
            p_value=p_value,
            p_adjusted=adjusted,
            matters=adjusted is not None and adjusted < self._alpha,
            aliased=tuple(map(experiment.name, experiment.aliases(term))),
            means=self._means(term) if len(term) <= 2 else (),
        )

    def _means(self, term: Term) -> tuple[LevelMean, ...]:
        means, names = self._fit.means(term), self._level_names
        examples = np.unique(self._experiment.layout.settings[:, term], axis=0, return_index=True)[1]
        return tuple(
            LevelMean(tuple(names[example][at] for at in term), self._experiment.in_units(means[example]))
            for example in examples
        )

    @cached_property
    def _level_names(self) -> list[list[str]]:
        """For each setting."""
        layout = self._experiment.layout
        return [[names[at] for names, at in zip(layout.levels.values(), own, strict=True)] for own in layout.settings]

    @cached_property
    def _settings(self) -> tuple[SettingMean, ...]:
        experiment, better = self._experiment, self._experiment.measure.better
        sign = 1 if better == "higher" else -1
        contenders: Sequence[bool | None] = [True if better else None] * len(self._level_names)
        if better and experiment.has_errors and not self._has_lost_rows:
            contenders = experiment.noise.could_be_best(sign, self._alpha)
        settings = [
            SettingMean(dict(zip(experiment.factors, names, strict=True)), int(n), experiment.in_units(value), could)
            for names, n, value, could in zip(
                self._level_names, experiment.counts, self._fit.fitted, contenders, strict=True
            )
        ]
        return tuple(sorted(settings, key=lambda setting: -sign * setting.value) if better else settings)

    def _scale_advice(self, terms: Sequence[ModelTerm]) -> list[Caveat]:
        values = self._fit.fitted
        if self._experiment.is_log or self._fit.units.values.min() <= 0 or values.max() < _WIDE_RANGE * values.min():
            return []
        return [Multiplies()] if any(term.matters and len(term.factors) > 1 for term in terms) else []
