"""Each caveat's message: what was seen, what it does to the answer, and what to do."""

from collections.abc import Callable, Mapping
from typing import Any

from howsure.caveats import Caveat
from howsure.report import numbers
from howsure.report.wording.voice import Voice, plural

Details = Mapping[str, Any]

#: What holds for every finding that has the caveat. A suite's footnotes say only this.
GENERAL = {
    "missing": "Rows with an empty or NA value were left out.",
    "unmatched": "Rows whose key only one system has were left out.",
    "summary_row": "Rows such as Average or Total were left out.",
    "commented": "Commented-out rows and closing remarks were left out.",
    "failed_runs": "Failed runs were left out, so the result describes only the runs that worked.",
    "lost_rows": "Too many rows were lost to support a claim with the rest, since a timeout or a crash leaves the good "
    "runs. If the loss is harmless, accept it with failed: skip, unmatched: skip or the measure's missing: skip.",
    "typical_differs": "The mean leaves the claim open, but the typical value breaks it. Look for a few extreme values "
    "that widen the mean's interval, and measure again.",
    "absent": "One system has no measurements here, so nothing can be compared.",
    "too_few": "There are too few measurements to bound this.",
    "no_variation": "The values do not vary, so their uncertainty is unknown. If they are exact counts, "
    "give the measure exact: true; if a timer rounded them, measure more finely.",
    "one_constant": "The smaller system's values are all equal, as a few rounded ones can be by luck, so it is "
    "taken to vary as much as the other. If they are exact counts, give the measure exact: true.",
    "only_warmup": "Clusters with no more rows than the warmup were left out. They may be the slow ones.",
    "baseline_near_zero": "There is no relative change, because the baseline is not surely above zero (for a shift, "
    "every value must be). Use the difference in units.",
    "dependent": "Neighbouring rows resemble each other, so the interval was widened. If the rows come from separate "
    "runs or workloads, name that column in cluster_by or for_each; if the first rows are unsettled, set warmup; if "
    "the file's order is not the order of measurement, set check_dependence: false.",
    "dependent_baseline": "The differences are steady but the baseline wanders, so the interval of the relative change "
    "was widened. If the file's order is not the order of measurement, set check_dependence: false.",
    "fixed_baseline": "The relative change takes baseline_mean as exact, so its interval is too narrow if the baseline "
    "varies much. Analyse the data itself, or use the difference in units.",
    "ties": "So many values are tied that this statistic is known only to half the step between them. The mean can see "
    "smaller changes. If the values are exact counts, give the measure exact: true.",
    "drift": "The values drift over the course of the measurements. Set warmup if they settle, and otherwise "
    "interleave the systems so that the drift reaches them alike.",
    "skewed": "The values are skewed, which makes one bound of a mean optimistic. Measure more or use "
    "method: bootstrap; if the typical value matters more than the total, ask about statistic: median.",
    "outliers": "Some values lie far from the rest. They were kept; check them. If the typical value matters "
    "more than the total, statistic: median or shift barely feels them.",
    "looks_paired": "The two systems rise and fall together, row by row. If each row is the same input or moment for "
    "both, design: paired with pair_by gives a narrower interval.",
    "looks_clustered": "An id has several rows, which are counted as independent, so the interval may be far too "
    "narrow. Name its column in cluster_by.",
    "no_successes": "No row has the value named by success. Check its spelling.",
    "one_process": "All the values come from one process, so the interval leaves out how much a fresh run would "
    "differ. Repeat the run (more forks, or several files with cluster_by: file) before trusting a small change.",
    "pooled_iterations": "The file has only summaries that pool all forks' iterations, which makes the interval too "
    "narrow when forks differ. JMH's JSON (-rf json) keeps the forks apart.",
    "one_test_run": "Requests within one load test share its conditions, so the interval describes this test and not a "
    "repeat of it. For that, give several files with cluster_by: file.",
}


def _rows(details: Details, what: str) -> str:
    places = []
    for at, first in enumerate(details["first"]):
        word = "line" if "line" in first else "row"
        file = f"{first['file']} " if at == 0 or first["file"] != details["first"][at - 1]["file"] else ""
        places.append(f"{file}{word} {first[word]}" + (f" (key {first['key'][:60]})" if "key" in first else ""))
    count = details["rows"]
    return (
        f"{plural(count, 'row')} {what} {'was' if count == 1 else 'were'} left out: "
        f"{', '.join(places)}{', …' * (count > len(places))}."
    )


def _missing(voice: Voice, details: Details) -> str:
    halves = " So was the other half of each pair." if voice.analysis.design == "paired" else ""
    return _rows(details, "with an empty or NA value") + halves


def _too_few(voice: Voice, details: Details) -> str:
    effect = voice.finding.effect
    side = "an interval" if effect.low is effect.high else "a lower bound" if effect.low is None else "an upper bound"
    if not details["needed"]:
        return f"This method cannot give {side} from these values at this confidence. Try the default, with no method."
    needed = f"needs at least {voice.count(details['needed'])}"
    return (
        f"At {numbers.level(effect.confidence)} confidence, {side} for the {voice.quantity} {needed}; "
        f"there {'is' if details['n'] == 1 else 'are'} {details['n']:,}."
    )


