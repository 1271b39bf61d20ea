"""Planned sizes by id, and what howsure 0.1.0 stored for a suite. It wrote every JSON file in the folder."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import ROOT
from howsure.build.registration import sizes
from howsure.build.tracking.manifest import read_manifest
from howsure.build.verification import numbers_that_differ
from howsure.questions import analyse, load

SPEC, REGISTRATION = "specs/suite.yaml", Path("specs/suite.registration.json")


@pytest.fixture
def released(folder):
    shutil.copytree(ROOT / "tests/stored/suite-0.1.0", folder, dirs_exist_ok=True)
    return json.loads(REGISTRATION.read_text())["entries"][0]


def registrations(cli, spec=SPEC):
    return cli("analyze", spec, "--json").json["provenance"]["registrations"]


def test_every_label_of_format_1_finds_its_finding(released):
    findings = [finding.id for finding in analyse(load(SPEC)).findings]
    numbered = {label: at for at, label in enumerate(released["planned_n"])}
    assert sizes.from_json(numbered, findings) == list(range(3 * 3 * 2))


def test_a_released_result_opens_whole(cli, released):
    stored, now = json.loads(Path("reports/suite.json").read_text()), cli("analyze", SPEC, "--json").json
    # Only the plans move, since an accuracy in percent is now that of the relative change.
    assert [line for line in numbers_that_differ(stored, now) if ".plan." not in line] == []
    assert now["provenance"]["registrations"] == stored["provenance"]["registrations"]
    assert stored["provenance"]["registrations"][0]["departures"]


def test_a_released_manifest_opens_whole(released):
    stored = json.loads(Path("reports/.howsure-build.json").read_text())["reports"]
    assert {name: vars(entry) for name, entry in read_manifest(Path("reports")).items()} == stored


def test_registering_again_keeps_the_older_entry(cli, released):
    cli("register", SPEC)
    stored = json.loads(REGISTRATION.read_text())
    older, newer = stored["entries"]
    assert (stored["format"], older) == (2, released)
    assert [one["n"] for one in newer["planned_n"]] == [
        max(one.plan.n or 0, one.count) for one in analyse(load(SPEC)).findings
    ]
    assert newer["planned_n"][0]["group"] == {"bench": "parse", "size": "10"}
    by_label, by_id = registrations(cli)
    assert [line.partition(":")[0] for line in by_id["departures"]] == [
        line.partition(":")[0] for line in by_label["departures"]
    ]


def test_a_size_planned_from_guesses_holds_for_every_group(cli, write):
    keys = {"design": "single", "data": "t.csv", "measure": "t", "for_each": "g", "assume": {"mean": 9, "sd": 1}}
    cli("register", write("s.yaml", keys | {"accuracy": 1}))
    (planned,) = json.loads(Path("s.registration.json").read_text())["entries"][0]["planned_n"]
    write("t.csv", "g,t\na,8\na,9\nb,7\nb,9\nb,10\n")
    expected = [f"n of a: planned {planned['n']}, now 2", f"n of b: planned {planned['n']}, now 3"]
    assert registrations(cli, "s.yaml")[0]["departures"] == expected


def test_a_damaged_list_of_sizes_is_refused(cli, write, released):
    write(REGISTRATION, {"format": 2, "entries": [released | {"planned_n": [{"n": 3}]}]})
    assert "this registration is damaged" in cli("analyze", SPEC).err
