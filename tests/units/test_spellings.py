"""A number in the spec finds the label of the same value. Expected means are those of the rows written here."""

import pandas as pd
import pytest

import howsure
from helpers import refusal

SINGLE = {"design": "single", "measure": "x"}


def rows(label, mean, copies=1):
    return f"{label},{mean - 1}\n{label},{mean + 1}\n" * copies


def mean_where(data, dose):
    return howsure.analyze(SINGLE | {"where": {"dose": dose}}, data).findings[0].systems[0].value


@pytest.mark.parametrize(("label", "asked"), [("2", 2.0), ("2.0", 2), ("0.50", 0.5), ("1000", "1e3"), ('"2,5"', 2.5)])
def test_where_matches_by_value(write, cli, label, asked):
    path = write("data.csv", "dose,x\n" + rows(7, 10) + rows(label, 20))
    assert mean_where(path, asked) == 20
    outcome = cli("compare", path, "--measure", "x", "--where", f"dose={asked}")
    assert (outcome.status, "the same number as" in outcome.out) == (0, True)


def test_a_frame_of_floats():
    assert mean_where(pd.DataFrame({"dose": [1.5, 1.5, 2.0, 2.0], "x": [1, 2, 5, 7]}), "2.00") == 6


@pytest.mark.parametrize("order", [("1.1", "1.10"), ("1.10", "1.1")])
def test_versions_stay_apart_in_any_order_of_files(write, order):
    for name, version in zip("ab", order, strict=True):
        write(f"{name}.csv", "dose,x\n" + rows(version, len(version), copies=3000))
    assert (mean_where("*.csv", "1.1"), mean_where("*.csv", "1.10")) == (3, 4)
    assert "could mean any of" in refusal(SINGLE | {"where": {"dose": "1.100"}}, "*.csv")


def test_a_label_is_found_among_many(write):
    assert mean_where(write("data.csv", "dose,x\n" + "".join(rows(n, n) for n in range(3000))), 2999.0) == 2999


def test_values_are_exact_and_each_needs_its_own_label(write):
    path = write("data.csv", "dose,x\n" + rows(2**60, 10) + rows("1.1", 20))
    assert "no row has" in refusal(SINGLE | {"where": {"dose": 2**60 + 1}}, path)
    assert "no row has" in refusal(SINGLE | {"where": {"dose": ["1.1", "1.10"]}}, path)


def test_a_line_is_fitted_to_the_rows_found_by_value(write):
    path = write("data.csv", "dose,n,x\n" + "".join(f"{d},{n},{d * n + n % 2}\n" for d in (1, 2) for n in range(1, 8)))
    spec = {"design": "regression", "measure": "x", "against": "n", "where": {"dose": 2.0}}
    assert howsure.analyze(spec, path).findings[0].effect.value == pytest.approx(2)


def test_only_whole_numbers_name_systems_by_value(write):
    path = write("data.csv", "dose,x\n" + rows(1, 10) + rows(2, 20) + rows("1.1", 50))
    spec = {"design": "unpaired", "measure": "x", "compare_by": "dose", "baseline": 2.0}
    assert howsure.analyze(spec | {"candidate": 1.0}, path).findings[0].effect.value == -10
    assert "has no system" in refusal(spec | {"candidate": "1.10"}, path)


def test_a_version_that_was_never_measured_is_not_another(write):
    path = write("data.csv", "version,x\n" + rows("1.1", 10) + rows("1.9", 20))
    assert "no row has '1.10'" in refusal(SINGLE | {"where": {"version": "1.10"}}, path)
