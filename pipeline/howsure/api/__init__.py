"""howsure from Python: `analyze`, `plan` and `compare`, which do what the commands of those names do.

`data.py` turns what a caller hands over, such as a DataFrame or a list of numbers, into the frames that `read/` takes.
From there the pipeline is the same as for a file. `result.py` wraps the answer in a `Result`, which can show itself as
a table or a report.

This is the only package that may import pandas, and it does so only when a caller's data or request needs it.
"""

import os
from collections.abc import Mapping
from typing import Any

from howsure.api.comparing import compare
from howsure.api.data import as_frames, refuse_columns
from howsure.api.result import Result
from howsure.build.evaluation import evaluate
from howsure.questions import load

__all__ = ["Result", "analyze", "compare", "plan"]

SpecSource = str | os.PathLike[str] | Mapping[str, Any]


def analyze(spec: SpecSource, data: Any = None) -> Result:
    """Analyses a spec, given as a path or a mapping. Bad input raises `HowsureError`.

    `data` replaces the spec's: a pandas DataFrame, paths or plain numbers, or a mapping from system name to those.
    """
    if isinstance(spec, Mapping):
        refuse_columns(data, spec)
    return Result.of(evaluate(load(spec, as_frames(data))))


def plan(spec: SpecSource, data: Any = None) -> Result:
    """The sample sizes, in each finding's `plan`: from the data if there is any, and otherwise from `assume`."""
    return analyze(spec, data)
