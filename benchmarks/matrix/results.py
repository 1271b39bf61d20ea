"""Timings, saved one by one so that an interrupted run loses none."""

import json
from pathlib import Path
from typing import NamedTuple


class Cell(NamedTuple):
    workload: str
    route: str
    #: 1 for the usual size, or 10.
    scale: int
    seed: int
    clock: str
    seconds: float | None = None
    megabytes: float | None = None
    rival_seconds: float | None = None
    failure: str | None = None

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.rival_seconds if self.rival_seconds else None


def save(path: Path, cell: Cell) -> None:
    with path.open("a") as stream:
        print(json.dumps(cell._asdict()), file=stream)


def load(path: Path) -> list[Cell]:
    return [Cell(**json.loads(line)) for line in path.read_text().splitlines()]
