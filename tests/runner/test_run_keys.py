"""The keys for revisions and suites, as a spec is loaded."""

import pytest

from howsure.errors import HowsureError
from howsure.questions import load

TWO = {"base": "main", "head": "."}


def spec(**run):
    return {"design": "paired", "data": "runs.csv", "run": run}


def test_revisions_name_the_systems():
    loaded = load(spec(revisions=TWO, command="make")).spec
    assert (loaded.baseline, loaded.run.systems) == ("base", {"base": "make", "head": "make"})


def test_a_parameter_called_results_is_still_a_parameter():
    run = load(spec(commands={"a": "x {results}", "b": "y"}, parameters={"results": [1, 2]})).spec.run
    assert not run.is_suite


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ({"revisions": TWO}, "both `revisions` and `command`"),
        ({"command": "x"}, "both `revisions` and `command`"),
        ({"revisions": TWO, "commands": {"a": "x"}}, "cannot be combined"),
        ({"revisions": {"a": "main"}, "command": "x"}, "1 revision"),
        ({"revisions": {"a": "--all", "b": "."}, "command": "x"}, "not a revision"),
        ({"commands": {"a": "x {results}", "b": "y"}}, "'b' has no {results}"),
        ({"revisions": TWO, "command": "x {results}", "results": "stdout"}, "Keep one"),
        ({"revisions": TWO, "command": "x", "env": {"A=B": 1}}, "cannot be set"),
        ({"revisions": TWO, "command": "THREADS=2 x"}, "`env THREADS=...`"),
    ],
)
def test_mistakes_are_named(run, words):
    with pytest.raises(HowsureError, match=words):
        load(spec(**run))
