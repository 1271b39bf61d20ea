"""Filling in the keys that the data settles: a tool's defaults, or the only column there is."""

from collections.abc import Sequence
from typing import Any

from howsure.errors import Advice, HowsureError, Setting, listing, quoted, refusal, suggestion
from howsure.read import columns
from howsure.read.table import Convention, Table, folded
from howsure.spec import baselines
from howsure.spec.models import Measure, Spec
from howsure.spec.study import Study


def is_wide(spec: Spec) -> bool:
    """A column for each system."""
    return spec.design != "single" and not spec.compare_by and not spec.has_named_data


def with_implied(study: Study, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    """The study with those keys set, and what was set in words."""
    tools = {table.convention and table.convention.tool for table in tables}
    if len(tools) > 1:
        kinds = "; ".join(
            f"{t.source.shown} is {t.convention.tool if t.convention else 'a plain table'}" for t in tables[:4]
        )
        raise refusal(f"the files are of different kinds: {kinds}.", "Compare files that one tool wrote.")
    if tables[0].convention:
        return _from_tool(study, tables)
    return (_wide(study, tables[0]), []) if is_wide(study.spec) else _only_column(study, tables[0])


def _only_column(study: Study, table: Table) -> tuple[Study, list[str]]:
    spec, measures, said = study.spec, [], []
    keys = {
        folded(name) for name in (spec.compare_by or "", *spec.pair_by, *spec.cluster_by, *spec.for_each, *spec.where)
    }
    for measure in spec.measure or [Measure()]:
        if measure.column is None and measure.name and columns.find(table, measure.name) is not None:
            measure = measure.model_copy(update={"column": measure.name})
        elif measure.column is None:
            choices = (
                table.columns
                if len(table.columns) == 1
                else [c for c in columns.numeric(table) if folded(c) not in keys]
            )
            if len(choices) != 1:
                remedy = Advice(
                    "Add ", Setting(measure=None), f" with one of its columns: {listing(choices or table.columns)}."
                )
                raise study.error(
                    "measure", f"the spec does not say which column of {table.source.shown} to analyse.", remedy
                )
            measure = measure.model_copy(
                update={"column": choices[0], "name": measure.name or (None if table.has_header else "value")}
            )
            said += [f"measure: {choices[0]} (the only column of measurements)"] * (len(table.columns) > 1)
        measures.append(measure)
    return study.changed(measure=tuple(measures)), said


def _wide(study: Study, table: Table) -> Study:
    spec = study.spec
    keys = {folded(name) for name in (*spec.pair_by, *spec.cluster_by, *spec.for_each, *spec.where)}
    if spec.baseline is None or (columns.find(table, spec.baseline) is None and spec.measure):
        by_label = Advice("Add ", Setting(compare_by=None), " with the column that names the system")
        by_column = Advice(Setting(baseline=None), " and ", Setting(candidate=None), " with a column each")
        remedy = Advice(by_label, ", or ", by_column, f". The columns are {listing(table.columns)}.")
        raise study.error(
            "baseline" if spec.baseline else "design",
            f"the spec does not say where the systems are in {table.source.shown}.",
            remedy,
        )
    if (baseline := columns.find(table, spec.baseline)) is None:
        raise columns.missing(table, spec.baseline)
    has_outcomes = any(measure.success is not None for measure in spec.measure)
    others = (
        [name for name in table.columns if not columns.is_counter(name)] if has_outcomes else columns.numeric(table)
    )
    candidates = spec.candidate or tuple(n for n in others if n != table.columns[baseline] and folded(n) not in keys)
    if not candidates:
        remedy = Advice("Name one with ", Setting(candidate=None), ".")
        raise study.error("baseline", f"{table.source.shown} has no other column of numbers.", remedy)
    return study.changed(candidate=candidates, measure=spec.measure or (Measure(),))


def labels_in(table: Table, column: str) -> list[str]:
    """A tool's values of one label, as first seen."""
    assert table.convention
    position = columns.find(table, column)
    rows = [] if position is None else columns.head_cells(table, position)
    return list(dict.fromkeys(rows + [summary.labels.get(column, "") for summary in table.convention.summaries])) or [
        ""
    ]


def _from_tool(study: Study, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    spec, given = study.spec, study.spec.model_fields_set
    conventions = [table.convention for table in tables if table.convention]
    tool, keys, said = conventions[0], dict[str, Any](), []
    keys["measure"] = _tool_measures(study, conventions)
    compare_by = spec.compare_by
    if is_wide(spec):
        if tool.systems is None:
            by_file = "Give a file for each system, as in data: {old: ..., new: ...}, or "
            remedy = Advice(by_file, Setting(compare_by=None), f" one of {listing(tool.identity)}.")
            raise study.error("data", f"this {tool.tool} file does not name several systems.", remedy)
        keys["compare_by"] = compare_by = tool.systems
        said.append(f"compare_by: {compare_by}")
    if compare_by and spec.baseline is None and columns.find(tables[0], compare_by) is not None:
        keys["baseline"] = _first_system(study, tables, compare_by)
        said += [f"baseline: {keys['baseline']} (the first)"] if keys["baseline"] else []
    if spec.design == "paired" and not spec.pair_by:
        remedy = Advice("Use ", Setting(design="unpaired"), ".")
        raise study.error("design", f"{tool.tool} does not record its runs in pairs.", remedy)
    if "for_each" not in given:
        keys["for_each"] = _benchmark_columns(tables, conventions, [compare_by or "", *spec.pair_by], said)
        said += [f"for_each: {', '.join(keys['for_each'])}"] * bool(keys["for_each"])
    if "cluster_by" not in given and tool.cluster_by:
        keys["cluster_by"] = tool.cluster_by
        said.append(f"cluster_by: {', '.join(tool.cluster_by)} (each counts once)")
    measures = ", ".join(f"{m.label} ({m.better} is better)" if m.better else m.label for m in keys["measure"])
    return study.changed(**keys), [f"format: {tool.tool}", f"measure: {measures}", *said]


def _first_system(study: Study, tables: Sequence[Table], column: str) -> str | None:
    seen = dict.fromkeys(name for table in tables for name in labels_in(table, column))
    systems = [name for name in seen if name and name not in study.spec.candidate]
    if study.spec.states_hypothesis and (likelier := baselines.likelier_than_first(systems)):
        raise study.error("data", *baselines.doubt(systems[0], likelier))
    return systems[0] if systems else None


def _tool_measures(study: Study, conventions: list[Convention]) -> tuple[Measure, ...]:
    known: dict[str | None, Measure] = {}
    for convention in conventions:
        for measure in convention.measures:
            known.setdefault(measure.column, measure)
    defaults = [
        known[c] for c in dict.fromkeys(m.column for one in conventions for m in one.measures[: one.default_measures])
    ]
    by_name = {
        folded(name): measure for measure in reversed(known.values()) for name in (measure.label, measure.column or "")
    }
    measures = []
    for position, measure in enumerate(study.spec.measure):
        base = by_name.get(folded(measure.column or measure.name or "")) or (None if measure.column else defaults[0])
        if base is None and not conventions[0].has_other_measures:
            remedy = suggestion(measure.column or "", [known.label for known in known.values()], "measures")
            raise study.error(
                ("measure", position), f"{conventions[0].tool} recorded no {quoted(measure.column)}.", remedy
            )
        for convention in conventions:
            if base and base.column and base.column in convention.unusable:
                raise HowsureError(convention.unusable[base.column])
        own = {key: value for key, value in measure if value is not None and key != "column"}
        measures.append(base.model_copy(update=own) if base else measure)
    return tuple(measures or defaults)


def _benchmark_columns(
    tables: Sequence[Table], conventions: list[Convention], taken: list[str], said: list[str]
) -> tuple[str, ...]:
    """The parts of a benchmark's identity that tell any two apart."""
    identity = [
        name
        for name in dict.fromkeys(n for one in conventions for n in one.identity)
        if folded(name) not in map(folded, taken)
    ]
    parts = {name for one in conventions for name in one.parts_of_name}
    is_name_split = any(folded(name) in map(folded, taken) for name in parts)
    identity = [name for name in identity if (name in parts) == is_name_split]
    kept = []
    for name in identity:
        labels = [labels_in(table, name) for table in tables]
        distinct = list(dict.fromkeys(label for in_one in labels for label in in_one))
        is_incidental = any(name in one.incidental for one in conventions)
        if is_incidental and all(len(in_one) == 1 for in_one in labels):
            said += [f"matched although {name} differs: {listing(distinct)}"] * (len(distinct) > 1)
        elif len(distinct) > 1 or (name == conventions[0].identity[0] and not is_incidental):
            kept.append(name)
    return tuple(kept)
