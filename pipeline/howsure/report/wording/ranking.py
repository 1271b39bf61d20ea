"""What a leaderboard means, in three sentences at most."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from howsure.caveats import LostRows, NoVariation, OneValue, TooFew
from howsure.report import numbers
from howsure.report.grouping import grouped
from howsure.report.numbers import Scale
from howsure.report.presenter import FindingPresenter
from howsure.report.wording import plans
from howsure.report.wording.caveats import FindingWording
from howsure.report.wording.conclusions import why_withheld
from howsure.report.wording.finishing import finished_by
from howsure.report.wording.one_value import how_firm, is_gap, is_only_observed
from howsure.report.wording.verbs import THROUGHPUT, TIME, change_words
from howsure.report.wording.words import group_label, joined, listed, plural, quantity, sentence, several, system_name
from howsure.results import Analysis
from howsure.results.models import ModelTest
from howsure.results.ranking import RankedSystem, Ranking
from howsure.spec.dimensions import split_header

_MOST_NAMED, _MOST_MEASURES, _MOST_EXTRA_PLACES = 5, 3, 2


def _joined(names: Sequence[str], conjunction: str) -> str:
    """As in: a, b or c."""
    spoken = list(map(system_name, names))
    if len(spoken) > _MOST_NAMED:
        return listed(spoken, _MOST_NAMED - 1)
    return joined(spoken, conjunction)


class Board:
    """One ranking, with the presenters of its pairs."""

    def __init__(self, ranking: Ranking, findings: Sequence[FindingPresenter]) -> None:
        self.ranking, self.leader = ranking, ranking.systems[0]
        place = {system.name: at for at, system in enumerate(ranking.systems)}
        #: The leader's first.
        self.pairs = sorted(
            (findings[at] for at in ranking.pairs), key=lambda pair: sorted(map(place.__getitem__, _names(pair)))
        )
        self.in_doubt = [system for system in ranking.systems if system.doubt]
        self._rivalries = [pair for pair in self.pairs if set(_names(pair)) <= set(ranking.best)]

    @cached_property
    def quantity(self) -> str:
        """One value is not spoken of as a mean."""
        measure, statistic = self.ranking.measure, self.ranking.statistic
        return split_header(measure)[0] if self.is_measured_once else quantity(measure, statistic)

    @cached_property
    def scale(self) -> Scale:
        scale = next((pair for pair in self.pairs if pair.finding.count), self.pairs[0]).scales.value
        values = {system.value for system in self.ranking.systems}
        # With no intervals to show that they are close, two ranks should not seem to have one value.
        for _ in range(_MOST_EXTRA_PLACES if self.is_only_observed else 0):
            if len(set(map(scale, values))) < len(values):
                scale = replace(scale, places=scale.places + 1)
        return scale

    @property
    def by_name(self) -> dict[str, RankedSystem]:
        return {system.name: system for system in self.ranking.systems}

    @cached_property
    def finished(self) -> dict[str, tuple[int, int]]:
        return finished_by(pair.finding for pair in self.pairs)

    @property
    def could_be_best(self) -> tuple[str, ...]:
        """Empty with no intervals, or where no winner can be named. Marking them would say nothing of their values."""
        return () if self.is_only_observed or self.fault else self.ranking.best

    @property
    def winner(self) -> str | None:
        return self.ranking.best[0] if len(self.ranking.best) == 1 else None

    @property
    def is_tie(self) -> bool:
        """The leaders' values are exactly equal."""
        return (
            not self.winner and not self.in_doubt and all(one.finding.verdict == "refuted" for one in self._rivalries)
        )

    @cached_property
    def superlative(self) -> str:
        ranking = self.ranking
        words = change_words(ranking.measure, ranking.statistic, ranking.unit, ranking.better)
        return "fastest" if words.verbs in (TIME, THROUGHPUT) else "best"

    @property
    def title(self) -> str:
        text = f"{self.quantity}, {self.ranking.better} is better"
        return f"{group_label(self.ranking.group)}: {text}" if self.ranking.group else text

    @cached_property
    def is_measured_once(self) -> bool:
        """Of those that were measured at all."""
        compared = [pair for pair in self.pairs if not is_gap(pair.finding)]
        return bool(compared) and all(pair.finding.caveat(OneValue) for pair in compared)

    @property
    def is_only_observed(self) -> bool:
        """It has an order, but no intervals."""
        return self.is_measured_once and is_only_observed(self.pairs[0].finding)

    @property
    def first(self) -> list[str]:
        """Those with the best value, however unsure that is."""
        return [system.name for system in self.ranking.systems if system.rank == self.leader.rank]

    @property
    def _has_only_gaps(self) -> bool:
        """Nothing is wrong but that some system was not measured."""
        return all(is_gap(pair.finding) or not pair.finding.fault for pair in self.pairs)

    def _from_one_value(self) -> list[str]:
        name = system_name(self.leader.name)
        if len(self.first) > 1:
            level = f"{_joined(self.first, 'and')} came out level in first place, at {self.scale(self.leader.value)}"
            return [sentence(level), "Each was measured once."]
        result = f"{name} is {self.superlative}" if self.winner else f"{name} came out {self.superlative}"
        absent = [system.name for system in self.in_doubt]
        gaps = [f"There is no value for {_joined(absent, 'or')}."] if absent else []
        return [sentence(f"{result}: {self._lead}"), how_firm([self.pairs[0].finding], "its lead"), *gaps]

    def sentences(self) -> list[str]:
        if self.is_tie:
            tied = _joined(self.ranking.best, "and")
            return [sentence(f"{tied} tie for first, each at exactly {self.scale(self.leader.value)}")]
        if self.is_measured_once and self._has_only_gaps:
            return self._from_one_value()
        if self.in_doubt:
            return self._withheld()
        if self.winner:
            return [sentence(f"{system_name(self.winner)} is {self.superlative}: {self._lead}"), self._ruled_out]
        if self.fault:
            return [f"No winner can be named, because {self.fault}.", self.next_step]
        return [self._open_question, self._ruled_out, self.next_step]

    @property
    def fault(self) -> str:
        """What keeps first place open, if that is not noise. It can follow "because"."""
        if self.in_doubt:
            return self._why(self.in_doubt[0])
        spoiled = self._spoiled_rivalry
        return why_withheld(spoiled) if spoiled else ""

    @property
    def _spoiled_rivalry(self) -> FindingPresenter | None:
        """A pair of the leaders that a fault, and not noise, keeps from being told apart."""
        return next((pair for pair in self._rivalries if pair.finding.fault), None)

    @property
    def _lead(self) -> str:
        own, other = self.ranking.systems[:2]
        values, where = {one.name: one.value for one in (own, other)}, ""
        if self.winner and self.ranking.on_keys_of and self.pairs[0].finding.count:
            values, where = {one.name: one.value for one in self.pairs[0].finding.systems}, "where both have a value, "
        against = f"{self.scale(values[other.name])} for {system_name(other.name)}"
        return f"{where}its {self.quantity} is {self.scale(values[own.name])}, against {against}"

    @property
    def basis(self) -> list[str]:
        """What the values are of, where the systems answered different keys."""
        if self.ranking.on_keys_of is None:
            return []
        reference = system_name(self.ranking.on_keys_of)
        text = f"The systems lack different rows, so every value is for those that {reference} has."
        if estimated := [system.name for system in self.ranking.systems if system.is_estimated]:
            text += f" For {_joined(estimated, 'and')} that is an estimate, from the rows shared with {reference}."
        return [text]

    @property
    def _open_question(self) -> str:
        best, count = self.ranking.best, len(self.ranking.systems)
        if len(best) == count:
            return f"The data cannot tell which of the {count:,} is {self.superlative}."
        return f"The {self.superlative} is {_one_of(best)}, but the data cannot tell which."

    @property
    def _ruled_out(self) -> str:
        out = [system.name for system in self.ranking.systems if system.rank_low > 1]
        sure = f"With {self.pairs[0].confidence} confidence"
        if self.winner:
            return f"{sure} it is first of the {len(out) + 1:,}."
        if not out and not self.pairs[0].finding.count:
            return "The first two have no key in common."
        if not out:
            return sentence(f"{system_name(self.leader.name)} {self._leads}: {self._lead}")
        others = _joined(out, "and") if len(out) <= 3 else f"the other {len(out):,}"
        return f"{sure} {others} {'is' if len(out) == 1 else 'are'} not."

    @property
    def _leads(self) -> str:
        return "came out level" if self.ranking.systems[1].rank == self.leader.rank else "came out ahead"

    @property
    def next_step(self) -> str:
        """For a first place that is open."""
        if (spoiled := self._spoiled_rivalry) and (fault := spoiled.finding.fault):
            return fault.next_steps(FindingWording(spoiled))[-1]
        pair, total = self._rivalries[0], self.ranking.n_decide
        if total and total <= 1000 * max(pair.finding.count, 1000):
            return f"If the estimates hold, {plans.more_in_all(pair, total)} would separate the leaders."
        if any(one.finding.caveat(TooFew) for one in self._rivalries):
            return f"There are too few {several(pair.sampled)} to compare them all; measure more."
        if any(one.finding.caveat(NoVariation) for one in self._rivalries):
            return "Some values or differences do not vary, so there is no telling how sure they are."
        return plans.beyond_one_process(pair, "separate the leaders") or (
            f"The leaders are so close that there is no telling how many {several(pair.sampled)} would separate them."
        )

    def _withheld(self) -> list[str]:
        first, *others = self.in_doubt
        rest = f"; {plural(len(others), 'other')} cannot be placed either" if others else ""
        sentences = [f"No winner can be named, because {self.fault}{rest}."]
        placed = [system for system in self.ranking.systems if not system.doubt]
        leaders = [system.name for system in placed if system.rank_low == 1]
        if len(leaders) < len(placed):
            sure = f"with {self.pairs[0].confidence} confidence"
            sentences.append(f"Of the other {len(placed):,}, the {self.superlative} is {_one_of(leaders)}, {sure}.")
        if first.doubt == "absent":
            return [*sentences, "Measure every system, or name those to rank in candidate."]
        return [*sentences, "Find out why the rows were lost, and measure again."]

    def _why(self, system: RankedSystem) -> str:
        if system.doubt == "absent":
            return f"{system_name(system.name)} has no measurements to compare"
        losses = ((pair, pair.finding.caveat(LostRows)) for pair in self.pairs)
        return next(lost.because(FindingWording(pair)) for pair, lost in losses if lost and lost.system == system.name)


