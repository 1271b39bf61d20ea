"""Inspect's logs: one JSON object, or an `.eval` zip that holds a header and a summary of each sample."""

import json
import math
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from howsure.errors import listing, quoted, refusal
from howsure.files.locations import opened
from howsure.read.convention import Convention, Evaluation, FailureColumn, Identity
from howsure.read.formats.arrow_tables import FrameColumn, arrow_table, columns_of
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import LARGEST_TEXT, PASSED
from howsure.spec.keys import Measure

NAME = "Inspect"
#: As Inspect converts them.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
#: Inspect's own scorers that give a number. The others that judge an answer give a grade.
_HIGHER_IS_BETTER = ("f1",)
#: The perplexity scorers give the logarithm as their value, and these beside it.
_OF_PERPLEXITY = {"num_tokens", "sum_log_probs"}
#: Beyond this, exp overflows.
_LARGEST_LOGARITHM = 700.0
_TIMES = ("total_time", "working_time")
_LABELS = ("task", "model", "id", "epoch")
#: A zip starts with its first member's name, after this many bytes.
_MEMBER_NAME_AT = 30

_Object = Mapping[str, Any]


def is_json(document: Any) -> bool:
    header = document.get("eval") if isinstance(document, dict) else None
    return isinstance(header, dict) and {"task", "model"} <= set(header)


def is_zip(start: bytes) -> bool:
    """A workbook is a zip too."""
    members = (b"_journal/", b"header.json", b"summaries.json", b"reductions.json", b"samples/")
    return start.startswith(b"PK\x03\x04") and start.startswith(members, _MEMBER_NAME_AT)


def read_zip(source: Source) -> Table:
    """The transcripts, which are most of the file, are never unpacked."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with opened(source.location) as stream, zipfile.ZipFile(stream) as archive:
            if "header.json" not in archive.namelist():
                raise _unfinished(source, "started")
            members = [archive.getinfo(name) for name in ("header.json", "summaries.json")]
            if any(member.file_size > LARGEST_TEXT for member in members):
                cause = f"a log whose summaries are over {LARGEST_TEXT >> 20} MB is not read."
                raise refusal(cause, "Evaluate the samples in several tasks.", source.shown)
            header, summaries = (json.loads(archive.read(member)) for member in members)
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError):
        raise refusal("the Inspect log is cut short or damaged.", "Copy it again.", source.shown) from None
    return read_json(source, header | {"samples": summaries})


def read_json(source: Source, log: _Object) -> Table:
    samples = _checked_samples(source, log)
    run = {"task": str(log["eval"]["task"]), "model": str(log["eval"]["model"])}
    perplexities = _perplexity_scorers(samples)
    scores = columns_of([dict(_scores(sample, perplexities)) for sample in samples])
    numbers = {name: list(map(_number, values)) for name, values in scores.items()}
    usable = [name for name in scores if None not in numbers[name]]
    ids = [str(sample["id"]) for sample in samples]
    if not usable:
        raise _no_scores(source, list(scores))
    others = [name for name in scores if name not in usable]
    times = [Measure(column=name, unit="s", better="lower") for name in _TIMES]
    convention = Convention(
        NAME,
        (*(_measure(name, scores[name], perplexities) for name in usable), *times),
        default_count=len(usable),
        for_each=Identity(("task",)),
        compare_by="model",
        evaluation=Evaluation("samples", "id", are_repeated=len(set(ids)) < len(ids), model=run["model"]),
        failed=FailureColumn(PASSED),
    )
    floats = {name: np.array(numbers[name], float) for name in usable}
    table = arrow_table(source, _own_columns(run, ids, samples) | floats, convention)
    table.remark = "; ".join(_remarks(source, log, samples, others, perplexities)) or None
    return table


def _own_columns(run: Mapping[str, str], ids: list[str], samples: Sequence[_Object]) -> dict[str, FrameColumn]:
    # Inspect counts a score despite an error, as under score_on_error. The time is still that of unfinished work.
    finished = [{} if sample.get("error") else sample for sample in samples]
    return {
        **{name: [label] * len(ids) for name, label in run.items()},
        "id": ids,
        "epoch": [str(sample["epoch"]) for sample in samples],
        PASSED: [not sample.get("error") or bool(sample.get("scores")) for sample in samples],
        **{name: np.array([sample.get(name) for sample in finished], float) for name in _TIMES},
    }


def _unfinished(source: Source, status: str) -> Exception:
    cause = f"this Inspect log has the status {quoted(status)}, so it may lack the hardest samples."
    return refusal(cause, "Let it finish, or complete it with `inspect eval-retry`.", source.shown)


def _checked_samples(source: Source, log: _Object) -> list[_Object]:
    if log.get("status") != "success":
        raise _unfinished(source, str(log.get("status", "started")))
    if log.get("invalidated"):
        remedy = "Run those again with `inspect eval-retry`."
        raise refusal("some samples of this Inspect log are marked as invalid.", remedy, source.shown)
    # A sample that was run again is listed again, and Inspect keeps the last.
    samples = list({(str(one["id"]), one["epoch"]): one for one in log.get("samples") or ()}.values())
    if not samples:
        raise refusal("this Inspect log holds no samples.", "Evaluate again without --no-log-samples.", source.shown)
    planned = (log.get("results") or {}).get("total_samples", 0)
    if len(samples) < planned:
        cause = f"this Inspect log holds only {len(samples):,} of its {planned:,} samples."
        raise refusal(cause, "Give the whole log, of an evaluation that did not stop early.", source.shown)
    return samples


def _perplexity_scorers(samples: Sequence[_Object]) -> list[str]:
    scores = (entry for sample in samples for entry in (sample.get("scores") or {}).items())
    return sorted({scorer for scorer, score in scores if _is_log_perplexity(score)})


def _is_log_perplexity(score: _Object) -> bool:
    """A scorer of the user's own may keep the same details, and give the perplexity itself."""
    details, value = score.get("metadata") or {}, score["value"]
    if not (details.keys() >= _OF_PERPLEXITY and isinstance(value, int | float)):
        return False
    return math.isclose(value * details["num_tokens"], -details["sum_log_probs"])


