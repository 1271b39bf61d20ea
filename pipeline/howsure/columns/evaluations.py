"""The default keys of tools that put the same questions to every model, and checks that their files fit together.

Rows pair by question, and a question that was asked several times is a cluster. Pairs would be wrong if a system had
answered a question in two files, or if the question had changed between files, so both are refused.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import headers
from howsure.read.convention import Evaluation
from howsure.read.table import Table, folded
from howsure.spec.study import Study

#: Keys among a row's labels that no column can have.
_SYSTEM, _FINGERPRINT = "\0system", "\0fingerprint"


class _Row(NamedTuple):
    table: Table
    labels: dict[str, str]


def with_questions(study: Study, is_paired: bool, tables: Sequence[Table], said: list[str]) -> Study:
    """The study with the keys that the questions settle. Its groups are settled already."""
    found = [table.convention.evaluation for table in tables if table.convention and table.convention.evaluation]
    spec, evaluation = study.spec, found[0]
    has_own_clusters = "cluster_by" in spec.model_fields_set
    rows = [row for table in tables for row in _rows(study, evaluation, table)]
    study = _with_scorings_apart(study, evaluation, rows, said)
    key = _key(study, evaluation, rows)
    if not has_own_clusters:
        _refuse_if_in_two_files(study, evaluation, rows)
    if is_paired and not spec.pair_by:
        _refuse_if_changed(evaluation, rows)
        study = study.changed(pair_by=key)
        said.append(f"pair_by: {', '.join(key)} (the same {evaluation.noun} for each system)")
    if not has_own_clusters and any(one.are_repeated for one in found):
        study = study.changed(cluster_by=key)
        said.append(f"cluster_by: {', '.join(key)} (each was asked several times, and counts once)")
    return study


def _rows(study: Study, evaluation: Evaluation, table: Table) -> Iterator[_Row]:
    """Those that `where` keeps, with what tells them apart."""
    spec = study.spec
    labels = {
        name: _cells(table, name)
        for name in (evaluation.task, evaluation.id, evaluation.scoring, *spec.for_each)
        if name
    }
    labels[_SYSTEM] = _cells(table, spec.compare_by[0]) if spec.compare_by else _repeated(table.source.system, table)
    labels[_FINGERPRINT] = _cells(table, evaluation.fingerprint)
    conditions = [(_cells(table, name), accepted) for name, accepted in spec.where.items()]
    for at, row in enumerate(zip(*labels.values(), strict=True)):
        if all(cells[at] in accepted for cells, accepted in conditions):
            yield _Row(table, dict(zip(labels, row, strict=True)))


def _cells(table: Table, column: str | None) -> list[str]:
    """Empty text where the table lacks the column."""
    if column and (position := headers.find(table, column)) is not None:
        return headers.head_cells(table, position)
    return _repeated(table.source.name if folded(column or "") == headers.FILE else "", table)


def _repeated(label: str, table: Table) -> list[str]:
    return [label for _ in table.head.lines]


def _varies(rows: Sequence[_Row], column: str) -> bool:
    return any(row.labels[column] != rows[0].labels[column] for row in rows)


def _with_scorings_apart(study: Study, evaluation: Evaluation, rows: Sequence[_Row], said: list[str]) -> Study:
    """Two scorings of one answer are never two questions, whatever groups the spec asks for."""
    spec, scoring = study.spec, evaluation.scoring
    if not scoring or scoring in map(folded, (*spec.for_each, *spec.compare_by)) or not _varies(rows, scoring):
        return study
    said.append(f"for_each: also {scoring} (each scores the same {evaluation.noun})")
    return study.changed(for_each=(*spec.for_each, scoring))


def _key(study: Study, evaluation: Evaluation, rows: Sequence[_Row]) -> tuple[str, ...]:
    """Ids start afresh in each task, so the task is part of the key where tasks are pooled."""
    is_apart = evaluation.task in map(folded, (*study.spec.for_each, *study.spec.compare_by))
    return (evaluation.id,) if is_apart or not _varies(rows, evaluation.task) else (evaluation.task, evaluation.id)


def _first_clash(rows: Iterable[_Row], same: list[str], detail: Callable[[_Row], object]) -> tuple[_Row, _Row] | None:
    """Two rows that agree in some columns and differ in a detail."""
    key_of = itemgetter(*same)
    firsts: dict[tuple[str, ...], _Row] = {}
    clashes: dict[tuple[str, ...], tuple[_Row, _Row]] = {}
    for row in rows:
        key = key_of(row.labels)
        first = firsts.setdefault(key, row)
        if detail(row) != detail(first):
            clashes.setdefault(key, (first, row))
    return clashes[min(clashes)] if clashes else None


def _refuse_if_in_two_files(study: Study, evaluation: Evaluation, rows: Sequence[_Row]) -> None:
    """A folder of results often holds an earlier attempt, or another model's."""
    same = list(
        dict.fromkeys(filter(None, [_SYSTEM, evaluation.task, evaluation.scoring, evaluation.id, *study.spec.for_each]))
    )
    if (clash := _first_clash(rows, same, lambda row: row.table)) is None:
        return
    first, second = (row.table.source.shown for row in clash)
    cause = f"{first} and {second} both hold {_question(evaluation, clash[0])} for one system."
    remedy = Advice(
        "Give each system one file for each task, under the name that the tool gave it. If these are repeats of one "
        "evaluation, add ",
        Setting(cluster_by=_key(study, evaluation, rows)),
        " to average them.",
    )
    raise refusal(cause, remedy)


def _refuse_if_changed(evaluation: Evaluation, rows: Sequence[_Row]) -> None:
    marked = (row for row in rows if row.labels[_FINGERPRINT])
    clash = _first_clash(marked, [evaluation.task, evaluation.id], lambda row: row.labels[_FINGERPRINT])
    if clash is None:
        return
    first, second = (row.table.source.shown for row in clash)
    cause = f"{_question(evaluation, clash[0])} has one {evaluation.fingerprint} in {first} and another in {second}."
    remedy = Advice(
        "Evaluate both on the same version of the same task. If only the order differs, use ",
        Setting(pair_by=evaluation.fingerprint),
        "; if the change is harmless, ",
        Setting(pair_by=evaluation.id),
        ".",
    )
    raise refusal(cause, remedy)


def _question(evaluation: Evaluation, row: _Row) -> str:
    task, own = row.labels[evaluation.task], f"{evaluation.id} {row.labels[evaluation.id]}"
    return f"{own} of {quoted(task)}" if task else own
