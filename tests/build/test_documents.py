"""Charts have a stand-in for their picture, since drawing them is not what is tested."""

import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import SPEC, TIMES
from howsure.build import outputs
from howsure.build.discovery import find_sources
from howsure.build.tracking import dependencies
from howsure.report.charts.canvas import Chart

PAPER = '# Paper\n\n{{ study("speed").finding().change }}\n'
MORE = TIMES + "new,9.2\n"


@pytest.fixture(autouse=True)
def speed(write, monkeypatch):
    monkeypatch.setattr(Chart, "file", lambda chart, kind: b"<svg><g/></svg>")
    write("data/times.csv", TIMES)
    write("specs/speed.yaml", SPEC)


@pytest.fixture
def quote(write, cli):
    def run(text):
        write("documents/paper.md", text)
        done = cli("build")
        assert done.status == 0, done.err
        return read("paper.md").partition("\n\n<!--")[0]

    return run


@pytest.fixture
def suite(write):
    """Three systems on two tasks, whose means are 10, 20 and 40 on one task, and twice that on the other."""
    rows = [
        f"{task},{system},{size * mean + noise}"
        for task, size in (("sort", 1), ("1000", 2))
        for system, mean in (("a", 10), ("b", 20), ("c", 40))
        for noise in (-0.1, 0.1, 0, 0.2, -0.2)
    ]
    write("data/suite.csv", "\n".join(["task,system,x", *rows]))
    spec = "design: unpaired\ndata: ../data/suite.csv\ncompare_by: system\nfor_each: task\n"
    spec += "measure: {column: x, better: lower}\n"
    write("specs/suite.yaml", spec + "baseline: a\n")
    return spec


def read(name):
    return Path("reports", name).read_text()


def test_numbers_print_as_in_the_report_and_compute_as_in_the_json(quote):
    text = quote(
        '{% set f = study("speed").finding() %}\n'
        "{{ f.change }};{{ f.change.low }} to {{ f.change.high }};{{ f.candidate.value }};{{ f.conclusion }};"
        "{{ f.change.interval }};{{ f.change.size }};{{ f.n }};{{ f.planned_n }};{{ f.n == 4 }};"
        '{{ "%.4f"|format(f.change) }};{{ f.baseline.value - f.candidate.value }}'
    )
    change, span, value, conclusion, interval, size, *rest = text.split(";")
    report = read("speed.md")
    assert (f"**{change}**" in report, f"| {value} |" in report, conclusion in report) == (True, True, True)
    assert (f"95% bounds: {span}." in report, interval, f"-{size}") == (True, f"95% bounds {span}", change)
    # By hand: the means are 10.075 and 9.05.
    assert rest == ["4", "n/a", "True", "-0.1017", "1.025"]


def test_names_pick_findings_systems_and_ranks(quote, suite, write):
    write("specs/race.yaml", suite + "rank: true\n")
    text = quote(
        '{% set s = study("suite") %}{% set race = study("race") %}\n'
        '{{ s.finding("sort", "c").change|round }} {{ s.finding(task=1000, system="b").effect|round }} '
        '{{ s.system("a", 1000).value|round }} {{ s.geomean("b")|round }} {{ s.findings|length }} '
        '{{ race.system("b", "sort").rank }} {{ race.best("sort") }}'
    )
    assert text == "3.0 20.0 20.0 1.0 4 2 a"


def test_a_segment_is_meant_only_if_it_is_named(quote, suite, write):
    write("specs/suite.yaml", suite.replace("for_each", "segment_by") + "baseline: a\nwhere: {system: [a, b]}\n")
    text = '{{ study("suite").finding().effect|round }} {{ study("suite").finding("sort").effect|round }}'
    assert quote(text) == "15.0 10.0"


