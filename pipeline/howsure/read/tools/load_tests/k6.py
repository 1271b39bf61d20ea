"""k6's JSON lines and CSV, as a row for each request with a column for each metric that is wanted."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from howsure.caveats import DroppedLoad, OneTestRun
from howsure.errors import Problem, quoted, refusal
from howsure.numerics.series import Integers
from howsure.read.arrays import Flags, factorized, in_one_piece
from howsure.read.convention import Convention, FailureColumn, Identity, Note
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table, folded
from howsure.read.tools.load_tests import k6_points
from howsure.read.tools.load_tests.k6_points import CSV_HEADER, LINE, METRIC, VALUE, MetricKind
from howsure.read.tools.recorder import PASSED
from howsure.results import Direction
from howsure.spec.keys import Measure, Read

#: The default measure is the first of these that the test has.
_DEFAULTS = ("http_req_duration", "grpc_req_duration", "iteration_duration")
_DROPPED = "dropped_iterations"
#: Above this share of the planned iterations, the test did not apply the load that was meant.
MOST_DROPPED = 0.01
_IDENTITY = ("name", "method", "check", "group", "scenario")
_TAGS = ("name", "method", "check", "group", "scenario", "expected_response", "status", "error_code")
_RATES: Mapping[str, Direction] = {"http_req_failed": "lower", "checks": "higher"}
_URL = re.compile(r"^https?://(?:[^/?#@]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)")
#: A whole part of a path: a number, or a UUID or another long token with a digit in it.
_ID = re.compile(r"(?<=/)(?:\d+|(?=[a-fA-F-]*\d)[0-9a-fA-F-]{8,}|(?=[A-Za-z]*\d)[A-Za-z0-9]{20,})(?=/|$|\.[a-z]+$)")
_SETUP = re.compile(r"::(setup|teardown)(::|$)")
_MANY_NAMES = 200


def is_points(head: str, wanted: Sequence[str]) -> bool:
    """A spec that names the file's own column of values reads it as the plain table that it is."""
    first = head.lstrip().partition("\n")[0]
    is_json = first.startswith("{") and '"metric":' in first and re.search(r'"type": ?"(Metric|Point)"', first)
    is_its = bool(is_json or CSV_HEADER.match(head))
    return is_its and not {"metric_value", "data.value"} & set(map(folded, wanted))


def read_points(file: TextFile, settings: Read, wanted: Sequence[str]) -> Table:
    # A name in the spec may be a metric's or a tag's.
    metrics, tags = {*_DEFAULTS, _DROPPED, *wanted}, list(dict.fromkeys([*_TAGS, *wanted]))
    is_json = file.head.lstrip().startswith("{")
    blocks = k6_points.in_json(file, metrics, tags) if is_json else k6_points.in_csv(file, metrics, tags)
    kinds: dict[str, MetricKind] = {}
    tables = []
    for block in blocks:
        kinds |= block.kinds
        tables.append(pa.table({name: _compact(block.table[name]) for name in block.table.column_names}))
    if not sum(map(len, tables)):
        raise _no_requests(file.source)
    return _table(file.source, pa.concat_tables(tables).unify_dictionaries().combine_chunks(), kinds, wanted)


def _compact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.dictionary_encode() if column.type == pa.string() else column


def _no_requests(source: Source) -> Exception:
    return refusal("this k6 output holds no request and no iteration.", "Check that the test ran.", source.shown)


def _where(points: pa.Table, tag: str, test: Callable[[str], object]) -> Flags:
    """The points whose tag passes a test, which each distinct text takes once."""
    column = in_one_piece(points[tag])
    return np.array([bool(test(text)) for text in column.dictionary.to_pylist()], bool)[_codes(column)]


def _has(points: pa.Table, tag: str, *texts: str) -> Flags:
    return _where(points, tag, lambda text: text in texts)


def _codes(column: pa.Array | pa.ChunkedArray) -> Integers:
    return np.asarray(in_one_piece(column).indices)


def _table(source: Source, points: pa.Table, kinds: Mapping[str, MetricKind], wanted: Sequence[str]) -> Table:
    # A group that the script itself calls "setup" runs in a scenario.
    is_setup = _where(points, "group", _SETUP.match) & _has(points, "scenario", "")
    default = next((name for name in _DEFAULTS if (_has(points, METRIC, name) & ~is_setup).any()), None)
    if default is None:
        raise _no_requests(source)
    chosen = [name for name in kinds if folded(name) in map(folded, wanted)] or [default]
    is_chosen = _has(points, METRIC, *chosen)
    rows = _by_request(_labelled(points.filter(is_chosen & ~is_setup)), chosen)
    dropped = _dropped_share(points.select([METRIC, VALUE]).filter(~is_setup))
    convention = _convention(rows.column_names, {default: kinds[default], **kinds}, dropped)
    table = arrow_table(source, rows.drop_columns(LINE), convention, rows[LINE].to_numpy())
    table.remark = "; ".join(_remarks(source, rows, bool((is_setup & is_chosen).any()), dropped)) or None
    return table


