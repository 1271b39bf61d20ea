import math
import re
from dataclasses import replace

import pandas as pd
import pytest

import howsure
from helpers import frame_of, normal, spec_for
from howsure.report import presenters
from howsure.report.blocks import Exhibit, Outcome, Row, Table
from howsure.report.charts.forest import ratio_ticks
from howsure.report.names import chunks, short
from howsure.report.presenter import FindingPresenter
from howsure.report.presenters.study import StudyPresenter
from howsure.report.summary import pull_request_summary

TIME = {"column": "x", "name": "time", "unit": "ms", "better": "lower"}


def suite(factors, **keys):
    old = normal(0, 8, sd=0.1)
    frame = pd.concat(frame_of(old, old[::-1] * factor).assign(bench=name) for name, factor in factors.items())
    return howsure.analyze(spec_for("unpaired", for_each="bench", measure=TIME, **keys), frame)


def test_a_summarys_row_is_a_sentence():
    text = pull_request_summary([suite({"lex": 1, "parse": 1.53})], "failed", notes=["The machine differs."])
    assert re.search(r"^\| parse is 53% slower \|", text, re.M)
    assert "\n| lex |" in text
    assert "Note: The machine differs." in text


def test_several_fold_is_a_factor():
    result = suite({"parse": 9600, "lex": 1 / 40})
    assert "parse is 9600 times as slow and lex is 40 times as fast." in result.conclusion
    assert "| ×9600 |" in result.to_markdown()
    assert not re.search(
        r"(?<![\d.])\d[\d,]{3,}%", result.to_markdown() + repr(result) + pull_request_summary([result])
    )


def test_a_column_keeps_to_amounts_or_to_percentages():
    old = normal(0, 8, sd=0.1)
    # A baseline below zero has no percentage.
    parts = [frame_of(old, old[::-1] * 2).assign(bench="a"), frame_of(-old, old[::-1]).assign(bench="b")]
    page = howsure.analyze(spec_for("unpaired", for_each="bench", measure=TIME), pd.concat(parts)).to_markdown()
    tables = [text for text in page.partition("## Each finding")[0].split("\n\n") if "| bench |" in text]
    changes = [re.findall(r"^\| [ab] \|.*?\| \+[\d.]+(%| ms) \|", table, re.M) for table in tables]
    assert changes == [["%"], [" ms"]]


def test_a_setting_is_no_subject():
    assert suite({"8": 1, "128": 1.8}).conclusion.startswith("At bench=128, new is 80% slower than old.")


def test_names_lose_the_start_that_they_share():
    result = suite({"org.example.parser.Benchmarks.lex": 1, "org.example.parser.Benchmarks.parse": 1.8})
    assert result.conclusion.startswith("With new in place of old, parse is 80% slower.")


def test_a_summary_without_bad_news_opens_with_the_good():
    assert pull_request_summary([suite({"lex": 1, "parse": 0.5})]).startswith("### howsure: parse takes 50% less time")


@pytest.mark.parametrize(("studies", "length"), [(1, 70_000), (300, 300)])
def test_a_summary_fits_in_a_comment(studies, length):
    result = suite({f"{at} {'@' * length}": 1.5 for at in range(4)})
    text = pull_request_summary([result] * studies, "failed", failures=["x" * length] * studies)
    assert len(text) < 65_536
    assert "slower" in text
    assert ("Not shown" in text) == (studies > 1)


def test_groups_that_are_numbers_keep_their_order():
    page = suite({"100": 1.1, "20": 2, "3": 1.5, "1000": 3}).to_markdown().partition("## Each finding")[0]
    assert re.findall(r"^\| bench=(\d+)", page, re.M) == ["3", "20", "100", "1000"]


@pytest.mark.usefixtures("blank_charts")
def test_a_forest_plot_accounts_for_every_finding():
    page = suite({"gone": -1} | {f"b{at}": 0.5 - at / 100 for at in range(41)}).to_html()
    assert "Not plotted: b40; gone." in page


def test_a_forest_plot_marks_what_is_off_its_scale():
    assert "off the scale" in suite({"gone": -1, "kept": 2}).to_html()


def test_a_halving_is_as_far_as_a_doubling():
    ticks = {label: place for place, label in ratio_ticks(-1.5, 1.5).items()}
    assert ticks["×2"] == -ticks["÷2"] == pytest.approx(math.log(2))


def test_names_break_between_words():
    name = "org.example.parser.StreamingBenchmark.parseLargeDocument"
    assert short(name, 30) == "org.example.…LargeDocument"
    assert chunks(name, 30) == ["org.example.parser.Streaming", "Benchmark.parseLargeDocument"]


class Leaderboard(StudyPresenter):
    kinds = {"share": FindingPresenter}  # noqa: RUF012
    has_overview = True

    def headline(self):
        return Outcome("Steady", "good")

    def conclusion(self):
        return "Nothing has moved."

    def overview(self, medium, most_rows=10):
        return [Exhibit(Table(("series", "level"), [Row(("parse", "42"))]))]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_new_question_needs_only_its_presenter(monkeypatch, count):
    monkeypatch.setattr(presenters, "Leaderboard", Leaderboard, raising=False)
    monkeypatch.setitem(presenters.PRESENTERS, "new", "howsure.report.presenters:Leaderboard")
    result = howsure.analyze({"design": "single", "summary": {"n": 16, "mean": 10, "sd": 2}})
    findings = [replace(result.findings[0], kind="share", name=name, systems=()) for name in "ab"[:count]]
    result = presenters.narrate(replace(result, question="new", findings=tuple(findings)))
    for text in (repr(result), result.to_markdown(), result.to_html(), pull_request_summary([result])):
        assert re.search("steady", text, re.I) and "Nothing has moved." in text and "42" in text
    assert all(one.conclusion.startswith(f"The mean value of {one.name} is 10") for one in result.findings)
