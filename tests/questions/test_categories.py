import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import howsure
from helpers import assert_same, bounds, codes, refusal

FACES = [1, 2, 3, 4, 5, 6]
LOADED = [92, 97, 104, 88, 86, 133]
RAW = {"design": "categories", "measure": "face", "expected": "equal"}
COUNTED = RAW | {"count": "times"}


def table(times, faces=FACES):
    return pd.DataFrame({"face": faces, "times": times})


def throws(faces):
    return pd.DataFrame({"face": faces})


def counts_in(result):
    return {category.name: category.count for category in result.models[0].categories}


def test_the_intervals_hold_together_as_in_statsmodels():
    result = howsure.analyze(COUNTED, table(LOADED))
    expected = np.transpose(proportion_confint(np.array(LOADED), 600, 0.05 / 6, "beta"))
    assert np.array([bounds(finding.effect) for finding in result.findings]) == pytest.approx(expected)
    assert result.models[0].could_miss == pytest.approx(expected[5, 1] - 1 / 6)
    assert "face 6 is too common" in result.conclusion


def test_raw_labels_in_any_order_give_what_their_counts_do():
    faces = np.random.default_rng(0).permutation(np.repeat(FACES, LOADED))
    raw, counted = howsure.analyze(RAW, throws(faces)).to_dict(), howsure.analyze(COUNTED, table(LOADED)).to_dict()
    assert_same([raw["findings"], raw["models"]], [counted["findings"], counted["models"]], 1e-12)


def test_no_difference_is_never_a_match():
    result = howsure.analyze(COUNTED, table([2] * 6))
    assert result.verdict == "inconclusive"
    # SciPy's beta.ppf(1 - 0.05 / 12, 3, 10) is 0.415 above 1/6.
    assert "does not show that they match: a share could be off by up to 42 pp" in result.conclusion


def test_a_listed_label_that_never_came_up_counts():
    five = table([20] * 5, FACES[:5])
    assert howsure.analyze(COUNTED, five).models[0].statistic == 0
    listed = howsure.analyze(COUNTED | {"expected": FACES}, five)
    assert listed.models[0].statistic == pytest.approx(stats.chisquare([20] * 5 + [0]).statistic)
    assert "face 6 is too rare" in listed.conclusion


@pytest.mark.parametrize(
    ("expected", "labels", "counts"),
    [
        ("{1: 1/2, 2: 1/2}", "1.0 1 2.00 02", {"1": 2, "2": 2}),
        ("{yes: 50%, no: 50%}", "True TRUE yes false", {"yes": 3, "no": 1}),
        ("[NA, EU, null]", "NA EU NA null", {"NA": 2, "EU": 1, "null": 1}),
        ("[A, a]", "A a a", {"A": 1, "a": 2}),
        ("[1.1, 1.10]", "1.1 1.10 1.10", {"1.1": 1, "1.10": 2}),
        ("[x, y]", "x NA y x", {"x": 2, "y": 1}),
    ],
)
def test_spellings(write, expected, labels, counts):
    write("d.csv", "\n".join(["face", *labels.split()]))
    spec = write("s.yaml", f"design: categories\ndata: d.csv\nmeasure: face\nexpected: {expected}\n")
    assert counts_in(howsure.analyze(spec)) == counts


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"expected": None}, "which shares to expect"),
        ({"expected": {"a": "1/2", "b": "40%"}}, "add up to 90%"),
        ({"expected": {"a": 3, "b": 1}}, "is not a share"),
        ({"expected": {"a": "1/0", "b": 1}}, "is not a share"),
        ({"expected": {"a": 0, "b": 1}}, "is zero"),
        ({"expected": [1, "1"]}, "same thing twice"),
        ({"expected": FACES[:5]}, "'6' came up, but has no expected share"),
        ({"hypothesis": {"within": "2pp"}}, "never came up"),
        ({"hypothesis": {"within": "2%"}, "expected": FACES}, "points or a relative change"),
        ({"hypothesis": "less"}, "says neither"),
        ({"accuracy": "2%"}, "in points"),
        ({"sequential": True}, "does not apply"),
        ({"cluster_by": "times"}, "does not apply"),
        ({"measure": {"column": "face", "statistic": "p99"}}, "has no `statistic`"),
        ({"count": "face"}, "holds the labels"),
    ],
)
def test_bad_specs(keys, words):
    assert words in refusal(COUNTED | keys, table(LOADED))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,3\nb,-1", "line 3: -1 in 'times' is not a count"),
        ("a,2.5\nb,1", "line 2: 2.5 in 'times' is not a count"),
        ("a,40%\nb,60%", "is in %"),
        ("a,0\nb,0", "nothing was counted"),
        ("a,3\nb,\nc,4", "line 3: a row lacks its label or its count"),
        ("a,3\nTotal,7\nb,4", "could be a label or a summary"),
        ("a,3", "holds only 'a'"),
        ("NA,3\nEU,4", "could be a label or a missing value"),
        ("1,3\n1.0,4\n2,5", "could be one label or several"),
    ],
)
def test_bad_data(write, rows, words):
    assert words in refusal(COUNTED, write("d.csv", f"face,times\n{rows}\n"))


def test_a_label_is_not_lost_as_a_summary_row(write):
    data = write("d.csv", "face,times\n1,3\n2,4\n3,5\naverage,6\n")
    assert "reads as a summary" in refusal(COUNTED | {"expected": [1, 2, 3, "average"]}, data)


