"""Small inputs with their right answers. Each case's `source` is the R call that gives them."""

from pathlib import Path

import pytest
import yaml

CASES = [
    case
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in yaml.safe_load(path.read_bytes())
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
    done = cli(*case.get("command", "analyze --json").split(), *spec)
    assert done.status == (2 if "error" in case else case.get("exit", 0)), done.err
    for word in case.get("error", []):
        assert word in done.err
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
