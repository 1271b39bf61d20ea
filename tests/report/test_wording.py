import re

import numpy as np
import pandas as pd
import pytest

import howsure
from helpers import finding, frame_of, normal, spec_for

TIME = {"name": "time", "unit": "ms", "better": "lower"}


def from_means(old, new, measure, sd=1.0, n=100, **keys):
    summary = {"old": {"n": n, "mean": old, "sd": sd}, "new": {"n": n, "mean": new, "sd": sd}}
    return howsure.analyze({"design": "unpaired", "summary": summary, "measure": measure, **keys})


@pytest.mark.parametrize(
    ("measure", "new", "start"),
    [
        (TIME, 150, r"new is 50\.0+% slower than old"),
        (TIME, 36, r"new takes 64\.0+% less time than old"),
        (TIME, 2.5, r"new is 40 times as fast as old"),
        ({"name": "memory", "unit": "MB"}, 500, r"new uses 5\.0+ times as much memory as old"),
        (TIME | {"name": "cpu"}, 150, r"new is 50\.0+% slower than old in cpu"),
        ({"name": "throughput", "unit": "ops/s", "better": "higher"}, 150, r"new is 50\.0+% faster than old"),
        ({"name": "throughput", "unit": "ops/s", "better": "higher"}, 36, r"new has 64\.0+% less throughput"),
        ({"name": "memory", "unit": "MB"}, 150, r"new uses 50\.0+% more memory than old"),
        ({"name": "sleep", "unit": "min", "better": "higher"}, 150, r"sleep is 50\.0+% higher in new than in old"),
    ],
)
def test_the_result_comes_first_in_the_measures_own_verb(measure, new, start):
    assert re.match(start, from_means(100, new, measure).conclusion)


def test_a_rate_changes_by_points_and_a_number_is_no_name():
    summary = {"1": {"n": 1000, "successes": 100}, "2": {"n": 1000, "successes": 200}}
    text = howsure.analyze({"design": "unpaired", "summary": summary, "measure": "conversion"}).conclusion
    assert text.startswith("The conversion rate is 10.0 points higher in group 2 than in group 1")


@pytest.mark.parametrize(
    ("hypothesis", "new", "words"),
    [
        ({"less_than": "-5%"}, 80, "less time, so the claim of over 5% holds."),
        ({"less_than": "-5%"}, 120, "slower, so the claim that it takes over 5% less time fails."),
        ({"no_worse_than": "5%"}, 111, "slower, past the limit of 5%."),
        ({"no_worse_than": "5%"}, 100.1, "new is at most 5% slower than old, as claimed."),
        ({"less_than": "-5%"}, 100.1, "The claim that new takes over 5% less time than old fails."),
        ({"less_than": "-50%"}, 20, "times as fast, so the claim that it takes over 50% less time holds."),
        ({"within": "1 ms"}, 80, "less time, past the limit of 1 ms."),
    ],
)
def test_claims_in_words(hypothesis, new, words):
    assert words in from_means(100, new, TIME, hypothesis=hypothesis).conclusion


def test_inconclusive_gives_the_range_and_the_count_and_never_says_no_difference():
    text = finding("unpaired", normal(0, 6), normal(1, 6)).conclusion
    assert re.match(r"The data cannot tell whether .*anywhere from .* lower to .* higher.* more measurements", text)
    assert "no difference" not in text


def test_a_gap_that_anyone_can_see_is_said_though_it_is_not_sure():
    result = howsure.analyze({"design": "unpaired", "measure": TIME}, {"malloc": [340, 460], "arena": [9, 11]})
    assert result.conclusion.startswith("arena came out 40 times as fast as malloc (10 ms against 400 ms), but")


def test_digits_stop_where_the_noise_starts():
    assert "(0.30 s against 0.30 s)" in from_means(0.3045, 0.2963, TIME | {"unit": "s"}, sd=0.04, n=8).conclusion


