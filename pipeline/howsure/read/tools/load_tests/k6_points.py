"""The points of some of k6's metrics, picked out of its JSON lines or its CSV a block at a time.

One request writes about ten points, so a file may be gigabytes of which little is wanted.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from howsure.errors import refusal
from howsure.read import streams
from howsure.read.arrays import flags
from howsure.read.formats.json_records import record_in
from howsure.read.streams import TextFile
from howsure.read.table import Source

METRIC, VALUE, LINE = "\0metric", "\0value", "\0line"
CSV_HEADER = re.compile(r'"?metric_name"?(?P<separator>[,;\t])"?timestamp"?(?P=separator)"?metric_value')
_HTTP_TIMES = ("duration", "blocked", "connecting", "tls_handshaking", "sending", "waiting", "receiving")


class MetricKind(NamedTuple):
    """What a metric's points are."""

    #: trend, rate, counter or gauge.
    type: str
    is_time: bool = False


#: The CSV does not say what its metrics are.
_BUILT_IN = {
    **{f"http_req_{part}": MetricKind("trend", is_time=True) for part in _HTTP_TIMES},
    **dict.fromkeys(["iteration_duration", "group_duration", "grpc_req_duration"], MetricKind("trend", is_time=True)),
    **dict.fromkeys(["ws_connecting", "ws_session_duration", "ws_ping"], MetricKind("trend", is_time=True)),
    **dict.fromkeys(["http_req_failed", "checks"], MetricKind("rate")),
    **dict.fromkeys(
        ["http_reqs", "iterations", "dropped_iterations", "data_sent", "data_received"], MetricKind("counter")
    ),
    **dict.fromkeys(["ws_sessions", "ws_msgs_sent", "ws_msgs_received"], MetricKind("counter")),
    **dict.fromkeys(["vus", "vus_max"], MetricKind("gauge")),
}


class MetricPoints(NamedTuple):
    #: Every metric that was met.
    kinds: dict[str, MetricKind]
    #: `METRIC`, `VALUE`, `LINE`, and a column of text for each tag.
    table: pa.Table


def in_json(file: TextFile, metrics: Collection[str], tags: Sequence[str]) -> Iterator[MetricPoints]:
    """Lines are chosen by their text, which is far quicker than parsing them all."""
    names = "|".join(map(re.escape, metrics))
    for cut in streams.cut_into_blocks(file, 0, "", has_short_end=False):
        lines = streams.lines_of(cut.content).view(pa.binary())
        if cut.is_last:
            record_in(cut.content.rstrip().rpartition(b"\n")[2], file.source, cut.first_line + len(lines) - 1)
        chosen = np.flatnonzero(flags(pc.match_substring_regex(lines, rf'"(metric": ?"(?i:{names})|type": ?"Metric)"')))
        texts = lines.take(chosen)
        declares = ~flags(pc.match_substring_regex(texts, r'"type": ?"Point"'))
        declared = (json.loads(text) for text in texts.filter(declares).to_pylist())
        kinds = {one["metric"]: MetricKind(one["data"]["type"], one["data"]["contains"] == "time") for one in declared}
        table = _parsed(texts.filter(~declares), tags, file.source, cut.first_line)
        yield MetricPoints(kinds, table.append_column(LINE, pa.array(chosen[~declares] + cut.first_line)))


def _parsed(lines: pa.Array, tags: Sequence[str], source: Source, first_line: int) -> pa.Table:
    from pyarrow import json as arrow_json

    data = pa.struct({"value": pa.float64(), "tags": pa.struct(dict.fromkeys(tags, pa.string()))})
    schema = pa.schema({"metric": pa.string(), "data": data})
    table = schema.empty_table()
    if content := b"".join(lines.to_pylist()):
        try:
            table = arrow_json.read_json(
                pa.BufferReader(content),
                arrow_json.ReadOptions(use_threads=False, block_size=len(content) + 1),
                arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
            )
        except pa.ArrowInvalid:
            raise _not_points(source, first_line) from None
    texts = {tag: pc.fill_null(pc.struct_field(table["data"], ["tags", tag]), "") for tag in tags}
    return pa.table({METRIC: table["metric"], VALUE: pc.struct_field(table["data"], "value"), **texts})


def in_csv(file: TextFile, metrics: Collection[str], tags: Sequence[str]) -> Iterator[MetricPoints]:
    wanted = pa.array([name.lower() for name in metrics])
    for line, batch in _batches(file, [*tags, "extra_tags"]):
        names = batch["metric_name"].dictionary_encode()
        kinds = {name: _BUILT_IN.get(name, MetricKind("trend")) for name in names.dictionary.to_pylist()}
        is_wanted = flags(pc.is_in(pc.ascii_lower(names.dictionary), wanted))
        chosen = np.flatnonzero(is_wanted[names.indices.to_numpy()])
        own = batch.take(chosen)
        # A tag that the file has no column for is all null.
        labels = {tag: _extra_tag(own["extra_tags"], tag) if own[tag].null_count else own[tag] for tag in tags}
        yield MetricPoints(
            kinds, pa.table({METRIC: own["metric_name"], VALUE: own["metric_value"], **labels, LINE: chosen + line})
        )


def _batches(file: TextFile, tags: Sequence[str]) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Each with its first line."""
    start = CSV_HEADER.match(file.head)
    assert start
    separator = start["separator"]
    header = file.head.partition("\n")[0].replace('"', "").split(separator)
    types = dict.fromkeys(["metric_name", *tags], pa.string()) | {"metric_value": pa.float64()}
    columns = arrow_csv.ConvertOptions(
        column_types=types, include_columns=list(types), include_missing_columns=True, null_values=[]
    )
    for content, first_line, _, _ in streams.cut_into_blocks(file, 1, separator, has_short_end=False):
        whole = arrow_csv.ReadOptions(column_names=header, use_threads=False, block_size=len(content) + 1)
        dialect = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True)
        try:
            table = arrow_csv.read_csv(pa.BufferReader(content), whole, dialect, columns)
        except pa.ArrowInvalid:
            raise _not_points(file.source, first_line) from None
        yield from ((first_line, batch) for batch in table.combine_chunks().to_batches())


def _not_points(source: Source, first_line: int) -> Exception:
    cause = "a line from here on is not a point as k6 writes them."
    return refusal(cause, "The file may be cut short or edited; export it again.", source.shown, first_line)


def _extra_tag(extra: pa.Array, tag: str) -> pa.Array:
    """A script's own tags share one column, as `a=1&b=2`."""
    found = pc.extract_regex(extra, rf"(?:^|&){re.escape(tag)}=(?P<text>[^&]*)")
    return pc.fill_null(pc.struct_field(found, "text"), "")
