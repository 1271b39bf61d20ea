"""Sentences about a factorial experiment."""

import math
from collections.abc import Sequence

from howsure.caveats import BackToBack, LostRows, NoReplicates
from howsure.report import numbers
from howsure.report.numbers import Scale
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.conclusions import open_question, why_withheld
from howsure.report.wording.methods import by_the_book
from howsure.report.wording.words import capitalised, group_label, joined, listed, plural, sentence
from howsure.results import Analysis
from howsure.results.factorial import FactorialModel, ModelTerm, SettingMean
from howsure.spec.dimensions import split_header

_MOST_NAMED = 3


def share(value: float) -> str:
    if 0 < value < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < value < 1 else f"{numbers.plain(100 * value, 3 if value > 0.99 else 2)}%"


def other_shares(model: FactorialModel) -> list[tuple[str, float]]:
    """Of the variation that no term explains."""
    blocks = model.block_by if model.has_plots and model.block_by else "blocks"
    return [(name, size) for name, size in ((blocks, model.block_share), ("noise", model.residual_share)) if size]


def value_scale(model: FactorialModel) -> Scale:
    values = [setting.value for setting in model.settings]
    smallest = min(filter(None, map(abs, values)), default=0.0)
    factor, suffix = numbers.readable_unit(model.unit, smallest)
    spread = max(values) - min(values)
    return Scale(factor, suffix, numbers.places_for(factor * max(min(smallest, spread), spread / 1000), 3))


def measure_name(model: FactorialModel) -> str:
    return split_header(model.measure)[0]


def title(model: FactorialModel) -> str:
    return ", ".join(filter(None, [group_label(model.group), measure_name(model)]))


def setting_name(setting: SettingMean) -> str:
    return ", ".join(f"{factor}={level}" for factor, level in setting.levels.items())


def largest_first(terms: Sequence[ModelTerm]) -> list[ModelTerm]:
    return sorted(terms, key=lambda term: -round(term.share, 12))


