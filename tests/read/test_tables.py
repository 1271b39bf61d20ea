"""Tables as people save them give the result of a clean one, or a message that names the cause."""

import gzip

import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import LONG, bounds, codes, refusal
from howsure.caveats import SummaryRow

OLD, NEW = [1234.5, 1250.25, 987.0], [1134.5, 950.125, 1099.5]
ROWS = [(run + 1, name, x) for name, values in (("old", OLD), ("new", NEW)) for run, x in enumerate(values)]
FRAME = pd.DataFrame(ROWS, columns=["run", "system", "x"])
EXPECTED = tuple(stats.ttest_ind(NEW, OLD, equal_var=False).confidence_interval())
SPEC = {"design": "unpaired", **LONG}


def table(separator=",", number=str, header=("run", "system", "x"), end="\n"):
    return "".join(
        separator.join(row) + end for row in [header, *((str(run), name, number(x)) for run, name, x in ROWS)]
    )


def continental(x):
    return f"{x:,}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "semicolons and decimal commas": table(";", continental),
    "tabs and old Mac line ends": table("\t", end="\r"),
    "pipes": table(" | "),
    "a Markdown table": "| run | system | x |\n|---|---|---|\n" + "".join(f"| {r} | {s} | {x} |\n" for r, s, x in ROWS),
    "runs of spaces": table("    "),
    "single spaces and units": table(" ", lambda x: f"{x} ms"),
    "spaces and decimal commas": table("  ", lambda x: str(x).replace(".", ",")),
    "spaces after commas": table(", "),
    "quoted thousands": table(number=lambda x: f'"{x:,}"'),
    "quoted decimal commas": table(number=lambda x: f'"{continental(x)}"'),
    "spaces in thousands": table(";", lambda x: f"{x:,}".replace(",", "\u202f").replace(".", ",")),
    "apostrophes in thousands": table(";", lambda x: f"{x:,}".replace(",", "'")),
    "exponents": table(number="{:.8E}".format),
    "Excel's separator line": "sep=;\r\n" + table(";", end="\r\n"),
    "a title and notes": "Parser timings, March\nruns,3,each\n\n# host: a\n" + table(),
    "a commented header": "# " + table(" "),
    "comments and blank rows": table().replace("\n2,old", "\n\n# a pause\n,,\n2,old"),
    "two files joined": table().replace("1,new", "run,system,x\n1,new"),
    "a shouted header": table(header=(" RUN", "System ", " X ")),
    "trailing separators": table(end=",\n"),
    "trailing separators on the data only": table(end=",\n").replace(",\n", "\n", 1),
    "a row of units": table().replace("\n", "\n,,(ms)\n", 1),
    "a Markdown fence": f"```csv\n{table()}```\n",
    "many blank lines first": "\n" * 25 + table(),
    "no final newline": table().rstrip(),
    "padded labels": table().replace("2,old", "2, old "),
    "a byte-order mark": table().encode("utf-8-sig"),
    "UTF-16": table("\t", end="\r\n").encode("utf-16"),
    "Windows-1252": table(header=("n°", "system", "x"), number=lambda x: f"{x} µs").encode("cp1252"),
    "gzip": gzip.compress(table().encode()),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "JSON records": FRAME.to_json(orient="records", indent=1),
    "Parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_same_result_as_a_clean_file(write, cli, form):
    path = write("saved.dat", SAVED[form])
    found = howsure.analyze(SPEC, path).findings[0]
    assert (bounds(found.effect), codes(found)) == (approx(EXPECTED), [])
    effect = cli("compare", path, "--json").json["findings"][0]["effect"]
    assert (effect["low"], effect["high"]) == approx(EXPECTED)


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_workbook(folder):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame([["Read me first"]]).to_excel(book, sheet_name="Notes", header=False, index=False)
        pd.DataFrame([*ROWS, ("Average", None, 1109.3)], columns=FRAME.columns).to_excel(
            book, sheet_name="Runs", index=False, startrow=2
        )
    found = howsure.analyze(SPEC, "book.xlsx").findings[0]
    assert bounds(found.effect) == approx(EXPECTED)
    assert found.caveat(SummaryRow).details["first"][0]["line"] == 10
    with pd.ExcelWriter("book.xlsx", mode="a", engine="openpyxl") as book:
        FRAME.to_excel(book, sheet_name="Again")
    assert "read: {sheet: Runs}" in refusal(SPEC, "book.xlsx")
    assert bounds(howsure.analyze(SPEC | {"read": {"sheet": "Again"}}, "book.xlsx").findings[0].effect) == approx(
        EXPECTED
    )


def mean_of(path, **keys):
    return howsure.analyze({"design": "single", "measure": "x"} | keys, path).findings[0]


