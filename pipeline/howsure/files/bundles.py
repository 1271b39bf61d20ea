"""Tables that a tool keeps in several files. Both reading and `build` learn from here which files those are."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from howsure.errors import refusal

ASV, CRITERION = "asv", "criterion"
ASV_BENCHMARKS = "benchmarks.json"
CRITERION_SAMPLES, CRITERION_NAME, CRITERION_CSV = "sample.json", "benchmark.json", "raw.csv"
_CRITERION_FILES = (CRITERION_SAMPLES, CRITERION_NAME, CRITERION_CSV)
#: Group, function, value and baseline. A search with no bound could walk a whole disk.
_CRITERION_DEPTH = 4


#: A dataset's writer leaves folders such as system=old, or numbered parts.
_DATASET_SIGNS = ("*=*/**/*.parquet", "part[-._][0-9]*.parquet")
_DATASET_FILES = ("*=*/**/*.parquet", "*.parquet")


class Bundle(NamedTuple):
    tool: str
    #: Spelled as the path that named the bundle was.
    root: str
    #: Globs, relative to the root.
    members: tuple[str, ...]


def bundle_at(name: str, folder: Path) -> Bundle | None:
    """None where a local path names a file that stands alone, any other folder, or nothing."""
    # A study may have thousands of files, and pathlib is slow.
    if CRITERION_SAMPLES not in name and os.path.isfile(os.path.join(folder, name)):
        return None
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


def dataset_globs(name: str, folder: Path) -> list[str]:
    """The files of the Parquet dataset in this folder, if it holds one. Unlike a bundle's, each is a table."""
    path = folder / name
    if not os.path.isdir(path) or not any(any(path.glob(sign)) for sign in _DATASET_SIGNS):
        return []
    if os.path.isdir(path / "_delta_log"):
        raise refusal("a Delta table's files also hold deleted rows.", "Export the table as plain Parquet.", name)
    return [Path(glob.escape(name), files).as_posix() for files in _DATASET_FILES]


def _is_criterion_run(folder: Path) -> bool:
    return os.path.isfile(folder / CRITERION_SAMPLES) and os.path.isfile(folder / CRITERION_NAME)
