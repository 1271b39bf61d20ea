import json
import shutil
from pathlib import Path

import pytest

from helpers import ROOT, SPEC, TIMES, leaves
from howsure.build.builder import Options, build
from howsure.build.verification import numbers_that_differ
from howsure.files.hashing import content_hash

PLANNED = SPEC + "assume: {old: {mean: 10, sd: 0.3}, new: {mean: 9, sd: 0.3}}\naccuracy: 4.5%\n"


@pytest.fixture(scope="module")
def built_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    for name, text in {"specs/speed.yaml": SPEC, "data/times.csv": TIMES}.items():
        (root / name).parent.mkdir()
        (root / name).write_text(text)
    list(build([root / "specs/speed.yaml"], Options(root / "reports")))
    return root


@pytest.fixture
def built(built_once, folder):
    shutil.copytree(built_once, folder, dirs_exist_ok=True)


def edit(name, old, new, cover_tracks=False):
    path, manifest = Path(name), Path("reports/.howsure-build.json")
    before = content_hash(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    if cover_tracks:
        manifest.write_text(manifest.read_text().replace(before, content_hash(path)))


def test_a_clone_with_other_line_ends_and_last_digits_verifies(built, cli, folder):
    low = json.loads(Path("reports/speed.json").read_text())["findings"][0]["effect"]["low"]
    edit("reports/speed.json", repr(low), repr(low * (1 + 1e-12)), cover_tracks=True)
    files = [path for path in folder.rglob("*") if path.is_file()]
    for path in files:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = [path.read_bytes() for path in files]
    done = cli("verify")
    assert (done.status, done.out) == (0, "verified speed\n")
    assert [path.read_bytes() for path in folder.rglob("*") if path.is_file()] == before


@pytest.mark.parametrize(
    ("name", "old", "new", "cover_tracks", "words"),
    [
        ("data/times.csv", "9.1", "19.1", False, ["hash of ../data/times.csv", 'verdict was "supported"']),
        ("specs/speed.yaml", "less", "less # sure", False, ["hash of speed.yaml"]),
        ("reports/speed.md", "Supported", "Proven", False, ["speed.md was edited"]),
        ("reports/speed.html", "Supported", "Proven", True, ["speed.html was edited"]),
        ("reports/speed.effect.svg", "claimed", "proven", False, ["speed.effect.svg was edited"]),
        ("reports/speed.json", '"n": 4', '"n": 40', True, ["systems.0.n was 40 and is now 4"]),
        ("reports/index.md", "Supported", "Proven", False, ["index.md was edited"]),
    ],
)
def test_verify_names_what_differs(built, cli, name, old, new, cover_tracks, words):
    edit(name, old, new, cover_tracks)
    done = cli("verify")
    assert done.status == 1
    assert all(word in done.out for word in words), done.out


def test_a_missing_report_or_spec_does_not_verify(built, cli):
    Path("specs/speed.yaml").rename("specs/other.yaml")
    done = cli("verify")
    assert (done.status, "no report other.json" in done.out, "its spec is gone" in done.out) == (1, True, True)


@pytest.mark.usefixtures("blank_charts")
def test_reports_follow_a_registration_or_list_each_departure(cli, write):
    spec = write("specs/speed.yaml", PLANNED)
    assert "before there is data, with a planned n of 5" in cli("register", spec).out
    write("data/times.csv", TIMES + "old,10.2\nnew,9.0\n")
    write(spec, PLANNED.replace("4.5%", "4.50 %") + "title: Renamed\nconfidence: 0.95\n")
    assert "follows its registration" in cli("analyze", spec).out
    write(spec, PLANNED + "confidence: 80%\nwarmup: 1\n")
    departures = ["warmup: registered 0, now 1", "confidence: registered 95%, now 80%", "n: planned 5, now 4"]
    assert cli("analyze", spec, "--json").json["provenance"]["registrations"][0]["departures"] == departures
    cli("register", spec)
    cli("build")
    report = Path("reports/speed.md").read_text()
    assert "follows its registration (on" in report
    assert "when data already existed" in report
    assert "departs from an earlier registration" in report
    assert "confidence: registered 95%, now 80%" in report


def test_a_damaged_registration_is_never_replaced(cli, write):
    spec, registration = write("specs/speed.yaml", PLANNED), write("specs/speed.registration.json", "{broken")
    assert (cli("register", spec).status, registration.read_text()) == (2, "{broken")


def test_what_format_1_stored_still_opens(cli, folder):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", folder, dirs_exist_ok=True)
    now = cli("analyze", "specs/stored.yaml", "--json").json
    stored = json.loads(Path("reports/stored.json").read_text())
    # The interval of a paired median has changed since. Its estimate and verdict stay, and `verify` names what moved.
    assert all(moved.startswith("findings.1.") for moved in numbers_that_differ(stored, now))
    assert leaves(stored).keys() <= leaves(now).keys()
    for before, after in zip(stored["findings"], now["findings"], strict=True):
        assert before["verdict"] == after["verdict"]
        for change in ("effect", "relative"):
            assert before[change]["value"] == pytest.approx(after[change]["value"])
    assert "findings.1.effect.low was 0.0018996864 and is now" in cli("verify").out
    assert now["provenance"]["registrations"] == stored["provenance"]["registrations"] != []
    assert now["provenance"]["machines"] == stored["provenance"]["machines"] != []
    recorded = Path("data/stored.csv").read_bytes()
    assert cli("run", "specs/stored.yaml").status == 0
    assert Path("data/stored.csv").read_bytes() == recorded


def test_verify_draws_no_chart(built, cli, monkeypatch):
    monkeypatch.setattr("howsure.report.charts.canvas.Chart.file", lambda *_: pytest.fail("a chart was drawn"))
    assert cli("verify").out == "verified speed\n"
