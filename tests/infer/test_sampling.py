import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pyarrow import table

from howsure.infer.evidence.sampling import MOST_ROWS, sampled_rows
from howsure.read.sources import open_table
from howsure.read.table import Source
from howsure.spec.models import Read


@pytest.mark.parametrize("rows", [10, MOST_ROWS, 6 * MOST_ROWS])
def test_the_sample_is_the_rows_with_the_lowest_lots_as_text(folder, rows):
    path = str(folder / "long.parquet")
    halves = pd.array(np.arange(rows) + 0.5, "Float64")
    halves[::7] = None
    pq.write_table(table({"id": np.arange(rows), "half": halves}), path, row_group_size=20_000)

    sample = sampled_rows(open_table(Source(path, path, path), Read(), []), 1, {})

    # One draw for the whole file, sorted at once.
    expected = np.sort(np.argsort(np.random.default_rng(0).random(rows))[:MOST_ROWS]).tolist()
    assert sample.columns["id"].to_pylist() == list(map(str, expected))
    assert sample.columns["half"].to_pylist() == [f"{at}.5" if at % 7 else "" for at in expected]
    assert sample.share == len(expected) / rows