def _convention(columns: Sequence[str], kinds: Mapping[str, MetricKind], dropped: float) -> Convention:
    caveats = (OneTestRun, DroppedLoad) if dropped > MOST_DROPPED else (OneTestRun,)
    rates = tuple(name for name, kind in kinds.items() if kind.type == "rate")
    not_samples = [name for name, kind in kinds.items() if kind.type in ("counter", "gauge")]
    return Convention(
        "k6",
        tuple(map(_measure, kinds, kinds.values())),
        for_each=Identity(tuple(name for name in _IDENTITY if name in columns)),
        sampled="requests" if "name" in columns else "iterations",
        failed=FailureColumn(PASSED, exempt=rates),
        notes=tuple(Note({}, caveat) for caveat in caveats),
        refusals={("measure", name): _unusable(name, kinds[name]) for name in not_samples},
    )


def _labelled(points: pa.Table) -> pa.Table:
    """With the labels that group requests, and whether each worked. Tags that no point has are dropped."""
    codes, used = factorized(_codes(points["name"]))
    names = in_one_piece(points["name"]).dictionary.take(used).to_pylist()
    endpoints = pa.array(_endpoints(names), pa.string()).dictionary_encode().take(codes)
    points = points.set_column(points.column_names.index("name"), "name", endpoints)
    tags = [name for name in points.column_names if name not in (METRIC, VALUE, LINE)]
    unused = [tag for tag in tags if _has(points, tag, "").all()]
    return points.append_column(PASSED, pa.array(~_has_failed(points))).drop_columns(unused)


def _endpoints(names: Sequence[str]) -> list[str]:
    """A request that the script did not name goes by its URL, and a URL with an id would be a group of one.

    A test's only host is left out, so that two servers can be compared.
    """
    urls = list(map(_URL.match, names))
    has_several_hosts = len({url["host"] for url in urls if url}) > 1
    return [_endpoint(url, has_several_hosts) if url else name for name, url in zip(names, urls, strict=True)]


def _endpoint(url: re.Match[str], keeps_host: bool) -> str:
    path = _ID.sub("{id}", url["path"] or "/")
    return url["host"] + path if keeps_host else path


def _has_failed(points: pa.Table) -> Flags:
    """The script says which statuses it expects. Where it is silent, k6 gives an error a code, and gRPC's 0 is OK."""
    is_grpc = _has(points, METRIC, "grpc_req_duration")
    has_error = ~_has(points, "error_code", "") | (is_grpc & ~_has(points, "status", "", "0"))
    # A spreadsheet saves it as FALSE.
    is_unexpected = _has(points, "expected_response", "false", "FALSE", "False")
    return is_unexpected | (_has(points, "expected_response", "") & has_error)


def _by_request(points: pa.Table, metrics: Sequence[str]) -> pa.Table:
    """A request writes one point of each metric, all with the same tags. So the nth points of like tags share a row."""
    if len(metrics) == 1:
        return points.drop_columns(METRIC).rename_columns({VALUE: metrics[0]})
    tags = [_codes(points[name]) for name in points.column_names if name not in (METRIC, VALUE, LINE, PASSED)]
    alike = _combinations([points[PASSED].to_numpy(), *tags])
    turns = _turns(_combinations([alike, _codes(points[METRIC])]))
    requests = _combinations([alike, turns])
    _, firsts = np.unique(requests, return_index=True)
    rows = points.drop_columns([METRIC, VALUE]).take(firsts)
    for name in metrics:
        values, is_its = np.full(len(rows), np.nan), _has(points, METRIC, name)
        values[requests[is_its]] = points[VALUE].to_numpy()[is_its]
        rows = rows.append_column(name, pa.array(values))
    return rows


def _combinations(columns: Sequence[Integers]) -> Integers:
    """A code for each combination of these codes, counted in the order first seen."""
    combined: Integers = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        choices = int(codes.max(initial=0)) + 1
        combined, _ = factorized(combined.astype(np.int64) * choices + codes)
    return combined


def _turns(codes: Integers) -> Integers:
    """How many times each code has come before: 0, 0, 1, 2, 1 for a, b, a, a, b."""
    order, turns = np.argsort(codes, kind="stable"), np.empty_like(codes)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns


def _dropped_share(points: pa.Table) -> float:
    """The share of the planned iterations that k6 could not start in time."""
    dropped = float(np.nansum(points[VALUE].to_numpy()[_has(points, METRIC, _DROPPED)]))
    return dropped / max(dropped + int(_has(points, METRIC, "iteration_duration").sum()), 1)


def _measure(name: str, kind: MetricKind) -> Measure:
    if kind.type == "rate":
        return Measure(column=name, statistic="proportion", better=_RATES.get(name))
    if kind.is_time:
        return Measure(column=name, unit="ms", better="lower")
    return Measure(column=name)


def _unusable(name: str, kind: MetricKind) -> Problem:
    cause = f"{quoted(name)} is a {kind.type} in k6, so its points are not separate measurements."
    return Problem(cause, "Use a trend or a rate, such as http_req_duration or http_req_failed.")


def _remarks(source: Source, rows: pa.Table, in_setup: bool, dropped: float) -> Iterator[str]:
    if in_setup:
        yield "not used: what setup() and teardown() measured"
    if dropped:
        yield f"k6 dropped {dropped:.1%} of the iterations of {source.name}"
    if "name" in rows.column_names and (count := len(rows["name"].unique())) > _MANY_NAMES:
        yield f"{source.name} has {count:,} names of requests; give like requests one `name` tag, or group by method"
