"""Writes file-sizes.csv: the size of each module of Python's standard library, with its first and last digit."""

import csv
import sysconfig
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("stdlib"))
LEFT_OUT = {"site-packages", "dist-packages", "test", "tests", "idle_test"}

with Path(__file__).with_name("file-sizes.csv").open("w", newline="") as file:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(["module", "bytes", "first_digit", "last_digit"])
    for path in sorted(LIBRARY.rglob("*.py")):
        module, size = path.relative_to(LIBRARY), path.stat().st_size
        if size and LEFT_OUT.isdisjoint(module.parts):
            table.writerow([module.as_posix(), size, str(size)[0], size % 10])
