"""Headers that hold numbers, closing lines and labels with a space. Expected values come from the cells here."""

import pytest
from pytest import approx

import howsure
from helpers import codes, refusal
from howsure.read.sources import open_table, source_of
from howsure.spec.keys import Read

FRACTIONS = "10.5,20.5\n11.5,21.5\n12.5,22.5\n11.0,21.0\n"


def opened(write, folder, text):
    return open_table(source_of(str(write("data.txt", text)), folder, ""), Read(), [])


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("version,mean_ms,99%", "old,20.1,46\nold,21.4,49\nnew,17.2,41\nnew,16.9,40\n"),
        ("version,99%", "old,46\nold,49\nnew,41\nnew,40\n"),
        ("version,p99", "old,46\nold,49\nnew,41\nnew,40\n"),
        ("version,2024", "old,46\nold,49\nnew,41\nnew,40\n"),
        ("50%,90%,99%", "10,20,50\n11,22,48\n"),
        ("50%,99%", "10 ms,20 ms\n11 ms,22 ms\n"),
        ("99%", "46\n49\n41\n"),
        ("2023,2024", "46,47\n49,50\n41,45\n"),
        ("1024,4096", FRACTIONS),
        ("4 KiB,1 MiB", FRACTIONS),
    ],
)
@pytest.mark.parametrize("copies", [1, 40])
def test_numbers_unlike_their_columns_are_a_header(write, folder, header, body, copies):
    table = opened(write, folder, f"{header}\n{body * copies}")
    assert (table.columns, len(table.head.lines)) == (header.split(","), body.count("\n") * copies)


@pytest.mark.parametrize(
    "text",
    [
        "2024\n10.5\n11.5\n12.5\n",
        "60000,60000\n" + FRACTIONS,
        "900.5,950.5\n" + FRACTIONS,
        "900;950\n10;20\n11;21\n12;22\n",
        "11,22\n" + FRACTIONS,
        "99%,98%\n97%,96%\n95%,99%\n98%,97%\n",
        "2020;2021\n1990;2005\n2011;1987\n2001;1999\n",
        "old,2024\nold,10.5\nold,11.5\nnew,9.5\nnew,9.0\n",
        "1,2024\n2,10.5\n3,11.5\n4,9.5\n",
        "timeout,20.5\n" + FRACTIONS,
    ],
)
def test_an_odd_first_run_is_data(write, folder, text):
    table = opened(write, folder, text)
    assert (table.has_header, len(table.head.lines)) == (False, text.count("\n"))


def test_a_header_of_numbers_is_said_and_may_repeat(write, folder):
    table = opened(write, folder, f"2023,2024\n{FRACTIONS}" * 2)
    assert len(table.head.lines) == 8
    assert "header of data.txt is on line 1" in table.remark


@pytest.mark.parametrize(
    "closing",
    ["Average: 142.6 ms", "\nMean = 142,6 ms", "Min: 1 ms\nMax: 4 ms\nStd dev: 1.2", "avg 2.5, max 4", "Median 2.5"],
)
@pytest.mark.parametrize(("header", "copies"), [("", 1), ("time\n", 1), ("", 200)])
def test_closing_figures_are_left_out_and_said(write, closing, header, copies):
    path = write("list.txt", header + "1.5\n2.5\n3.5\n4.5\n" * copies + closing + "\n")
    found = howsure.analyze({"design": "single"}, path).findings[0]
    assert (found.systems[0].n, found.systems[0].value) == (4 * copies, approx(3))
    assert "summary_row" in codes(found)


def test_a_closing_failure_is_no_summary(write):
    assert "may have failed" in refusal({"design": "single"}, write("list.txt", "1.5\n2.5\n3.5\nTimeout: 60 s\n"))


@pytest.mark.parametrize("header", ["rating", "Star rating"])
def test_grades_are_not_split_at_the_space(write, folder, header):
    table = opened(write, folder, f"{header}\n1 star\n2 stars\n5 stars\n2 stars\n")
    assert table.head.first(9) == [["1 star"], ["2 stars"], ["5 stars"], ["2 stars"]]


def test_a_number_and_its_system_are_still_two_columns(write, folder):
    assert opened(write, folder, "time system\n1 old\n2 new\n1 old\n3 new\n").columns == ["time", "system"]


@pytest.mark.parametrize("names", [("total", "other"), ("other", "mean"), ("total", "mean")])
def test_a_recorded_system_may_be_called_total(cli, names):
    outcome = cli("bench", *(f"{name}=true" for name in names), "--budget", "4", "--json")
    assert [(one["name"], one["n"]) for one in outcome.json["findings"][0]["systems"]] == [(name, 4) for name in names]


@pytest.mark.parametrize("line", ["99%", "version,99%", "50%,99.9%"])
def test_percentiles_with_no_rows_are_not_a_measurement(write, cli, line):
    done = cli("compare", write("data.csv", f"{line}\n"))
    assert (done.status, "may be a header" in done.err) == (2, True)


@pytest.mark.parametrize(("line", "read"), [("93%", {}), ("99%", {"header_row": 0})])
def test_one_percentage_can_be_the_data(write, line, read):
    (found,) = howsure.analyze({"design": "single", "read": read}, write("data.csv", f"{line}\n")).findings
    assert found.systems[0].n == 1


@pytest.mark.parametrize("blanks", ["red,\n", "red,NA\npink,\n", "\nred,\n", "grey,990\n\nred,\n"])
@pytest.mark.parametrize("title", ["", "Sweets,2 bags\n\n"])
def test_a_label_whose_value_is_missing_is_no_header(write, folder, title, blanks):
    table = opened(write, folder, f"{title}colour,times\n{blanks}green,980\nblue,1010\n")
    assert (table.columns, "red" in table.head.column(0).to_pylist()) == (["colour", "times"], True)


@pytest.mark.parametrize("start", ["@RELATION runs\n", "% Timed on Monday, twice\n\n@relation 'all runs'\n"])
def test_declarations_are_no_header(write, cli, start):
    text = "@attribute runtime numeric\n@attribute status {ok, timeout}\n@data\n28.5,ok\n29.2,ok\n21.3,ok\n"
    done = cli("compare", write("runs.txt", start + text))
    assert (done.status, "ARFF" in done.err) == (2, True)
