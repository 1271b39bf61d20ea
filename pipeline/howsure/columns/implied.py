"""Filling in the keys that the data settles: a tool's defaults, or the only column there is."""

from collections.abc import Sequence
from itertools import chain

from howsure.columns import own_columns
from howsure.columns.evaluations import with_exam
from howsure.columns.needs import Needs
from howsure.columns.sampled import files_repeat_a_process
from howsure.columns.tool_measures import tool_measures
from howsure.errors import Advice, HowsureError, Setting, listing, refusal
from howsure.read import headers
from howsure.read.table import Convention, Table, folded
from howsure.spec import baselines
from howsure.spec.keys import ROW_ORDER, Measure, Spec
from howsure.spec.study import Study


def is_wide(spec: Spec, needs: Needs) -> bool:
    """A column for each system."""
    return needs.has_systems and not spec.compare_by and not spec.has_named_data


def with_implied(study: Study, needs: Needs, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    """The study with those keys set, and what was set in words."""
    tools = {table.convention and table.convention.tool for table in tables}
    if len(tools) > 1:
        kinds = "; ".join(
            f"{t.source.shown} is {t.convention.tool if t.convention else 'a plain table'}" for t in tables[:4]
        )
        raise refusal(f"the files are of different kinds: {kinds}.", "Compare files that one tool wrote.")
    if not needs.has_measures:
        return study, []
    if tables[0].convention:
        return _from_tool(study, needs, tables)
    if study.spec.run:
        study = study.changed(measure=tuple(map(own_columns.described, study.spec.measure)))
    if not is_wide(study.spec, needs):
        if needs.is_paired and not study.spec.pair_by:
            raise _no_pair_key(study)
        return _only_column(study, needs, tables[0])
    return _wide(study if needs.has_baseline else _from_first_column(study, tables[0]), tables[0]), []


def _no_pair_key(study: Study) -> HowsureError:
    by_column = Advice("Add ", Setting(pair_by=None), " with the column that both halves of a pair share")
    remedy = Advice(by_column, ", or ", Setting(pair_by=ROW_ORDER), ".")
    return study.error("design", "a paired design must know which rows belong together.", remedy)


def label_columns(spec: Spec) -> list[str]:
    return [name for name in (spec.compare_by, *spec.pair_by, *spec.cluster_by, *spec.for_each, *spec.where) if name]


def further_columns(needs: Needs) -> tuple[str, ...]:
    """Those that a question's own keys name."""
    return needs.tidy.columns if needs.tidy else ()


def _without_labels(spec: Spec, names: Sequence[str], further: Sequence[str] = ()) -> list[str]:
    labels = set(map(folded, [*label_columns(spec), *further]))
    return [name for name in names if folded(name) not in labels]


def _only_column(study: Study, needs: Needs, table: Table) -> tuple[Study, list[str]]:
    measures, said = [], []
    for measure in study.spec.measure or [Measure()]:
        if measure.column is None and measure.name and headers.find(table, measure.name) is not None:
            measure = measure.model_copy(update={"column": measure.name})
        elif measure.column is None:
            column, name = _sole_measurement(study, needs, table), None if table.has_header else "value"
            measure = measure.model_copy(update={"column": column, "name": measure.name or name})
            if len(table.columns) > 1:
                said.append(f"measure: {column} (the only column of measurements)")
        measures.append(measure)
    return study.changed(measure=tuple(measures)), said


def _sole_measurement(study: Study, needs: Needs, table: Table) -> str:
    choices = table.columns
    if len(choices) > 1:
        choices = _without_labels(study.spec, headers.numeric(table), further_columns(needs))
    if len(choices) == 1:
        return choices[0]
    remedy = Advice("Add ", Setting(measure=None), f" with one of its columns: {listing(choices or table.columns)}.")
    raise study.error("measure", f"the spec does not say which column of {table.source.shown} to analyse.", remedy)


def _from_first_column(study: Study, table: Table) -> Study:
    """Where no system is set apart, a wide table is read as if its first were the baseline."""
    spec = study.spec
    systems = spec.candidate or _system_columns(spec, table)
    names_a_column = any(one.column and headers.find(table, one.column) is not None for one in spec.measure)
    if len(systems) < 2 or (names_a_column and not spec.candidate):
        by_label = Advice("Add ", Setting(compare_by=None), " with the column that names the system")
        remedy = Advice(by_label, ", or ", Setting(candidate=None), f" with a column each: {listing(table.columns)}.")
        raise study.error("design", f"the spec does not say where the systems are in {table.source.shown}.", remedy)
    return study.changed(baseline=systems[0])


def _wide(study: Study, table: Table) -> Study:
    spec = study.spec
    if spec.baseline is None or (headers.find(table, spec.baseline) is None and spec.measure):
        by_label = Advice("Add ", Setting(compare_by=None), " with the column that names the system")
        by_column = Advice(Setting(baseline=None), " and ", Setting(candidate=None), " with a column each")
        remedy = Advice(by_label, ", or ", by_column, f". The columns are {listing(table.columns)}.")
        cause = f"the spec does not say where the systems are in {table.source.shown}."
        raise study.error("baseline" if spec.baseline else "design", cause, remedy)
    if (baseline := headers.find(table, spec.baseline)) is None:
        raise headers.missing(table, spec.baseline)
    candidates = spec.candidate or tuple(
        name for name in _system_columns(spec, table) if name != table.columns[baseline]
    )
    if not candidates:
        remedy = Advice("Name one with ", Setting(candidate=None), ".")
        raise study.error("baseline", f"{table.source.shown} has no other column of numbers.", remedy)
    return study.changed(candidate=candidates, measure=spec.measure or (Measure(),))


def _system_columns(spec: Spec, table: Table) -> list[str]:
    if any(measure.success is not None for measure in spec.measure):
        return _without_labels(spec, [name for name in table.columns if not headers.is_counter(name)])
    return _without_labels(spec, headers.numeric(table))


def _labels_in(table: Table, column: str) -> list[str]:
    """A tool's values of one label, as first seen."""
    assert table.convention
    if known := table.convention.labels.get(folded(column)):
        return list(known)
    position = headers.find(table, column)
    labels = [] if position is None else [cell.strip() for cell in table.head.column(position).unique().to_pylist()]
    labels += [summary.labels.get(column, "") for summary in table.convention.summaries]
    return list(dict.fromkeys(labels)) or [""]


def _from_tool(study: Study, needs: Needs, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    spec, given = study.spec, study.spec.model_fields_set
    conventions = [table.convention for table in tables if table.convention]
    tool, (measures, remarks) = conventions[0], tool_measures(study, conventions)
    keys: dict[str, object] = {"measure": measures}
    said = [f"format: {tool.tool}", f"measure: {', '.join(map(_with_direction, measures))}", *remarks]
    compare_by = spec.compare_by
    if is_wide(spec, needs):
        keys["compare_by"] = compare_by = _systems_label(study, tool)
        said.append(f"compare_by: {compare_by}")
    if needs.has_systems and needs.has_baseline and (baseline := _first_system(study, tables, compare_by)):
        keys["baseline"] = baseline
        said.append(f"baseline: {baseline} (the first)")
    if needs.is_paired and not spec.pair_by and not tool.exam:
        remedy = Advice("Use ", Setting(design="unpaired"), ".")
        raise study.error("design", f"{tool.tool} does not record its runs in pairs.", remedy)
    if "for_each" not in given:
        identity = _identity(conventions, [compare_by or "", *spec.pair_by, *spec.cluster_by, *further_columns(needs)])
        keys["for_each"] = _benchmark_columns(tables, conventions, identity, said)
    return _with_clusters(study.changed(**keys), needs, tables, said), said


def _with_clusters(study: Study, needs: Needs, tables: Sequence[Table], said: list[str]) -> Study:
    """The files, where each is a process; otherwise the processes or questions that the tool numbers."""
    tool = tables[0].convention
    if tool and tool.exam and not needs.is_history:
        return with_exam(study, needs.is_paired, tables, said)
    if tool is None or needs.is_history or "cluster_by" in study.spec.model_fields_set:
        return study
    if not needs.is_paired and files_repeat_a_process(study.spec, tables):
        said.append(f"cluster_by: {headers.FILE} (each is a separate run, and counts once)")
        return study.changed(cluster_by=(headers.FILE,))
    if tool.cluster_by:
        said.append(f"cluster_by: {', '.join(tool.cluster_by)} (each counts once)")
    return study.changed(cluster_by=tool.cluster_by)


def _with_direction(measure: Measure) -> str:
    return f"{measure.label} ({measure.better} is better)" if measure.better else measure.label


def _systems_label(study: Study, tool: Convention) -> str:
    if tool.systems is None:
        by_file = "Give a file for each system, as in data: {old: ..., new: ...}, or "
        remedy = Advice(by_file, Setting(compare_by=None), f" one of {listing(tool.identity)}.")
        raise study.error("data", f"this {tool.tool} file does not name several systems.", remedy)
    for name in study.spec.cluster_by:
        if problem := tool.not_clusters.get(folded(name)):
            raise HowsureError(problem)
    return tool.systems


def _first_system(study: Study, tables: Sequence[Table], column: str | None) -> str | None:
    """The baseline, where the spec names none."""
    if study.spec.baseline is not None or not column or headers.find(tables[0], column) is None:
        return None
    seen = dict.fromkeys(name for table in tables for name in _labels_in(table, column))
    systems = [name for name in seen if name and name not in study.spec.candidate]
    if study.spec.states_hypothesis:
        _refuse_doubtful_first(study, tables[0], column, systems)
    return systems[0] if systems else None


def _refuse_doubtful_first(study: Study, table: Table, column: str, systems: list[str]) -> None:
    if likelier := baselines.likelier_than_first(systems):
        raise study.error("data", *baselines.doubt(systems[0], likelier))
    if len(systems) > 1 and table.convention and folded(column) in table.convention.unordered:
        remedy = Advice("Say which, as in ", Setting(baseline=systems[0]), ".")
        raise study.error("data", f"nothing says which is the baseline of the claim: {listing(systems)}.", remedy)


def _identity(conventions: list[Convention], taken: list[str]) -> list[str]:
    """The labels that name a benchmark, less those that already name its system, pair or cluster."""
    used = set(map(folded, taken))
    parts = {name for one in conventions for name in one.parts_of_name}
    names = dict.fromkeys(name for one in conventions for name in one.identity if folded(name) not in used)
    if used.intersection(map(folded, parts)):
        return [name for name in names if name != conventions[0].identity[0]]
    return [name for name in names if name not in parts]


def _benchmark_columns(
    tables: Sequence[Table], conventions: list[Convention], identity: list[str], said: list[str]
) -> tuple[str, ...]:
    """The parts of a benchmark's identity that tell any two apart."""
    kept, always_apart = [], (*conventions[0].identity[:1], *conventions[0].always_apart)
    for name in identity:
        labels = [_labels_in(table, name) for table in tables]
        distinct = list(dict.fromkeys(chain(*labels)))
        is_incidental = any(name in one.incidental for one in conventions)
        if is_incidental and max(map(len, labels)) == 1:
            if len(distinct) > 1:
                said.append(f"matched although {name} differs: {listing(distinct)}")
        elif len(distinct) > 1 or (name in always_apart and not is_incidental):
            kept.append(name)
    if kept:
        said.append(f"for_each: {', '.join(kept)}")
    return tuple(kept)
