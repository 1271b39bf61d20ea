"""Locust's requests, a row for each: as the listener in the docs writes them, or as its own CsvRequestLogger does.

CsvRequestLogger marks a failure only by its message, which may be empty, as that of TimeoutError() is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from howsure.caveats import OneTestRun
from howsure.read import headers
from howsure.read.convention import Convention, FailureColumn, Identity, Note
from howsure.read.streams import TextFile
from howsure.read.table import Block, Request, Rows, Table
from howsure.read.text.csv_table import CsvTable
from howsure.spec.keys import Measure, Read

_TIME, _METHOD, _STATUS, _MESSAGE, _SUCCESS = "response_time_ms", "request_type", "status_code", "exception", "success"
_IN_EVERY_LOG = {_METHOD, "name", _TIME, "response_length"}
_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
#: 0 is no response. Other protocols than HTTP have it whatever happens.
_BAD_STATUS = r"^(0|[45]\d\d)$"


def is_csv(head: str) -> bool:
    headers = (set(re.findall(r"\w+", line)) for line in head[:2000].casefold().split("\n") if _TIME in line)
    return any(names >= _IN_EVERY_LOG and (_SUCCESS in names or names >= {_STATUS, _MESSAGE}) for names in headers)


def read_csv(file: TextFile, settings: Read) -> Table:
    table = CsvTable(file, settings, [_TIME, "name"])
    has_success = headers.find(table, _SUCCESS) is not None
    if not has_success:
        table = _LoggerTable(file, settings)
    table.convention = Convention(
        "Locust",
        (Measure(column=_TIME, name="response time", unit="ms", better="lower"),),
        for_each=Identity(("name", _METHOD), always_apart=(_METHOD,)),
        sampled="requests",
        failed=FailureColumn(_SUCCESS) if has_success else FailureColumn(_MESSAGE, holds="message"),
        notes=(Note({}, OneTestRun),),
        has_other_measures=True,
    )
    return table


class _LoggerTable(CsvTable):
    """CsvRequestLogger's file, in which an HTTP request with a bad status always has a message."""

    def __init__(self, file: TextFile, settings: Read) -> None:
        super().__init__(file, settings, [_TIME, "name"])
        self._positions = [self._position_of(name) for name in (_METHOD, _STATUS, _MESSAGE)]
        self.remark = (
            "a failure with an empty message is known only by its HTTP status; "
            "the listener in howsure's docs/tools.md logs every failure"
        )

    def _position_of(self, name: str) -> int:
        if (position := headers.find(self, name)) is None:
            raise KeyError(name)
        return position

    def blocks(self) -> Iterator[Block]:
        return (_LoggerBlock(block, *self._positions) for block in super().blocks())


class _LoggerBlock(NamedTuple):
    block: Block
    #: The positions of these columns.
    method: int
    status: int
    message: int

    @property
    def size(self) -> int:
        return self.block.size

    def rows(self, request: Request) -> Rows:
        if self.message not in request.texts:
            return self.block.rows(request)
        rows = self.block.rows(request._replace(texts=tuple({*request.texts, self.method, self.status})))
        method, status, message = (
            pc.utf8_trim_whitespace(rows.column(at)) for at in (self.method, self.status, self.message)
        )
        is_bad = pc.and_(pc.is_in(method, pa.array(_HTTP_METHODS)), pc.match_substring_regex(status, _BAD_STATUS))
        filled = pc.if_else(pc.and_(is_bad, pc.equal(message, "")), "bad HTTP status", message)
        return rows._replace(columns={**rows.columns, self.message: filled})
