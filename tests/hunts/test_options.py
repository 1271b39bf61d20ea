"""Every key and flag, on every format and question, changes the result or is refused. The data is simulated.

The keys under `read` have a test of their own, in tests/read/test_unheeded.py.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

import howsure
from helpers import benchmark, leaves
from howsure.cli.spec_flags import BENCH_FLAGS, COMPARE_FLAGS
from howsure.questions import SPEC as MODEL
from howsure.spec.keys import Measure

speed = benchmark("speed")
# Loading the script has put its folder on the path.
from matrix.routes import SPEC  # noqa: E402
from matrix.running import prepared  # noqa: E402

WORKLOADS = [one for one in speed.USUAL if one.name not in ("ranking-50", "large", "tiny")]
#: A value for each key that is not its default. A column that the data lacks must be refused.
KEYS = {
    "summary": {"n": 5, "mean": 1, "sd": 1},
    "sampled": "visitors",
    "between_runs": "7%",
    "where": {"other": "a"},
    "derive": {"twice": "2 * x"},
    "warmup": 1,
    "hypothesis": {"within": "7%"},
    "confidence": "80%",
    "accuracy": "7%",
    "power": {"effect": "7%"},
    "method": "textbook",
    "sequential": True,
    "expected": {"one": "50%", "two": "10%", "three": "10%", "four": "10%", "five": "10%", "six": "10%"},
    "scale": "log",
    "interactions": 1,
    "fit": "line",
    "predict": 7,
    "recent": 3,
    "folds": 5,
    "allocation": {"old": "90%", "new": "10%"},
    "traffic": "70/day",
    "rank": True,
    "multiplicity": "none",
    "baseline": "new",
    "candidate": "other",
} | dict.fromkeys(
    [
        "compare_by",
        "pair_by",
        "cluster_by",
        "for_each",
        "count",
        "factors",
        "block_by",
        "against",
        "order_by",
        "segment_by",
    ],
    "other",
)
MEASURE_KEYS = {
    "name": "renamed",
    "unit": "us",
    "better": "higher",
    "statistic": "p25",
    "success": "7",
    "combine": "sum",
    "cap": 0.0001,
    "timeout": 0.0001,
    "penalty": 7,
    "sigma": 7,
    "plus_minus": "sd",
    "hypothesis": {"within": "7%"},
    "accuracy": "7%",
} | dict.fromkeys(["column", "out_of", "per", "covariate", "truth", "sd", "n"], "other")
#: These say what to do if something occurs, which it does not in this data. Refusing them would fail a gate on the
#: day that nothing went wrong.
CONDITIONAL = {"failed", "unmatched", "missing", "exact", "check_dependence", "seed", "assume"}
#: These are the study itself, or its captions.
NOT_OPTIONS = {"version", "title", "description", "labels", "design", "data", "read", "measure", "run"}
#: The result echoes these, whether or not they did anything.
ECHOES = ("confidence", "multiplicity", "sequential", "cluster_by", "implied", "title")


def test_every_key_and_flag_is_accounted_for():
    assert KEYS.keys() | CONDITIONAL | NOT_OPTIONS >= MODEL.model_fields.keys()
    assert MEASURE_KEYS.keys() | CONDITIONAL >= Measure.model_fields.keys()
    flags = {flag.key for flag in (*COMPARE_FLAGS, *BENCH_FLAGS) if flag.section not in ("read", "run", "claim")}
    assert flags - {"history"} <= MODEL.model_fields.keys() | Measure.model_fields.keys()


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folders = {}

    def study(workload):
        if workload.name not in folders:
            size = {"rows": 800, "requests": 200, "questions": 12, "shuffled": 50}.get(
                workload.counts.split()[0].rstrip(","), 3
            )
            folders[workload.name] = prepared(workload, size, tmp_path_factory.mktemp("study"), seed=1)
        return folders[workload.name]

    return study


def without_echoes(result):
    return leaves({key: value for key, value in result.items() if key not in ECHOES})


def outcome(spec):
    """None if it is refused."""
    try:
        return json.loads(howsure.analyze(spec).to_json())
    except howsure.HowsureError:
        return None


def measures_in(result):
    return {one["measure"] for one in (result["history"]["series"] if result["history"] else result["findings"])}


def assert_heeded(key, plain, changed):
    if changed is None:
        return
    assert is_moot(key, plain) or without_echoes(changed) != without_echoes(plain), f"{key} was ignored"
    chooses_measures = key in ("name", "column", "per", "expected")
    assert chooses_measures or measures_in(changed) == measures_in(plain), f"{key} changed the measures"


def is_moot(key, plain):
    """Where the value that is tried asks for what happens anyway."""
    findings = plain["findings"]
    return (
        (key == "multiplicity" and len(findings) <= 1)
        or (key == "better" and {one["better"] for one in findings} == {"higher"})
        # With large counts the default is the textbook's test.
        or (key == "method" and plain["design"] == "categories")
    )


def some_of(options, seed, workload):
    """Eight seeds in a row try them all."""
    order = np.random.default_rng(list(workload.name.encode())).permutation(len(options))
    return [options[at] for at in order[seed % 8 :: 8]]


@pytest.mark.seeds(1)
@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_a_key_changes_the_result_or_is_refused(workload, seed, studies, monkeypatch):
    monkeypatch.chdir(studies(workload))
    spec = yaml.safe_load(Path(SPEC).read_text())
    measure = {"column": spec["measure"]} if isinstance(spec.get("measure"), str) else spec.get("measure", {})
    options = [(key, {key: value}) for key, value in KEYS.items() if spec.get(key) != value]
    options += [(key, {"measure": measure | {key: value}}) for key, value in MEASURE_KEYS.items()]
    plain = outcome(spec)
    for key, keys in some_of(options, seed, workload):
        assert_heeded(key, plain, outcome(spec | keys))


def as_flag(flag):
    value = (MEASURE_KEYS if flag.section == "each_measure" else KEYS).get(flag.key)
    value = {"where": "other=a", "hypothesis": "less", "expected": "equal", "allocation": "old=90%,new=10%"}.get(
        flag.key, value
    )
    if flag.section == "claim":
        return [flag.name, "7%"]
    return None if value is None else [flag.name] if value is True else [flag.name, str(value)]


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    "workload", [one for one in WORKLOADS if isinstance(one.spec["data"], dict)], ids=lambda one: one.name
)
def test_a_flag_changes_a_tools_result_or_is_refused(workload, seed, studies, cli, monkeypatch):
    monkeypatch.chdir(studies(workload))
    command = ["compare", *(f"{name}={file}" for name, file in workload.spec["data"].items()), "--json"]
    plain = cli(*command).json
    for flag in some_of([flag for flag in COMPARE_FLAGS if as_flag(flag)], seed, workload):
        done = cli(*command, *as_flag(flag))
        assert "Traceback" not in done.err
        assert_heeded(flag.key, plain, None if done.status == 2 else done.json)
