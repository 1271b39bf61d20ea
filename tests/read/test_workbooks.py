"""Workbooks that openpyxl, XlsxWriter and LibreOffice wrote. Expected means are worked by hand."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

import howsure
from howsure.read.formats import workbooks

ROWS = [["system", "x"], ["old", 10], ["old", 12], ["old", 14], ["new", 7], ["new", 8], ["new", 9], ["new", 40]]


def book_of(rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def means(done):
    return [system["value"] for system in done.json["findings"][0]["systems"]]


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#VALUE!", "#REF!"])
def test_an_error_cell_is_treated_as_in_the_same_csv(cli, write, error):
    rows = [*ROWS[:3], ["old", error], *ROWS[3:]]
    book = book_of(rows)
    assert book.active["B4"].data_type == "e"
    book.save("d.xlsx")
    write("d.csv", "".join(f"{system},{x}\n" for system, x in rows))
    sheet, text = (cli("compare", name, "--measure", "x") for name in ("d.xlsx", "d.csv"))
    assert (sheet.status, (sheet.out + sheet.err).replace("d.xlsx", "d.csv")) == (text.status, text.out + text.err)
    assert error == "#N/A" or (sheet.status, error in sheet.err) == (2, True)


def hide_by_hand():
    book = book_of()
    book.active.row_dimensions[8].hidden = True
    book.create_sheet("Notes", 0)
    book.save("d.xlsx")


def hide_by_filter():
    with xlsxwriter.Workbook("d.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(ROWS):
            sheet.write_row(at, 0, row)
        sheet.autofilter("A1:B8")
        sheet.filter_column("B", "x < 20")
        sheet.set_row(7, options={"hidden": True})


@pytest.mark.parametrize("hide", [hide_by_hand, hide_by_filter])
def test_hidden_rows_count_only_when_the_user_says_so(cli, hide):
    hide()
    asked = cli("compare", "d.xlsx")
    assert asked.status == 2
    assert all(part in asked.err for part in ("line 8", "--hidden-rows keep", "--hidden-rows skip"))
    assert means(cli("compare", "d.xlsx", "--json", "--hidden-rows", "keep")) == [12, 16]
    assert means(cli("compare", "d.xlsx", "--json", "--hidden-rows", "skip", "--save", "s.yaml")) == [12, 8]
    assert means(cli("analyze", "s.yaml", "--json")) == [12, 8]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
@pytest.mark.parametrize(
    ("name", "line", "kept"), [("filtered", 8, 16), ("hidden", 11, (7 + 8 + 9 + 40 + 40 + 41) / 6)]
)
def test_so_do_those_of_other_workbooks(cli, suffix, name, line, kept):
    """LibreOffice 7.4 saved these from ROWS. `hidden` has a sheet of notes, three empty rows, and 40 and 41 more."""
    path = Path(__file__).parent / "workbooks" / f"{name}.{suffix}"
    asked = cli("compare", path)
    assert (asked.status, f"line {line}" in asked.err) == (2, True)
    assert means(cli("compare", path, "--json", "--hidden-rows", "keep")) == pytest.approx([12, kept])
    assert means(cli("compare", path, "--json", "--hidden-rows", "skip")) == [12, 8]


def test_hidden_rows_that_cannot_be_told_are_not_said_to_be_skipped(cli, monkeypatch):
    monkeypatch.setattr(workbooks, "hidden_rows", lambda *arguments: None)
    book_of().save("d.xlsx")
    assert "cannot tell which rows" in cli("compare", "d.xlsx", "--hidden-rows", "skip").err
    assert "any hidden rows of d.xlsx count" in cli("compare", "d.xlsx").out


def test_a_decimal_comma_is_for_text_and_leaves_stored_numbers_alone(cli, write):
    write("old.csv", "x\n1,125\n1,375\n")
    book_of([["x"], [2.125], [2.375]]).save("new.xlsx")
    assert means(cli("compare", "old.csv", "new.xlsx", "--decimal", ",", "--json")) == [1.25, 2.25]


def test_hidden_rows_that_are_empty_raise_no_question(cli):
    book = book_of([ROWS[0], [], *ROWS[1:]])
    book.active.row_dimensions[2].hidden = book.active.row_dimensions[50].hidden = True
    book.save("d.xlsx")
    assert means(cli("compare", "d.xlsx", "--json")) == [12, 16]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(cli, state):
    book = book_of()
    book.copy_worksheet(book.active).title = "Scratch"
    book["Scratch"].sheet_state, book["Scratch"]["B8"] = state, 12
    book.save("d.xlsx")
    assert means(cli("compare", "d.xlsx", "--json")) == [12, 16]
    assert means(cli("compare", "d.xlsx", "--json", "--sheet", "Scratch")) == [12, 9]
    book.active.delete_rows(2, 7)
    book.save("d.xlsx")
    assert "only hidden sheets hold numbers: 'Scratch'" in cli("compare", "d.xlsx").err


def test_compare_loads_a_workbook_once(tmp_path, monkeypatch):
    path, loads, load = tmp_path / "d.xlsx", [], workbooks._load
    pd.DataFrame({"old": [1.0, 2.5, 2.0], "new": [3.0, 4.5, 4.0]}).to_excel(path, index=False)
    monkeypatch.setattr(workbooks, "_load", lambda *arguments: loads.append(arguments) or load(*arguments))
    assert howsure.compare(path, pool=True).findings[0].effect.value == pytest.approx(2)
    assert len(loads) == 1


def test_several_sheets_are_told_apart_by_a_column(cli, write):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"time_ms": [1200.0, 1400.0]}).to_excel(book, sheet_name="old", index=False)
        pd.DataFrame({"time_s": [0.5, 0.7]}).to_excel(book, sheet_name="new", index=False)
    spec = {"design": "unpaired", "data": "book.xlsx", "measure": "time_ms", "compare_by": "sheet", "baseline": "old"}
    (found,) = howsure.analyze(spec | {"read": {"sheet": ["old", "new"]}}).findings
    assert [one.value for one in found.systems] == pytest.approx([1300, 600])
    done = cli("compare", write("d.csv", "x\n1\n2\n"), "--sheet", "old", "--sheet", "new")
    assert (done.status, "no workbook" in done.err) == (2, True)