@pytest.mark.parametrize(
    ("text", "mean", "unit"),
    [
        ("x (s)\n1\n2\n500 ms\n", 3.5 / 3, "s"),
        ("x\n1 KiB\n2048 B\n", 1.5, "KiB"),
        ("x\n1m30s\n0m10.5s\n", 50.25, "s"),
        ("x\n1:02.5\n1:00:00\n", 1831.25, "s"),
        ("x\n1,5\n2,25\n", 1.875, None),
        ("x\n1 250\n2 125\n", 1687.5, None),
        ("x\n−1.5\n+2.5\n", 0.5, None),
        ("x\n12%\n14%\n", 13, "%"),
        ("3\n5\n", 4, None),
        ('id,x\n#1,3\n#2,5\n#3,"7"\n', 5, None),
        ('note,x\n"two\n# lines",3\n5" disk,5\n', 4, None),
    ],
)
def test_cells(write, text, mean, unit):
    found = mean_of(write("d.csv", text))
    assert (found.effect.value, found.unit) == (approx(mean), unit)


@pytest.mark.parametrize("values", [(214, 216), (2140.5, 2160.5)])
def test_a_header_of_several_words_above_a_list_is_one_name(write, values):
    path = write("d.csv", "Server response time (ms)\n{}\n{}\n".format(*values))
    found = howsure.analyze({"design": "single"}, path).findings[0]
    assert (found.effect.value, found.unit) == (sum(values) / 2, "ms")


def test_a_list_may_be_in_a_markdown_fence(write):
    assert mean_of(write("d.csv", "```\nx\n3\n5\n```\n")).effect.value == 4


@pytest.mark.parametrize("cell", ["broken", "inf"])
def test_a_cell_that_is_no_number_is_settled_by_the_key_that_its_refusal_names(write, cell):
    spec, path = {"design": "single", "measure": "x"}, write("d.csv", f"run,x\n1,3\n2,{cell}\n3,5\n")
    assert "missing_codes" in refusal(spec, path)
    assert howsure.analyze(spec | {"read": {"missing_codes": [cell]}}, path).findings[0].effect.value == 4


def test_files_in_different_units_are_converted(write):
    files = {"old": write("a.csv", "time (s)\n1\n2\n3\n"), "new": write("b.csv", "time_ms\n1100\n2100\n3100\n")}
    assert howsure.analyze({"design": "unpaired", "measure": "time"}, files).findings[0].effect.value == approx(0.1)


@pytest.mark.parametrize(
    ("text", "code", "lines"),
    [
        ("run,x\n1,3\n2,5\nTotal,8\nMin,3\n", "summary_row", [4, 5]),
        ("name,x\na,3\nb,5\nMean,4\nStd Dev,1.4\n", "summary_row", [4, 5]),
        ("run,x\n1,3\nAverage,3\n1,5\nAverage,5\n", "summary_row", [3, 5]),
        ("name,x\na,3\nb,4\nAverage,3.5\nc,5\nd,4\nAverage,4.5\n", "summary_row", [4, 7]),
        ("run,x\n1,3\n2,4\n3,5\nSEM,0.6\n,9\n", "summary_row", [5, 6]),
        ("file,start,x\na,noon,3\nb,dusk,5\nc,dawn,4\n,,4\n", "summary_row", [5]),
        ("x\n3\n#N/A\n5\n", "missing", [3]),
        ("run,x\n1,3\n#2,90\n3,5\n", "commented", [3]),
        ("run,x\n1,3\n2,5\nExported by the rig\n", "commented", [4]),
        ("run,x\n1,3\n2,\n3,N/A\n4,5\n", "missing", [3, 4]),
    ],
)
def test_rows_left_out_are_named(write, text, code, lines):
    found = mean_of(write("d.csv", text))
    assert (
        found.effect.value,
        [first["line"] for first in next(one for one in found.caveats if one.code == code).details["first"]],
    ) == (4, lines)


def test_a_benchmark_may_be_called_mean(write):
    path = write("d.csv", "op,x\nsort,1\nsort,2\nmean,3\nmean,5\n")
    assert howsure.analyze({"design": "single", "measure": "x", "for_each": "op"}, path).findings[1].effect.value == 4


