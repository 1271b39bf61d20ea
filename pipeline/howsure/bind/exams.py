"""Tools that put the same questions to every system: how their rows pair, and whether their files fit together."""

from collections.abc import Sequence

import pandas as pd

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import columns
from howsure.read.table import Exam, Table, folded
from howsure.spec.study import Study

_TABLE, _SYSTEM, _FINGERPRINT = "\0table", "\0system", "\0fingerprint"


def with_exam(study: Study, is_paired: bool, tables: Sequence[Table], said: list[str]) -> Study:
    """The study with the keys that the questions settle. Its groups are settled already."""
    found = [table.convention.exam for table in tables if table.convention and table.convention.exam]
    spec, exam = study.spec, found[0]
    has_own_clusters = "cluster_by" in spec.model_fields_set
    rows = pd.concat([_labels(study, exam, table, at) for at, table in enumerate(tables)], ignore_index=True)
    study = _with_scorings_apart(study, exam, rows, said)
    key = _key(study, exam, rows)
    if not has_own_clusters:
        _refuse_if_in_two_files(study, exam, rows, tables)
    if is_paired and not spec.pair_by:
        _refuse_if_changed(exam, rows, tables)
        study = study.changed(pair_by=key)
        said.append(f"pair_by: {', '.join(key)} (the same {exam.noun} for each system)")
    if not has_own_clusters and any(one.are_repeated for one in found):
        study = study.changed(cluster_by=key)
        said.append(f"cluster_by: {', '.join(key)} (each was asked several times, and counts once)")
    return study


def _labels(study: Study, exam: Exam, table: Table, at: int) -> pd.DataFrame:
    """What tells apart the rows that `where` keeps."""
    spec = study.spec
    system = _cells(table, spec.compare_by) if spec.compare_by else table.source.system
    labels = {name: _cells(table, name) for name in (exam.task, exam.id, exam.scoring, *spec.for_each) if name}
    rows = pd.DataFrame(labels | {_TABLE: at, _SYSTEM: system, _FINGERPRINT: _cells(table, exam.fingerprint)})
    is_kept = pd.Series(True, rows.index)
    for name, accepted in spec.where.items():
        is_kept &= _cells(table, name).isin(accepted)
    return rows[is_kept]


def _cells(table: Table, column: str | None) -> pd.Series:
    """Empty text where the table lacks the column."""
    if column and (position := columns.find(table, column)) is not None:
        return pd.Series(columns.head_cells(table, position))
    return pd.Series(table.source.name if folded(column or "") == columns.FILE else "", range(len(table.head.lines)))


def _with_scorings_apart(study: Study, exam: Exam, rows: pd.DataFrame, said: list[str]) -> Study:
    """Two scorings of one answer are never two questions, whatever groups the spec asks for."""
    spec, scoring = study.spec, exam.scoring
    if not scoring or scoring in map(folded, (*spec.for_each, spec.compare_by or "")) or rows[scoring].nunique() < 2:
        return study
    said.append(f"for_each: also {scoring} (each scores the same {exam.noun})")
    return study.changed(for_each=(*spec.for_each, scoring))


def _key(study: Study, exam: Exam, rows: pd.DataFrame) -> tuple[str, ...]:
    """Ids start afresh in each task, so the task is part of the key where tasks are pooled."""
    is_apart = exam.task in map(folded, (*study.spec.for_each, study.spec.compare_by or ""))
    return (exam.id,) if is_apart or rows[exam.task].nunique() < 2 else (exam.task, exam.id)


def _first_clash(rows: pd.DataFrame, same: list[str], differs: str) -> pd.DataFrame | None:
    """Two rows that agree in some columns and differ in another."""
    distinct = rows.drop_duplicates([*same, differs])
    clashes = distinct[distinct.duplicated(same, keep=False)]
    return None if clashes.empty else clashes.sort_values(same, kind="stable").head(2)


def _refuse_if_in_two_files(study: Study, exam: Exam, rows: pd.DataFrame, tables: Sequence[Table]) -> None:
    """A folder of results often holds an earlier attempt, or another model's."""
    same = list(dict.fromkeys(filter(None, [_SYSTEM, exam.task, exam.scoring, exam.id, *study.spec.for_each])))
    if (clash := _first_clash(rows, same, _TABLE)) is None:
        return
    first, second = (tables[at].source.shown for at in clash[_TABLE])
    cause = f"{first} and {second} both hold {_question(exam, clash)} for one system."
    remedy = Advice(
        "Give each system one file for each task, under the name that the tool gave it. If these are repeats of one "
        "evaluation, add ",
        Setting(cluster_by=_key(study, exam, rows)),
        " to average them.",
    )
    raise refusal(cause, remedy)


def _refuse_if_changed(exam: Exam, rows: pd.DataFrame, tables: Sequence[Table]) -> None:
    clash = _first_clash(rows[rows[_FINGERPRINT] != ""], [exam.task, exam.id], _FINGERPRINT)
    if clash is None:
        return
    first, second = (tables[at].source.shown for at in clash[_TABLE])
    cause = f"{_question(exam, clash)} has one {exam.fingerprint} in {first} and another in {second}."
    remedy = Advice(
        "Evaluate both on the same version of the same task. If only the order differs, use ",
        Setting(pair_by=exam.fingerprint),
        "; if the change is harmless, ",
        Setting(pair_by=exam.id),
        ".",
    )
    raise refusal(cause, remedy)


def _question(exam: Exam, rows: pd.DataFrame) -> str:
    task, own = rows[exam.task].iloc[0], f"{exam.id} {rows[exam.id].iloc[0]}"
    return f"{own} of {quoted(task)}" if task else own
