"""What `compare` and `init` do with a table that can be read in several ways. The data is simulated."""

import shlex

import pandas as pd
import pytest
import yaml

import howsure
from helpers import normal


def two_labels(first="os", second="disk"):
    """Too uneven for a grid, so that it matters which is the system."""
    counts = {("linux", "ssd"): 4, ("linux", "hdd"): 12, ("bsd", "ssd"): 4, ("bsd", "hdd"): 12}
    labels = [label for label, count in counts.items() for _ in range(count)]
    return pd.DataFrame(labels, columns=[first, second]).assign(x=normal(0, 32))


def commands_in(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("    howsure ")]


@pytest.mark.parametrize("first", ["os", "it's $(x) `y`", "two\nlines", "-o"])
def test_each_reading_is_a_command_that_answers_when_pasted(cli, write, first):
    path = write("my data.csv", two_labels(first).to_csv(index=False))
    asked = cli("compare", path, "--json", "--confidence", "90%")
    answers = [cli(*command).json for command in commands_in(asked.err)]
    assert asked.status == 2
    assert [[system["name"] for system in one["findings"][0]["systems"]] for one in answers[:2]] == [
        ["linux", "bsd"],
        ["ssd", "hdd"],
    ]
    assert [(one["question"], one["confidence"]) for one in answers] == [("compare", 0.9)] * 2 + [("factorial", 0.9)]


def test_init_gives_commands_that_write_the_spec(cli, write):
    asked = cli("init", write("d.csv", two_labels().to_csv(index=False)))
    assert cli(*commands_in(asked.err)[1]).status == 0
    with open("specs/d.yaml") as spec:
        keys = yaml.safe_load(spec)
    assert (keys["compare_by"], keys["for_each"]) == ("disk", "os")


def test_python_is_given_keys():
    with pytest.raises(howsure.HowsureError, match="`compare_by: disk, for_each: os` and `pool=True`"):
        howsure.compare(two_labels())


def test_readings_with_the_same_answer_raise_no_question(cli, write):
    frame = two_labels().drop(columns="disk")
    frame["kernel name"] = frame.os.str.upper()
    assert cli("compare", write("d.csv", frame.to_csv(index=False))).status == 0


def test_a_name_breaks_the_tie(cli, write):
    result = cli("compare", write("d.csv", two_labels("dataset").to_csv(index=False)), "--json").json
    assert [one["group"] for one in result["findings"]] == [{"dataset": "linux"}, {"dataset": "bsd"}]
