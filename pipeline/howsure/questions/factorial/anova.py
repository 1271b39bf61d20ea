"""An experiment as the book's analysis of variance, with type II sums of squares."""

import numpy as np

from howsure.models.anova import row, stratum
from howsure.models.factorial.fit import FactorialFit
from howsure.models.factorial.plots import PlotNoise
from howsure.models.factorial.terms import Term
from howsure.questions.factorial.experiment import Experiment
from howsure.results.anova import AnovaRow


def anova_of(experiment: Experiment) -> tuple[AnovaRow, ...]:
    """Empty where the errors are not the book's, so that the table cannot contradict the findings."""
    noise = experiment.noise
    if not experiment.study.spec.is_textbook or noise.has_own_spreads or noise.wander:
        return ()
    if isinstance(noise, PlotNoise):
        return _of_plots(experiment, noise)
    fit, blocks = experiment.fit, experiment.layout.blocks
    effects = [_term(experiment, term) for term in fit.design.kept]
    block_df = fit.incidence.shape[1] - 1
    if blocks and block_df:
        effects.insert(0, row("blocks", blocks.name, block_df, fit.block_squares))
    return (*stratum(effects, row("error", "error", fit.df, fit.residual_squares)), _total(fit))


def _of_plots(experiment: Experiment, noise: PlotNoise) -> tuple[AnovaRow, ...]:
    """Terms share an error if they have the same factors within the plots."""
    fit, units, blocks = experiment.fit, experiment.layout.units, experiment.layout.blocks
    assert blocks
    by_error: dict[str, list[Term]] = {}
    for term in fit.design.kept:
        within = [experiment.factors[at] for at in term if experiment.factors[at] not in experiment.between]
        by_error.setdefault(":".join([blocks.name, *within]), []).append(term)

    # The fit has one mean for each plot at each setting, where the book counts every repeat.
    _, cells, counts = np.unique(
        units.blocks * len(fit.counts) + units.settings, return_inverse=True, return_counts=True
    )
    repeats = float(counts.mean())
    rows = []
    for name in sorted(by_error, key=lambda name: name.count(":")):
        weights = fit.test_weights(by_error[name][0])
        df = noise.classical_df(weights)
        error = row("error", f"error ({name})", df, repeats * df * noise.mean_square(weights))
        rows += stratum([_term(experiment, term, repeats) for term in by_error[name]], error)
    if repeats == 1:
        return (*rows, _total(fit))
    deviations = units.values - (np.bincount(cells, units.values) / counts)[cells]
    of_repeats = row("error", "error (repeats)", len(cells) - len(counts), float(deviations @ deviations))
    # Whether the plots differ at all, as a nested factor's row asks. Unequal counts have no exact test.
    last = [rows.pop()] if counts.min() == counts.max() else []
    return (*rows, *stratum(last, of_repeats), _total(experiment.whole))


def _term(experiment: Experiment, term: Term, repeats: float = 1.0) -> AnovaRow:
    weights = experiment.fit.test_weights(term)
    squares = sum(experiment.fit.estimate(own) ** 2 for own in weights)
    return row("term", experiment.name(term), len(weights), repeats * squares)


def _total(fit: FactorialFit) -> AnovaRow:
    return row("total", "total", len(fit.residuals) - 1, fit.total_squares)
