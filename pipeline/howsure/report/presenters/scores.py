"""The table that papers print: a row for each system, and a column for each measure or group.

Each cell has a value with its interval, in bold if that system could be the best. Where there are many groups and few
systems, as in a suite of benchmarks, the table is turned so that it fits a page.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby

from howsure.caveats import (
    Absent,
    BaselineNearZero,
    Caveat,
    DependentBaseline,
    FixedBaseline,
    LikelyWorse,
    Skewed,
    TimedOut,
)
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Exhibit, Row, Score, Table, raised
from howsure.report.grouping import grouped
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.finishing import finished_by
from howsure.report.wording.words import group_label, several
from howsure.results import Analysis, Finding, System
from howsure.results.labels import Labels
from howsure.results.ranking import RankedSystem

#: So many columns of scores fit across a page. A larger table is split, and one of over `_MOST_CELLS` is left out.
_MOST_ACROSS, _MOST_CELLS = 7, 2000
#: An empty cell shows who is absent. The others are about a pair's change, which the table does not show.
BESIDE_THE_POINT = (Absent, BaselineNearZero, DependentBaseline, FixedBaseline, LikelyWorse)
_SAME_KEYS = 0.95
_NEXT_UNIT = 1024.5
_ARROWS = {"lower": "↓", "higher": "↑", None: ""}


@dataclass(frozen=True)
class Contest:
    """The systems on one measure, in one group."""

    quantity: str
    scale: Scale
    systems: Mapping[str, System | RankedSystem]
    #: Those that could be best. Empty where nothing says which way is better, or there are no intervals.
    best: Collection[str]
    pairs: Sequence[FindingPresenter]

    @property
    def first(self) -> Finding:
        return self.pairs[0].finding

    @property
    def has_poor_contender(self) -> bool:
        """Whether one that could be best came out behind one that could not."""
        sign = 1 if self.first.better == "lower" else -1
        costs = {name: sign * one.value for name, one in self.systems.items() if one.value is not None}
        poorest = max((cost for name, cost in costs.items() if name in self.best), default=-math.inf)
        return any(cost < poorest for name, cost in costs.items() if name not in self.best)

    @cached_property
    def finished(self) -> dict[str, tuple[int, int]]:
        return finished_by(pair.finding for pair in self.pairs)


def against_baseline(presenters: Iterable[FindingPresenter]) -> list[Contest]:
    members = grouped(presenters, lambda one: (one.finding.measure, one.finding.statistic, *one.finding.group.values()))
    return list(map(_contest, members.values()))


def _contest(pairs: Sequence[FindingPresenter]) -> Contest:
    # A baseline that is paired on other keys with each candidate is shown as its fullest pair has it.
    seen = [system for pair in pairs for system in pair.finding.systems]
    systems = {one.name: one for one in seen} | {one.name: one for one in sorted(seen, key=lambda one: one.rows)}
    measured = next((pair for pair in pairs if pair.finding.count), pairs[0])
    best = _could_be_best([pair.finding for pair in pairs])
    return Contest(measured.quantity, measured.scales.value, systems, best, pairs)


def _could_be_best(findings: Sequence[Finding]) -> list[str]:
    """Each effect is a distance from one baseline, so a system is out if its best case is behind another's worst."""
    better = findings[0].better
    if better is None or len(findings[0].systems) < 2 or not any(one.is_bounded for one in findings):
        return []
    rows = [finding.systems[0].rows for finding in findings if finding.count]
    if min(rows) < _SAME_KEYS * max(rows) or any(finding.fault for finding in findings):
        # Bold would not go with the values that are shown.
        return []
    gains = {findings[0].systems[0].name: (0.0, 0.0)}
    for finding in findings:
        low, high = finding.effect.low, finding.effect.high
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        if finding.systems[-1].value is not None:
            gains[finding.systems[-1].name] = (-high, -low) if better == "lower" else (low, high)
    surest = max(worst for worst, _ in gains.values())
    return [name for name, (_, best) in gains.items() if best >= surest]


def exhibits(analysis: Analysis, contests: Sequence[Contest], order: Sequence[str]) -> list[Exhibit]:
    """`order` is that of the systems."""
    if len(contests) * len(order) > _MOST_CELLS:
        return []
    sets = [_in_one_unit(list(own)) for _, own in groupby(contests, lambda contest: contest.quantity)]
    if _width(contests) <= _MOST_ACROSS or len(sets) == len(contests):
        sets = [list(chain(*sets))]
    return [_Grid(analysis, *part).exhibit() for own in sets for part in _fitting(own, order)]


