"""The CSV that Locust's CsvRequestLogger writes, with a row for each request."""

import re

from howsure.caveats import OneTestRun
from howsure.read.streams import TextFile
from howsure.read.table import Convention, Note, Table
from howsure.read.text.csv_table import CsvTable
from howsure.spec.models import Measure, Read

_TIME = "response_time_ms"
_COLUMNS = {"request_type", "name", _TIME, "response_length", "status_code", "exception"}


def is_csv(head: str) -> bool:
    lines = head[:2000].casefold().split("\n")
    return any(_TIME in line and set(re.findall(r"\w+", line)) >= _COLUMNS for line in lines)


def read_csv(file: TextFile, settings: Read) -> Table:
    table = CsvTable(file, settings, [_TIME, "name"])
    table.convention = Convention(
        "Locust",
        (Measure(column=_TIME, name="response time", unit="ms", better="lower"),),
        identity=("name", "request_type"),
        always_apart=("request_type",),
        in_one_process="requests",
        error="exception",
        notes=(Note({}, OneTestRun),),
        has_other_measures=True,
    )
    return table
