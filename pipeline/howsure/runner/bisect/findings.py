"""What a bisection has measured, as results."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from howsure.models.bisection.ends import Choice, sign_of
from howsure.models.bisection.pairs import Block, Pair, as_relative, compare, pairs_of, trimmed_mean
from howsure.models.bisection.search import Answer
from howsure.report.wording.words import group_label
from howsure.results import Effect, Finding, Relative, System, finite
from howsure.results.bisection import Bisection, BisectionAnalysis, Found, TriedCommit
from howsure.runner.bisect.loop import Bisector
from howsure.runner.bisect.metrics import Metric
from howsure.runner.storage.record import describe_machine
from howsure.spec.study import Study
from howsure.version import VERSION


def analysis_of(study: Study, bisector: Bisector, replaced: str | None) -> BisectionAnalysis:
    """`replaced` is the revision that the user gave as good, where the search had to start from another."""
    bisection, change = _bisection(bisector, replaced)
    return BisectionAnalysis(
        title=study.title,
        verdict=None,
        findings=(change,) if change else (),
        geomeans=(),
        design="paired",
        confidence=study.spec.level,
        multiplicity="bonferroni",
        sequential=True,
        basis="data",
        provenance={"howsure": VERSION, "machines": [describe_machine()]},
        question="bisect",
        sampled="runs",
        bisection=bisection,
    )


def _bisection(bisector: Bisector, replaced: str | None) -> tuple[Bisection, Finding | None]:
    """The account of the search, and the change that it located, if any."""
    commits, choice = bisector.commits, bisector.choice()
    metric = bisector.metrics[choice.metric]
    search = bisector.search
    if search is None and choice.sign:
        # It was interrupted before the search began.
        search = bisector.search_from(choice)
    blocks = search.blocks if search else bisector.blocks_of(metric)
    ends = pairs_of(blocks, 0, bisector.last)
    ends_alpha = bisector.alpha / len(bisector.metrics)
    whole = _change(metric, ends, commits[0].name, commits[-1].name, ends_alpha)
    answer = search.answer() if search else None
    if answer and answer.state != "confirmed" and not sign_of(compare(ends, ends_alpha), metric.smallest):
        # The ends seemed to differ at first, and further runs have not borne that out.
        answer, choice = None, choice._replace(is_open=True)
    bisection = Bisection(
        found=_found(answer, choice),
        good=commits[0].hash,
        bad=commits[-1].hash,
        replaced=replaced,
        commits=bisector.last,
        merges=sum(commit.is_merge for commit in commits[1:]),
        blocks=bisector.taken,
        whole=whole,
        share=None,
        subject=None,
        is_merge=False,
        in_range=0,
        series=len(bisector.metrics),
        also_worse=tuple(_name(bisector.metrics[at], metric) for at in choice.others),
        tried=tuple(_tried(bisector, blocks)),
    )
    if answer is None:
        return bisection, None
    change = _located(answer, whole, metric, bisector)
    located = replace(
        bisection,
        share=_share(change, whole),
        subject=commits[answer.at].subject,
        is_merge=commits[answer.at].is_merge,
        in_range=answer.latest - answer.earliest + 1,
    )
    return located, change


def _found(answer: Answer | None, choice: Choice) -> Found:
    if answer is None:
        return "too_noisy" if choice.is_open else "no_change"
    if answer.state == "confirmed":
        return "commit" if answer.earliest == answer.latest else "broken"
    return "gradual" if answer.state == "gradual" else "unfinished"


def _located(answer: Answer, whole: Finding, metric: Metric, bisector: Bisector) -> Finding:
    """The change that the search found, with the commits that it may have come in."""
    commits = bisector.commits
    is_whole = answer.state != "confirmed" and (answer.older, answer.newer) == (0, bisector.last)
    names = commits[answer.older].name, commits[answer.newer].name
    change = whole if is_whole else _change(metric, answer.pairs, *names, bisector.alpha)
    return replace(
        change, at=commits[answer.at].hash, earliest=commits[answer.earliest].hash, latest=commits[answer.latest].hash
    )


def _change(metric: Metric, pairs: Sequence[Pair], older: str, newer: str, alpha: float) -> Finding:
    before = _system(older, [pair[0] for pair in pairs], alpha)
    after = _system(newer, [pair[1] for pair in pairs], alpha)
    if relative := _relative(pairs, alpha):
        # From the same interval, so that the two cannot disagree.
        shares = (relative.value, relative.low, relative.high)
        value, low, high = (None if share is None else share * (before.value or 0.0) for share in shares)
    else:
        value, low, high = map(finite, trimmed_mean([new - old for old, new in pairs], alpha))
    return Finding(
        kind="change",
        measure=metric.measure.label,
        unit=metric.measure.unit,
        group=metric.group,
        statistic="mean",
        better=metric.measure.better,
        claim=None,
        systems=(before, after),
        effect=Effect(value, low, high, 1 - alpha, sides=2, method="trimmed mean of pairs"),
        relative=relative,
    )


def _system(name: str, values: Sequence[float], alpha: float) -> System:
    level = trimmed_mean(values, alpha)
    return System(name, len(values), len(values), level.value, None, finite(level.low), finite(level.high))


def _relative(pairs: Sequence[Pair], alpha: float) -> Relative | None:
    if not pairs or any(older <= 0 or newer < 0 for older, newer in pairs):
        return None
    size = compare(pairs, alpha)
    low, high = (finite(as_relative(end)) if math.isfinite(end) else None for end in (size.low, size.high))
    return Relative(as_relative(size.value), low, high)


def _share(part: Finding, whole: Finding) -> float | None:
    """How much of the whole change one step brought. Steps multiply, so logarithms are compared where they exist."""
    if part.relative and whole.relative and min(part.relative.value, whole.relative.value) > -1:
        own, total = math.log1p(part.relative.value), math.log1p(whole.relative.value)
    else:
        own, total = part.effect.value or 0.0, whole.effect.value or 0.0
    return own / total if total else None


def _name(other: Metric, followed: Metric) -> str:
    measure = other.measure.label if other.column != followed.column else ""
    return " ".join(filter(None, [group_label(other.group), measure]))


def _tried(bisector: Bisector, blocks: Sequence[Block]) -> Iterator[TriedCommit]:
    levels = _levels(blocks, bisector.alpha)
    for position in sorted({*bisector.skipped, *(position for block in blocks for position in block)}):
        commit, runs = bisector.commits[position], sum(position in block for block in blocks)
        relative = levels[position] - 1 if position in levels else None
        yield TriedCommit(commit.hash, commit.subject, runs, relative, bisector.skipped.get(position))


def _levels(blocks: Sequence[Block], alpha: float) -> dict[int, float]:
    """Each commit as a multiple of the good end. One that never ran beside it goes by the oldest that it ran beside."""
    levels = {0: 1.0}
    for position in sorted({position for block in blocks for position in block} - {0}):
        oldest = min(min(block) for block in blocks if position in block)
        if oldest in levels and (relative := _relative(pairs_of(blocks, oldest, position), alpha)):
            levels[position] = levels[oldest] * (1 + relative.value)
    return levels
