"""What many findings mean together, in three sentences at most."""

from collections import Counter
from collections.abc import Sequence

from howsure.caveats import LikelyWorse, OneProcess, OneValue, TypicalDiffers
from howsure.report import numbers
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.conclusions import EXTREME_VALUES, conclusion, probably_past, which_breaks, why_withheld
from howsure.report.wording.labels import Labeller
from howsure.report.wording.one_value import has_values_alone, how_firm, is_gap, is_only_observed
from howsure.report.wording.words import is_setting, joined, listed, plural, sentence, system_name
from howsure.results import Relative

Presenters = Sequence[FindingPresenter]
_WORDS_WORST_FIRST = ("refuted", "worse", "absent", "slower", "faster", "higher", "lower", "better", "supported")
_MOST_NAMED = 3
_FEWEST_SWINGS = 3


def tally(presenters: Presenters) -> str:
    """As in: 1 worse, 3 better, 2 inconclusive."""
    counts = Counter(presenter.outcome.word for presenter in presenters)
    words = [word for word in dict.fromkeys([*_WORDS_WORST_FIRST, *sorted(counts)]) if counts[word]]
    return ", ".join(plural(counts[word], word) if word == "estimate" else f"{counts[word]:,} {word}" for word in words)


def overall_conclusion(presenters: Presenters, label: Labeller, totals: Sequence[str]) -> str:
    """`totals` are sentences that sum the findings up, to be said if there is room."""
    if len(presenters) == 1:
        return conclusion(presenters[0])
    if presenters[0].analysis.basis == "assumptions":
        return f"Nothing has been measured yet. The plan covers {len(presenters)} comparisons."
    stated = [presenter for presenter in presenters if presenter.finding.has_stated_claim]
    others = [presenter for presenter in presenters if not presenter.finding.has_stated_claim]
    sentences = _about_claims(stated, label) if stated else _about_changes(others, label)
    if stated and others:
        sentences.append(f"The other findings have no claim to meet: {tally(others)}.")
    if not any(map(why_withheld, presenters)):
        sentences += totals
    if swings := _swings(presenters):
        sentences.insert(2, swings)
    return " ".join(sentences[:3])


def _swings(presenters: Presenters) -> str:
    """One change seldom moves many benchmarks far in both directions. Another machine or build often does."""
    apart = [one.finding for one in presenters if one.finding.caveat(OneProcess) and one.finding.relative]
    by_measure = Counter(finding.measure for finding in apart)
    if not by_measure or len({finding.id.systems for finding in apart}) > 1:
        return ""
    ((measure, count),) = by_measure.most_common(1)
    changes = [one.relative for one in apart if one.measure == measure and one.relative]
    rose, fell = sum((one.low or 0) > 0 for one in changes), sum((one.high or 0) < 0 for one in changes)
    if min(rose, fell) < max(_FEWEST_SWINGS, count / 10):
        return ""
    return (
        f"{rose:,} rose and {fell:,} fell, so the two recordings may differ in more than the code, such as the machine "
        "or the build; measure both by turns to be sure."
    )


def _largest(presenters: Presenters) -> Presenters:
    return sorted(presenters, key=lambda one: (one.outcome.tone != "bad", -abs(one.finding.change or 0)))[:_MOST_NAMED]


def _news(presenters: Presenters, label: Labeller) -> str:
    """The largest few, bad news first, as in: Against old, parse is 53% slower and lex is 9% slower."""
    ranked = _largest(presenters)
    settings = [one.at_its_setting(label, previous) for previous, one in zip([None, *ranked], ranked, strict=False)]
    if all(settings):
        return sentence("; ".join(settings))
    return _of_clauses(ranked, [one.in_brief(label) or _without_size(one, label) for one in ranked], label)


def _of_clauses(presenters: Presenters, clauses: Sequence[str], label: Labeller, ending: str = "") -> str:
    """A sentence that opens with whichever systems the clauses do not name."""
    # A label such as "wine, forest" has commas of its own.
    text = "; ".join(clauses) if any(", " in clause for clause in clauses) else joined(clauses)
    first = presenters[0]
    if not first.reference:
        return sentence(text + ending)
    if first.finding.group and not label.by_system and not is_setting(first.finding.group):
        candidate = system_name(first.finding.systems[-1].name)
        return sentence(f"with {candidate} in place of {first.reference}, {text}{ending}")
    return sentence(f"against {first.reference}, {text}{ending}")