def test_rounded_shares_are_scaled_and_said_to_be():
    result = howsure.analyze(COUNTED | {"expected": dict.fromkeys(FACES, 0.167)}, table(LOADED))
    assert result.models[0].statistic == pytest.approx(stats.chisquare(LOADED).statistic)
    assert "100.2%" in result.implied[0]


def test_groups_share_the_error_rate():
    # SciPy's chisquare gives these counts p = 0.043.
    frame = pd.concat([table([95, 97, 104, 88, 88, 128]).assign(die="red"), table([100] * 6).assign(die="blue")])
    verdicts = {
        way: [
            model.verdict for model in howsure.analyze(COUNTED | {"for_each": "die", "multiplicity": way}, frame).models
        ]
        for way in ("bonferroni", "none")
    }
    assert verdicts == {"bonferroni": ["inconclusive"] * 2, "none": ["supported", "inconclusive"]}


def test_streaks_count_for_less():
    frame = throws(np.random.default_rng(1).choice(FACES, 60).repeat(10))
    result, plain = howsure.analyze(RAW, frame), howsure.analyze(RAW | {"check_dependence": False}, frame)
    assert (result.verdict, codes(result.findings[0]), plain.verdict) == ("inconclusive", ["streaks"], "supported")


@pytest.mark.parametrize(
    ("labels", "claim", "status"),
    [
        ("a" * 500 + "b" * 500, "--within 5pp --strict", 0),
        ("a" * 700 + "b" * 300, "--within 5pp", 1),
        ("a" * 10 + "b" * 10, "--within 5pp --strict", 3),
        ("a" * 500 + "b" * 500 + "-" * 300, "--within 5pp", 3),
        ("a" * 500 + "b" * 500 + "-" * 300, "--within 5pp --missing skip", 0),
        ("a" * 30 + "b" * 5, "--hypothesis different --strict", 0),
        ("aab", "--hypothesis different", 3),
    ],
    ids=lambda value: str(value)[-28:],
)
def test_gates(cli, write, labels, claim, status):
    done = cli("compare", write("d.csv", "\n".join(["side", *labels])), "--expected", "a,b", *claim.split())
    assert done.status == status, done.err


def test_counts_are_not_taken_for_raw_labels(cli, write):
    done = cli("compare", write("d.csv", "colour,sweets\nred,30\nblue,9\n"), "--expected", "equal")
    assert (done.status, "--count" in done.err) == (2, True)


def test_a_first_label_is_not_taken_for_a_header(cli, write):
    command = ("compare", write("d.txt", "R\nG\nB\nR\nR\nG\n"), "--expected", "equal", "--json")
    assert "--header-row 0" in cli(*command).err
    assert cli(*command, "--header-row", "0").json["models"][0]["n"] == 6


def test_a_saved_spec_works_in_every_command(cli, write, folder):
    data = write("data/d.csv", "answer,n\nyes,70\nno,30\n")
    flags = ("--expected", "yes=1/3", "--expected", "no=2/3", "--hypothesis", "different", "--accuracy", "2pp")
    drafted = cli("compare", data, *flags, "--save", "specs/s.yaml", "--json").json
    assert cli("analyze", "specs/s.yaml", "--json").json["models"] == drafted["models"]
    for command in ("register specs/s.yaml", "build --format html --format md --format tex", "verify", "check"):
        done = cli(*command.split())
        assert done.status == 0, (command, done.err)
    assert "too common" in (folder / "reports/s.tex").read_text()
    assert "to within ±2 pp takes about" in cli("plan", "specs/s.yaml").out


def test_from_python():
    result = howsure.compare(throws([True] * 30 + [False] * 5), expected={True: 0.5, False: 0.5})
    assert result.models[0].p_value == pytest.approx(stats.binomtest(30, 35).pvalue)


def test_streaks_are_counted_across_blocks_spellings_and_missing_labels(tmp_path, monkeypatch):
    faces = np.random.default_rng(0).integers(1, 7, 3000).repeat(2)
    # Each throw is written twice, in two spellings, with a missing one between them.
    rows = [f"{group},{text}" for face in faces[::2] for text in (face, "NA", f"{face}.0") for group in "ab"]
    (tmp_path / "die.csv").write_text("\n".join(["die,face", *rows]))
    spec = RAW | {"measure": {"column": "face", "missing": "skip"}, "expected": FACES, "for_each": "die"}
    plain = howsure.analyze(spec, pd.concat([throws(faces).assign(die=group) for group in "ab"]))
    monkeypatch.setattr("howsure.read.streams.BLOCK_BYTES", 1000)
    result = howsure.analyze(spec | {"data": str(tmp_path / "die.csv")})
    assert counts_in(result) == {str(face): np.count_nonzero(faces == face) for face in FACES}
    assert [bounds(one.effect) for one in result.findings] == [bounds(one.effect) for one in plain.findings]
    unchecked = howsure.analyze(spec | {"data": str(tmp_path / "die.csv"), "check_dependence": False})
    # A correlation of 1/2 triples the variance.
    widths = [np.ptp(bounds(one.findings[0].effect)) for one in (result, unchecked)]
    assert widths[0] / widths[1] == pytest.approx(3**0.5, rel=0.05)
