"""compare, init and check."""

from pathlib import Path

import pytest
from pytest import approx
from rich.cells import cell_len
from scipy import stats

from helpers import SPEC, TIMES, frame_of, leaves, normal

OLD, NEW = [10.1, 12.4, 9.8, 14.0], [9.1, 11.6, 8.6, 13.1]


@pytest.fixture
def files(write):
    return [
        write(f"{name}.csv", "id,time_ms\n" + "".join(f"{at},{x}\n" for at, x in enumerate(xs)))
        for name, xs in (("old", OLD), ("new", NEW))
    ]


def test_four_numbered_rows_are_too_few_to_show_a_pairing(cli, files):
    assert "--pair-by id" in cli("compare", *files).out
    unpaired, paired = (cli("compare", *files, "--json", *flags).json for flags in ([], ["--pair-by=id"]))
    assert unpaired["findings"][0]["p_value"] == approx(stats.ttest_ind(NEW, OLD, equal_var=False).pvalue)
    assert paired["findings"][0]["p_value"] == approx(stats.ttest_rel(NEW, OLD).pvalue)


def test_the_saved_spec_is_equivalent_and_overwrites_nothing(cli, files):
    flags = [
        "--pair-by=id",
        "--confidence=90%",
        "--accuracy=1%",
        "--no-worse-than=2%",
        "--json",
        "--save",
        "specs/deep/s.yaml",
    ]
    compared, analysed = cli("compare", *files, *flags).json, cli("analyze", "specs/deep/s.yaml", "--json").json
    assert leaves(analysed["findings"]) == leaves(compared["findings"])
    assert cli("compare", *files, *flags).status == 2


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ([], 0),
        (["--no-worse-than=2%"], 0),
        (["--no-worse-than=2%", "--strict"], 3),
        (["--no-worse-than=2%", "--pair-by=id"], 1),
    ],
)
def test_a_margin_makes_compare_a_gate(cli, files, flags, status):
    assert cli("compare", *files, "--baseline=new", *flags).status == status


def test_the_table_fits_100_columns_and_cuts_no_name(cli, write):
    names = [f"org.example.benchmarks.{'Very' * 12}Long.{ending}" for ending in ("first", "second")] + ["漢字" * 30]
    for system, mean in (("a-rather-long-baseline-name", 1e7), ("the-candidate-with-a-long-name", 3e7)):
        rows = [frame_of(normal(at, 5, mean, 1e6)).assign(bench=name)[["bench", "x"]] for at, name in enumerate(names)]
        write(f"{system}.csv", "bench,x\n" + "".join(part.to_csv(index=False, header=False) for part in rows))
    text = cli("compare", *sorted(Path().glob("*.csv"))).out
    table = text[: text.index("3 HIGHER")]
    assert max(map(cell_len, table.splitlines())) <= 100
    assert all(name in table for name in names[:2])


@pytest.mark.parametrize("fitted", [False, True])
def test_init_builds_at_once_and_overwrites_nothing(cli, write, fitted):
    arguments = [write("my times.csv", TIMES)] * fitted
    assert cli("init", *arguments).status == 0
    (spec,) = Path("specs").iterdir()
    assert (spec.parent / spec.read_text().splitlines()[0].partition("$schema=")[2]).is_file()
    assert "built" in cli("build").out
    assert cli("analyze", spec, "--json").json["basis"] == ("data" if fitted else "assumptions")
    spec.write_text("mine")
    assert (cli("init", *arguments).status, spec.read_text()) == (2, "mine")


def test_data_replaces_the_specs(cli, write):
    spec = write("specs/s.yaml", SPEC + "assume: {old: {sd: 1}, new: {sd: 1}}\n")
    assert cli("analyze", spec, "--data", write("elsewhere/t.csv", TIMES), "--json").json["verdict"] == "supported"
    assert cli("analyze", spec, "--data", "typo.csv").status == 2


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ("a,old,1\na,old,1.1\na,old,1.2\na,new,1\na,new,1.1\na,new,1.2\nb,new,5\nb,new,6\n", 0),
        ("a,old,1\na,old,1.1\na,old,1.2\na,new,9\n", 3),
        ("a,old,1\na,old,1\na,new,9\na,new,9\n", 3),
        ("a,old,1\na,old,1.1\na,old,1.2\na,new,\na,new,\n", 3),
    ],
    ids=["a new benchmark", "one value", "no variation", "only blanks"],
)
def test_the_gate_does_not_pass_what_it_cannot_judge(cli, write, rows, status):
    write("data/times.csv", "bench,system,x\n" + rows)
    write("specs/s.yaml", SPEC.replace("less", "{less_than: 5%}") + "for_each: bench\n")
    assert cli("check").status == cli("check", "--markdown").status == status
    assert not Path("reports").exists()


def test_a_remedy_reads_as_flags_under_compare_and_as_keys_under_init(cli, write):
    path = write("t.csv", "revenue\n" + "".join(f"{at}.5\n-\n-\n" for at in range(1, 9)))
    assert "Say which: --measure revenue --missing zero or" in cli("compare", path).err
    assert "missing: skip}`. `howsure compare --save" in cli("init", path).err


def test_compare_prints_a_summary_for_a_pull_request(cli, files):
    done = cli("compare", *files, "--baseline=new", "--no-worse-than=2%", "--pair-by=id", "--markdown")
    assert (done.status, done.out.splitlines()[0]) == (1, "### howsure: failed, old is 9.2% slower")
    assert cli("compare", *files, "--markdown").out.startswith("### howsure: no sure change in mean time (-8.4%)\n")


@pytest.mark.parametrize("pattern", ["v1.2/*/*.csv", "v1.2/{host}/{day}.csv"])
def test_a_pattern_is_named_after_the_folder_that_holds_its_files(write, cli, pattern):
    write("v1.2/a/b.csv", "ms\n10\n12\n11\n")
    write("new.csv", "ms\n20\n22\n21\n")
    assert cli("compare", pattern, "new.csv").out.startswith("v1.2 vs new\n")