def _without_size(presenter: FindingPresenter, label: Labeller) -> str:
    what = "the claim fails" if presenter.outcome.tone == "bad" else "there is no estimate"
    return f"{what} in {label(presenter.finding)}"


def _withheld(presenters: Presenters, label: Labeller) -> list[str]:
    withheld = [presenter for presenter in presenters if why_withheld(presenter)]
    if not withheld:
        return []
    rest = f"; nor for {len(withheld) - 1:,} more" if len(withheld) > 1 else ""
    return [f"No conclusion can be drawn for {label(withheld[0].finding)}, because {why_withheld(withheld[0])}{rest}."]


def _about_claims(stated: Presenters, label: Labeller) -> list[str]:
    first, cases = stated[0], plural(len(stated), "case")
    is_one_claim = len({(one.finding.claim, one.quantity, *one.finding.id.systems) for one in stated}) == 1
    claim = first.claim if is_one_claim else ""
    if len(stated) == 1:
        return [conclusion(first)]
    if first.analysis.verdict == "supported":
        return _all_hold(stated, claim)
    sure = f"With {first.confidence} confidence"
    the_claim = f"the claim that {claim}" if claim else _the_claims(stated)
    if failing := [one for one in stated if one.finding.verdict == "refuted"]:
        return [_news(failing, label), f"{sure} {the_claim} fails in {len(failing):,} of {cases}."]
    undecided = [one for one in stated if one.outcome.tone == "unsure"] or stated
    if all(has_values_alone(one.finding) and one.finding.effect.value for one in undecided):
        return [_news(undecided, label), f"Each was measured once, so {the_claim} cannot be judged."]
    likely = [one for one in undecided if one.finding.caveat(LikelyWorse) and not why_withheld(one)]
    hidden = [one for one in undecided if isinstance(one.finding.fault, TypicalDiffers)]
    sentences = [f"{_news(likely, label).removesuffix('.')}, {probably_past(likely)}."] if likely else []
    sentences += _typical_values(hidden, label)
    sentences += _withheld([one for one in undecided if one not in hidden], label)
    named = {*_largest(likely), *hidden[:_MOST_NAMED]}
    if not sentences and any(one.is_striking for one in undecided):
        sentences.append(_nothing_sure(undecided, label))
    if any(one not in named for one in undecided):
        names = listed([label(one.finding) for one in undecided], _MOST_NAMED, "; ")
        sentences.append(
            f"In {len(undecided):,} of {cases} the data cannot tell whether {claim or 'the claim holds'}: {names}."
        )
    return [*sentences, *_where_it_holds(stated, sure)]


def _typical_values(hidden: Presenters, label: Labeller) -> list[str]:
    """For claims that the mean leaves open, and the typical value breaks."""
    told = hidden[:_MOST_NAMED]
    clauses = [one.typically(caveat.shift, label) for one in told if (caveat := one.finding.caveat(TypicalDiffers))]
    return [_of_clauses(told, clauses, label, f", {which_breaks(told)}"), EXTREME_VALUES] if told else []


def _where_it_holds(stated: Presenters, sure: str) -> list[str]:
    held = sum(one.finding.verdict == "supported" for one in stated)
    alone = sum(one.outcome == HOLDS_ALONE for one in stated)
    if not alone:
        others = "case" if held == 1 else f"{held:,}"
        return [f"{sure} the claim holds in the other {others}."] if held else []
    only_alone = f"in {alone:,} it holds only if each is taken alone"
    return [f"{sure} the claim holds in {held:,}, and {only_alone}." if held else sentence(only_alone)]


def _the_claims(stated: Presenters) -> str:
    """With their limit, where different systems or measures share one."""
    claims = [one.finding.claim for one in stated if one.finding.claim]
    limits = {abs(end) for claim in claims for end in (claim.low, claim.high) if end}
    if len(limits) == 1 and all(claim.relative for claim in claims):
        return f"the claim, with its limit of {stated[0].claim_scale.stated(limits.pop())},"
    return "the claim"


def _all_hold(stated: Presenters, claim: str) -> list[str]:
    every = {1: "", 2: "in both cases, "}.get(len(stated), f"in all {len(stated):,} cases, ")
    sure = f"The data supports that with {stated[0].confidence} confidence"
    if any(one.finding.verdict == "inconclusive" for one in stated):
        sure += "; it is enough that each holds alone, and the table's intervals are stricter"
    return [sentence(every + (claim or "the claim holds")), f"{sure}."]


