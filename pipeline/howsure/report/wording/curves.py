"""The words of curves: who leads and where that changes, and what each curve does."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from howsure import statistics
from howsure.caveats import OneValue
from howsure.report import numbers
from howsure.report.curves import Panel
from howsure.report.wording.words import capitalised, joined, listed, plural, sentence, system_name
from howsure.results.curves import Curve, Lead

#: More than this many of anything are counted, and not told one by one.
MOST_TOLD = 3
_VERBS = {
    "rises": ("rises", "rise"),
    "falls": ("falls", "fall"),
    "peaks": ("peaks", "peak"),
    "dips": ("is lowest", "are lowest"),
    "flat": ("shows no sure change", "show no sure change"),
    "uneven": ("goes up and down", "go up and down"),
    "unknown": ("has too few points for a curve", "have too few points for a curve"),
}


def conclusion(by_measure: Sequence[Sequence[Panel]]) -> list[str]:
    panels = [panel for own in by_measure for panel in own]
    if len(panels) == 1:
        return [*about(panels[0]), *_how_sure(panels)]
    sentences = [text for own in by_measure[:MOST_TOLD] for text in _of_measure(own, len(panels) <= MOST_TOLD)]
    if len(by_measure) > MOST_TOLD:
        sentences.append(f"The tables have {plural(len(by_measure) - MOST_TOLD, 'more measure')}.")
    return [*sentences, *_how_sure(panels)]


def about(panel: Panel) -> list[str]:
    """All that there is to say of one panel."""
    return [*_lead_sentences(panel), *_gaps(panel), _shape_sentence(panel)]


def _of_measure(panels: Sequence[Panel], has_room: bool) -> list[str]:
    if has_room or len(panels) == 1:
        briefs = [(one.group, [*_lead_sentences(one), *_gaps(one)] or [_shape_sentence(one)]) for one in panels]
        return [f"{group}: {' '.join(said)}" if group else " ".join(said) for group, said in briefs]
    if any(panel.leads for panel in panels):
        return _leads_of_groups(panels)
    curves = {panel.group: (panel, panel.curves[0]) for panel in panels}
    return [f"The {panels[0].quantity} {_by_shape(curves, are_groups=True)}."]


def _how_sure(panels: Sequence[Panel]) -> list[str]:
    points = [one for panel in panels for one in panel.findings if one.effect.value is not None]
    spreads = {caveat.between_runs for one in points if (caveat := one.caveat(OneValue)) and caveat.between_runs}
    lacks_intervals = any(not curve.is_tested and curve.shape != "unknown" for one in panels for curve in one.curves)
    is_once = all(one.systems[0].rows == 1 for one in points)
    opening = "Each point was measured once" if is_once else "Some points were measured once"
    if spreads:
        assumed = f"{opening}, so this assumes that runs vary by {numbers.plain(100 * max(spreads), 2)}%"
        return [f"{assumed}; points with no interval are taken as observed." if lacks_intervals else f"{assumed}."]
    if not lacks_intervals:
        return []
    if is_once:
        return [f"{opening}, so this is only what was observed."]
    return ["Some points have no interval, and are taken as observed."]


# Who leads.


def leaders(panel: Panel) -> dict[float, str]:
    """By setting, where the lead is sure. In a panel with no intervals, wherever one system came out first."""
    if is_tested(panel):
        return {lead.at: lead.order[0] for lead in panel.leads if len(lead.could_lead) == 1}
    return {lead.at: lead.order[0] for lead in panel.leads if len(set(_first_two(panel, lead))) == 2}


def is_tested(panel: Panel) -> bool:
    return any(lead.p_value is not None for lead in panel.leads)


def _first_two(panel: Panel, lead: Lead) -> tuple[float, float]:
    return panel.values[lead.order[0]][lead.at], panel.values[lead.order[1]][lead.at]


def _has_the_most(panels: Sequence[Panel]) -> str:
    """As in: has the lowest time."""
    panel = next(one for one in panels if one.leads)
    first_is = panel.leads[0].first_is
    extreme = {"lower": "lowest", "higher": "highest"}[first_is] if len(panel.curves) > 2 else first_is
    return f"{'has' if any(map(is_tested, panels)) else 'came out with'} the {extreme} {panel.quantity}"


def _lead_sentences(panel: Panel) -> list[str]:
    if not panel.leads:
        return []
    led = leaders(panel)
    runs = [(system_name(name), list(own)) for name, own in groupby(led, led.__getitem__)]
    if not runs:
        return [_nobody_leads(panel)]
    if len(runs) > MOST_TOLD:
        return [f"{_tally([panel])}, and the lead changes {len(runs) - 1} times."]
    (name, settings), *later = runs
    clauses = [f"{name} {_has_the_most([panel])} {_where(panel, settings, is_named=True)}"]
    clauses += [f"{name} {_where(panel, settings)}" for name, settings in later]
    text = ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
    changes = [
        f"between {panel.setting(one[-1])} and {panel.setting(other[0])}" for (_, one), (_, other) in pairwise(runs)
    ]
    if changes:
        text += f", so the lead changes {', and again '.join(changes)}"
    return [sentence(text), *_margin(panel, max(led)), *_undecided(panel, led)]


def _where(panel: Panel, settings: Sequence[float], is_named: bool = False) -> str:
    """As in: from threads = 4 to 64. It never covers a setting that is not among these."""
    name = f"{panel.against} = " if is_named else ""
    span = f"from {name}{panel.setting(settings[0])} to {panel.setting(settings[-1])}"
    between = [at for at in panel.settings if settings[0] <= at <= settings[-1]]
    if len(settings) == len(panel.settings) > 2:
        return f"at every setting, {span}"
    if len(settings) == len(between) > 2:
        return span
    if len(settings) <= MOST_TOLD:
        return f"at {name}{joined([panel.setting(at) for at in settings])}"
    return f"at {len(settings)} of the {len(between)} settings {span}"


def _margin(panel: Panel, at: float) -> list[str]:
    lead = next(one for one in panel.leads if one.at == at)
    first, second = _first_two(panel, lead)
    names = [system_name(name) for name in lead.order[:2]]
    text = f"At {panel.setting(at)}, {names[0]} has {panel.amount(first)} against {panel.amount(second)} for {names[1]}"
    low, high = sorted((first, second))
    if low > 0 and high >= 1.5 * low and not statistics.named(lead.statistic).is_share:
        text += f", a factor of {numbers.plain(high / low, 2)}"
    return [f"{text}."]


def _undecided(panel: Panel, led: Mapping[float, str]) -> list[str]:
    rest = [lead for lead in panel.leads if lead.at not in led]
    if not rest:
        return []
    where = capitalised(_where(panel, [lead.at for lead in rest]))
    if not is_tested(panel):
        return [f"{where} there is a tie."]
    return [f"{where} the data cannot tell {_which(panel, rest)} leads."]


def _which(panel: Panel, leads: Sequence[Lead]) -> str:
    rivals = list(dict.fromkeys(name for lead in leads for name in lead.could_lead))
    if len(rivals) == len(panel.curves) or len(rivals) > MOST_TOLD:
        return "which"
    return f"which of {joined([system_name(name) for name in rivals])}"


def _nobody_leads(panel: Panel) -> str:
    if not is_tested(panel):
        return f"At every setting there is a tie for the lead in {panel.quantity}."
    return f"At no setting can the data tell {_which(panel, panel.leads)} {_has_the_most([panel])}."


def _tally(panels: Sequence[Panel]) -> str:
    """As in: a has the lowest time at 20 of the 30 settings, and b at 4."""
    (name, count), *others = Counter(name for panel in panels for name in leaders(panel).values()).most_common()
    total = sum(len(panel.leads) for panel in panels)
    share = f"all {total:,}" if count == total else f"{count:,} of the {total:,}"
    text = f"{system_name(name)} {_has_the_most(panels)} at {share} settings"
    if len(panels) > 1:
        text += f" in {len(panels):,} groups"
    clauses = [f"{system_name(name)} at {count:,}" for name, count in others[:MOST_TOLD]]
    if rest := sum(count for _, count in others[MOST_TOLD:]):
        clauses.append(f"others at {rest:,}")
    return joined([text, *clauses])


def _leads_of_groups(panels: Sequence[Panel]) -> list[str]:
    led = [leaders(panel) for panel in panels]
    if not any(led):
        return [f"At no setting of any group can the data tell which {_has_the_most(panels)}."]
    text = _tally(panels)
    if undecided := sum(len(panel.leads) for panel in panels) - sum(map(len, led)):
        text += f"; at {undecided:,} the data cannot tell"
    changing = [panel.group for panel, own in zip(panels, led, strict=True) if len(set(own.values())) > 1]
    return [sentence(text), *([f"The lead changes within {listed(changing, MOST_TOLD, '; ')}."] if changing else [])]


def _gaps(panel: Panel) -> list[str]:
    """A system that was not measured somewhere might have led there."""
    reached = {name: max(own) for name, own in panel.values.items() if own}
    short = [
        f"{system_name(name)} stops at {panel.setting(at)}"
        for name, at in reached.items()
        if at < max(reached.values())
    ]
    if short and len(short) <= MOST_TOLD:
        return [sentence(joined(short))]
    is_ragged = len({tuple(own) for own in panel.values.values()}) > 1
    return ["Not every system has a value at every setting."] if is_ragged else []


# What each curve does.


def _shape_sentence(panel: Panel) -> str:
    if len(panel.curves) > MOST_TOLD:
        return sentence(_by_shape({system_name(one.system): (panel, one) for one in panel.curves}, are_groups=False))
    first, *others = panel.curves
    subject = f"the {panel.quantity}"
    if first.system != first.measure:
        subject += f" of {system_name(first.system)}"
    clauses = [f"{subject} {_course(panel, first, f'{panel.against} = ')}"]
    clauses += [f"that of {system_name(one.system)} {_course(panel, one, '')}" for one in others]
    return sentence("; ".join(clauses))


def _course(panel: Panel, curve: Curve, name: str) -> str:
    """As in: peaks at threads = 8 (4,790) and falls to 1,530 at 64. `name` goes before the first setting."""
    values, verb = panel.values[curve.system], _VERBS[curve.shape][0]
    if curve.shape == "unknown":
        return verb
    first, *_, last = values
    end = f"{panel.amount(values[last])} at {panel.setting(last)}"
    if curve.at is not None:
        assert curve.earliest is not None and curve.latest is not None
        turn = f"at {name}{panel.setting(curve.at)} ({panel.amount(values[curve.at])})"
        if curve.earliest != curve.latest:
            span = f"from {name}{panel.setting(curve.earliest)} to {panel.setting(curve.latest)}"
            turn = f"somewhere {span} ({panel.amount(values[curve.at])} at {panel.setting(curve.at)})"
        return f"{verb} {turn} and {'falls' if curve.shape == 'peaks' else 'rises'} to {end}"
    if curve.shape in ("rises", "falls"):
        return (
            f"{verb} from {panel.amount(values[first])} at {name}{panel.setting(first)} to {end}{_detour(panel, curve)}"
        )
    low, high = panel.amount(min(values.values())), panel.amount(max(values.values()))
    if low == high:
        return f"is {low} at every setting"
    return f"{verb} from {name}{panel.setting(first)} to {panel.setting(last)} (it lies between {low} and {high})"


def _detour(panel: Panel, curve: Curve) -> str:
    """Without this, a curve whose last point is not its extreme would seem to contradict the sentence."""
    values = panel.values[curve.system]
    extreme, word = (max, "highest") if curve.shape == "rises" else (min, "lowest")
    at = extreme(values, key=values.__getitem__)
    if panel.amount(values[at]) == panel.amount(values[max(values)]):
        return ""
    return f" (the {word} seen is {panel.amount(values[at])}, at {panel.setting(at)})"


def _by_shape(curves: Mapping[str, tuple[Panel, Curve]], are_groups: bool) -> str:
    """Many curves, by their names. Those that do the same are told together."""
    alike: dict[tuple[str, str], list[str]] = {}
    for name, (panel, curve) in curves.items():
        where = f" with {panel.against}" if curve.shape in ("rises", "falls") else ""
        if curve.at is not None:
            near = "at" if curve.earliest == curve.latest else "near"
            where = f" {near} {panel.against} = {panel.setting(curve.at)}"
        alike.setdefault((curve.shape, where), []).append(name)
    commonest = sorted(alike.items(), key=lambda entry: -len(entry[1]))
    clauses = []
    for (shape, where), names in commonest[: MOST_TOLD + 1]:
        one, many = _VERBS[shape]
        who = joined(names) if len(names) <= MOST_TOLD else plural(len(names), "group" if are_groups else "curve")
        if len(alike) == 1 and len(names) > MOST_TOLD:
            who = f"{'all' if are_groups else 'All'} {who}"
        clauses.append(f"{one}{where} in {who}" if are_groups else f"{who} {one if len(names) == 1 else many}{where}")
    if rest := sum(len(names) for _, names in commonest[MOST_TOLD + 1 :]):
        clauses.append(f"the tables have the other {rest:,}")
    return "; ".join(clauses)
