"""The words of curves: who leads and where that changes, and what each curve does."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from howsure import statistics
from howsure.caveats import OneValue
from howsure.report import numbers
from howsure.report.curves import Panel
from howsure.report.wording.words import capitalised, joined, listed, plural, sentence, system_name
from howsure.results import Finding
from howsure.results.curves import Curve, Lead
from howsure.spec.dimensions import is_time

#: More than this many of anything are counted, and not told one by one.
MOST_TOLD = 3
_RAGGED = "Not every system has a value at every setting."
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
    # Who leads in many groups takes several sentences, so there is room for only one measure.
    told = by_measure[: 1 if len(by_measure[0]) > 1 and by_measure[0][0].leads else MOST_TOLD]
    sentences = [text for own in told for text in _of_measure(own, len(panels) <= MOST_TOLD)]
    if len(by_measure) > len(told):
        sentences.append(f"The tables have {plural(len(by_measure) - len(told), 'more measure')}.")
    return [*sentences, *_how_sure(panels)]


def about(panel: Panel) -> list[str]:
    """All that there is to say of one panel."""
    return [*_lead_sentences(panel), *_gaps(panel), _shape_sentence(panel)]


def _of_measure(panels: Sequence[Panel], has_room: bool) -> list[str]:
    if has_room or len(panels) == 1:
        return [f"{one.group}: {_in_brief(one)}" if one.group else _in_brief(one) for one in panels]
    if any(panel.leads for panel in panels):
        return [*_leads_of_groups(panels), *_best_turns(panels)]
    curves = {panel.group: (panel, panel.curves[0]) for panel in panels}
    return [f"The {panels[0].quantity} {_by_shape(curves, are_groups=True)}."]


def _in_brief(panel: Panel) -> str:
    """The rest is said below its table."""
    if not panel.leads:
        return _shape_sentence(panel)
    return " ".join([_lead_sentences(panel)[0], *_gaps(panel), *_best_turns([panel])])


def _best_turns(panels: Sequence[Panel]) -> list[str]:
    """Where curves peak or, if lower comes first, where they are lowest."""
    first = next(panel for panel in panels if panel.leads)
    shape = "peaks" if first.leads[0].first_is == "higher" else "dips"
    turns = [(panel, curve) for panel in panels for curve in panel.curves if curve.shape == shape]
    if not turns:
        return []
    if len(turns) > MOST_TOLD + 1:
        settings = sorted({curve.at or 0.0 for _, curve in turns})
        where = " to ".join(dict.fromkeys(map(first.setting, (settings[0], settings[-1]))))
        total = sum(len(panel.curves) for panel in panels)
        return [f"{len(turns):,} of the {total:,} curves {_VERBS[shape][1]}, at {first.against} = {where}."]
    places = [
        f"{_near(curve)} {panel.setting(curve.at or 0.0)} for {system_name(curve.system)}"
        + (f" in {panel.group}" if len(panels) > 1 else "")
        for panel, curve in turns
    ]
    near, rest = places[0].split(" ", 1)
    return [f"The {first.quantity} {_VERBS[shape][0]} {joined([f'{near} {first.against} = {rest}', *places[1:]])}."]


def _near(curve: Curve) -> str:
    return "at" if curve.earliest == curve.latest else "near"


def _how_sure(panels: Sequence[Panel]) -> list[str]:
    points = [one for panel in panels for one in panel.findings if one.effect.value is not None]
    spreads = {caveat.between_runs for one in points if (caveat := one.caveat(OneValue)) and caveat.between_runs}
    unsure = [panel for panel in panels if _is_only_observed(panel)]
    is_once = all(one.systems[0].rows == 1 for one in points)
    opening = "Each point was measured once" if is_once else "Some points were measured once"
    sentences = []
    if spreads:
        coarse = ", or more where the clock is coarse" if len(spreads) > 1 else ""
        sentences.append(f"{opening}, and runs are assumed to vary by {numbers.plain(100 * min(spreads), 2)}%{coarse}.")
    if len(unsure) == len(panels):
        sentences.append(f"{opening if is_once else 'There are no intervals'}, so this is only what was observed.")
    elif unsure:
        sentences.append("Where there are no intervals, this is only what was observed.")
    elif any(not curve.is_tested and curve.shape != "unknown" for panel in panels for curve in panel.curves):
        sentences.append("Points with no interval are taken as observed.")
    if any(one.effect.value == 0 and is_a_time(one) for one in points):
        sentences.append("Some times are 0: too short for the clock, or not measured.")
    return sentences


def _is_only_observed(panel: Panel) -> bool:
    return all(one.effect.low is None and one.effect.high is None for one in panel.findings)


def is_a_time(point: Finding) -> bool:
    return statistics.named(point.statistic).is_typical_value and (
        is_time(point.unit) or "time" in point.measure.casefold()
    )


# Who leads.


def leaders(panel: Panel) -> dict[float, str]:
    """By setting, where the lead is sure. In a panel with no intervals, wherever one system came out first."""
    sure = {lead.at: lead.order[0] for lead in panel.leads if len(lead.could_lead) == 1}
    led = sure if is_tested(panel) else _as_observed(panel)
    # Where a leader's curve has a hole, the next best has not overtaken it.
    curves = [panel.values[name] for name in set(led.values())]
    return {at: name for at, name in led.items() if all(at in own or not min(own) < at < max(own) for own in curves)}


def _as_observed(panel: Panel) -> dict[float, str]:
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
        return [_nobody_leads(panel), *_who_came_first([panel])]
    if len(runs) > MOST_TOLD:
        return [_many_changes(panel, runs), *_margin(panel, max(led)), *_undecided(panel, led)]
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


def _many_changes(panel: Panel, runs: Sequence[tuple[str, list[float]]]) -> str:
    """Who leads at first and in the end says most, unless the lead goes back and forth nearly all the way."""
    (first, early), *between, (last, late) = runs
    changes = f"the lead changes {len(runs) - 1} times"
    if len(early) + len(late) < sum(len(settings) for _, settings in between):
        return f"{_tally([panel])}, and {changes}."
    opening = f"{first} {_has_the_most([panel])} {_where(panel, early, is_named=True)}"
    return sentence(f"{opening}, and {last} {_where(panel, late)}; in between {changes}")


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
    return [f"{where} the data cannot tell {_which(panel, rest)} leads.", *_who_came_first([panel])]


def _who_came_first(panels: Sequence[Panel]) -> list[str]:
    """At the settings with no sure lead. If those are most of them, how they came out is much of what is known."""
    led, total = [leaders(panel) for panel in panels], sum(len(panel.leads) for panel in panels)
    undecided = total - sum(map(len, led))
    firsts = (
        name for one, own in zip(panels, led, strict=True) for at, name in _as_observed(one).items() if at not in own
    )
    counts = Counter(firsts).most_common(MOST_TOLD)
    if not counts or 2 * undecided <= total:
        return []
    (name, count), *others = counts
    clauses = [f"{system_name(name)} came first at {count:,} of those {undecided:,} settings"]
    clauses += [f"{system_name(name)} at {count:,}" for name, count in others]
    return [f"As observed, {joined(clauses)}."]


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
        text = f"Over the {len(panels):,} groups, {text}"
    clauses = [f"{system_name(name)} at {count:,}" for name, count in others[:MOST_TOLD]]
    if rest := sum(count for _, count in others[MOST_TOLD:]):
        clauses.append(f"others at {rest:,}")
    return joined([text, *clauses])


def _leads_of_groups(panels: Sequence[Panel]) -> list[str]:
    led = [leaders(panel) for panel in panels]
    if not any(led):
        return [
            f"In no group does the data show which {_has_the_most(panels)} at any setting.",
            *_who_came_first(panels),
        ]
    text = _tally(panels)
    if undecided := sum(len(panel.leads) for panel in panels) - sum(map(len, led)):
        text += f"; at {undecided:,} {'the data cannot tell' if any(map(is_tested, panels)) else 'there is a tie'}"
    changing = [panel.group for panel, own in zip(panels, led, strict=True) if len(set(own.values())) > 1]
    sentences = [sentence(text), *_who_came_first(panels)]
    if changing:
        sentences.append(f"The lead changes in {len(changing):,} of them: {listed(changing, MOST_TOLD, '; ')}.")
    if any(map(_gaps, panels)):
        sentences.append(_RAGGED)
    return sentences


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
    return [_RAGGED] if is_ragged else []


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
        text = f"{verb} {turn} and {'falls' if curve.shape == 'peaks' else 'rises'} to {end}"
        return f"starts at {panel.amount(values[first])}, {text}" if len(panel.curves) == 1 else text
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


def _far_turn(panel: Panel, curve: Curve) -> float | None:
    """The extreme of a curve that rises or falls, if it lies so far past the last point that a reader would ask."""
    if curve.shape not in ("rises", "falls"):
        return None
    values = panel.values[curve.system]
    at = (max if curve.shape == "rises" else min)(values, key=values.__getitem__)
    return at if 3 * abs(values[at] - values[max(values)]) > max(values.values()) - min(values.values()) else None


def _by_shape(curves: Mapping[str, tuple[Panel, Curve]], are_groups: bool) -> str:
    """Many curves, by their names. Those that do the same are told together."""
    alike: dict[tuple[str, float | None], list[str]] = {}
    for name, (panel, curve) in curves.items():
        alike.setdefault((curve.shape, _far_turn(panel, curve) if curve.at is None else curve.at), []).append(name)
    commonest = sorted(alike.items(), key=lambda entry: -len(entry[1]))
    clauses = []
    for (shape, at), names in commonest[: MOST_TOLD + 1]:
        panel = curves[names[0]][0]
        where = f" with {panel.against}" if shape in ("rises", "falls") else ""
        if at is not None and where:
            where = f" overall (the {'highest' if shape == 'rises' else 'lowest'} seen is at {panel.setting(at)})"
        elif at is not None:
            near = "at" if all(_near(curves[name][1]) == "at" for name in names) else "near"
            where = f" {near} {panel.against} = {panel.setting(at)}"
        one, many = _VERBS[shape]
        who = joined(names) if len(names) <= MOST_TOLD else plural(len(names), "group" if are_groups else "curve")
        if len(alike) == 1 and len(names) > MOST_TOLD:
            who = f"{'all' if are_groups else 'All'} {who}"
        clauses.append(f"{one}{where} in {who}" if are_groups else f"{who} {one if len(names) == 1 else many}{where}")
    if rest := sum(len(names) for _, names in commonest[MOST_TOLD + 1 :]):
        clauses.append(f"the tables have the other {rest:,}")
    return "; ".join(clauses)
