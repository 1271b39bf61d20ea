"""k6's JSON lines and CSV, as a row for each request with a column for each metric that is wanted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd
import pyarrow as pa

from howsure.caveats import DroppedLoad, OneTestRun
from howsure.errors import Problem, quoted, refusal
from howsure.read.formats.frames import FrameTable
from howsure.read.streams import TextFile
from howsure.read.table import Convention, Note, Source, Table, folded
from howsure.read.tools.load_tests import k6_points
from howsure.read.tools.load_tests.k6_points import CSV_HEADER, LINE, METRIC, VALUE, Kind
from howsure.read.tools.recorder import PASSED
from howsure.results import Direction
from howsure.spec.models import Measure, Read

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
    kinds: dict[str, Kind] = {}
    tables = []
    for block in blocks:
        kinds |= block.kinds
        tables.append(pa.table({name: _compact(block.table[name]) for name in block.table.column_names}))
    if not sum(map(len, tables)):
        raise _no_requests(file.source)
    return _table(file.source, pa.concat_tables(tables).to_pandas(), kinds, wanted)


def _compact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.dictionary_encode() if column.type == pa.string() else column


def _no_requests(source: Source) -> Exception:
    return refusal("this k6 output holds no request and no iteration.", "Check that the test ran.", source.shown)


def _table(source: Source, points: pd.DataFrame, kinds: Mapping[str, Kind], wanted: Sequence[str]) -> Table:
    # A group that the script itself calls "setup" runs in a scenario.
    is_setup = points["group"].str.match(r"::(setup|teardown)(::|$)") & (points["scenario"] == "")
    tested = points[~is_setup]
    default = next(filter(set(tested[METRIC].unique()).__contains__, _DEFAULTS), None)
    if default is None:
        raise _no_requests(source)
    chosen = [name for name in kinds if folded(name) in map(folded, wanted)] or [default]
    rows = _by_request(_labelled(tested[tested[METRIC].isin(chosen)]), chosen)
    dropped = _dropped_share(tested)
    convention = _convention(rows, {default: kinds[default], **kinds}, dropped)
    lines = rows.pop(LINE).to_numpy()
    table = FrameTable(source, partial(iter, [(rows, lines)]), len(rows), convention)
    in_setup = bool((is_setup & points[METRIC].isin(chosen)).any())
    table.remark = "; ".join(_remarks(source, rows, in_setup, dropped)) or None
    return table


def _convention(rows: pd.DataFrame, kinds: Mapping[str, Kind], dropped: float) -> Convention:
    caveats = (OneTestRun, DroppedLoad) if dropped > MOST_DROPPED else (OneTestRun,)
    return Convention(
        "k6",
        tuple(map(_measure, kinds, kinds.values())),
        identity=tuple(name for name in _IDENTITY if name in rows),
        in_one_process="requests" if "name" in rows else "iterations",
        passed=PASSED,
        keeps_failed=tuple(name for name, kind in kinds.items() if kind.type == "rate"),
        notes=tuple(Note({}, caveat) for caveat in caveats),
        unusable={name: _unusable(name, kind) for name, kind in kinds.items() if kind.type in ("counter", "gauge")},
    )


def _labelled(points: pd.DataFrame) -> pd.DataFrame:
    """With the labels that group requests, and whether each worked. Tags that no point has are dropped."""
    names = points["name"].cat.remove_unused_categories().cat
    endpoints = pd.Categorical(_endpoints(list(names.categories)))
    points = points.assign(name=endpoints.take(names.codes.to_numpy()))
    unused = [name for name in points.select_dtypes("category") if name != METRIC and (points[name] == "").all()]
    return points.assign(**{PASSED: ~_has_failed(points)}).drop(columns=unused)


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


def _has_failed(points: pd.DataFrame) -> pd.Series:
    """The script says which statuses it expects. Where it is silent, k6 gives an error a code, and gRPC's 0 is OK."""
    expected, is_grpc = points["expected_response"], points[METRIC] == "grpc_req_duration"
    has_error = (points["error_code"] != "") | (is_grpc & ~points["status"].isin(["", "0"]))
    # A spreadsheet saves it as FALSE.
    return expected.isin(["false", "FALSE", "False"]) | ((expected == "") & has_error)


def _by_request(points: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """A request writes one point of each metric, all with the same tags. So the nth points of like tags share a row."""
    if len(metrics) == 1:
        return points.drop(columns=METRIC).rename(columns={VALUE: metrics[0]})
    labels = [name for name in points if name not in (METRIC, VALUE, LINE)]
    turn = points.groupby([*labels, METRIC], observed=True).cumcount()
    values = {name: points[VALUE].where(points[METRIC] == name) for name in metrics}
    requests = points.drop(columns=[METRIC, VALUE]).assign(**values).groupby([*labels, turn], observed=True, sort=False)
    return requests.first().reset_index(labels).reset_index(drop=True)


def _dropped_share(points: pd.DataFrame) -> float:
    dropped = float(points[VALUE][points[METRIC] == _DROPPED].sum())
    return dropped / max(dropped + int((points[METRIC] == "iteration_duration").sum()), 1)


def _measure(name: str, kind: Kind) -> Measure:
    if kind.type == "rate":
        return Measure(column=name, statistic="proportion", better=_RATES.get(name))
    return Measure(column=name, unit="ms", better="lower") if kind.is_time else Measure(column=name)


def _unusable(name: str, kind: Kind) -> Problem:
    cause = f"{quoted(name)} is a {kind.type} in k6, so its points are not separate measurements."
    return Problem(cause, "Use a trend or a rate, such as http_req_duration or http_req_failed.")


def _remarks(source: Source, rows: pd.DataFrame, in_setup: bool, dropped: float) -> Iterator[str]:
    if in_setup:
        yield "not used: what setup() and teardown() measured"
    if dropped:
        yield f"k6 dropped {dropped:.1%} of the iterations of {source.name}"
    if "name" in rows and (count := rows["name"].nunique()) > _MANY_NAMES:
        yield f"{source.name} has {count:,} names of requests; give like requests one `name` tag, or group by method"
