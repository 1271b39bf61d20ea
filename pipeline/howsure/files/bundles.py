"""Tables that a tool keeps in several files. Both reading and `build` learn from here which files those are."""

import os
from pathlib import Path
from typing import NamedTuple

ASV, CRITERION = "asv", "criterion"
ASV_BENCHMARKS = "benchmarks.json"
CRITERION_SAMPLES, CRITERION_NAME, CRITERION_CSV = "sample.json", "benchmark.json", "raw.csv"
_CRITERION_FILES = (CRITERION_SAMPLES, CRITERION_NAME, CRITERION_CSV)
#: Group, function, value and baseline. A search with no bound could walk a whole disk.
_CRITERION_DEPTH = 4


class Bundle(NamedTuple):
    tool: str
    #: Spelled as the path that named the bundle was.
    root: str
    #: Globs, relative to the root.
    members: tuple[str, ...]


def bundle_at(name: str, folder: Path) -> Bundle | None:
    """None where a local path names a file that stands alone, any other folder, or nothing."""
    path = folder / name
    if path.name == CRITERION_SAMPLES and _is_criterion_run(path.parent):
        return Bundle(CRITERION, Path(name).parent.as_posix(), _CRITERION_FILES)
    if not os.path.isdir(path):
        return None
    if os.path.isfile(path / ASV_BENCHMARKS):
        return Bundle(ASV, name, (ASV_BENCHMARKS, "*/*.json"))
    samples = (found for depth in range(_CRITERION_DEPTH + 1) for found in path.glob("*/" * depth + CRITERION_SAMPLES))
    if any(_is_criterion_run(found.parent) for found in samples):
        return Bundle(CRITERION, name, tuple(f"**/{file}" for file in _CRITERION_FILES))
    return None


def _is_criterion_run(folder: Path) -> bool:
    return os.path.isfile(folder / CRITERION_SAMPLES) and os.path.isfile(folder / CRITERION_NAME)
