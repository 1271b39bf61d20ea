"""Which is best? Every pair of systems is compared, and each system gets an interval for its rank.

The pairs are ordinary comparisons, which share one error rate. A system's best possible rank is one more than the
number that surely beat it (`board.py`). `values.py` picks the value to show for each system, and `overall.py` tests
whether they differ at all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, groupby
from typing import Any

from howsure.columns.needs import Needs
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.questions import sampled
from howsure.questions.compare import Compare
from howsure.questions.family import settle
from howsure.questions.question import Collect, Question
from howsure.questions.ranking.board import ranking_of
from howsure.questions.ranking.overall import any_difference, one_way_anova, ranks_its_rows
from howsure.questions.ranking.ratios import by_ratios
from howsure.questions.ranking.spec import RULES, RankKeys
from howsure.results import Analysis, Finding
from howsure.results.models import ModelTest
from howsure.spec.keys import Spec
from howsure.spec.run import Run
from howsure.spec.study import Study
from howsure.units.cases import Case, MeasureAndGroup, Measurements

#: The work grows with the square of the count of systems.
MOST_RANKED, MOST_PAIRS = 200, 50_000


class Rank(Question):
    name, designs, rules = "ranking", ("paired", "unpaired"), RULES
    keys = RankKeys
    verdict_goal = "first place is settled"

    def is_asked(self, spec: Spec) -> bool:
        return super().is_asked(spec) and spec.own(RankKeys).rank

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        return {key: value for key, value in Compare().run_defaults(spec, run).items() if key != "baseline"}

    def needs(self, spec: Spec) -> Needs:
        needs = sampled.needs(spec, cases=partial(_every_pair, spec.candidate), has_systems=True)
        return replace(needs, has_baseline=False, ranks_within_blocks=needs.is_paired)

    def answer(self, measurements: Measurements) -> Analysis:
        spec, cases = measurements.study.spec, measurements.cases
        _check(measurements)
        drafts = sampled.drafts(measurements, folds=spec.own(RankKeys).folds)
        findings = settle(spec, drafts)
        names = list(dict.fromkeys(system.name for case in cases for system in case.samples.systems))
        rankings = []
        tests: list[ModelTest | None] = []
        for (measure, group), positions in _boards(cases):
            pairs, ranks = {at: findings[at] for at in positions}, measurements.rank_sums.get((measure, group))
            mean_ranks = {}
            if ranks and ranks_its_rows(spec.measure[measure]):
                mean_ranks = ranks.mean_ranks(spec.measure[measure].better == "lower")
            rankings.append(ranking_of(names, pairs, mean_ranks))
            own, found = [drafts[at] for at in pairs], list(pairs.values())
            tests += [any_difference(spec, own, found, ranks), one_way_anova(spec, own, found)]
        analysis = self.analysis(measurements, findings)
        # That every pair differs is no claim of the study's.
        return replace(analysis, verdict=None, rankings=tuple(rankings), models=tuple(filter(None, tests)))

    def broken_down(self, analysis: Analysis, study: Study, collect: Collect) -> Analysis:
        if (found := by_ratios(study, analysis)) is None:
            return analysis
        changed, said = found
        again = self.answer(collect(changed, self.needs(changed.spec)))
        return replace(again, implied=(*again.implied, *said))

    def awaited(self, analysis: Analysis) -> list[Finding]:
        """The pairs that could both be first, and those that put another out. The order further down can stay open."""
        return [
            pair
            for ranking in analysis.rankings
            for pair in map(analysis.findings.__getitem__, ranking.pairs)
            if pair.verdict == "supported" or set(pair.id.systems) <= set(ranking.best)
        ]


def _every_pair(chosen: Sequence[str], names: Sequence[str]) -> list[tuple[str, ...]]:
    ranked = dict.fromkeys(chosen or names)
    if len(ranked) > MOST_RANKED:
        remedy = Advice("Choose some with ", Setting(candidate=None), " or ", Setting(where=None), ".")
        raise refusal(f"there are {len(ranked):,} systems, and a ranking takes at most {MOST_RANKED}.", remedy)
    return list(combinations(ranked, 2))


def _boards(cases: Sequence[Case]) -> Iterable[tuple[MeasureAndGroup, Iterable[int]]]:
    """The positions of the cases, by measure and group."""
    return groupby(range(len(cases)), lambda at: cases[at].measure_and_group)


def _check(measurements: Measurements) -> None:
    """What only the data can tell. A tool's file may say which way is better."""
    study, count = measurements.study, len(measurements.cases)
    for position, measure in enumerate(study.spec.measure):
        if measure.better is None:
            remedy = Advice("Give the measure ", Setting(better="lower"), " or ", Setting(better="higher"), ".")
            cause = f"a ranking needs to know which way is better for {quoted(measure.label)}."
            raise study.error(("measure", position), cause, remedy)
    if count > MOST_PAIRS:
        cause = f"the groups and measures make {count:,} pairs, and a ranking takes at most {MOST_PAIRS:,}."
        remedy = Advice("Choose some with ", Setting(candidate=None), " or ", Setting(where=None), ".")
        raise study.error("for_each", cause, remedy)
