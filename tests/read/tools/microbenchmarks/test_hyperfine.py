"""Small made-up files in hyperfine's format."""

import howsure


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
