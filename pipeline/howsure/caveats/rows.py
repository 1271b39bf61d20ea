"""Rows that were left out, and systems that have none."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from howsure.caveats.adjustments import TimedOut
from howsure.caveats.base import TOO_MANY_LOST, Caveat, Fault, Standing, Weight
from howsure.caveats.wording import Wording

_LONGEST_KEY = 60


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


class LeftOut(Caveat):
    """Rows that do not count, with where to find the first few."""

    #: Which rows, to follow "3 rows".
    which: ClassVar[str]
    consequence: ClassVar[str] = ""

    rows: int
    #: The first few, each with its `file`, its `line` or `row`, and perhaps its `key`.
    first: Sequence[Mapping[str, Any]]
    #: The spec says that this loss is harmless.
    accepted: bool = False

    def stops_strict_gate(self) -> bool:
        return super().stops_strict_gate() and not self.accepted

    def sentence(self, words: Wording) -> str:
        places = self._places()
        if self.rows > len(places):
            places.append("…")
        left_out = f"{_rows(self.rows)} {self.which} {_were(self.rows)} left out"
        return f"{left_out}: {', '.join(places)}. {self.consequence}".rstrip()

    def _places(self) -> list[str]:
        """As in: a.csv line 3, line 9. A file is named only where it changes."""
        places, last_file = [], None
        for row in self.first:
            place = f"line {row['line']}" if "line" in row else f"row {row['row']}"
            if row["file"] != last_file:
                place = f"{row['file']} {place}"
            if "key" in row:
                place += f" (key {row['key'][:_LONGEST_KEY]})"
            places.append(place)
            last_file = row["file"]
        return places


class Missing(LeftOut):
    """Rows with an empty or NA value were left out."""

    code = "missing"
    summary = "Rows with an empty or NA value were left out."
    which = "with an empty or NA value"

    def sentence(self, words: Wording) -> str:
        halves = " So was the other half of each pair." if words.is_paired else ""
        return super().sentence(words) + halves


class Unmatched(LeftOut):
    """Rows that have no partner in the other system were left out."""

    code = "unmatched"
    summary = "Rows whose key only one system has were left out."
    which = "whose key only one system has"
    strict_gate_reason = "one system lacks some of the other's keys"


class FailedRuns(LeftOut):
    """Runs that failed were left out."""

    code = "failed_runs"
    summary = "Failed runs were left out, so the result describes only the runs that worked."
    which = "from a failed run"
    consequence = "The result describes only the runs that worked."
    weight = Weight.UNJUDGED
    gate_reason = "every run of a benchmark failed"
    gate_condition = "if every run of a system failed"
    strict_gate_reason = "some runs failed"

    def stops_gate(self, standing: Standing) -> bool:
        return standing.is_open and not standing.has_values


class SummaryRow(LeftOut):
    """Rows that sum up the others, such as Average or Total, were left out."""

    code = "summary_row"
    summary = "Rows such as Average or Total were left out."
    which = "such as Average or Total"


class Commented(LeftOut):
    """Rows that are commented out, or hold only a remark, were left out."""

    code = "commented"
    summary = "Commented-out rows and closing remarks were left out."
    which = "commented out or holding only a remark"


class OnlyWarmup(LeftOut):
    """Clusters that end within the warmup were left out."""

    code = "only_warmup"
    summary = "Clusters with no more rows than the warmup were left out. They may be the slow ones."
    which = "of clusters that end within the warmup"
    consequence = "Those clusters are gone, and may be the slow ones."


class LostRows(Fault):
    """So many rows were lost, or so unevenly, that the rest may flatter a system."""

    code = "lost_rows"
    summary = "Too many rows were lost to support a claim. The lost ones may be the bad ones, as after a timeout."
    remedy = "If the loss is harmless, accept it with failed: skip, unmatched: skip or the measure's missing: skip."
    gate_reason = TOO_MANY_LOST
    _ACCEPTED_BY: ClassVar[Mapping[str, str]] = {
        Missing.code: "missing: skip in the measure",
        FailedRuns.code: "failed: skip",
        Unmatched.code: "unmatched: skip",
    }

    #: The one that lost the larger share.
    system: str
    #: Each one's `name`, and how many it `lost` of its `total`.
    systems: Sequence[Mapping[str, Any]]
    #: The codes of the losses that count.
    causes: Sequence[str]
    in_all_groups: bool

    def sentence(self, words: Wording) -> str:
        keys = " and ".join(self._ACCEPTED_BY[code] for code in self.causes)
        count_them = "give the measure its n" if words.has(TimedOut) else "give the measure its timeout"
        return (
            f"Too many rows are gone to support a claim with the rest: {self.because(words)}. "
            f"The lost ones may be the bad ones. If they timed out, {count_them}. "
            f"If the loss is harmless, set {keys}."
        )

    def because(self, words: Wording) -> str:
        """As in: new lost 10 of 20 rows, and old none."""
        worst, *others = sorted(self.systems, key=lambda system: system["name"] != self.system)
        counts = f"{worst['lost']:,} of {_rows(worst['total'])}"
        if not others:
            return f"{counts} {_were(worst['lost'])} lost"
        clause = f"{words.name(worst['name'])} lost {counts}"
        if self.in_all_groups:
            clause += " over all groups"
        for other in others:
            lost = f"{other['lost']:,} of {other['total']:,}" if other["lost"] else "none"
            clause += f", and {words.name(other['name'])} {lost}"
        return clause

    def next_steps(self, words: Wording) -> list[str]:
        rest = [f"In the rest, {words.observation}."] if words.observation else []
        return [*rest, "Find out why the rows were lost, and measure again."]


class Absent(Caveat):
    """One system has no measurements in this group."""

    code = "absent"
    summary = "One system has no measurements here, so nothing can be compared."
    weight = Weight.INCOMPARABLE
    gate_reason = "the candidate lacks a group that the baseline has"
    gate_condition = "if that system is the candidate"

    system: str
    is_candidate: bool

    def stops_gate(self, standing: Standing) -> bool:
        # A benchmark that only the candidate has is new, and no regression.
        return standing.is_open and self.is_candidate

    def sentence(self, words: Wording) -> str:
        return f"{self.system} has no measurements here, so nothing can be compared."
