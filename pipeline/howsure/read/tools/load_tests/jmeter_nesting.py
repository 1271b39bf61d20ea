"""Which of JMeter's labels are parts of another: a transaction's requests, and a request's redirects and resources.

The CSV does not say. But a thread does one thing at a time, so a row that ran during another of its thread is a part.
"""

import re

import pandas as pd

from howsure.read.table import Request, Table

ROWS_STUDIED = 50_000
_TRANSACTION = "Number of samples in transaction"
_SUB_SAMPLE = re.compile(r"(.+)-\d+")
_COLUMNS = ("label", "responseMessage", "threadName", "timeStamp", "elapsed", "IdleTime")


def parents_of_labels(table: Table) -> dict[str, str]:
    """For each label that is a part, the label that it is a part of."""
    rows = _first_rows(table)
    labels = set(rows["label"].unique())
    by_name = {label: match[1] for label in labels if (match := _SUB_SAMPLE.fullmatch(label)) and match[1] in labels}
    rows["is_transaction"] = rows["responseMessage"].str.startswith(_TRANSACTION)
    rows["is_parent"] = rows["is_transaction"] | rows["label"].isin(set(by_name.values()))
    if not rows["is_parent"].any():
        return {}
    if rows["threadName"].ne("").any() and rows["timeStamp"].str.isdecimal().all():
        return _by_time(rows)
    # Without threads and times, any request may be in a transaction.
    transactions = list(rows["label"][rows["is_transaction"]].unique())
    return dict.fromkeys(labels - set(transactions), transactions[0]) if transactions else by_name


def _first_rows(table: Table) -> pd.DataFrame:
    names = {table.columns.index(name): name for name in _COLUMNS if name in table.columns}
    parts: list[pd.DataFrame] = []
    for block in table.blocks():
        rows = block.rows(Request(tuple(names), (), names=frozenset(names)))
        parts.append(pd.DataFrame({at: column.to_pylist() for at, column in rows.columns.items()}))
        if sum(map(len, parts)) >= ROWS_STUDIED:
            break
    rows = pd.concat(parts, ignore_index=True).head(ROWS_STUDIED).rename(columns=names).astype(object)
    rows["label"] = rows["label"].str.strip()
    return rows.assign(**{name: "" for name in _COLUMNS if name not in rows})


def _by_time(rows: pd.DataFrame) -> dict[str, str]:
    start, elapsed, idle = (
        pd.to_numeric(rows[name], errors="coerce").fillna(0) for name in ("timeStamp", "elapsed", "IdleTime")
    )
    # Of rows that start together, the outermost comes first.
    order = {"threadName": True, "start": True, "is_transaction": False, "is_parent": False, "end": False}
    rows = rows.assign(start=start, end=start + elapsed + idle).sort_values(list(order), ascending=[*order.values()])
    threads = rows["threadName"]
    parents_end = rows["end"].where(rows["is_parent"], 0)
    open_until = parents_end.groupby(threads).cummax().groupby(threads).shift(fill_value=0)
    # By its middle, since times are rounded and the next request may seem to start a little early.
    is_inside = (rows["start"] + rows["end"]) / 2 < open_until
    parent = rows["label"].where(rows["is_parent"] & ~is_inside).groupby(threads).ffill()
    # A transaction is written when it ends, so a thread's last rows may lack theirs.
    is_settled = rows["start"] <= parents_end.groupby(threads).transform("max")
    share_inside = is_inside[is_settled].groupby(rows["label"]).mean()
    is_part = is_inside & rows["label"].isin(share_inside.index[share_inside > 0.5]) & rows["label"].ne(parent)
    return dict(zip(rows["label"][is_part], parent[is_part], strict=True))