def _measured_once(presenters: Presenters, changed: Presenters, label: Labeller) -> list[str]:
    if not changed:
        is_equal = not any(one.finding.effect.value for one in presenters)
        return [
            "Every value is the same." if is_equal else "No gap is larger than runs usually vary by.",
            "Each was measured once.",
        ]
    told = _largest(changed)
    firmness = how_firm([one.finding for one in told], "that" if len(told) == 1 else "the smallest of these")
    open_count = sum(one.outcome.word == "inconclusive" for one in presenters)
    rest = [f"Ordinary noise could explain {plural(open_count, 'other gap')}."] if open_count else []
    return [_news(changed, label), firmness, *rest]


def _about_changes(presenters: Presenters, label: Labeller) -> list[str]:
    first, words = presenters[0], {presenter.outcome.word for presenter in presenters}
    observed = [one for one in presenters if is_only_observed(one.finding)]
    if words == {"estimate"}:
        news = _range(presenters, label) or _news(presenters, label)
        if len(observed) == len(presenters):
            return [news, "The table has every value. Each was measured once, so none has an interval."]
        return [news, f"The table has every estimate, with its {first.confidence} interval."]
    if words == {"same"}:
        return ["Every value is exactly the same."]
    changed = [one for one in presenters if one.outcome.tone in ("bad", "good", "found")]
    changed = changed or [one for one in observed if one.finding.effect.value]
    present = [one for one in presenters if not is_gap(one.finding)]
    # One pass or fail has an interval of its own, and no caveat.
    are_single = all(system.rows == 1 for one in present for system in one.finding.systems)
    if present and (all(one.finding.caveat(OneValue) for one in present) or (are_single and changed)):
        said = _measured_once(present, changed, label)
        gaps = [label(one.finding) for one in presenters if is_gap(one.finding)]
        lacking = [f"A value is lacking for {listed(gaps, _MOST_NAMED, '; ')}."] if gaps else []
        return [*said[:2], *(_withheld(present, label) or lacking), *said[2:]]
    caution = "; inconclusive does not mean unchanged" if "inconclusive" in words else ""
    counts = f"With {first.confidence} confidence: {tally(presenters)}{caution}."
    if changed:
        return [*_withheld(presenters, label), _news(changed, label), counts]
    return [*_withheld(presenters, label), _nothing_sure(presenters, label), _room_for_change(presenters) or counts]


def _range(presenters: Presenters, label: Labeller) -> str:
    """The lowest and the highest of the first measure's estimates, which say more than any three of them."""
    first = presenters[0]
    alike = [one for one in presenters if one.quantity == first.quantity and one.finding.effect.value is not None]
    if len(alike) < 2 or first.finding.kind != "estimate" or not first.finding.group:
        return ""
    ordered = sorted(alike, key=lambda one: one.finding.effect.value or 0.0)
    if ordered[0].finding.effect.value == ordered[-1].finding.effect.value:
        return ""
    place = "at" if is_setting(first.finding.group) else "in"
    low, high = (
        f"{one.scales.effect(one.finding.effect.value)} {place} {label.in_a_sentence(one.finding)}"
        for one in (ordered[0], ordered[-1])
    )
    return f"The {first.quantity} runs from {low} to {high}."


def _nothing_sure(presenters: Presenters, label: Labeller) -> str:
    striking = _largest([one for one in presenters if one.is_striking and not why_withheld(one)])
    if not striking:
        overall = [one for one in presenters[0].analysis.geomeans if (one.low or 0) > 0 or (one.high or 0) < 0]
        return (
            "Taken one by one, no change is sure." if overall else "The data cannot tell whether anything has changed."
        )
    return _of_clauses(striking, [one.as_seen(label) for one in striking], label, ", but that could be chance")


def _room_for_change(presenters: Presenters) -> str:
    """How far the intervals reach, if they are all percentages with both ends."""
    intervals = [one.leading[0] for one in presenters]
    ends = [end for one in intervals if isinstance(one, Relative) for end in (one.low, one.high) if end is not None]
    if len(ends) < 2 * len(presenters) or any(map(why_withheld, presenters)):
        return ""
    low, high = numbers.rough_change(min(ends)), numbers.rough_change(max(ends))
    return f"With {presenters[0].confidence} confidence every change is between {low} and {high}."
