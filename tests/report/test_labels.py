"""Labels change what reports say, and nothing else."""

import re

import pandas as pd
import pytest
import yaml

import howsure
from helpers import ROOT, leaves, normal, refusal
from howsure.report.macros import macros

DATA = pd.DataFrame(
    {"solver": ["sys_a", "sys_b", "sys_c"] * 16, "grp": ["grp_x"] * 24 + ["grp_y"] * 24, "val_ms": normal(1, 48)}
).assign(size=[1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 8] * 4, part=(["seg_p"] * 3 + ["seg_q"] * 3) * 8)
DATA["val_ms"] += DATA["size"] * (DATA.index % 3 * 20 + 10)
SYSTEMS = {"sys_a": "Alpha", "sys_b": "Beta", "sys_c": "Gamma"}
LABELS = {"solver": SYSTEMS, "grp": {"grp": "Family", "grp_x": "Easy", "grp_y": "Hard"}, "val": "run time"}
MEASURED = {"measure": {"column": "val_ms", "better": "lower"}, "compare_by": "solver", "for_each": "grp"}
COMPARED = MEASURED | {"design": "unpaired", "baseline": "sys_a"}
STUDIES = {
    "comparison": (COMPARED, LABELS),
    "segments": (COMPARED | {"segment_by": "part"}, LABELS | {"part": {"seg_p": "Phone", "seg_q": "Desk"}}),
    "ranking": (MEASURED | {"design": "unpaired", "rank": True}, LABELS),
    "regression": (COMPARED | {"design": "regression", "against": "size"}, LABELS),
    "curves": (MEASURED | {"design": "regression", "against": "size", "fit": "none"}, LABELS),
    "estimate": (MEASURED | {"design": "single", "compare_by": None}, LABELS | {"solver": None}),
    "factorial": (
        {"design": "factorial", "measure": MEASURED["measure"], "factors": ["solver", "grp"], "method": "textbook"},
        LABELS | {"solver": SYSTEMS | {"solver": "Engine"}},
    ),
    "categories": (
        {"design": "categories", "measure": "solver", "for_each": "grp", "expected": "equal"},
        LABELS | {"val": None},
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_name_in_a_report_is_relabelled_and_none_in_the_json_or_the_macros(name):
    spec, labels = STUDIES[name]
    labelled = howsure.analyze(spec | {"labels": {key: one for key, one in labels.items() if one}}, DATA)
    assert not re.findall(r"sys\\?_|grp|seg\\?_|val\\?_ms", labelled.to_markdown().partition("## Sources")[0])
    assert "Easy" in labelled.to_markdown()
    plain = howsure.analyze(spec, DATA)
    assert leaves(labelled.to_dict() | {"labels": None}) == leaves(plain.to_dict())
    numbers = [
        {name: text for name, text in macros("s", one).items() if "Conclusion" not in name and "Best" not in name}
        for one in (labelled, plain)
    ]
    assert numbers[0] == numbers[1]


def test_a_history_labels_its_benchmarks():
    spec = yaml.safe_load((ROOT / "specs/commit-history.yaml").read_text()) | {"data": str(ROOT / "data/history.csv")}
    group = howsure.analyze(spec).findings[0].group
    ((column, value),) = group.items()
    assert "Renamed" in howsure.analyze(spec | {"labels": {column: {value: "Renamed"}}}).conclusion


def test_systems_that_several_columns_name_are_labelled_part_by_part():
    spec = {"design": "unpaired", "rank": True, "measure": MEASURED["measure"], "compare_by": ["solver", "grp"]}
    result = howsure.analyze(
        spec | {"labels": {"solver": {"sys a": "Alpha", "sys_b": "Beta"}, "grp": {"grp_x": "(easy)"}}},
        DATA.replace("sys_a", "sys a"),
    )
    assert (result.labels.systems["sys a grp_x"], result.labels.systems["sys_b grp_y"]) == (
        "Alpha (easy)",
        "Beta grp_y",
    )


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"solvr": SYSTEMS}, "Did you mean 'solver'?"),
        ({"solver": {"sys_aa": "Alpha"}}, "Did you mean 'sys_a'?"),
        ({"size": "Size"}, "shows no column 'size'"),
        ({"solver": {"sys_a": "One", "sys_b": "One"}}, "2 things would be called 'One'"),
        ({"solver": {"sys_a": "sys_b"}}, "2 things would be called 'sys_b'"),
        ({"solver": {"sys_a": None}}, "this label is empty"),
    ],
)
def test_a_label_that_cannot_take_effect_is_refused(labels, cause):
    assert cause in refusal(COMPARED | {"labels": labels}, DATA)


def test_labels_for_systems_that_are_left_out_do_no_harm():
    assert "Beta" in howsure.analyze(COMPARED | {"candidate": "sys_b", "labels": LABELS}, DATA).conclusion
