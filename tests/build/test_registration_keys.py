"""A registration stays true of a spec when a later howsure adds keys."""

import json
from pathlib import Path

import pytest

from helpers import SPEC, TIMES


@pytest.mark.parametrize(
    ("added", "departures"),
    [
        ("", []),
        ("seed: 0\n", []),
        ("seed: 4\n", ["seed: registered none, now 4"]),
        ("accuracy: 5%\n", ["accuracy: registered none, now 5%"]),
    ],
)
def test_a_key_that_the_registration_lacks_departs_once_it_is_set(cli, write, added, departures):
    write("data/times.csv", TIMES)
    cli("register", write("specs/s.yaml", SPEC))
    stored = json.loads(Path("specs/s.registration.json").read_text())
    for key in ("seed", "accuracy"):
        del stored["entries"][0]["plan"][key]
    write("specs/s.registration.json", stored)
    result = cli("analyze", write("specs/s.yaml", SPEC + added), "--json").json
    assert result["provenance"]["registrations"][0]["departures"] == departures
