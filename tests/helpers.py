import importlib.util
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure

ROOT = Path(__file__).parent.parent
LONG = {"measure": "x", "compare_by": "system", "baseline": "old"}
TIMES = "system,x\nold,10.1\nold,10.4\nold,9.8\nold,10.0\nnew,9.1\nnew,8.8\nnew,9.3\nnew,9.0\n"
SPEC = "design: unpaired\ndata: ../data/times.csv\nmeasure: x\ncompare_by: system\nbaseline: old\nhypothesis: less\n"


def frame_of(*systems):
    parts = zip(("old", "new"), systems, strict=False)
    return pd.concat(
        [pd.DataFrame({"system": name, "id": range(len(x)), "x": x}) for name, x in parts], ignore_index=True
    )


def spec_for(design, statistic=None, **keys):
    layout = {} if design == "single" else LONG | ({"pair_by": "id"} if design == "paired" else {})
    return {"design": design, **layout, "measure": {"column": "x", "statistic": statistic}, **keys}


def finding(design, *systems, statistic=None, **keys):
    return howsure.analyze(spec_for(design, statistic, **keys), frame_of(*systems)).findings[0]


def from_figures(design, **keys):
    return howsure.analyze({"design": design, **keys}).findings[0]


def codes(found):
    return [caveat.code for caveat in found.caveats]


def bounds(interval):
    return interval.low, interval.high


def normal(seed, n, mean=100.0, sd=10.0):
    return np.random.default_rng(seed).normal(mean, sd, n)


def refusal(spec, data=None):
    with pytest.raises(howsure.HowsureError) as error:
        howsure.analyze(spec, data)
    return str(error.value)


def leaves(value, path=""):
    """A result's values by path, without its wording and provenance."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        kept = [(key, item) for key, item in items if key not in ("provenance", "conclusion", "message")]
        return {name: leaf for key, item in kept for name, leaf in leaves(item, f"{path}.{key}").items()}
    return {path: value}


def assert_same(one, other, tolerance):
    one, other = leaves(one), leaves(other)
    assert one == {
        path: pytest.approx(leaf, rel=tolerance) if type(leaf) is float else leaf for path, leaf in other.items()
    }


def benchmark(name):
    """By path, since `coverage` is also the name of a well-known package."""
    if str(ROOT / "benchmarks") not in sys.path:
        sys.path.append(str(ROOT / "benchmarks"))
    spec = importlib.util.spec_from_file_location(f"benchmarks_{name}", ROOT / "benchmarks" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def alone(path, **keys):
    return howsure.analyze({"design": "single", "between_runs": 0} | keys, path).findings


def t_interval(values):
    return approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
