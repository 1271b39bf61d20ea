"""Prints pip constraints that hold each dependency at the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path


def floors() -> list[str]:
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    return [_pinned(one) for one in project["dependencies"] + extras["cluster"] + extras["remote"]]


def _pinned(requirement: str) -> str:
    # A constraint cannot name an extra, so `dask[distributed]` becomes `dask`.
    match = re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement)
    if match is None:
        raise SystemExit(f"pyproject.toml: {requirement} has no lowest version. Write NAME>=VERSION.")
    return f"{match[1]}=={match[2]}"


if __name__ == "__main__":
    print(*floors(), sep="\n")