@pytest.mark.parametrize(
    ("text", "read", "mean"),
    [
        ("run;x\n1;1,250\n2;2,500\n", {"decimal": ","}, 1.875),
        ("run;x\n1;1,250\n2;2,500\n", {"decimal": "."}, 1875),
        ("run;x\n1;990\n2;1.010\n", {"decimal": ","}, 1000),
        ("1,5\n2,25\n", {"separator": "none"}, 1.875),
    ],
)
def test_what_is_ambiguous_stops_until_the_spec_settles_it(write, text, read, mean):
    path = write("d.csv", text)
    assert f"read: {{{next(iter(read))}" in refusal({"design": "single", "measure": "x"}, path)
    assert mean_of(path, read=read).effect.value == mean


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("run,system,x\n", "no measurements"),
        (bytes(range(256)) * 4, "binary"),
        (table()[:-10], "cut short"),
        (gzip.compress(table().encode())[:-12], "cut short"),
        (FRAME.to_parquet()[:-20], "damaged"),
        (b"PK\x03\x04 not really", "not a workbook"),
        (FRAME.to_json(orient="records", lines=True)[:-9], "line 6"),
        (table().replace("987.0", '"987.0'), "line 4: a quote"),
        (table().replace("987.0", "987,5"), "line 4: this row has 4 cells"),
        (table().replace("987.0", "987 ms"), "line 2"),
        (table().replace("987.0", "true"), "line 4: 'true'"),
        (table().replace("987.0", "1e400"), "line 4"),
        (table(";").replace("987.0", "987,5"), "line 4"),
        (table().replace("3,old", "3,Old"), "line 4: 'Old'"),
        (table(header=("x", "system", "x")), "2 columns are called"),
        (table(header=("run", "system", "xs")), "Did you mean 'xs'"),
        ("system,x\n" + "a" * (1 << 21), "over 1 MB"),
        ("x," * 20_000, "10,000 columns"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:12] if len(value) < 30 else "",
)
def test_bad_input_names_its_cause(write, content, words):
    message = refusal(SPEC, write("bad.csv", content))
    assert message.startswith("bad.csv")
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sys,time\nold,950\nold,1,020\nnew,1,100\nnew,1,050\n", "line 3: this row has 3 cells"),
        ("old,new\n10,20,cold\n11,22,warm\n12,21,warm\n", "line 2: this row has 3 cells"),
        ("sys,time\nold,10 ± 1\nold,11 ± 1\nnew,15 ± 1\nnew,16 ± 2\n", "'10 ± 1'"),
        ("time\ntimeout\n11\n12\n14\n", "line 2: 'timeout'"),
        ("old,timeout\nold,11\nold,12\nnew,14\nnew,15\n", "line 1: 'timeout'"),
        ("time\n10\n#DIV/0!\n11\n12\n", "line 3: '#DIV/0!'"),
        ("time\n10\n1l\n11\n12\n", "line 3: '1l'"),
        ("time\n950\n1.020\n980\n", "decimal"),
        ("10,11,12,13\n20,21,22,25\n", "along the rows"),
        ("old,10,11,12,13\nnew,20,21,22,25\n", "add --transpose"),
        (
            "name,impl,cycles\na,x,51\nb,y,62\nname,impl,bytes\na,x,7\nb,y,9\n",
            "line 4: this header starts a second table",
        ),
        ("# old\n10.1\n10.3\n# new\n15.1\n15.3\n", "line 4: this heading starts another system"),
        ("Old version\nrun,x\n1,10.1\n2,10.3\n\nNew version\nrun,x\n1,15.1\n2,15.3\n", "line 6: this heading"),
        ("system,x\nold,1.5\n,2\n,3\nnew,4\n,5.5\n,6\n", "line 3: column 'system' labels only the first row"),
        ('system,x\nold,"1,250"\nold,"1,300"\nnew,"1,100"\nnew,"1,150"\n', "Say which: --decimal ,"),
    ],
)
def test_with_no_spec_a_flawed_table_is_refused_too(write, cli, text, words):
    done = cli("compare", write("d.csv", text))
    assert (done.status, words in done.err) == (2, True), done.out + done.err


def test_stored_numbers_are_not_read_by_the_decimal_mark_of_the_text_beside_them(folder):
    frame = pd.DataFrame({"old": ["1,5", "1,7", "1,6"], "new": [2.125, 2.251, 2.502]})
    frame.to_excel("d.xlsx", index=False)
    frame.to_json("d.jsonl", orient="records", lines=True)
    for data in (frame, "d.xlsx", "d.jsonl"):
        found = howsure.analyze({"design": "unpaired", "baseline": "old"}, data).findings[0]
        assert [system.value for system in found.systems] == approx([1.6, 6.878 / 3])
    assert "decimal mark" in refusal({"design": "single"}, pd.DataFrame({"x": ["1,5", 2.125, "1,7"]}))


def test_keys_are_text(write):
    spec = {"design": "paired", **LONG, "pair_by": "id"}
    path = write("d.csv", "id,system,x\n1,old,1\n01,old,2\nNA,old,3\n1,new,2\n01,new,4\nNA,new,7\n")
    assert howsure.analyze(spec, path).findings[0].systems[0].n == 3
    assert "01 is not 1" in refusal(spec, write("e.csv", "id,system,x\n1,old,1\n2,old,2\n01,new,2\n02,new,4\n"))


def test_pairs_by_row_order_across_files(write):
    files = {"old": write("a.txt", "11\n12\nNA\n14\n19\n"), "new": write("b.txt", "12\n14\n16\n17\n")}
    found = howsure.analyze({"design": "paired", "pair_by": "row_order"}, files).findings[0]
    assert (found.effect.value, sorted(codes(found))) == (2, ["missing", "unmatched"])


def test_a_filter_that_matches_nothing_is_an_error(write):
    assert "Did you mean 'old'" in refusal(
        {"design": "single", "measure": "x", "where": {"system": "olld"}}, write("d.csv", table())
    )


def test_a_file_that_two_patterns_match_counts_once(write):
    write("d1.csv", "x\n1\n2\n")
    assert howsure.analyze({"design": "single", "data": ["d*.csv", "./d1.csv"]}).findings[0].systems[0].n == 2


def test_too_many_groups_are_refused():
    frame = pd.DataFrame({"x": range(200_001), "key": range(200_001)})
    assert "200,000" in refusal({"design": "single", "measure": "x", "for_each": "key"}, frame)
