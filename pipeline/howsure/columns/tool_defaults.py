"""The spec keys that a tool's file implies, with the spec's own keys laid over them.

This is where a reader's `Convention` becomes `measure`, `compare_by`, `baseline`, `for_each` and `cluster_by`. Each key
that is filled in adds a line to `said`, which the report shows, such as "baseline: old (the first)".
"""

from collections.abc import Sequence
from itertools import chain

from howsure.columns import names, per_process
from howsure.columns.evaluations import with_questions
from howsure.columns.needs import Needs
from howsure.columns.sampled import files_repeat_a_process
from howsure.errors import Advice, Setting, listing, quoted, suggestion
from howsure.read import headers
from howsure.read.convention import Convention, Identity
from howsure.read.table import Table, folded
from howsure.read.tools.recorded_suite import SuiteConvention
from howsure.spec import baselines, dimensions
from howsure.spec.keys import Measure
from howsure.spec.study import Study

#: A measure with one of these is about a single column, even if it does not say which.
_KEYS_OF_ONE = ("name", "hypothesis", "accuracy", "sigma", "success")


def with_tool_defaults(
    study: Study, needs: Needs, tables: Sequence[Table], lacks_systems: bool, taken: Sequence[str]
) -> tuple[Study, list[str]]:
    """The study with those keys set, and what was set in words. `taken` are the columns of the question's own keys."""
    spec = study.spec
    conventions = [table.convention for table in tables if table.convention]
    tool = conventions[0]
    measures, remarks = _measures(study, conventions)
    keys: dict[str, object] = {"measure": measures}
    said = [f"format: {tool.tool}", f"measure: {', '.join(map(_with_direction, measures))}", *remarks]
    if len(spec.compare_by) > 1:
        remedy = Advice("Keep one, and name the others in ", Setting(for_each=None), ".")
        raise study.error("compare_by", f"in {tool.tool}'s output, one column names the system.", remedy)
    compare_by = next(iter(spec.compare_by), None)
    if lacks_systems:
        compare_by = _compare_by(study, tool)
        keys["compare_by"] = (compare_by,)
        said.append(f"compare_by: {compare_by}")
    if needs.has_systems and needs.has_baseline and (baseline := _baseline(study, tables, compare_by)):
        keys["baseline"] = baseline
        said.append(f"baseline: {baseline} (the first)")
    if needs.is_paired and not spec.pair_by and not tool.evaluation:
        remedy = Advice("Use ", Setting(design="unpaired"), ".")
        raise study.error("design", f"{tool.tool} does not record its runs in pairs.", remedy)
    if "for_each" not in spec.model_fields_set:
        taken = [compare_by or "", *spec.pair_by, *spec.cluster_by, *taken]
        keys["for_each"] = _for_each(tables, [one.for_each for one in conventions], taken, said)
    study = study.changed(**keys)
    if needs.is_history:
        return study, said
    if tool.evaluation:
        return with_questions(study, needs.is_paired, tables, said), said
    if "cluster_by" not in spec.model_fields_set:
        study = study.changed(cluster_by=_cluster_by(study, needs, tables, tool, said))
    return study, said


def _with_direction(measure: Measure) -> str:
    return f"{measure.label} ({measure.better} is better)" if measure.better else measure.label


def _measures(study: Study, conventions: Sequence[Convention]) -> tuple[tuple[Measure, ...], list[str]]:
    """The tool's measures that the spec means, and anything to be said of them."""
    tool = conventions[0]
    known: dict[str | None, Measure] = {}
    defaults: dict[str | None, Measure] = {}
    for convention in conventions:
        for measure in convention.measures:
            known.setdefault(measure.column, measure)
        for measure in convention.default_measures:
            defaults[measure.column] = known[measure.column]
    measures = []
    for at, stated in enumerate(study.spec.measure):
        if recorded := _named(list(known.values()), stated):
            measures.append(_overridden(recorded, stated, conventions))
        elif stated.column is None:
            measures += _each_default(study, list(defaults.values()), stated, conventions)
        elif tool.has_other_measures or stated.column in study.spec.derive:
            measures.append(stated)
        else:
            remedy = suggestion(stated.column, [one.label for one in known.values()], "measures")
            raise study.error(("measure", at), f"{tool.tool} recorded no {quoted(stated.column)}.", remedy)
    chosen = tuple(measures or defaults.values())
    if isinstance(tool, SuiteConvention):
        return per_process.measures(study, chosen, tool)
    return chosen, []


def _named(known: list[Measure], stated: Measure) -> Measure | None:
    name = folded(stated.column or stated.name or "")
    return next((one for one in known if name in (folded(one.label), folded(one.column or ""))), None)