def _dependent(voice: Voice, details: Details) -> str:
    plain = voice.numbers.effect.span(details["plain_low"], details["plain_high"], not voice.is_single)
    return (
        f"Neighbouring values resemble each other (correlation {numbers.plain(details['correlation'], 2)}), so "
        f"{details['n']:,} count as about {numbers.plain(max(details['effective_n'], 1), 2)} and the interval was "
        f"widened from the plain {plain}. " + GENERAL["dependent"].partition(". ")[2]
    )


def _whose(details: Details, voice: Voice) -> str:
    return "values" if voice.is_single else f"values of {details['system']}" if details["system"] else "differences"


def _drift(voice: Voice, details: Details) -> str:
    excess = details["early_excess"]
    size = f"{voice.numbers.width.rough(abs(excess))} {'higher' if excess > 0 else 'lower'}"
    where = f" in each {voice.noun}" if details["within_clusters"] else ""
    if details["warmup"]:
        return (
            f"The first {_whose(details, voice)}{where} are about {size} than the rest. "
            f"If that is start-up and not what you mean to measure, set warmup: {details['warmup']}."
        )
    return (
        f"The early {_whose(details, voice)}{where} are about {size} than the late ones, and no warmup steadies them. "
        "Find what changes (heat, caches, load), or interleave the systems and pair them."
    )


def _outliers(voice: Voice, details: Details) -> str:
    scale = voice.numbers.value if details["system"] else voice.numbers.effect
    count = "Some" if details["number"] is None else f"{details['number']:,}"
    return (
        f"{count} of the {_whose(details, voice)} {'lies' if details['number'] == 1 else 'lie'} far from the "
        f"rest, as far as {scale.rough(details['farthest'], 4)} against a median of "
        f"{scale.rough(details['median'], 4)}. "
        "Nothing was dropped; check the cause. If the typical value matters more than the total, "
        "statistic: median or shift barely feels such values."
    )


def lost_shares(voice: Voice, details: Details) -> str:
    """As in: new lost 10 of 20 rows, and old none."""
    first, *others = sorted(details["systems"], key=lambda system: system["name"] != details["system"])
    rest = "".join(
        f", and {one['name']} " + (f"{one['lost']:,} of {one['total']:,}" if one["lost"] else "none") for one in others
    )
    counts = f"{first['lost']:,} of {plural(first['total'], 'row')}"
    if voice.is_single:
        return f"{counts} {'was' if first['lost'] == 1 else 'were'} lost"
    return f"{first['name']} lost {counts}{' over all groups' if details['in_all_groups'] else ''}{rest}"


def _lost_rows(voice: Voice, details: Details) -> str:
    keys = {"missing": "missing: skip in the measure", "failed_runs": "failed: skip", "unmatched": "unmatched: skip"}
    return (
        f"Too many rows are gone to support a claim with the rest: {lost_shares(voice, details)}. A timeout or a crash "
        f"leaves the good runs. If the loss is harmless, set {' and '.join(keys[code] for code in details['causes'])}."
    )


def typical_shift(voice: Voice, details: Details) -> str:
    scale, shift = voice.claim_scale, details["shift"]
    if voice.is_single:
        return f"the typical value is {scale.rough(shift, 3)}"
    return f"{voice.candidate} is typically {scale.rough(abs(shift), 3)} {'higher' if shift > 0 else 'lower'}"


def _typical_differs(voice: Voice, details: Details) -> str:
    return (
        f"The mean leaves the claim open, but {typical_shift(voice, details)}, which breaks it. "
        "Look for a few extreme values that widen the mean's interval, and measure again."
    )


_SPECIFIC: dict[str, Callable[[Voice, Details], str]] = {
    "missing": _missing,
    "unmatched": lambda _, details: _rows(details, "whose key only one system has"),
    "summary_row": lambda _, details: _rows(details, "such as Average or Total"),
    "commented": lambda _, details: _rows(details, "commented out or holding only a remark"),
    "failed_runs": lambda _, details: (
        _rows(details, "from a failed run") + " The result describes only the runs that worked."
    ),
    "only_warmup": lambda _, details: (
        _rows(details, "of clusters that end within the warmup") + " Those clusters are gone, and may be the slow ones."
    ),
    "absent": lambda _, details: f"{details['system']} has no measurements here, so nothing can be compared.",
    "no_successes": lambda _, details: (
        f"No row has the value {details['success']}, which success names. Check its spelling."
    ),
    "looks_clustered": lambda _, details: (
        f"Rows with the same {details['column']} are counted as independent, so the interval may be far too narrow. "
        f"Set cluster_by: {details['column']}."
    ),
    "lost_rows": _lost_rows,
    "typical_differs": _typical_differs,
    "too_few": _too_few,
    "dependent": _dependent,
    "drift": _drift,
    "outliers": _outliers,
}


def message(voice: Voice, caveat: Caveat) -> str:
    return _SPECIFIC[caveat.code](voice, caveat.details) if caveat.code in _SPECIFIC else GENERAL[caveat.code]
