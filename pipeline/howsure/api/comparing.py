"""An answer with no spec, from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from howsure.api.data import as_frames, pooled, refuse_columns
from howsure.api.result import Result
from howsure.build.evaluation import evaluate
from howsure.errors import Advice, refusal
from howsure.files.locations import NamedFile
from howsure.infer import Draft, Request, Trials
from howsure.questions import load, load_read
from howsure.read.formats.arrow_tables import Frame, arrow_table
from howsure.read.reuse import reading_once
from howsure.read.sources import frame_source
from howsure.spec.hypothesis import with_margins
from howsure.spec.keys import UNNAMED, Measure
from howsure.spec.study import Study

_MARGINS = ("no_worse_than", "within", "less_than", "greater_than")
_OF_EACH_MEASURE = Measure.model_fields.keys() - {"column", "name", "hypothesis", "accuracy"}
_LISTS = {"measure", "compare_by", "candidate", "pair_by", "cluster_by", "for_each", "factors", *_OF_EACH_MEASURE}


def compare(*data: Any, pool: bool = False, **keys: Any) -> Result:
    """Analyses data with no spec, as `howsure compare` does. What it assumed is in the result's `implied`.

    `data` is a DataFrame or a path that holds every system. Or it is one DataFrame, path or list of numbers for each
    system, baseline first, or a mapping from system name to those. `keys` are a spec's, or a measure's, or a margin
    such as `no_worse_than="5%"`. With `pool`, no groups, clusters or pairs are inferred.
    """
    given = _as_spec_keys(keys)
    options = {key: given.pop(key) for key in keys if key in _OF_EACH_MEASURE and key in given}
    sources = _by_name(data)
    refuse_columns(data[0], keys)
    frames = {name: item for name, item in sources if isinstance(item, Frame)}
    named = [NamedFile(name, "DataFrame" if frames else os.fspath(item)) for name, item in sources]
    read = load_read(given)
    tables = [arrow_table(frame_source(name), frame) for name, frame in frames.items()]

    def study(drafted: Draft) -> Study:
        return load(drafted.keys, _as_drafted(frames, drafted.keys) if frames else None)

    trials = Trials(Request(named, read, given, options, not pool, tables), lambda one: evaluate(study(one)), study)
    with reading_once([] if frames else [file for _, file in named], Path()):
        drafted = trials.drafted()
        analysis = drafted.explained(evaluate(study(drafted)), lambda advice: Advice(advice).worded(), trials.works)
    return Result.of(analysis)


def _as_spec_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    given = {key: _listed(value) if key in _LISTS else value for key, value in keys.items() if value is not None}
    if not all(isinstance(name, str) for name in given.get("measure", ())):
        raise refusal("`measure` takes names of columns here.", 'Give its keys beside it, as in better="lower".')
    margins = {key: given.pop(key) for key in _MARGINS if key in given}
    return with_margins(given, margins)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _by_name(data: Sequence[Any]) -> list[tuple[str, Any]]:
    """A path with no name goes by its own."""
    if len(data) == 1 and isinstance(data[0], Mapping):
        names, data = list(map(str, data[0])), list(data[0].values())
    else:
        names = [UNNAMED] * len(data)
    items = list(map(as_frames, data))
    if items and all(isinstance(item, str | os.PathLike) for item in items):
        return list(zip(names, items, strict=True))
    if not items or not all(isinstance(item, Frame) for item in items):
        raise refusal("this data cannot be compared.", "Give each system one path, or each a DataFrame or numbers.")
    if len(items) > 1 and not any(names):
        names = ["baseline", "candidate"] if len(items) == 2 else [f"system {at + 1}" for at in range(len(items))]
    return list(zip(names, items, strict=True))


def _as_drafted(frames: Mapping[str, Frame], keys: Mapping[str, Any]) -> Any:
    """Each is a system, unless the draft pools them."""
    if isinstance(keys["data"], Mapping):
        return frames
    return pooled(list(frames.values()))