def _joined(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        return listed(names, _MOST_NAMED)
    return joined(names)


def _spoken(term: ModelTerm) -> str:
    """An alias that is as simple as the term itself is as likely to be the cause."""
    name = term.name if len(term.factors) == 1 else f"the interaction of {' and '.join(term.factors)}"
    rivals = [other for other in term.aliased if other.count(":") <= term.name.count(":")]
    return f"{name} (or {listed(rivals, 2, ' or ')}, which the data cannot tell from it)" if rivals else name


def _change(model: FactorialModel, start: float, end: float) -> str:
    if model.scale != "log":
        return value_scale(model)(end - start, signed=True)
    ratio = end / start
    return (
        f"×{numbers.plain(ratio, 3)}"
        if ratio >= 3
        else f"{'+' if ratio > 1 else ''}{numbers.plain(100 * (ratio - 1), 2)}%"
    )


def what_matters(model: FactorialModel) -> str:
    ranked, measure = largest_first(model.terms), measure_name(model)
    if not any(term.matters for term in ranked):
        return _nothing_shown(model, ranked[0])
    first, *others = (term for term in ranked if term.matters)
    start = sentence(f"{_spoken(first)} explains {share(first.share)} of the variation in {measure}").removesuffix(".")
    if not others:
        return f"{start}; nothing else is shown to matter." if len(ranked) > 1 else f"{start}."
    shares = [f"{_spoken(term)} ({share(term.share)})" for term in others]
    return f"{start}, followed by {_joined(shares)}."


def _nothing_shown(model: FactorialModel, largest: ModelTerm) -> str:
    seen = (
        f"{_spoken(largest)} has the largest share of the variation in {measure_name(model)} ({share(largest.share)})"
    )
    kinds = set(map(type, model.caveats))
    if LostRows in kinds:
        return f"Here {seen}, but too many rows were lost to be sure of any effect."
    if all(term.p_adjusted is None for term in model.terms):
        lack = "no replicates" if NoReplicates in kinds else "replicates that do not vary"
        return f"Here {seen}, but with {lack} no effect can be told from noise."
    return f"No factor is shown to matter: {seen}, which could be noise."


def interaction(model: FactorialModel, term: ModelTerm) -> str:
    """Where the effect of one factor is least and greatest. It is that of the factor with the fewest levels."""
    if len(term.factors) > 2:
        return f"How {term.factors[0]} and {term.factors[1]} interact depends on {_joined(term.factors[2:])}."
    varied, fixed = sorted(term.factors, key=lambda factor: len(model.levels[factor]))
    start = f"The effect of {varied} depends on {fixed}"
    means = {mean.levels if varied == term.factors[0] else mean.levels[::-1]: mean.value for mean in term.means}
    low, high = model.levels[varied][0], model.levels[varied][-1]
    pairs = {
        at: (means[low, at], means[high, at]) for at in model.levels[fixed] if {(low, at), (high, at)} <= means.keys()
    }
    if len(pairs) < 2:
        return f"{start}."
    measured = math.log if model.scale == "log" else float
    least, *_, most = sorted(pairs, key=lambda at: measured(pairs[at][1]) - measured(pairs[at][0]))
    return (
        f"{start}: going from {low} to {high} gives {_change(model, *pairs[least])} at {fixed}={least}, "
        f"but {_change(model, *pairs[most])} at {fixed}={most}."
    )


def interactions(model: FactorialModel) -> list[str]:
    return [interaction(model, term) for term in largest_first(model.terms) if term.matters and len(term.factors) > 1]


def best_setting(model: FactorialModel, confidence: str) -> list[str]:
    if model.better is None:
        return []
    first, rivals = model.settings[0], sum(bool(one.could_be_best) for one in model.settings) - 1
    named = f"{setting_name(first)} ({value_scale(model)(first.value)})"
    among = " of those measured" if len(model.settings) < math.prod(map(len, model.levels.values())) else ""
    if not rivals:
        sure = "The" if model.method == "exact" else f"With {confidence} confidence the"
        return [f"{sure} best setting{among} is {named}."]
    others = (
        "any other setting" if rivals > 1 and rivals + 1 == len(model.settings) else plural(rivals, "other setting")
    )
    return [f"The {model.better.removesuffix('r')}st value came from {named}, but {others} could be best."]


def reservations(models: Sequence[FactorialModel]) -> list[str]:
    """What a reader of the conclusion alone must still be told."""
    sentences = ["Effects compare geometric means, which can hide a long tail."] if models[0].scale == "log" else []
    if any(isinstance(caveat, BackToBack) for model in models for caveat in model.caveats):
        sentences.insert(0, "The settings were measured one after another, so drift could explain any difference.")
    return sentences


def of_model(model: FactorialModel, confidence: str) -> list[str]:
    return [what_matters(model), *interactions(model)[:1], *best_setting(model, confidence)]


def of_models(models: Sequence[FactorialModel]) -> str:
    leaders: dict[str, list[str]] = {}
    withheld = []
    for model in models:
        if LostRows in map(type, model.caveats):
            withheld.append(title(model))
            continue
        leader = next((_spoken(term) for term in largest_first(model.terms) if term.matters), "")
        leaders.setdefault(leader, []).append(title(model))
    silent = leaders.pop("", [])
    clauses = [f"{leader} for {listed(titles, 3, '; ')}" for leader, titles in leaders.items()]
    sentences = [f"What matters most is {_joined(clauses)}."] if clauses else []
    if silent:
        sentences.append(f"No factor is shown to matter for {listed(silent, 3, '; ')}.")
    if withheld:
        sentences.append(f"Too many rows were lost to be sure of any effect for {listed(withheld, 3, '; ')}.")
    return " ".join(sentences)


def of_effect(presenter: FindingPresenter, where: str = "") -> str:
    (interval, scale), finding = presenter.leading, presenter.finding
    start = f"{capitalised(presenter.subject)}{where} is {scale(interval.value, True)}"
    if finding.effect.method == "none":
        return f"{start}, with no interval."
    heading = presenter.interval_heading(presenter.analysis.confidence)
    bounds = f"{start} ({heading} {scale.span(interval.low, interval.high, True)})"
    if reason := why_withheld(presenter):
        return f"{bounds}, but no conclusion can be drawn, because {reason}."
    if not finding.has_stated_claim:
        return f"{bounds}."
    if presenter.outcome == HOLDS_ALONE:
        return f"{bounds}. {open_question(presenter)}"
    ruling = {"good": "holds", "bad": "fails"}.get(presenter.outcome.tone, "is open")
    return f"{bounds}, so the claim that it {presenter.claimed} {ruling}."


def plan_sentence(effects: Sequence[FindingPresenter], model: FactorialModel) -> str:
    """About the effect that is known least well."""
    if model.method == "exact":
        return "The values are exact, so no more are needed."
    widest = max(effects, key=lambda one: one.finding.plan.half_width or math.inf)
    plan, count, (interval, scale) = widest.finding.plan, widest.finding.count, widest.leading
    if interval.low is None or interval.high is None:
        return "Measure every setting again, finely enough to see the noise. A plan needs to know how large it is."
    if plan.target is None:
        reach = scale.rough((interval.high - interval.low) / 2)
        return f"With {plural(count, 'replicate')} of each setting, every effect is known to ±{reach}."
    target = f"{numbers.plain(100 * plan.target_share)}%" if plan.target_share else scale.rough(plan.target, 4)
    if plan.met:
        return f"Every effect is known to ±{target}, as asked."
    if plan.n is None:
        return f"More of the same would not give ±{target}. Measure the settings in turns, or ask for less."
    needed = max(one.finding.plan.n or 0 for one in effects)
    replicates = f"about {needed:,} replicates of each setting, {needed - count:,} more than now"
    return f"To know every effect to ±{target} takes {replicates}."


def method_sentences(analysis: Analysis, models: Sequence[FactorialModel]) -> list[str]:
    first, terms = models[0], sum(len(model.terms) for model in models)
    methods = " or ".join(dict.fromkeys(model.method for model in models if model.method != "none"))
    sentences = [f"Method: {methods or 'least squares'}; shares are type II sums of squares."]
    if first.scale == "log":
        sentences.append("The fit is to the logarithms, so the shares are of those, and means are geometric.")
    if first.interactions < len(first.levels):
        larger = "Interactions" if first.interactions == 1 else f"Interactions of over {first.interactions} factors"
        sentences.append(f"{larger} are taken to be absent, and count as noise.")
    if analysis.cluster_by:
        sentences.append(f"Rows with the same {', '.join(analysis.cluster_by)} and setting count once.")
    if plotted := next((model for model in models if model.has_plots), None):
        sentences.append(_of_plots(plotted))
    if terms > 1 and methods and analysis.multiplicity != "none":
        sentences.append(f"Intervals and p-values are adjusted so that those of all {terms:,} terms hold together.")
    return sentences + by_the_book(analysis)


def _of_plots(model: FactorialModel) -> str:
    judged = f"effect is judged by how it varies from one {model.block_by} to another."
    if not model.between:
        return f"Each {judged}"
    return f"Each {model.block_by} has only one {_joined(model.between)}, and counts as one sample: every {judged}"
