"""Small made-up files in hyperfine's format."""

import pytest
from pytest import approx

import howsure
from helpers import t_interval


def hyperfine(*results):
    return {
        "results": [
            {"command": command, "times": times, "parameters": parameters} for command, times, parameters in results
        ]
    }


def test_hyperfine_commands_are_systems_and_parameters_are_groups(write):
    scan = [
        (f"{tool} -j{n} 1.txt", [n * slow, n * slow + 1], {"jobs": str(n)})
        for n in (1, 2, 4)
        for tool, slow in (("a", 1), ("b", 3))
    ]
    findings = howsure.analyze({"design": "unpaired"}, write("h.json", hyperfine(*scan))).findings
    assert [(one.group, one.effect.value) for one in findings] == [({"jobs": str(n)}, 2 * n) for n in (1, 2, 4)]
    assert [system.name for system in findings[0].systems] == ["a -j{jobs} 1.txt", "b -j{jobs} 1.txt"]
    assert (findings[0].unit, findings[0].better) == ("s", "lower")


def test_hyperfine_files_match_although_their_commands_differ(write):
    files = {
        name: write(f"{name}.json", hyperfine((f"./{name}", times, {})))
        for name, times in (("old", [1, 2]), ("new", [3, 5]))
    }
    assert howsure.analyze({"design": "unpaired"}, files).findings[0].effect.value == 2.5


def test_the_same_hyperfine_command_twice_is_two_systems(write):
    path = write("h.json", hyperfine(("a", [1, 2], {}), ("a", [3, 5], {})))
    assert [system.name for system in howsure.analyze({"design": "unpaired"}, path).findings[0].systems] == [
        "a",
        "a (2)",
    ]


def test_each_setting_is_compared_with_the_reference(write, cli):
    scan = [(f"new {n}", [n, n + 0.01, n + 0.02], {"n": str(n)}) for n in (1, 3)]
    path = write("h.json", hyperfine(("old", [2, 2.01, 2.02], {}), *scan))
    done = cli("compare", path, "--no-worse-than", "5%", "--json")
    found = [([one["name"] for one in own["systems"]], own["effect"]["value"]) for own in done.json["findings"]]
    assert (done.status, found) == (1, [(["old", "new 1"], approx(-1)), (["old", "new 3"], approx(1))])
    (by_setting,) = howsure.analyze({"design": "unpaired", "compare_by": "n"}, path).findings
    assert by_setting.effect.value == approx(2)
    assert cli("compare", path, "--against", "n", "--json").json["findings"][0]["effect"]["value"] == approx(1)


@pytest.mark.parametrize("seeds", ["012", "abc"])
def test_a_parameter_can_be_the_cluster(write, cli, seeds):
    runs = [(f"run {seed}", [x - 0.1, x + 0.1], {"seed": seed}) for seed, x in zip(seeds, (1, 2, 4), strict=True)]
    (found,) = cli("compare", write("h.json", hyperfine(*runs)), "--cluster-by", "seed", "--json").json["findings"]
    assert (found["effect"]["low"], found["effect"]["high"]) == t_interval([1, 2, 4])


def test_a_reference_has_no_parameter_to_cluster_by(write, cli):
    scan = [(f"new {n}", [n, n + 0.01], {"seed": str(n)}) for n in (1, 3)]
    done = cli("compare", write("h.json", hyperfine(("old", [2, 2.01], {}), *scan)), "--cluster-by", "seed")
    assert (done.status, "--reference command with no parameters" in done.err) == (2, True)
