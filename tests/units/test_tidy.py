"""Tidy rows. Every expected value is read off the small table beside it."""

import numpy as np
import pytest

from howsure.errors import HowsureError
from howsure.spec.keys import Spec
from howsure.spec.study import Study
from howsure.units import TidyNeeds, collect_tidy


def tidy(folder, text, needs, **keys):
    (folder / "d.csv").write_text(text)
    return collect_tidy(Study(Spec(design="model", data="d.csv", **keys), folder), needs)


def texts(labels):
    return [labels.names[code] for code in labels.codes]


def test_rows_come_in_file_order_with_their_losses(tmp_path):
    text = "commit,day,bench,time,exit_code\nb,2,x,1 s,0\na,1,y,500 ms,0\n,1,y,3 s,0\na,1,x,9 s,1\nc,3,x,,0\n"
    rows = tidy(tmp_path, text, TidyNeeds(labels=("day",)), compare_by="commit", for_each="bench", measure="time")
    assert (texts(rows.system), texts(rows.labels["day"])) == (list("baac"), list("2113"))
    assert (rows.groups, rows.group_codes.tolist()) == ([("x",), ("y",)], [0, 1, 0, 0])
    np.testing.assert_equal(rows.values[0], [1, 0.5, np.nan, np.nan])
    assert (rows.places.tolist(), rows.study.spec.measure[0].unit) == ([2, 3, 5, 6], "s")
    assert (rows.lost(0), rows.lost(1)) == ({"failed_runs": 1, "missing": 1}, {"missing": 1})
    assert rows.caveats(1)[0].details["first"] == [{"file": "d.csv", "line": 4}]


def test_each_setting_has_its_own_warmup(tmp_path):
    text = "a,os,ms\nlo,x,1\nhi,x,2\nlo,y,3\nlo,x,4\nhi,x,5\n"
    rows = tidy(tmp_path, text, TidyNeeds(factors=("a",)), warmup=1, where={"os": "x"})
    assert (rows.values[0].tolist(), rows.rows) == ([4, 5], {"read": 5, "filtered": 1, "warmup": 2})


def test_a_further_number_has_its_unit_and_is_not_the_measure(tmp_path):
    text = "size_kB,host,seed,ms\n1,p,1,10\n,p,1,20\n4,p,2,30\n8,p,1,50\n"
    rows = tidy(tmp_path, text, TidyNeeds(numbers=("size_kB",)), cluster_by=["host", "seed"])
    size = rows.numbers["size_kB"]
    assert (size.values.tolist(), size.unit, rows.values[0].tolist()) == ([1, 4, 8], "kB", [10, 30, 50])
    assert rows.cluster.codes.tolist() == [0, 1, 0]


def test_labels_alone(tmp_path):
    rows = tidy(tmp_path, "face\nH\nT\nH\n", TidyNeeds(labels=("face",), has_measures=False), measure="face")
    assert (texts(rows.labels["face"]), rows.values) == (list("HTH"), [])


def test_there_may_be_any_number_of_systems(tmp_path):
    text = "commit,bench,ms\n" + "".join(f"c{commit},b{bench},2\n" for commit in range(1500) for bench in range(150))
    rows = tidy(tmp_path, text, TidyNeeds(), compare_by="commit", for_each="bench")
    assert rows.system.names == [f"c{commit}" for commit in range(1500)]
    assert (rows.group_codes == np.tile(np.arange(150), 1500)).all()


def test_no_value_at_all_is_refused(tmp_path):
    with pytest.raises(HowsureError, match="every run failed"):
        tidy(tmp_path, "ms,exit_code\n2,1\n3,1\n", TidyNeeds(), measure="ms")
