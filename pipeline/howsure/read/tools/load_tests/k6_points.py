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

from howsure.errors import refusal
from howsure.read import numbers, streams
from howsure.read.arrays import flags
from howsure.read.formats.json_records import record_in
from howsure.read.streams import Cut, TextFile
from howsure.read.table import Request, Source
from howsure.read.text.csv_table import CsvTable
from howsure.spec.models import Read

METRIC, VALUE, LINE = "\0metric", "\0value", "\0line"
CSV_COLUMNS = ("metric_name", "timestamp", "metric_value")
_HTTP_TIMES = ("duration", "blocked", "connecting", "tls_handshaking", "sending", "waiting", "receiving")


class Kind(NamedTuple):
    """What a metric's points are."""

    #: trend, rate, counter or gauge.
    type: str
    is_time: bool = False


#: The CSV does not say what its metrics are.
_BUILT_IN = {
    **{f"http_req_{part}": Kind("trend", is_time=True) for part in _HTTP_TIMES},
    **dict.fromkeys(["iteration_duration", "group_duration", "grpc_req_duration"], Kind("trend", is_time=True)),
    **dict.fromkeys(["ws_connecting", "ws_session_duration", "ws_ping"], Kind("trend", is_time=True)),
    **dict.fromkeys(["http_req_failed", "checks"], Kind("rate")),
    **dict.fromkeys(["http_reqs", "iterations", "dropped_iterations", "data_sent", "data_received"], Kind("counter")),
    **dict.fromkeys(["ws_sessions", "ws_msgs_sent", "ws_msgs_received"], Kind("counter")),
    **dict.fromkeys(["vus", "vus_max"], Kind("gauge")),
}


class Points(NamedTuple):
    #: Every metric that was met.
    kinds: dict[str, Kind]
    #: `METRIC`, `VALUE`, `LINE`, and a column of text for each tag.
    table: pa.Table


def in_json(file: TextFile, metrics: Collection[str], tags: Sequence[str]) -> Iterator[Points]:
    """Lines are chosen by their text, which is far quicker than parsing them all."""
    names = "|".join(map(re.escape, metrics))
    for cut in streams.cut_into_blocks(file, 0, "", has_short_end=False):
        lines = _lines(cut)
        if cut.is_last:
            record_in(cut.content.rstrip().rpartition(b"\n")[2], file.source, cut.first_line + len(lines) - 1)
        chosen = np.flatnonzero(flags(pc.match_substring_regex(lines, rf'"(metric": ?"(?i:{names})|type": ?"Metric)"')))
        texts = lines.take(chosen)
        declares = flags(pc.match_substring_regex(texts, r'^\{("metric": ?"[^"]*", ?)?"type": ?"Metric"'))
        declared = (json.loads(text) for text in texts.filter(declares).to_pylist())
        kinds = {one["metric"]: Kind(one["data"]["type"], one["data"]["contains"] == "time") for one in declared}
        table = _parsed(texts.filter(~declares), tags, file.source, cut.first_line)
        yield Points(kinds, table.append_column(LINE, pa.array(chosen[~declares] + cut.first_line)))


def _lines(cut: Cut) -> pa.Array:
    """Each with its line end, and none copied."""
    ends = np.flatnonzero(np.frombuffer(cut.content, np.uint8)[:-1] == streams.NEWLINE) + 1
    offsets = np.concatenate([[0], ends, [len(cut.content)]]).astype(np.int32)
    return pa.Array.from_buffers(
        pa.binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(cut.content)]
    )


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
            cause = "a line from here on is not a point as k6 writes them."
            raise refusal(cause, "Export it again from k6, and do not edit it.", source.shown, first_line) from None
    texts = {tag: pc.fill_null(pc.struct_field(table["data"], ["tags", tag]), "") for tag in tags}
    return pa.table({METRIC: table["metric"], VALUE: pc.struct_field(table["data"], "value"), **texts})


def in_csv(file: TextFile, settings: Read, metrics: Collection[str], tags: Sequence[str]) -> Iterator[Points]:
    table = CsvTable(file, settings, list(CSV_COLUMNS))
    metric, _, value = map(table.columns.index, CSV_COLUMNS)
    positions = {name: at for at, name in enumerate(table.columns) if name in (*tags, "extra_tags")}
    texts = (metric, *positions.values())
    style = numbers.Style(file=file.source.shown, column="metric_value", decimal=".")
    for block in table.blocks():
        rows = block.rows(Request(texts, (value,), names=frozenset(texts)))
        names = rows.column(metric)
        kinds = {name: _BUILT_IN.get(name, Kind("trend")) for name in names.unique().to_pylist()}
        chosen = flags(pc.is_in(pc.ascii_lower(names), pa.array([name.lower() for name in metrics])))
        own, lines = {name: rows.column(at).filter(chosen) for name, at in positions.items()}, rows.lines[chosen]
        extra = own.get("extra_tags", pa.repeat("", len(lines)))
        values = numbers.parse(rows.column(value).filter(chosen), lines, style).values
        labels = {tag: own[tag] if tag in own else _extra_tag(extra, tag) for tag in tags}
        yield Points(kinds, pa.table({METRIC: names.filter(chosen), VALUE: values, **labels, LINE: lines}))


def _extra_tag(extra: pa.Array, tag: str) -> pa.Array:
    """A script's own tags share one column, as `a=1&b=2`."""
    found = pc.extract_regex(extra, rf"(?:^|&){re.escape(tag)}=(?P<text>[^&]*)")
    return pc.fill_null(pc.struct_field(found, "text"), "")