def _names(pair: FindingPresenter) -> list[str]:
    return [system.name for system in pair.finding.systems]


def _one_of(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return _joined(names, "or")
    return f"one of {len(names):,}, led by {_joined(names[:3], 'and')}"


def of_many(boards: Sequence[Board], labels: Sequence[str]) -> list[str]:
    """Of several groups or measures, each with its label."""
    if len(boards) > _MOST_NAMED and boards[0].ranking.group:
        return _tallied(boards)
    if all(board.is_measured_once for board in boards):
        firsts = [_joined(board.first, "and") for board in boards]
        return [_who_is_first(_labels_by(firsts, labels), "came out first"), _firmness(boards)]
    won = _labels_by([board.winner or "" for board in boards], labels)
    unwon, count = won.pop("", []), len(boards)
    every = "both" if count == 2 else f"all {count:,}"
    if not won:
        none = f"None of the {count:,} rankings has a sure winner."
        return [none, *_first_fault(boards, labels), "The tables show which systems could be first."]
    sure = f"That holds with {boards[0].pairs[0].confidence} confidence."
    if len(won) == 1 and not unwon:
        return [sentence(f"{system_name(next(iter(won)))} is first in {every} rankings"), sure]
    rest = [f"There is no sure winner in {_joined(unwon, 'or')}."] if unwon else []
    return [_who_is_first(won, "is first"), sure, *rest, *_first_fault(boards, labels)]


def _first_fault(boards: Sequence[Board], labels: Sequence[str]) -> list[str]:
    faulty = ((board, label) for board, label in zip(boards, labels, strict=True) if board.fault)
    return [f"No winner can be named in {label}, because {board.fault}." for board, label in faulty][:1]


def _labels_by(winners: Sequence[str], labels: Sequence[str]) -> dict[str, list[str]]:
    won: dict[str, list[str]] = {}
    for winner, label in zip(winners, labels, strict=True):
        won.setdefault(winner, []).append(label)
    return won


def _who_is_first(won: Mapping[str, list[str]], verb: str) -> str:
    """As in: a is first in x and y; b in z."""
    most_first = sorted(won, key=lambda name: -len(won[name]))
    clauses = [
        f"{system_name(name)} {'' if at else verb + ' '}in {_joined(won[name], 'and')}"
        for at, name in enumerate(most_first)
    ]
    return sentence(listed(clauses, 3, "; "))


def _firmness(boards: Sequence[Board]) -> str:
    return how_firm([board.pairs[0].finding for board in boards if len(board.first) == 1], "the narrowest lead")


def _tallied(boards: Sequence[Board]) -> list[str]:
    """Too many groups to name, so each measure gets a count of who came first."""
    by_measure = grouped(boards, lambda board: (board.ranking.measure, board.ranking.statistic))
    sentences = [_tally(own) for own in list(by_measure.values())[:_MOST_MEASURES]]
    if len(by_measure) > _MOST_MEASURES:
        sentences.append(f"The tables have {plural(len(by_measure) - _MOST_MEASURES, 'more measure')}.")
    if all(board.is_measured_once for board in boards):
        return [*sentences, _firmness(boards)]
    sure = sum(board.winner is not None for board in boards)
    confidence = boards[0].pairs[0].confidence
    sentences.append(f"With {confidence} confidence the winner is sure in {sure:,} of the {len(boards):,} rankings.")
    return sentences + _first_fault(boards, [group_label(board.ranking.group) for board in boards])


def _tally(boards: Sequence[Board]) -> str:
    """As in: in time, a came out first in 7 of the 10 groups, b in 2 and c in 1."""
    (name, count), *others = Counter(name for board in boards for name in board.first).most_common(3)
    every = "both" if count == 2 else f"all {count:,}"
    share = every if count == len(boards) else f"{count:,} of the {len(boards):,}"
    clauses = [f"{system_name(name)} came out first in {share} groups"]
    clauses += [f"{system_name(name)} in {count:,}" for name, count in others]
    return sentence(f"in {split_header(boards[0].ranking.measure)[0]}, {joined(clauses)}")


def overall_test(model: ModelTest, analysis: Analysis) -> list[str]:
    if model.p_value is None:
        return []
    p = numbers.p_value(model.p_value, 1 - analysis.confidence)
    return [f"Whether they differ at all ({model.method}): {p}. The ranks rest on the pairs, not on this test."]


def method_sentence(analysis: Analysis) -> str:
    methods = dict.fromkeys(one.effect.method for one in analysis.findings if one.effect.method != "none")
    by = f" ({', '.join(methods)})" if methods else ""
    return (
        f"Every pair is compared{by}. A rank runs from one plus the number of systems surely better, "
        "to the count less the number surely worse."
    )
