"""What a workload is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from numpy.random import Generator

from matrix.inputs import files

#: Writes the input of a size into a folder.
Writer = Callable[[Path, int, Generator], None]


class Rival(NamedTuple):
    """The script that a user would write instead."""

    name: str
    imports: str
    #: Reads the files into `d`.
    load: str
    #: Prints its results from `d`, and leaves its estimates in the list `effects`.
    analysis: str

    @property
    def script(self) -> str:
        return "\n".join([self.imports, self.load, self.analysis])


class Target(NamedTuple):
    #: howsure's time over the rival's.
    ratio: float = 1.0
    megabytes: float | None = None
    #: The time at ten times the size over that at the usual size.
    growth: float = 12.0


NO_SLOWER = Target()


@dataclass(frozen=True)
class Workload:
    name: str
    #: The usual size, and what it counts.
    size: int
    counts: str
    write: Writer
    spec: Mapping[str, object]
    rival: Rival | None
    target: Target = NO_SLOWER
    #: How far apart the two sides' estimates may be, as a share. None where they estimate different things.
    tolerance: float | None = 1e-6
    #: Reads a pandas DataFrame `d` that the spec fits. None for a tool's output, which is no table.
    load_frame: str | None = None

    def disagreement(self, result: Mapping, rival_total: float) -> str | None:
        """Both sides add up the sizes of their effects. `result` is howsure's JSON."""
        if self.tolerance is None:
            return None
        total = sum(abs(finding["effect"]["value"] or 0) for finding in result["findings"])
        if math.isclose(total, rival_total, rel_tol=self.tolerance):
            return None
        return f"the estimates differ: howsure's add up to {total:.9g}, and the rival's to {rival_total:.9g}"


def table_in(
    name: str, simulate: Callable[[int, Generator], pa.Table], save: Callable[[Path, pa.Table], None] = files.plain
) -> Writer:
    return lambda folder, size, random: save(folder / name, simulate(size, random))
