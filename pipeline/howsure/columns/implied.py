"""Filling in the keys that the data settles: a tool's defaults, or the only column there is."""

from collections.abc import Sequence

from howsure.columns import own_columns
from howsure.columns.needs import Needs
from howsure.columns.tool_defaults import with_tool_defaults
from howsure.errors import Advice, HowsureError, Setting, listing, refusal
from howsure.read import headers
from howsure.read.table import Table, folded
from howsure.spec.keys import ROW_ORDER, Measure, Spec
from howsure.spec.study import Study


def is_wide(spec: Spec, needs: Needs) -> bool:
    """Whether each system has a column of its own, as it must if neither a label nor a file's name says which it is."""
    return needs.has_systems and not spec.compare_by and not spec.has_named_data


def with_implied(study: Study, needs: Needs, tables: Sequence[Table]) -> tuple[Study, list[str]]:
    """The study with those keys set, and what was set in words."""
    tools = {table.convention and table.convention.tool for table in tables}
    if len(tools) > 1:
        kinds = "; ".join(map(_kind_of_file, tables[:4]))
        raise refusal(f"the files are of different kinds: {kinds}.", "Compare files that one tool wrote.")
    if not needs.has_measures:
        return study, []
    if tables[0].convention:
        return with_tool_defaults(study, needs, tables, is_wide(study.spec, needs), question_columns(needs))
    if study.spec.run:
        study = study.changed(measure=tuple(map(own_columns.described, study.spec.measure)))
    if not is_wide(study.spec, needs):
        if needs.is_paired and not study.spec.pair_by:
            raise _no_pair_key(study)
        return _only_column(study, needs, tables[0])
    if not needs.has_baseline:
        study = _from_first_column(study, needs, tables[0])
    return _wide(study, needs, tables[0]), []


def _kind_of_file(table: Table) -> str:
    kind = table.convention.tool if table.convention else "a plain table"
    return f"{table.source.shown} is {kind}"


def _no_pair_key(study: Study) -> HowsureError:
    by_column = Advice("Add ", Setting(pair_by=None), " with the column that both halves of a pair share")
    remedy = Advice(by_column, ", or ", Setting(pair_by=ROW_ORDER), ".")
    return study.error("design", "a paired design must know which rows belong together.", remedy)


def label_columns(spec: Spec) -> list[str]:
    return [name for name in (*spec.compare_by, *spec.pair_by, *spec.cluster_by, *spec.for_each, *spec.where) if name]


def question_columns(needs: Needs) -> tuple[str, ...]:
    """The columns that a question's own keys name, such as a regression's `against`."""
    return needs.tidy.columns if needs.tidy else tuple(filter(None, [needs.against]))


def _without_labels(spec: Spec, names: Sequence[str], further: Sequence[str] = ()) -> list[str]:
    beside = [column for measure in spec.measure for column in measure.further_columns.values()]
    labels = set(map(folded, [*label_columns(spec), *further, *beside]))
    return [name for name in names if folded(name) not in labels]


def _only_column(study: Study, needs: Needs, table: Table) -> tuple[Study, list[str]]:
    measures, said = [], []
    for measure in study.spec.measure or [Measure()]:
        if measure.column is None and measure.name and headers.find(table, measure.name) is not None:
            measure = measure.model_copy(update={"column": measure.name})
        elif measure.column is None:
            column = _sole_measurement(study, needs, table)
            name = None if table.has_header else "value"
            measure = measure.model_copy(update={"column": column, "name": measure.name or name})
            if len(table.columns) > 1:
                said.append(f"measure: {column} (the only column of measurements)")
        measures.append(measure)
    return study.changed(measure=tuple(measures)), said


def _sole_measurement(study: Study, needs: Needs, table: Table) -> str:
    choices = table.columns
    if len(choices) > 1:
        choices = _without_labels(study.spec, headers.numeric(table), question_columns(needs))
    if len(choices) == 1:
        return choices[0]
    remedy = Advice("Add ", Setting(measure=None), f" with one of its columns: {listing(choices or table.columns)}.")
    raise study.error("measure", f"the spec does not say which column of {table.source.shown} to analyse.", remedy)


def _from_first_column(study: Study, needs: Needs, table: Table) -> Study:
    """Where no system is set apart, a wide table is read as if its first were the baseline."""
    spec = study.spec
    systems = spec.candidate or _system_columns(spec, needs, table)
    names_a_column = any(one.column and headers.find(table, one.column) is not None for one in spec.measure)
    if len(systems) < 2 or (names_a_column and not spec.candidate):
        by_label = Advice("Add ", Setting(compare_by=None), " with the column that names the system")
        remedy = Advice(by_label, ", or ", Setting(candidate=None), f" with a column each: {listing(table.columns)}.")
        raise study.error("design", f"the spec does not say where the systems are in {table.source.shown}.", remedy)
    return study.changed(baseline=systems[0])


def _wide(study: Study, needs: Needs, table: Table) -> Study:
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
        name for name in _system_columns(spec, needs, table) if name != table.columns[baseline]
    )
    if not candidates:
        remedy = Advice("Name one with ", Setting(candidate=None), ".")
        raise study.error("baseline", f"{table.source.shown} has no other column of numbers.", remedy)
    return study.changed(candidate=candidates, measure=spec.measure or (Measure(),))


def _system_columns(spec: Spec, needs: Needs, table: Table) -> list[str]:
    taken = question_columns(needs)
    if any(one.success is not None and (one.likely_statistic.reads_outcomes or not one.truth) for one in spec.measure):
        return _without_labels(spec, [name for name in table.columns if not headers.is_counter(name)], taken)
    return _without_labels(spec, headers.numeric(table), taken)
