"""lm-evaluation-harness's samples files: a line for each document and each filter that scored its answer."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from howsure.errors import HowsureError, Problem, listing, quoted, refusal
from howsure.read.convention import Convention, Evaluation, Identity
from howsure.read.formats.arrow_tables import FrameColumn, arrow_table, columns_of
from howsure.read.formats.json_records import flattened, object_in
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table, folded
from howsure.spec.keys import Measure, Read

NAME = "lm-evaluation-harness"
_QUESTIONS = Evaluation("documents", "doc_id", scoring="filter", fingerprint="doc_hash")
_FILE_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
#: Older versions do not list their `metrics`. Every other key is one.
_OWN_KEYS = re.compile(r"doc(_id)?|target|arguments|(filtered_)?resps|filter|(doc|prompt|target)_hash")
#: As the harness's metrics and tasks declare them.
_HIGHER_IS_BETTER = re.compile(
    r"acc(_norm|_mutual_info|_bytes)?|accuracy|exact(_match)?|em|f1|math_verify|pass@\d+|likelihood|qa_f1_score"
    r"|prompt_level_(strict|loose)_acc|(bleu|rouge[12L])(_acc|_max|_diff)?|rouge_score|bert_score|bleurt|ruler_score"
)
#: Each document has one number, but the score is not their mean.
_NOT_MEANS = ("perplexity", "bypass")
#: RULER names each score after a length of context, and gives this for a length that is not the document's.
_NOT_APPLICABLE = -1
_LENGTH, _SCORE = "length", "ruler_score"

#: The same few keys come on every line.
_folded = lru_cache(maxsize=4096)(folded)

#: A line's object.
_Record = Mapping[str, Any]


class _Document(NamedTuple):
    labels: dict[str, Any]
    scores: dict[str, object]


def is_samples(head: str, wanted: Sequence[str]) -> bool:
    first = head.lstrip().partition("\n")[0]
    return first.startswith("{") and '"doc_id":' in first and '"filtered_resps":' in first


def read_samples(file: TextFile, settings: Read, wanted: Sequence[str]) -> Table:
    """A line may hold a whole book, so only its scores and labels are kept."""
    with file.utf8() as stream:
        lines = ((line, text) for line, text in enumerate(stream, 1) if text.strip())
        return _table(file.source, ((line, object_in(text, file.source, line)) for line, text in lines), wanted)


def is_json(document: Any) -> bool:
    """Its summary, or the list in which the first 0.4 versions wrote their samples."""
    if isinstance(document, list):
        return bool(document) and isinstance(document[0], dict) and {"doc_id", "filtered_resps"} <= set(document[0])
    return (
        isinstance(document, dict)
        and {"results", "versions"} <= set(document)
        and isinstance(document["results"], dict)
    )


def read_json(source: Source, document: Any) -> Table:
    if isinstance(document, dict):
        _refuse_summary(source)
    return _table(source, enumerate(document, 1), ())


def _refuse_summary(source: Source) -> NoReturn:
    remedy = "Run lm_eval with --log_samples, and give the samples_TASK_DATE.jsonl files that it writes."
    raise refusal(f"this is {NAME}'s summary, which has no score for each document.", remedy, source.shown)


def _table(source: Source, records: Iterable[tuple[int, _Record]], wanted: Sequence[str]) -> Table:
    from_path = _named_by_path(source)
    wanted_names = set(map(folded, wanted))
    seen = Counter[tuple[str, str]]()
    documents = []
    for line, record in records:
        labels = _asked_for(record, wanted_names) | from_path | _labels(record, seen, source, line)
        documents.append(_Document(labels, _scores(record)))
    identity = ["task", "filter"] if from_path else ["filter"]
    if by_length := _by_length(documents):
        documents = by_length
        identity.append(_LENGTH)
    usable, others = _means_and_others(documents)
    if not usable and not others:
        raise KeyError("metrics")
    if not usable:
        raise HowsureError(_not_a_mean(others, source))
    convention = Convention(
        NAME,
        tuple(map(_measure, usable + others)),
        default_count=len(usable),
        for_each=Identity(tuple(identity), always_apart=(_LENGTH,)),
        compare_by="model" if from_path else None,
        evaluation=_QUESTIONS._replace(model=from_path.get("model")),
        refusals={("measure", name): _not_a_mean([name], source) for name in others},
    )
    rows = [document.labels | document.scores for document in documents]
    table = arrow_table(source, _columns(rows, usable, others), convention)
    if others:
        table.remark = f"not used: {listing(others)} (not the mean of a number for each document)"
    return table


def _means_and_others(documents: Sequence[_Document]) -> tuple[list[str], list[str]]:
    """The metrics that are the mean of a number for each document, and the rest."""
    is_mean: dict[str, bool] = {}
    for document in documents:
        for name, score in document.scores.items():
            is_mean.setdefault(name, name not in _NOT_MEANS)
            if not isinstance(score, int | float | None):
                is_mean[name] = False
    return [name for name in is_mean if is_mean[name]], [name for name in is_mean if not is_mean[name]]


def _by_length(documents: Sequence[_Document]) -> list[_Document] | None:
    """Where RULER names several lengths: each document with its own as a label, and its one score. Otherwise None."""
    lengths = {name for document in documents for name in document.scores}
    if len(lengths) < 2 or not all(map(str.isdecimal, lengths)):
        return None
    return [
        _Document(labels | {_LENGTH: length}, {_SCORE: score})
        for labels, scores in documents
        for length, score in scores.items()
        if score != _NOT_APPLICABLE
    ]


def _columns(rows: Sequence[_Record], usable: Sequence[str], others: Sequence[str]) -> dict[str, FrameColumn]:
    columns = {name: cells for name, cells in columns_of(rows).items() if name not in others}
    return {**columns, **{name: np.array(columns[name], float) for name in usable}}


def _named_by_path(source: Source) -> dict[str, str]:
    """The harness writes the task and the model nowhere else. A renamed file says neither."""
    path = Path(os.path.abspath(source.shown))
    match = _FILE_NAME.fullmatch(path.name)
    return {"task": match[1], "model": path.parent.name} if match else {}


def _scores(record: _Record) -> dict[str, object]:
    if "metrics" in record:
        return {name: record[name] if name in record else flattened(record)[name] for name in record["metrics"]}
    return {name: score for name, score in record.items() if not _OWN_KEYS.fullmatch(name.partition(".")[0])}


def _labels(record: _Record, seen: Counter[tuple[str, str]], source: Source, line: int) -> dict[str, str]:
    document, scoring = str(record["doc_id"]), str(record.get("filter", ""))
    seen[document, scoring] += 1
    if scoring and seen[document, scoring] > 1:
        cause = f"doc_id {document} is here again with the filter {quoted(scoring)}, so the file holds two runs."
        raise refusal(cause, "Keep the lines of one run, or evaluate again into an empty folder.", source.shown, line)
    # Older versions list the documents once for each filter, and do not name it.
    scoring = scoring or f"number {seen[document, scoring]}"
    return {"doc_id": document, "filter": scoring, "doc_hash": str(record.get("doc_hash", ""))}


def _asked_for(record: _Record, names: set[str]) -> dict[str, Any]:
    """Fields that the spec names, such as `doc.subject`."""
    if not names:
        return {}
    fields = flattened(record) if any("." in name for name in names) else record
    return {key: value for key, value in fields.items() if _folded(key) in names and not isinstance(value, dict)}


def _measure(name: str) -> Measure:
    return Measure(column=name, better="higher" if _HIGHER_IS_BETTER.fullmatch(name) else None)


def _not_a_mean(names: Sequence[str], source: Source) -> Problem:
    cause = f"{NAME} computes {listing(names)} over all the documents together, not as the mean of their scores."
    return Problem(cause, "Use a metric that scores each document, such as acc or exact_match.", source.shown)
