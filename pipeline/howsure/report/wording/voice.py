"""The nouns and phrases that all sentences about one finding share."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from howsure.caveats import Absent
from howsure.report import numbers
from howsure.report.numbers import Numbers, Scale
from howsure.results import Analysis, Finding
from howsure.spec.units import is_time, split_header

Tone = Literal["good", "bad", "found", "unsure", "neutral"]


class Outcome(NamedTuple):
    """A finding in a word. Its mark repeats its colour for those who cannot see colour."""

    word: str
    tone: Tone

    @property
    def mark(self) -> str:
        neutral = "=" if "same" in self.word.casefold() else "±"
        return {"good": "✓", "bad": "✗", "found": "≠", "unsure": "?", "neutral": neutral}[self.tone]


def group_label(group: Mapping[str, str]) -> str:
    """The first label is a name; later ones, and bare numbers, need their column to make sense."""
    parts = [
        value if (at == 0 and not value[0].isdigit()) else f"{column}={value}"
        for at, (column, value) in enumerate(group.items())
        if value
    ]
    return " ".join(parts) or ("(blank)" if group else "")


def quantity(measure: str, statistic: str) -> str:
    name = split_header(measure)[0]
    if statistic == "proportion":
        return name if re.search(r"rate|accuracy|share|proportion", name, re.I) else f"{name} rate"
    return f"{'typical' if statistic == 'shift' else statistic} {name}"


def several(noun: str) -> str:
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else several(noun)}"


def outcome(finding: Finding) -> Outcome:
    claim = finding.claim
    if claim is None:
        return Outcome("estimate", "neutral")
    if finding.verdict == "inconclusive":
        return Outcome("absent" if finding.caveat(Absent) else "inconclusive", "unsure")
    if not (claim.excludes_point and claim.low == 0 and len(finding.systems) == 2):
        return Outcome("refuted", "bad") if finding.verdict == "refuted" else Outcome("supported", "good")
    if finding.verdict == "refuted":
        return Outcome("same", "neutral")
    direction = "higher" if (finding.effect.value or 0) > 0 else "lower"
    if finding.better is None:
        return Outcome(direction, "found")
    return Outcome("better", "good") if direction == finding.better else Outcome("worse", "bad")


class Voice:
    def __init__(self, analysis: Analysis, finding: Finding) -> None:
        self.analysis, self.finding, self.numbers = analysis, finding, Numbers(finding)
        self.is_single = len(finding.systems) == 1
        self.baseline, self.candidate = finding.systems[0].name, finding.systems[-1].name
        self.quantity = quantity(finding.measure, finding.statistic)
        self.confidence = numbers.level(analysis.confidence)

    @property
    def subject(self) -> str:
        is_named = not self.is_single or self.candidate != self.finding.measure
        return f"the {self.quantity}" + (f" of {self.candidate}" if is_named else "")

    @property
    def noun(self) -> str:
        """What the plan counts."""
        clusters = self.analysis.cluster_by
        if clusters:
            word = re.fullmatch(r"([a-z]{3,})|([A-Za-z]{3,})[_ ](?i:id)", clusters[0]) if len(clusters) == 1 else None
            return (word[1] or word[2].lower()) if word else "cluster"
        if self.analysis.design == "paired":
            return "pair"
        return (
            "trial"
            if self.finding.statistic == "proportion"
            else "run"
            if is_time(self.finding.unit)
            else "measurement"
        )

    @property
    def _each(self) -> str:
        return " per system" if self.analysis.design == "unpaired" else ""

    @property
    def counted(self) -> str:
        """As in: runs per system."""
        return several(self.noun) + self._each

    def count(self, n: int, adjective: str = "") -> str:
        return plural(n, f"{adjective} {self.noun}".strip()) + self._each

    def more(self, total: int) -> str:
        """As in: 89 more runs, 99 in all."""
        have = self.finding.count
        if len({system.n for system in self.finding.systems}) > 1 or not have:
            return self.count(total) + (" in all" if have else "")
        return f"{self.count(total - have, 'more')}, {total:,} in all"

    @property
    def claim_scale(self) -> Scale:
        return self.numbers.change if self.finding.claim and self.finding.claim.relative else self.numbers.effect

    @property
    def claim(self) -> str:
        """A clause that can follow "that"."""
        claim, scale = self.finding.claim, self.claim_scale
        assert claim
        low, high = claim.low, claim.high
        if self.is_single:
            if claim.excludes_point:
                return f"{self.subject} differs from {scale.stated(low or 0)}"
            if low is not None and high is not None:
                return f"{self.subject} is between {scale.stated(low)} and {scale.stated(high)}"
            return (
                f"{self.subject} is "
                f"{f'below {scale.stated(high or 0)}' if low is None else f'above {scale.stated(low)}'}"
            )
        other = f"that of {self.baseline}"
        if claim.excludes_point:
            return (
                f"{self.subject} is not exactly {self._offset(low)} than {other}"
                if low
                else f"{self.subject} differs from {other}"
            )
        if low is not None and high is not None:
            if low == -high:
                return f"{self.subject} is within {scale.stated(high)} of {other}"
            return f"{self.subject} is between {self._offset(low)} and {self._offset(high)} than {other}"
        end, direction = (high or 0.0, "lower") if low is None else (low, "higher")
        if not end:
            opposite = "higher" if direction == "lower" else "lower"
            return f"{self.subject} is {f'no {opposite}' if claim.includes_ends else direction} than {other}"
        is_beyond = (end > 0) == (direction == "higher")
        bound = "more than" if is_beyond else "no more than" if claim.includes_ends else "less than"
        return f"{self.subject} is {bound} {self._offset(end)} than {other}"

    def _offset(self, end: float) -> str:
        return f"{self.claim_scale.stated(abs(end))} {'lower' if end < 0 else 'higher'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