def _scores(sample: _Object, perplexities: Sequence[str]) -> Iterator[tuple[str, object]]:
    """Each key of an object is a score of its own."""
    for scorer, score in (sample.get("scores") or {}).items():
        value = score["value"]
        if isinstance(value, dict):
            yield from ((f"{scorer}.{key}", part) for key, part in value.items())
        elif scorer in perplexities:
            logarithm = _number(value)
            yield scorer, None if logarithm is None else math.exp(min(logarithm, _LARGEST_LOGARITHM))
            yield f"log_{scorer}", logarithm
        elif scorer.casefold() in (*_LABELS, *_TIMES, PASSED):
            # Kept apart from the reader's own column of that name.
            yield f"score {scorer}", value
        else:
            yield scorer, value


def _number(value: object) -> float | None:
    """None where it is no score, as a list or a remark is not. NaN where the scorer gave none."""
    if value is None:
        return math.nan
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    try:
        return float(value) if isinstance(value, int | float | str) else None
    except ValueError:
        return None


def _measure(name: str, values: Sequence[object], perplexities: Sequence[str]) -> Measure:
    """A log does not say which way is better. True may mean harmful, but C means correct."""
    if name in perplexities or name.removeprefix("log_") in perplexities:
        return Measure(column=name, better="lower")
    is_higher_better = name in _HIGHER_IS_BETTER or any(value in _GRADES for value in values)
    return Measure(column=name, better="higher" if is_higher_better else None)


def _no_scores(source: Source, names: Sequence[str]) -> Exception:
    if names:
        cause = f"some values of {listing(names)} are not numbers, booleans or the grades C, P, I and N."
        return refusal(cause, "Have the scorer return one of those.", source.shown)
    remedy = "Check it for errors, or score it with `inspect score`."
    return refusal("no sample of this Inspect log has a score.", remedy, source.shown)


def _remarks(
    source: Source, log: _Object, samples: Sequence[_Object], unused: Sequence[str], perplexities: Sequence[str]
) -> Iterator[str]:
    for name in perplexities:
        yield f"{name} is the mean of the samples' own; Inspect's perplexity_per_seq is exp(log_{name})"
    if scored := sum(bool(sample.get("error") and sample.get("scores")) for sample in samples):
        yield f"the scores of samples that ended in an error count, as in Inspect ({scored:,} in {source.name})"
    if unused:
        yield f"not used: {listing(unused)} (some values are not numbers or grades)"
    reducers = (log["eval"].get("config") or {}).get("epochs_reducer") or ["mean"]
    if "mean" not in reducers:
        yield f"the epochs of {source.name} are averaged, where Inspect used {listing(reducers)}"