@pytest.mark.parametrize("benchmarks", [["parse"], ["parse", "lex"]])
def test_a_regression_behind_a_spike_is_named_everywhere(benchmarks, cli, write):
    old = normal(0, 12, sd=0.1)
    rows = {"parse": frame_of([*old[1:], 600], old * 1.23), "lex": frame_of(old, old[::-1])}
    frame = pd.concat(rows[name].assign(bench=name) for name in benchmarks)
    write("data.csv", frame.to_csv(index=False))
    measure = TIME | {"column": "x"}
    keys = {"data": "data.csv", "for_each": "bench", "hypothesis": {"no_worse_than": "5%"}}
    done = cli("check", write("s.yaml", spec_for("unpaired", measure=measure, **keys)))
    assert done.status == 3
    assert re.match(r"LIKELY REFUTED s.yaml\n.* is 23% slower.* in a typical run, past the limit of 5%", done.out)
    assert done.out.endswith("check failed (parse is 23% slower in a typical run)\n")


def test_rounding_error_is_no_change():
    result = from_means(100.45, np.nextafter(100.45, 101), TIME)
    assert not re.search(r"\de-1", repr(result))


CLAIMS = ["different", "better", "less", "greater"] + [
    {key: limit} for key in ("less_than", "greater_than") for limit in ("-5%", "5%", -3, 3)
]
CLAIMS += [{"no_worse_than": "5%"}, {"within": "4%"}, {"within": 2}]


@pytest.mark.parametrize("seed", range(4))
def test_the_sentence_agrees_with_the_verdict_and_the_interval(seed):
    random = np.random.default_rng(seed)
    for claim in CLAIMS * 5:
        result = from_means(100, random.uniform(88, 112), TIME, sd=random.choice([2, 15]), hypothesis=claim)
        found, text = result.findings[0], result.conclusion
        sentences = re.split(r"(?<=\.) ", text)
        said = {
            "inconclusive": re.search("^The data cannot tell|probably but not surely", text),
            "supported": re.search(r"holds\.$|as claimed|within the limit", text),
            "refuted": re.search(r"fails\.|past the limit", text),
        }
        assert [verdict for verdict in said if said[verdict]] == [found.verdict], text
        assert len(sentences) <= 3, text
        if stated := re.match(r"new \w+ [\d.]+(?:%| ms) (slower|less time)", text):
            assert found.effect.low > 0 if stated[1] == "slower" else found.effect.high < 0, text
        if bound := re.search(r"at (least|most) ([\d.]+)(%| ms) (slower|less time)", sentences[1]):
            sign = 1 if bound[4] == "slower" else -1
            interval, factor = (found.relative, 100) if bound[3] == "%" else (found.effect, 1)
            end = interval.low if (bound[1], sign) in (("least", 1), ("most", -1)) else interval.high
            assert sign * float(bound[2]) == pytest.approx(factor * end, abs=0.06), text


def test_no_row_is_inconclusive_under_a_supported_headline():
    # Each upper bound is 1.73 se = 0.77 alone, and 2.88 se = 1.29 among ten: qt(1 - c(.05, .005), 18).
    values = (normal(0, 10) - normal(0, 10).mean()) / normal(0, 10).std(ddof=1) + 100
    frame = pd.concat(frame_of(values, values[::-1]).assign(bench=f"b{at}") for at in range(10))
    spec = spec_for("unpaired", for_each="bench", hypothesis={"less_than": 1}, check_dependence=False)
    result = howsure.analyze(spec, frame)
    assert (result.verdict, result.findings[0].verdict) == ("supported", "inconclusive")
    assert "inconclusive" not in repr(result)
    assert repr(result).count("holds alone") > 10


def test_the_method_shows_its_working():
    # qt(0.975, 15) = 2.13145
    page = howsure.analyze({"design": "single", "summary": {"n": 16, "mean": 10, "sd": 2}}).to_markdown()
    assert "| se = sd / √n | 2 / √16 | 0.5 |" in page
    assert "| 10 ± 2.13145 × 0.5 | 8.93428 to 11.0657 |" in page
