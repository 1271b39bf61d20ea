"""Small inputs with their right answers. Each case's `source` is the R call that gives them."""

from pathlib import Path

import pytest
import yaml

#: The one in C is ten times as quick, but not every build of PyYAML has it.
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
CASES = [
    case
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in yaml.load(path.read_bytes(), LOADER)
]


def look_up(node, steps):
    if not steps:
        return node
    step, *rest = steps
    if step == "#":
        return len(node)
    if step == "*":
        return [look_up(item, rest) for item in node]
    if "=" in step:
        key, _, value = step.partition("=")
        return look_up(next(item for item in node if item[key] == value), rest)
    return look_up(node[int(step) if isinstance(node, list) else step], rest)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, cli, write):
    spec = {"spec.yaml": case["spec"]} if "spec" in case else {}
    for name, text in (spec | case.get("files", {})).items():
        write(name, text, case.get("encodings", {}).get(name, "utf-8"))
    command = case.get("command", "analyze --json")
    done = cli(*(command.split() if isinstance(command, str) else command), *spec)
    # A case with both an error and an answer may have either.
    if "error" in case and (done.status == 2 or not case.keys() & {"expect", "exit"}):
        assert (done.status, [word for word in case["error"] if word not in done.err]) == (2, []), done.err
        return
    statuses = case.get("exit", 0)
    assert done.status in (statuses if isinstance(statuses, list) else [statuses]), done.err
    for path, wanted in case.get("expect", {}).items():
        found = look_up(done.json, path.split("."))
        if isinstance(wanted, dict) and "has" in wanted:
            assert wanted["has"] in found, path
        elif isinstance(wanted, dict) and "lacks" in wanted:
            assert wanted["lacks"] not in found, path
        elif isinstance(wanted, dict):
            assert wanted["between"][0] <= found <= wanted["between"][1], path
        elif isinstance(wanted, float):
            assert found == pytest.approx(wanted, rel=case.get("tolerance", 1e-6), abs=0 if wanted else 1e-12), path
        else:
            assert found == wanted, path