def test_a_wrong_name_is_an_error_with_its_line_and_the_nearest(suite, write, cli):
    for expression, message in {
        'study("sped")': "Did you mean 'speed'?",
        "sute": "Did you mean 'suite'?",
        "suite.conclusoin": "Did you mean 'conclusion'?",
        'suite.finding("srot", "b")': "Did you mean 'sort'?",
        'suite.finding(tsk="sort")': "Did you mean 'task'?",
        'suite.finding("sort")': 'finding("sort", system="b")\n    finding("sort", system="c")\n',
        'suite.finding("a", baseline="b")': 'finding(task="sort", system="b")',
        'suite.chart("forrest")': "Did you mean 'forest'?",
        "suite.table(9)": "has no table(9)",
        "suite.table": "Put ( ) after",
        'suite.system("a", "sort")': "Add one of label, n, value",
        'suite.finding("sort", "b").planned_n|float': "planned_n is n/a",
        "study.__globals__": "unsafe",
        "1 +": "the template fails",
    }.items():
        write("documents/paper.md", '{% set suite = study("suite") %}\n\n{{ ' + expression + " }}\n")
        done = cli("build")
        assert (done.status, "paper.md, line 3: " in done.err, message in done.err) == (2, True, True), done.err


def test_the_authors_markdown_is_markdown_and_all_else_is_text(quote, write):
    write("specs/speed.yaml", SPEC + "title: '*a* <b>|`c'\n")
    markdown = quote(
        '{% set s = study("speed") %}\n{% macro strong(text) %}**{{ text }}**{% endmacro %}\n'
        "# *Mine*\n\n{{ strong(s.title) }} is {% if true %}fast{% endif %}\nenough <script> `<i>` <https://a.org>\n\n"
        "| name |\n|:--|\n{% for _ in [1] %}\n| `{{ s.title }}` |\n{% endfor %}\n\n"
        'See {{ s.table() }} and {{ s.chart("effect") }}'
    )
    html = read("paper.html")
    for part in (
        "<h1><em>Mine</em></h1>",
        "<strong>*a* &lt;b&gt;|`c</strong> is fast\nenough &lt;script&gt; <code>&lt;i&gt;</code> <a href=",
        "<code>*a* &lt;b&gt;|ˋc</code></td>",
        '<p>See</p>\n<div class="scroll',
        "<svg role=",
    ):
        assert part in html
    table = markdown.partition("See\n\n")[2].partition("\n\nand\n\n")[0]
    assert (table.startswith("|"), table in read("speed.md"), "<script" in markdown) == (True, True, False)
    assert markdown.endswith("](speed.effect.svg)")
    assert "- [Mine](paper.md)\n" in read("index.md")


def test_it_is_rebuilt_only_when_it_or_its_study_changes(quote, write, cli, monkeypatch):
    evaluated, evaluate = [], outputs.evaluate
    monkeypatch.setattr(outputs, "evaluate", lambda study, *more: evaluated.append(study) or evaluate(study, *more))
    quote(PAPER)
    for name, text, expected, evaluations in [
        ("documents/paper.md", PAPER.replace("\n", "\r\n"), "2 reports are up to date", 0),
        ("documents/paper.md", "\ufeff" + PAPER.replace("\n", "\r\n"), "built paper (document changed)", 0),
        ("documents/second.md", PAPER, "built second (new)\n2 reports are", 0),
        ("specs/other.yaml", SPEC, "built other (new)\n3 reports are", 1),
        ("specs/speed.yaml", SPEC + "confidence: 90%\n", "built paper (study speed changed)", 1),
        ("reports/paper.md", "scribbled", "kept paper.md.edited", 0),
    ]:
        write(name, text)
        evaluated.clear()
        assert (expected in cli("build").out, len(evaluated)) == (True, evaluations), name
    assert read("paper.md") == read("second.md")
    Path("documents/paper.md").unlink()
    assert "removed paper (its document is gone)" in cli("build").out
    assert [path.name for path in Path("reports").glob("paper*")] == ["paper.md.edited"]


def test_the_bytes_do_not_depend_on_the_order_of_builds(quote, cli):
    cli("build")
    quote(PAPER + '{{ study("speed").chart("effect") }}')
    in_steps = {path.name: path.read_bytes() for path in Path("reports").iterdir()}
    shutil.rmtree("reports")
    cli("build", "documents/paper.md")
    assert {path.name: path.read_bytes() for path in Path("reports").iterdir()} == in_steps
    # A release without documents reads only the reports.
    assert list(json.loads(read(".howsure-build.json"))["reports"]) == ["index", "speed"]


def test_naming_a_study_or_a_document_brings_in_the_other(quote, write, cli):
    quote(PAPER)
    write("specs/other.yaml", SPEC)
    for place, data in (("specs/speed.yaml", MORE), ("documents/paper.md", TIMES)):
        write("data/times.csv", data)
        assert "would build paper (study speed changed)" in cli("build", place, "-n").out
        built = [line.split()[1] for line in cli("build", place).out.splitlines() if line.startswith("built")]
        assert built == ["speed", "paper"]


