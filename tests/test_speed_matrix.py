"""The workloads of benchmarks/speed.py still run, on tiny simulated inputs. The rivals give the expected values."""

import json

import pytest

import howsure
from helpers import benchmark

speed = benchmark("speed")
# Loading the script has put its folder on the path.
from matrix.routes import SPEC  # noqa: E402
from matrix.running import prepared  # noqa: E402

# It differs from `ranking` only in its count of systems, and its 1,225 pairs take seconds.
WORKLOADS = [workload for workload in speed.USUAL if workload.name != "ranking-50"]


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
# The rivals leave their files for the end of the process to close.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_howsure_and_the_rival_agree(workload, tmp_path, monkeypatch):
    sizes = {"rows": 800, "requests": 200, "questions": 12, "shuffled": 50}
    size = sizes.get(workload.counts.split()[0].rstrip(","), 5)
    monkeypatch.chdir(prepared(workload, size, tmp_path, seed=1))
    result = json.loads(howsure.analyze(SPEC).to_json())
    assert result["findings"] or result["history"]["series"]
    if workload.rival.name == "tea-tasting":
        pytest.importorskip("tea_tasting")
        pytest.importorskip("polars")
    if workload.rival.name == "scikit-learn":
        pytest.importorskip("sklearn")
    names = {}
    exec(workload.rival.script, names)
    # A few hundred rows leave a high percentile, or a covariate's slope, to the estimator.
    if workload.name not in ("p99", "covariate"):
        assert workload.disagreement(result, sum(map(abs, names["effects"]))) is None


def test_other_estimates_are_noticed():
    assert "differ" in speed.BY_NAME["csv"].disagreement({"findings": [{"effect": {"value": -2.0}}]}, 2.01)


def test_saved_results_make_one_table_that_marks_what_falls_short(tmp_path):
    saved = tmp_path / "results.jsonl"
    for scale, *figures in [(1, 9, 100, 1), (1, 1, 100, 4), (10, 13, 500, 20)]:
        speed.results.save(saved, speed.Cell("large", "analyze", scale, 0, "wall", *figures))
    row = "| 1 s | 100 MB | 4 s | 0.25× | 13 s | **500 MB** ✗ | 20 s | **0.65×** ✗ | **13.0×** ✗ |"
    assert row in speed.table(speed.results.load(saved))
