"""A key under `read` takes effect or is refused. Each reader lists those that it used in its table's `used_keys`."""

import re
from collections.abc import Sequence

from howsure.errors import Advice, Setting
from howsure.read import headers
from howsure.read.cells import is_missing
from howsure.read.table import Table
from howsure.spec.keys import Spec
from howsure.spec.study import Study

_APPLIES_TO = {
    "separator": "text tables whose format does not fix it",
    "decimal": "numbers that a table holds as text",
    "encoding": "single text files",
    "header_row": "text tables and sheets whose format does not fix it",
    "sheet": "workbooks",
    "hidden_rows": "workbooks",
    "missing_codes": "single measurements, and not to a tool's summaries",
    "transpose": "plain tables in files",
    "split": "plain tables in files",
    "pattern": "text files",
    "format": "files that can be read in that format",
}


def refuse_unused_keys(study: Study, tables: Sequence[Table]) -> None:
    """Files may be of several formats, so one that uses a key is enough."""
    spec = study.spec
    # A recorded suite's keys were for its commands' own output, and were checked as that was read.
    if not tables or (spec.run and tables[0].convention):
        return
    for key, value in spec.read.model_dump(exclude_none=True).items():
        # `bench` writes this one for its own record, and a suite's output is read with the same keys.
        if (key, value) in (("separator", ","), ("transpose", False)) or any(
            _uses(table, key, spec) for table in tables
        ):
            continue
        files = tables[0].source.shown if len(tables) == 1 else "any of the data"
        cause = f"`{key}` would do nothing to {files}: it applies to {_APPLIES_TO[key]}."
        raise study.error(("read", key), cause, Advice("Remove ", Setting("read", **{key: "..."}), "."))


def _uses(table: Table, key: str, spec: Spec) -> bool:
    """Two keys apply to cells, whichever reader gave them."""
    if key == "decimal":
        return _has_numbers_as_text(table)
    if key == "missing_codes":
        has_only_summaries = table.convention and table.convention.summaries and not len(table.head.lines)
        # In other designs a summary's mean is a row like any other.
        return not (has_only_summaries and spec.design in ("single", "paired", "unpaired"))
    return key in table.used_keys


def _has_numbers_as_text(table: Table) -> bool:
    if table.convention and table.separator is None:
        return False
    texts = (headers.head_cells(table, at) for at in range(len(table.columns)) if at not in table.typed)
    return any(is_missing(cell) or re.match(r"\W*\d", cell) for cells in texts for cell in cells)