def test_it_keeps_its_last_report_while_its_study_fails(quote, write, cli):
    before = quote(PAPER)
    write("specs/speed.yaml", "design: triple\n")
    done = cli("build")
    assert (done.status, done.err.count("triple"), "line 3: it quotes speed, which failed" in done.err) == (2, 1, True)
    assert (before in read("paper.md"), "(paper.md) (out of date)" in read("index.md")) == (True, True)
    write("specs/speed.yaml", SPEC)
    assert quote(PAPER) == before
    assert "out of date" not in read("index.md")


@pytest.mark.parametrize("name", ["Speed", "index"])
def test_it_cannot_have_the_name_of_another_report(write, cli, name):
    write(f"documents/{name}.md", PAPER)
    done = cli("build")
    assert (done.status, "same report" in done.err, "built speed" in done.out) == (2, True, True)
    assert "out of date" not in read("index.md")


def test_verify_finds_what_no_longer_follows(quote, write, cli):
    quote(PAPER)
    assert cli("verify", "documents/paper.md").out == "verified speed\nverified paper\n"
    for name, text, message in [
        ("data/times.csv", MORE, "it quotes speed, which does not verify"),
        ("documents/paper.md", PAPER + "More.", "document changed"),
        ("reports/paper.html", "scribbled", "paper.html was edited"),
    ]:
        before = Path(name).read_bytes()
        write(name, text)
        done = cli("verify")
        assert (done.status, message in done.out) == (1, True), done.out
        write(name, before)
    # With no manifest to go by, the words are held against the data.
    Path("reports/.howsure-build.json").unlink()
    assert cli("verify").status == 0
    write("reports/paper.md", read("paper.md").replace("-10", "-50"))
    assert "paper.md was edited" in cli("verify").out


def test_make_and_watching_follow_its_studies_data(write, cli, program, monkeypatch):
    write("documents/paper.md", PAPER)
    write("Makefile", "reports/paper.md:\n\t@echo stale\n-include howsure.d\n")
    cli("build", "--depfile", "documents/paper.md")
    for changed, status in (("Makefile", 0), ("data/times.csv", 1), ("documents/paper.md", 1)):
        assert subprocess.run([program("make"), "-q", "-W", changed, "reports/paper.md"]).returncode == status

    saves = [MORE, MORE]
    clock = SimpleNamespace(sleep=lambda _: write("data/times.csv", saves.pop()), time_ns=lambda: 0)
    monkeypatch.setattr(dependencies, "time", clock)
    changes = dependencies.changes(lambda: find_sources([Path("documents")]), Path("reports"))
    next(changes)
    next(changes)
    assert saves == []


def test_what_a_macro_gives_can_be_computed_with_and_text_joined_to_it_stays_text(quote, write, cli):
    write("specs/speed.yaml", SPEC + "labels: {system: {new: '100. [a](b)'}}\n")
    start = '{% set f = study("speed").finding() %}\n{% macro ratio() %}{{ f.n / 8 }}{% endmacro %}\n'
    text = quote(
        start + '{{ "%.2f"|format(ratio()|float) }}, {{ ratio() ~ f.candidate.label }}\n\n{{ f.candidate.label }}'
    )
    assert text == "0.50, 0.5100\\. \\[a\\](b)\n\n100\\. \\[a\\](b)"
    write("documents/paper.md", start + "{{ f.conclusion|float }}")
    assert "line 3: this is no number" in cli("build").err


def test_markdown_that_quotes_nothing_is_no_document(write, cli):
    write("documents/README.md", "# Method {#method}\n")
    write("documents/speed.md", "Notes on $10^{{-3}}$.\n")
    assert (cli("build").status, cli("verify").status) == (0, 0)
    assert not Path("reports/README.md").exists()


def test_a_study_brings_up_to_date_every_document_that_lags_behind_it(write, cli):
    for name in "abc":
        write(f"documents/{name}.md", PAPER)
    cli("build")
    write("data/times.csv", MORE)
    write("documents/c.md", PAPER + "Edited.\n")
    before = read("c.md")
    cli("build", "documents/a.md")
    assert read("b.md") == read("a.md") != before == read("c.md")
