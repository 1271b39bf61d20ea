"""The table that papers print. The data is simulated."""

import re

import pandas as pd
import pytest

import howsure
from helpers import normal, t_interval
from howsure.build.outputs import texts_of
from howsure.report.document import compose

MEANS = {"easy": {"base": 100, "a": 50, "b": 50, "c": 80}, "hard": {"base": 100, "a": 200, "b": 300, "c": 150}}
SPEC = {"design": "unpaired", "compare_by": "system", "for_each": "set", "check_dependence": False, "method": "t"}
SPEC |= {"measure": {"column": "time_s", "better": "lower"}}


def frame(means):
    cells = [(group, system, mean) for group, own in means.items() for system, mean in own.items()]
    parts = [
        {"set": one, "system": name, "time_s": normal(at, 12, mean, 4)} for at, (one, name, mean) in enumerate(cells)
    ]
    return pd.concat(map(pd.DataFrame, parts))


def first_table(spec, data):
    return compose(howsure.analyze(spec, data), with_charts=False).tables[0]


@pytest.mark.parametrize("question", [{"rank": True}, {"baseline": "base"}])
def test_each_cell_has_its_interval_and_only_those_that_could_be_best_are_bold(question):
    data = frame(MEANS)
    table = first_table(SPEC | question, data)
    assert table.headings == ("system", "easy", "hard")
    assert table.notes[0].startswith("Each cell has the mean time (s, lower is better) and its 95% interval")
    bold = {(row.cells[0], at) for row in table.rows for at, cell in enumerate(row.cells[1:]) if cell.is_bold}
    assert bold == {("a", 0), ("b", 0), ("base", 1)}
    values = data.query("set == 'hard' and system == 'c'").time_s
    shown = map(float, re.findall(r"[\d.]+", table.rows[3].cells[2]))
    assert list(shown) == pytest.approx([values.mean(), *t_interval(values).expected], abs=0.051)


def test_nothing_is_bold_where_nothing_says_which_way_is_better():
    table = first_table(SPEC | {"baseline": "base", "measure": "time_s"}, frame(MEANS))
    assert not any(cell.is_bold for row in table.rows for cell in row.cells[1:])


def test_many_groups_go_down_the_page():
    table = first_table(SPEC | {"rank": True}, frame({f"set {at}": MEANS["easy"] for at in range(9)}))
    assert table.headings == ("set", "base", "a", "b", "c") and len(table.rows) == 9


@pytest.mark.parametrize("question", [{"rank": True}, {"baseline": "base", "candidate": "a"}])
def test_latex_keeps_the_caveats(question):
    data = frame(MEANS).reset_index(drop=True)
    data.loc[12:20, "time_s"] = None
    analysis = howsure.analyze(SPEC | question, data)
    tex = texts_of("study", analysis, None, has_tex=True, with_figures=False)["study.tex"].decode()
    assert re.search(r"\\textsuperscript\{\d\} Too many rows", tex)


def test_the_groups_of_a_measure_share_a_unit():
    data = frame(MEANS)
    data.loc[data["set"] == "easy", "time_s"] /= 2000
    assert first_table(SPEC | {"rank": True}, data).rows[0].cells[1].value.startswith("50")


def test_a_column_of_changes_is_all_amounts_or_all_percentages():
    # The third system's values straddle zero, so no percentage of it can be given.
    data = frame({"only": {"near_zero": 0.1, "base": 100, "a": 50}})
    pairs = howsure.analyze(SPEC | {"rank": True}, data).to_markdown().partition("The 3 pairs")[2]
    changes = re.findall(r"against \S+ \| ([^|]+) \|", pairs)
    assert len(changes) == 3 and all(change.endswith(" s") for change in changes)


def test_a_single_ranking_fits_a_column_with_the_intervals_of_its_values_and_ranks():
    table = first_table(SPEC | {"rank": True, "for_each": None}, frame({"easy": MEANS["easy"]}))
    assert table.headings == ("system", "mean time (s) ↓", "rank")
    assert [row.cells[2].rest for row in table.rows] == ["[1, 2]", "[1, 2]", "[3, 3]", "[4, 4]"]
    assert [row.cells[1].is_bold for row in table.rows] == [True, True, False, False]
