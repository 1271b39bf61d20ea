import json

import pytest

from howsure.read import tools


def hyperfine(*times):
    return {"results": [{"command": "prog", "mean": 1, "times": times, "exit_codes": [0] * len(times)}]}


@pytest.mark.parametrize("command", ["compare", "init"])
def test_a_tools_file_is_parsed_once(cli, write, monkeypatch, command):
    parsed, load_json = [], tools.load_json
    monkeypatch.setattr(tools, "load_json", lambda file: parsed.append(file.source.name) or load_json(file))
    files = [write("old.json", hyperfine(1, 2, 3)), write("new.json", hyperfine(2, 4, 6))]
    assert (cli(command, *files).status, parsed) == (0, ["old.json", "new.json"])


def test_the_next_command_reads_it_anew(cli, write):
    means = []
    for times in ((1, 2, 3), (2, 4, 6)):
        path = write("d.json", json.dumps(hyperfine(*times)))
        means.append(cli("compare", path, "--json").json["findings"][0]["effect"]["value"])
    assert means == [2, 4]
