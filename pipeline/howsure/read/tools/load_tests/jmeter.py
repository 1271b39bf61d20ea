"""JMeter's CSV results. They can be huge, so they stream as any table does.

Each label is a finding of its own, which also keeps a transaction's total apart from its requests.
"""

import re

from howsure.caveats import OneTestRun
from howsure.read import headers
from howsure.read.convention import Convention, FailureColumn, Identity, Note
from howsure.read.streams import TextFile
from howsure.read.table import Table
from howsure.read.text.csv_table import CsvTable
from howsure.read.tools.load_tests.jmeter_nesting import parents_of_labels
from howsure.spec.keys import Measure, Read


def is_csv(head: str) -> bool:
    names = set(re.split(r"[,;\t|]", head[:2000].partition("\n")[0].replace('"', "")))
    return {"elapsed", "label"} <= names and bool(names & {"timeStamp", "responseCode", "threadName"})


def read_csv(file: TextFile, settings: Read) -> Table:
    table = CsvTable(file, settings, ["elapsed", "label"])
    if headers.find(table, "elapsed") is None:
        raise KeyError("elapsed")
    measures = [
        Measure(column=name, unit="ms", better="lower")
        for name in ("elapsed", "Latency", "Connect")
        if name in table.columns
    ]
    if "success" in table.columns:
        measures.append(Measure(column="success", statistic="proportion", better="higher"))
    table.convention = Convention(
        "JMeter",
        tuple(measures),
        for_each=Identity(("label",), find_parents=parents_of_labels),
        sampled="requests",
        failed=FailureColumn("success"),
        notes=(Note({}, OneTestRun),),
        has_other_measures=True,
    )
    return table