def _in_one_unit(contests: list[Contest]) -> list[Contest]:
    """663 ms beside 1.7 s would look the larger. Units that are further apart stay, as no one unit would suit."""
    scales = sorted((contest.scale for contest in contests), key=lambda scale: scale.factor)
    if scales[-1].factor > _NEXT_UNIT * scales[0].factor:
        return contests
    usual, converted = scales[len(scales) // 2], []
    for contest in contests:
        places = contest.scale.places + round(math.log10(contest.scale.factor / usual.factor))
        converted.append(replace(contest, scale=replace(usual, places=places)))
    return converted


def _width(contests: Sequence[Contest]) -> int:
    return sum(2 if contest.finished else 1 for contest in contests)


def _fitting(
    contests: Sequence[Contest], order: Sequence[str]
) -> Iterator[tuple[Sequence[Contest], Sequence[str], bool]]:
    """The contests and the systems of each table, and whether it is turned."""
    if _width(contests) > max(_MOST_ACROSS, len(order)):
        size = _even_part(len(order), _MOST_ACROSS)
        yield from ((contests, order[at : at + size], True) for at in range(0, len(order), size))
    else:
        size = _even_part(len(contests), _MOST_ACROSS * len(contests) // _width(contests))
        yield from ((contests[at : at + size], order, False) for at in range(0, len(contests), size))


def _even_part(count: int, most: int) -> int:
    """Seven things go into parts of four and three, and not of six and one."""
    return math.ceil(count / math.ceil(count / most))


class _Grid:
    def __init__(self, analysis: Analysis, contests: Sequence[Contest], order: Sequence[str], is_turned: bool) -> None:
        self._analysis, self._contests, self._order, self._is_turned = analysis, contests, order, is_turned
        #: The legend can then say what every cell holds, and a heading needs only its group.
        self._is_uniform = len(set(map(_title, contests))) == 1 and len(contests) > 1 and not contests[0].finished
        self._footnotes: list[str] = []
        #: What holds of every column needs no mark.
        of_each = [_notes(contest, None) for contest in contests]
        self._general = [text for text in of_each[0] if all(text in own for own in of_each)]

    def exhibit(self) -> Exhibit:
        lines = [line for contest in self._contests for line in self._lines(contest)]
        corner = (self._analysis.labels or Labels()).heading
        if self._is_turned:
            table = Table((", ".join(self._contests[0].first.group), *self._order), list(map(Row, lines)))
        else:
            headings, *rows = zip((corner, *self._order), *lines, strict=True)
            table = Table(headings, list(map(Row, rows)))
        return Exhibit(table, footnotes=self._footnotes, remarks=self._legend() + self._general, layout="wide")

    def _lines(self, contest: Contest) -> Iterator[tuple[str, ...]]:
        """Each is a heading and a cell for each system."""
        group = group_label(contest.first.group)
        if contest.finished:
            counts = (contest.finished.get(name) for name in self._order)
            cells = [Score(f"{own[0]:,}", f"of {own[1]:,}") if own else Score(NO_VALUE) for own in counts]
            yield (Score(group, "finished", joint=": "), *cells)
        marks = self._marks(contest, None)
        heading = Score(group, f"{_title(contest)} {marks}".strip(), joint=": ")
        if self._is_uniform:
            heading = Score("", f"{group} {marks}".strip())
        yield (heading, *(self._score(contest, name) for name in self._order))

    def _score(self, contest: Contest, name: str) -> Score:
        system, bare = contest.systems.get(name), contest.scale.bare
        if system is None or system.value is None:
            return Score(NO_VALUE, self._marks(contest, name))
        interval = ""
        if system.low != system.high:
            low, high = (NO_VALUE if end is None else bare(end) for end in (system.low, system.high))
            interval = f"[{low}, {high}]"
        return Score(bare(system.value), f"{interval} {self._marks(contest, name)}".strip(), name in contest.best)

    def _marks(self, contest: Contest, system: str | None) -> str:
        """Each of its notes becomes a footnote."""
        texts = [text for text in _notes(contest, system) if text not in self._general]
        if getattr(contest.systems.get(system or ""), "is_estimated", False):
            texts.append("It lacks some of the rows that the others' values are for, so this is an estimate.")
        self._footnotes += [text for text in texts if text not in self._footnotes]
        return raised(sorted(self._footnotes.index(text) + 1 for text in texts))

    def _legend(self) -> list[str]:
        contests, confidence = self._contests, numbers.level(self._analysis.confidence)
        systems = [system for contest in contests for system in contest.systems.values() if system.n]
        counts = sorted({system.n for system in systems}) or [0]
        count = " to ".join(f"{n:,}" for n in dict.fromkeys((counts[0], counts[-1])))
        sampled = contests[0].pairs[0].sampled
        what = "a value"
        if self._is_uniform:
            better = contests[0].first.better
            about = ", ".join(filter(None, [contests[0].scale.suffix.strip(), better and f"{better} is better"]))
            what = f"the {contests[0].quantity}" + (f" ({about})" if about else "")
        interval = f" and its {confidence} interval" if any(one.low != one.high for one in systems) else ""
        sentences = [f"Each cell has {what}{interval}, from {count} {sampled if count == '1' else several(sampled)}."]
        if any(contest.best for contest in contests):
            scope = "in all at once" if self._analysis.multiplicity == "bonferroni" else "in each comparison alone"
            sentences.append(f"Bold marks every system that could be best, with {confidence} confidence {scope}.")
        if any(contest.best for contest in contests) and self._analysis.design == "paired":
            sentences.append("That goes by paired differences, so a system can be behind though its interval overlaps.")
        if any(contest.has_poor_contender for contest in contests):
            sentences.append("A poor value is bold where it is too uncertain to rule out.")
        return sentences


def _title(contest: Contest) -> str:
    unit = f"({contest.scale.suffix.strip()})" if contest.scale.suffix else ""
    return " ".join(filter(None, [contest.quantity, unit, _ARROWS[contest.first.better]]))


def _notes(contest: Contest, system: str | None) -> list[str]:
    """The caveats about this system, or with None those about no one system."""
    caveats = (caveat for pair in contest.pairs for caveat in pair.finding.caveats)
    own = (one for one in caveats if one.details.get("system") == system and not isinstance(one, BESIDE_THE_POINT))
    # An interval that was widened for a long tail is right as it stands.
    return list(dict.fromkeys(_in_print(one) for one in own if not (isinstance(one, Skewed) and one.widened)))


def _in_print(caveat: Caveat) -> str:
    """Most messages are about one pair, where a column has several."""
    return caveat.message if isinstance(caveat, TimedOut) else caveat.summary
