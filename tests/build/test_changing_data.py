import os
from pathlib import Path

import pytest

from helpers import SPEC, TIMES, refusal
from howsure.build import evaluation
from howsure.build.tracking import inputs

OTHER = TIMES.replace("9.1", "9.2")
CHANGED = "the data changed while it was being read"


@pytest.fixture
def data(write):
    write("specs/a.yaml", SPEC.replace("times.csv", "*.csv"))
    return write("data/times.csv", TIMES)


@pytest.fixture
def around_reading(monkeypatch):
    def arrange(before, after=lambda: None):
        analyse = evaluation.analyse

        def disturbed(*arguments):
            before()
            analysis = analyse(*arguments)
            after()
            return analysis

        monkeypatch.setattr(evaluation, "analyse", disturbed)

    return arrange


@pytest.mark.parametrize("command", ["build", "check", "verify", "analyze specs/a.yaml --json"])
def test_data_rewritten_after_hashing_is_refused(data, cli, around_reading, command):
    around_reading(lambda: data.write_text(OTHER))
    done = cli(*command.split())
    assert (done.status, f"data/times.csv: {CHANGED}" in done.err, Path("reports/a.json").exists()) == (2, True, False)


def test_a_build_watches_the_data_from_before_it_is_hashed(data, cli, monkeypatch):
    fingerprint = inputs.fingerprint

    def hash_then_rewrite(*arguments):
        hashes = fingerprint(*arguments)
        data.write_text(OTHER)
        return hashes

    monkeypatch.setattr(inputs, "fingerprint", hash_then_rewrite)
    assert CHANGED in cli("build").err


def test_putting_the_old_content_and_time_back_hides_nothing(data, around_reading):
    was = data.stat()

    def restore():
        data.write_text(TIMES)
        os.utime(data, ns=(was.st_atime_ns, was.st_mtime_ns))

    around_reading(lambda: data.write_text(OTHER), restore)
    assert CHANGED in refusal("specs/a.yaml")


@pytest.mark.parametrize(("name", "text"), [("data/more.csv", TIMES), ("data/times.csv", "syst")])
def test_a_new_match_or_a_half_written_file_is_named(data, write, around_reading, name, text):
    around_reading(lambda: write(name, text))
    assert f"{name}: {CHANGED}" in refusal("specs/a.yaml")


def test_data_behind_a_url_is_watched_too(data, around_reading):
    pytest.importorskip("fsspec")
    around_reading(lambda: data.write_text(OTHER))
    assert CHANGED in refusal("specs/a.yaml", data.absolute().as_uri())
