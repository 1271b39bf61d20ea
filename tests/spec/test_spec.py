import jsonschema
import pytest
import yaml

import howsure
from helpers import LONG, ROOT, frame_of, refusal
from howsure.questions import load
from howsure.spec.dimensions import conversion, split_header

MEAN = {"design": "single", "summary": {"n": 10, "mean": 20, "sd": 5}}


def test_every_error_is_reported_at_once_with_its_line(write):
    spec = write(
        "s.yaml", "pair_by: k\ndata: d.csv\nconfidance: 99%\naccuracy: soon\ndesign: unpaired\nmeasure:\n  colum: x\n"
    )
    with pytest.raises(howsure.HowsureError) as error:
        load(spec)
    assert [(problem.file, problem.line) for problem in error.value.problems] == [("s.yaml", n) for n in (1, 3, 4, 7)]
    assert "design: paired" in str(error.value.problems[0].remedy)
    assert "'column'" in error.value.problems[3].remedy


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("design: !!python/object/apply:os.mkdir [made]\n", "tag"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)), "too large"),
        ("a: &a [*a]\n", "alias of nothing"),
        ("title: " + "[" * 50, "levels deep"),
        ("title: " + "[" * 100_000, "line 1"),
        ("# " + "x" * 1_000_001, "over 1 MB"),
        ("version: 2\nfuture: key\n", "Upgrade"),
        ("design: single\nmeasure:\n\tcolumn: x\n", "tabs"),
        ("design: single\n---\ndesign: paired\n", "second document"),
        ("", "empty"),
        ("x,y\n1,2\n", "howsure compare"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_is_refused(write, folder, text, words):
    assert words in refusal(write("s.yaml", text))
    assert not (folder / "made").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_may_be_saved_by_any_editor(write, encoding):
    spec = write("s.yaml", "title: Größe ±\r\ndesign: Single\r\nsummary: {n: 1e1, mean: 2, sd: 1}\r\n", encoding)
    assert (load(spec).title, load(spec).spec.summary[""].n) == ("Größe ±", 10)


@pytest.mark.parametrize("written", ["99.9%", "99.9 %", 0.999, "99.9", {"loss": 999, "gain": 1}])
def test_confidence_has_several_spellings(written):
    assert load(MEAN | {"confidence": written}).spec.level == 0.999


def test_null_is_a_name_where_names_go(write):
    spec = load(write("s.yaml", "design: unpaired\ndata: d.csv\nbaseline: null\nhypothesis: null\n")).spec
    assert (spec.baseline, spec.hypothesis) == ("null", None)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"confidence": 1}, "between 0% and 100%"),
        ({"confidence": "40%", "hypothesis": "less"}, "above 50%"),
        ({"hypothesis": {"less_than": "5%"}}, "no baseline"),
        ({"hypothesis": {"less_than": "5 MB"}, "measure": {"unit": "ms"}}, "in MB"),
        ({"hypothesis": {"between": [3, 1]}}, "not below"),
        ({"hypothesis": "lesss"}, "Did you mean 'less'"),
        ({"method": "wilson"}, "textbook or bootstrap"),
        ({"method": "bootstrap"}, "measurements themselves"),
        ({"method": "textbook", "sequential": True}, "anytime-valid"),
        ({"summary": {"n": 5, "successes": 6}}, "more successes"),
        ({"summary": {"n": 5, "mean": 6}}, "n, mean, sd"),
        ({"unit": "ms"}, "belongs to a measure"),
        ({"baseline": "old"}, "belongs to a comparison"),
        ({"summary": None, "assume": {"sd": 1}, "accuracy": "5%"}, "Add `mean`"),
    ],
)
def test_a_spec_that_cannot_be_meant_is_refused(keys, words):
    assert words in refusal(MEAN | keys)


@pytest.mark.parametrize(
    ("statistic", "keys", "words"),
    [
        ("p99", {"method": "textbook"}, "or bootstrap"),
        ("shift", {"method": "bootstrap"}, "the default"),
        ("proportion", {"method": "bootstrap"}, "textbook or wilson"),
        ("shift", {"sequential": True}, "anytime-valid"),
    ],
)
def test_unsound_combinations_are_refused_before_any_data_is_read(statistic, keys, words):
    assert words in refusal({"design": "single", "data": "absent.csv", "measure": {"statistic": statistic}} | keys)


def test_the_schema_accepts_our_specs_and_rejects_a_misspelling(cli):
    schema = cli("schema").json
    validator = jsonschema.validators.validator_for(schema)(schema)
    validator.check_schema(schema)
    for path in (ROOT / "specs").glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_bytes()))
    with pytest.raises(jsonschema.ValidationError):
        validator.validate({"design": "single", "confidance": "99%"})


def test_units():
    assert (conversion("s", "µs"), conversion("KiB", "bytes"), conversion("ops/ms", "ops/s")) == (10**6, 1024, 1000)
    assert conversion("ms", "MB") is conversion("Mb", "MB") is None
    headers = ["time (ms)", "time_ms", "Size [KB]", "time_min", "ops_per_s", "time (old)"]
    assert [split_header(header)[1] for header in headers] == ["ms", "ms", "kB", None, None, None]


@pytest.mark.parametrize("level", [0.05, 5, "5%"])
def test_an_error_rate_is_no_confidence(level):
    assert "Did you mean 95%?" in refusal(
        {"design": "single", "summary": {"n": 9, "successes": 3}, "confidence": level}
    )


def test_python_callers_get_our_error_for_data_in_the_wrong_place_or_shape():
    frame, spec = frame_of([1, 2, 4], [3, 5, 6]), {"design": "unpaired", **LONG}
    assert "spec first" in refusal(frame)
    assert "pandas.DataFrame(data)" in refusal(spec, frame.to_dict("list"))
    assert howsure.analyze(spec, frame.to_dict("records")).findings[0].effect.value == pytest.approx(7 / 3)


@pytest.mark.parametrize(
    ("keys", "words", "suggests_quotes"),
    [
        ({"baseline": ["a", "b"]}, "a list is not supported here, only one name or value", False),
        ({"where": {"size": {"above": 5}}}, "a mapping is not supported here, only a name or value, or a list", False),
        ({"title": {"Note": "this"}}, "a mapping is not supported here, only one piece of text", True),
    ],
)
def test_a_list_or_mapping_in_place_of_text_says_what_is_supported(keys, words, suggests_quotes):
    message = refusal({"design": "unpaired", "data": "d.csv"} | keys)
    assert (words in message, "quotes" in message) == (True, suggests_quotes)
