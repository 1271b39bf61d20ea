"""For each question, the order in which a table's columns are given their roles."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from howsure.errors import Advice, HowsureError, Setting, listing
from howsure.infer import grid, offers, reshaping, shapes, summaries, unused
from howsure.infer.asking import UnclearTable, the_only
from howsure.infer.designs import categories, factorial, history, regression
from howsure.infer.evidence.profile import Profile
from howsure.infer.reading import ColumnKind, Guess, Options, TableReading
from howsure.infer.roles import baseline, clusters, groups, kinds, measures, pairs, predictions, sampled, systems
from howsure.infer.weighing import Step, contenders
from howsure.read.convention import Convention
from howsure.read.table import Table
from howsure.spec.keys import Read


def guess(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    """With several tables each is a system."""
    if given.get("design") == "regression" or "against" in given:
        return _guess_regression(tables, given, may_split, options)
    if tool := tables[0].convention:
        return _from_tool(tool, len(tables), given)
    start = _start(tables, given, may_split, options)
    start.offers = offers.for_table(start) if offers.is_open(given) else []
    try:
        reading = _estimate_or_comparison(start)
    except UnclearTable as unclear:
        raise UnclearTable(unclear.causes, [*unclear.ways, *start.offers], has_readings=True) from None
    except HowsureError as error:
        raise (UnclearTable(error.problems, start.offers) if start.offers else error) from None
    design = _design(reading.is_comparison, bool(reading.keys.get("pair_by")))
    reading.keys = {"design": "regression" if "against" in reading.keys else design} | reading.keys
    return reading


def _design(is_comparison: bool, is_paired: bool) -> str:
    if is_paired:
        return "paired"
    return "unpaired" if is_comparison else "single"


def _from_tool(tool: Convention, files: int, given: Mapping[str, Any]) -> Guess:
    has_systems = tool.compare_by not in (None, *given.get("cluster_by", ())) and not tool.model
    is_comparison = files > 1 or "compare_by" in given or has_systems
    is_paired = bool(given.get("pair_by") or (is_comparison and tool.evaluation))
    return Guess({"design": _design(is_comparison, is_paired)} | dict(given))


def _estimate_or_comparison(start: TableReading) -> TableReading:
    given = set(start.keys)
    has_further_columns = _take_further_columns(start)
    if not has_further_columns and (shapes.read_totals_side_by_side(start) or shapes.read_totals(start)):
        reading = _read(start, kinds.assign, systems.choose_label)
        baseline.settle(reading)
        _mention_unused(reading)
        return reading
    predictions.settle(start)
    is_open = not (start.wide or start.chosen("measure", "baseline"))
    if is_open:
        shapes.refuse_frequencies(start)
    summaries.set_aside(start)
    if is_open:
        reshaping.refuse_runs_along_rows(start)
    if not has_further_columns and (laid_out := grid.read(start)):
        return _finish_grid(laid_out, given)
    steps = (kinds.assign, systems.choose, kinds.reconsider, groups.choose, clusters.choose, pairs.choose)
    reading = the_only([option.reading for option in contenders(start, steps)], start.keys, unused.safer_way)
    baseline.settle(reading)
    _finish(reading)
    measures.assume_directions(reading)
    unused.account_for(reading, given)
    measures.doubt_a_trend(reading)
    sampled.count_folds(reading)
    pairs.suggest(reading)
    return reading


def _finish_grid(laid_out: TableReading, given: Collection[str]) -> TableReading:
    is_curve = "against" in laid_out.keys
    # Only the numbers of runs or inputs can say how repeats belong together. In a tie, the wider interval wins.
    labels = {one.name for one in laid_out.free(ColumnKind.LABEL)}
    steps = [clusters.choose] if is_curve or not grid.has_repeats(laid_out) else [clusters.choose, pairs.choose]
    points = laid_out.chosen("against") if laid_out.keys.get("fit") == "none" else []
    close = contenders(laid_out.varied(taken=laid_out.taken | labels, groups=points), steps)
    best = max(
        close, key=lambda one: (one.score, "cluster_by" in one.reading.keys, "pair_by" not in one.reading.keys)
    ).reading
    reading = best.varied(taken=laid_out.taken, groups=[])
    _finish(reading)
    measures.assume_directions(reading)
    has_repeats = grid.has_repeats(reading)
    measures.account_for_words(reading, has_repeats)
    grid.rank_if_clearer(reading, given)
    baseline.settle(reading)
    if not is_curve:
        unused.account_for(reading, given)
        sampled.count_folds(reading)
    if has_repeats and not is_curve:
        pairs.suggest(reading)
    return reading


def guess_factorial(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    keys = {"design": "factorial"} | dict(given)
    if tables[0].convention:
        return Guess(keys)
    reading = _read(_start(tables, keys, may_split, options), kinds.assign, factorial.choose, clusters.choose)
    _finish(reading)
    return reading


def guess_history(
    tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options, has_named_files: bool
) -> Guess:
    keys = dict(given) | {"design": "history"}
    if tables[0].convention:
        return Guess(keys)
    start = _start(tables, keys, may_split, options)
    history.choose_commits(start, has_named_files)
    reading = _read(start, kinds.assign, history.choose_series)
    measures.settle(reading)
    _mention_unused(reading)
    return reading


def _guess_regression(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> Guess:
    found, tool = Guess({"design": "regression"} | dict(given)), tables[0].convention
    if tool:
        if tool.compare_by and not tool.for_each.parts_of_name and len(tables) == 1 and "compare_by" not in given:
            found.assume("compare_by", tool.compare_by, f"as {tool.tool} names them")
        return found
    start = _start(tables, given, may_split, options)
    summaries.set_aside(start)
    if start.chosen("against") and (laid_out := grid.read(start)):
        return _finish_grid(laid_out.varied(keys=found.keys | laid_out.keys), given)
    lines = partial(groups.choose, is_fit=regression.leaves_lines)
    steps = (kinds.assign, regression.choose_against, systems.choose_label, lines, clusters.choose)
    reading = _read(start.varied(keys=found.keys), *steps)
    _finish(reading)
    return reading


def guess_categories(tables: Sequence[Table], given: Mapping[str, Any]) -> Guess:
    reading = _start(tables, {"design": "categories"} | dict(given), False, {})
    categories.settle(reading)
    _mention_unused(reading)
    return reading


def _start(tables: Sequence[Table], given: Mapping[str, Any], may_split: bool, options: Options) -> TableReading:
    codes_for_missing = Read.model_validate(given.get("read") or {}).missing_codes or ()
    profile = Profile(tables, codes_for_missing, given.get("where", {}))
    taken = set(profile.units_of.values())
    return TableReading(dict(given), profile=profile, options=options, may_split=may_split, taken=taken)


def _read(start: TableReading, *steps: Step) -> TableReading:
    return the_only([option.reading for option in contenders(start, steps)], start.keys)


def _take_further_columns(reading: TableReading) -> bool:
    """A denominator, a covariate or a column of true labels is neither a measure nor a label. Whether there is any."""
    further = [name for key in ("per", "covariate", "truth") for name in reading.options.get(key, ())]
    reading.taken |= set(filter(None, map(reading.profile.header, further)))
    return bool(further)


def _finish(reading: TableReading) -> None:
    measures.settle(reading)
    summaries.settle(reading)
    sampled.name_the_units(reading)
    measures.account_for_failures(reading)
    seen = reading.observations()
    pooled = [one.name for one in reading.free(ColumnKind.LABEL) if seen.splits_cells(one) and seen.most_rows(one) > 1]
    if pooled and reading.may_split and "factors" not in reading.keys:
        reading.said.append(Advice("all rows together (", Setting(for_each=pooled[0]), " splits them)"))
    _mention_unused(reading)


def _mention_unused(reading: TableReading) -> None:
    profile = reading.profile
    left = [
        one
        for one in reading.free()
        if one.name not in profile.markers and not kinds.is_named_as_numbering(profile, one.name)
    ]
    if len(profile.columns) > 1 and (idle := [one.name for one in left if one.distinct > 1]):
        reading.said.append(f"not used: {', '.join(idle[:8])}{', …' if len(idle) > 8 else ''}")
    if profile.unshared:
        reading.said.append(f"not in every file, so not used: {listing(profile.unshared, 8)}")
