"""What `vegeta encode` writes: JSON Lines, or CSV with no header. All of an attack's targets make one result."""

import re

from howsure.caveats import OneTestRun
from howsure.read import headers
from howsure.read.convention import Convention, FailureColumn, Identity, Note
from howsure.read.formats.json_lines import JsonLinesTable
from howsure.read.streams import TextFile
from howsure.read.table import Table
from howsure.read.text.csv_table import with_fixed_layout
from howsure.spec.keys import Measure, Read

#: Earlier versions have only the first nine.
_CSV_COLUMNS = (
    "timestamp", "code", "latency", "bytes_out", "bytes_in", "error", "body", "attack", "seq",
    "method", "url", "headers",
)  # fmt: skip
_CSV_ROW = re.compile(r'\d{19},(0|[1-5]\d\d),\d+,\d+,\d+,("([^"]|"")*"|[^,\n]*),[A-Za-z0-9+/=]*,[^,\n]*,\d+[,\n]')
_JSON_ROW = re.compile(r'\{"attack": ?".*"seq":.*"code":.*"latency":')


def is_json_lines(head: str) -> bool:
    return _JSON_ROW.match(head[:500]) is not None


def is_csv(head: str) -> bool:
    return _CSV_ROW.match(head) is not None


def read_json_lines(file: TextFile, settings: Read) -> Table:
    return _described(JsonLinesTable(file, ["latency", "error"]))


def read_csv(file: TextFile, settings: Read) -> Table:
    table = with_fixed_layout(file, settings, [], separator=",", header_row=0)
    table.columns[: len(_CSV_COLUMNS)] = _CSV_COLUMNS[: len(table.columns)]
    table.has_header = True
    return _described(table)


def _described(table: Table) -> Table:
    position = table.columns.index("attack")
    # The search doubles the time, and most attacks have no name.
    attacks = headers.all_labels(table, position) if any(headers.head_cells(table, position)) else [""]
    table.convention = Convention(
        "vegeta",
        (Measure(column="latency", unit="ns", better="lower"),),
        for_each=Identity(("attack",), incidental=("attack",), unordered=("attack",), values={"attack": attacks}),
        compare_by="attack" if len(attacks) > 1 else None,
        sampled="requests",
        # vegeta writes one for every code outside 200 to 399, too.
        failed=FailureColumn("error", holds="message"),
        notes=(Note({}, OneTestRun),),
        has_other_measures=True,
    )
    return table
