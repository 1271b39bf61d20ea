import gc
import json
import os
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Many containers set PYTHONDONTWRITEBYTECODE. Every process that a test starts would then compile howsure again.
sys.dont_write_bytecode = False
# Imports and tests make many objects and little garbage.
gc.set_threshold(500_000)
settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--seeds", type=int, default=1, help="Run each hunt for wrong answers on this many times as many seeds."
    )


def pytest_collection_finish():
    # Thousands of collected tests would otherwise be searched for garbage again and again.
    gc.freeze()


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(marker.args[0] * metafunc.config.getoption("seeds")))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        assert self.out, self.err
        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, content, encoding="utf-8"):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return Path(name)

    return write


@pytest.fixture(scope="session")
def commands_built_once():
    """Typer builds every command and its flags anew at each call, which takes as long as a small analysis."""
    import typer.main

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        yield


@pytest.fixture
def cli(folder, capsys, commands_built_once):
    from howsure.cli import execute

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            execute(list(map(str, arguments)))
        return Outcome(int(stop.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture
def blank_charts(monkeypatch):
    """For tests that make reports and look at no chart. Drawing takes longer than all the rest."""
    from howsure.report.charts.canvas import Chart
    from howsure.version import SIGNATURE

    # A build knows its own files by the signature.
    monkeypatch.setattr(Chart, "file", lambda chart, kind: f"<svg><!-- {SIGNATURE} --></svg>".encode())


@pytest.fixture
def program():
    def find(name):
        if found := shutil.which(name):
            return found
        if os.environ.get("CI"):
            pytest.fail(f"{name} is not installed")
        pytest.skip(f"{name} is not installed")

    return find