def _each_default(
    study: Study, defaults: list[Measure], stated: Measure, conventions: Sequence[Convention]
) -> list[Measure]:
    """Keys that name no column apply to all that would have been judged without them."""
    if len(defaults) == 1 or any(getattr(stated, key) is not None for key in _KEYS_OF_ONE):
        return [_overridden(defaults[0], stated, conventions)]
    directions = {one.label: one.better or names.likely_direction(one.label, one.unit) for one in defaults}
    if stated.better and set(directions.values()) != {stated.better}:
        each = (Advice(" ", Setting("measure", column=name, better=way or "...")) for name, way in directions.items())
        cause = f"`better: {stated.better}` may not suit all of {listing(directions, 6)}."
        raise study.error("measure", cause, Advice("Name the measures, each with its own:", *each))
    in_that_unit = [one for one in defaults if dimensions.conversion(one.unit or "", stated.unit or "")] or defaults
    without_unit = stated.model_copy(update={"unit": None})
    return [_overridden(one, stated if one in in_that_unit else without_unit, conventions) for one in defaults]


def _overridden(recorded: Measure, stated: Measure, conventions: Sequence[Convention]) -> Measure:
    for convention in conventions:
        convention.check("measure", recorded.column or "")
    return recorded.model_copy(update={key: value for key, value in stated if value is not None and key != "column"})


def _compare_by(study: Study, tool: Convention) -> str:
    if tool.compare_by is None:
        by_file = "Give a file for each system, as in data: {old: ..., new: ...}, or "
        remedy = Advice(by_file, Setting(compare_by=None), f" one of {listing(tool.for_each.columns)}.")
        raise study.error("data", f"this {tool.tool} file does not name several systems.", remedy)
    for name in study.spec.cluster_by:
        tool.check("cluster_by", folded(name))
    return tool.compare_by


def _baseline(study: Study, tables: Sequence[Table], column: str | None) -> str | None:
    """The first system in the files, where the spec names no baseline."""
    if study.spec.baseline is not None or not column or headers.find(tables[0], column) is None:
        return None
    seen = dict.fromkeys(name for table in tables for name in _labels_in(table, column))
    systems = [name for name in seen if name and name not in study.spec.candidate]
    if study.spec.states_hypothesis:
        _refuse_doubtful_baseline(study, tables[0], column, systems)
    return systems[0] if systems else None


def _refuse_doubtful_baseline(study: Study, table: Table, column: str, systems: list[str]) -> None:
    """A claim judged against the wrong baseline gets the opposite verdict."""
    if likelier := baselines.likelier_than_first(systems):
        raise study.error("data", *baselines.doubt(systems[0], likelier))
    if len(systems) > 1 and table.convention and folded(column) in table.convention.for_each.unordered:
        remedy = Advice("Say which, as in ", Setting(baseline=systems[0]), ".")
        raise study.error("data", f"nothing says which is the baseline of the claim: {listing(systems)}.", remedy)


def _for_each(
    tables: Sequence[Table], identities: list[Identity], taken: list[str], said: list[str]
) -> tuple[str, ...]:
    """The parts of a benchmark's identity that tell any two apart."""
    always_apart = (*identities[0].columns[:1], *identities[0].always_apart)
    kept = []
    for name in _free_columns(identities, taken):
        labels_by_table = [_labels_in(table, name) for table in tables]
        distinct = list(dict.fromkeys(chain(*labels_by_table)))
        is_incidental = any(name in one.incidental for one in identities)
        is_constant_in_each_file = max(map(len, labels_by_table)) == 1
        if is_incidental and is_constant_in_each_file:
            if len(distinct) > 1:
                said.append(f"matched although {name} differs: {listing(distinct)}")
        elif len(distinct) > 1 or (name in always_apart and not is_incidental):
            kept.append(name)
    if kept:
        said.append(f"for_each: {', '.join(kept)}")
    return tuple(kept)


def _free_columns(identities: list[Identity], taken: list[str]) -> list[str]:
    """The columns that name a benchmark, less those that already name its system, pair or cluster."""
    used = set(map(folded, taken))
    parts = {name for one in identities for name in one.parts_of_name}
    free = dict.fromkeys(name for one in identities for name in one.columns if folded(name) not in used)
    if used.intersection(map(folded, parts)):
        # The whole name spells out the system, so only its other parts can match across systems.
        whole_name = identities[0].columns[0]
        return [name for name in free if name != whole_name]
    return [name for name in free if name not in parts]


def _labels_in(table: Table, column: str) -> list[str]:
    """A tool's values of one label, as first seen."""
    assert table.convention
    if known := table.convention.for_each.values.get(folded(column)):
        return list(known)
    labels = []
    if (position := headers.find(table, column)) is not None:
        labels = [cell.strip() for cell in table.head.column(position).unique().to_pylist()]
    labels += [summary.labels.get(column, "") for summary in table.convention.summaries]
    return list(dict.fromkeys(labels)) or [""]


def _cluster_by(
    study: Study, needs: Needs, tables: Sequence[Table], tool: Convention, said: list[str]
) -> tuple[str, ...]:
    """The files, where each is one process. Otherwise the processes that the tool numbers, if any."""
    if not needs.is_paired and files_repeat_a_process(study.spec, tables):
        said.append(f"cluster_by: {headers.FILE} (each is a separate run, and counts once)")
        return (headers.FILE,)
    if tool.cluster_by:
        said.append(f"cluster_by: {', '.join(tool.cluster_by)} (each counts once)")
    return tool.cluster_by
