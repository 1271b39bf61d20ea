"""howsure beside the script that it replaces, for every format, statistic, question and command.

    pip install -e ".[dev,benchmarks]"
    python benchmarks/speed.py [--only NAME...] [--repeats 3] [--folder DIR]
    python benchmarks/speed.py --only huge          # 200 million rows, on 6 GB of disk
    python benchmarks/speed.py --folder DIR --show  # what earlier runs saved there

Each workload runs at its usual size and at ten times that, on simulated data. A time is that of a whole process,
except through `dataframe`, which times a second call on a DataFrame that is already in memory.
The exit status is 1 if a command failed, or if howsure's estimates differ from its rival's.
"""

import argparse
import compileall
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import howsure
from howsure.runner.storage.record import describe_machine
from matrix import results
from matrix.results import Cell
from matrix.routes import ROUTES, Route, routes_of
from matrix.running import Settings, measure
from matrix.table import table
from matrix.workloads import BY_NAME, FAMILIES, REPRESENTATIVE, USUAL
from matrix.workloads.workload import Workload

SCALES = {"usual": [1], "tenfold": [10], "both": [1, 10]}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--only", nargs="+", choices=[*FAMILIES, *BY_NAME], metavar="NAME", help="of: %(choices)s")
    add("--through", nargs="+", choices=[*ROUTES, "all"], help=f"default: analyze, and all for {REPRESENTATIVE}")
    add("--sizes", choices=SCALES, default="both")
    add("--repeats", type=int, default=1, help="turns to take the median of; default: 1")
    add("--folder", type=Path, help="keeps the inputs for reuse, and the results")
    add("--results", type=Path, help="where timings are added; default: results.jsonl in the folder")
    add("--seed", type=int, default=0, help="another seed gives other inputs")
    add("--cpu", action="store_true", help="CPU time in place of wall time")
    add("--rival-python", default=sys.executable, help="the Python that runs the rivals; default: this one")
    add("--show", action="store_true", help="runs nothing, and prints the saved results")
    add("--worst-first", action="store_true", help="orders the table by ratio")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not shutil.which(options.rival_python):
        parser.error(f"--rival-python: there is no program {options.rival_python}")
    return options


def chosen_workloads(names: list[str] | None) -> list[Workload]:
    if not names:
        return USUAL
    return [workload for name in names for workload in FAMILIES.get(name) or [BY_NAME[name]]]


def chosen_routes(workload: Workload, names: list[str] | None) -> dict[str, Route]:
    names = names or (["all"] if workload.name in REPRESENTATIVE else ["analyze"])
    return {name: route for name, route in routes_of(workload).items() if name in names or "all" in names}


def run(options: argparse.Namespace, folder: Path, saved: Path) -> Iterator[Cell]:
    # An installed package has its bytecode, as the rivals' libraries do.
    compileall.compile_dir(Path(howsure.__file__).parent, quiet=1)
    rival_python = str(Path(shutil.which(options.rival_python)).absolute())
    settings = Settings(folder, options.seed, options.repeats, "cpu" if options.cpu else "wall", rival_python)
    for workload in chosen_workloads(options.only):
        for scale in SCALES[options.sizes]:
            for cell in measure(workload, scale, chosen_routes(workload, options.through), settings):
                results.save(saved, cell)
                outcome = cell.failure or f"{cell.seconds:.2f} s"
                print(f"{cell.workload}, {cell.route}, {scale}×: {outcome}", file=sys.stderr)
                yield cell


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        saved = options.results or folder / "results.jsonl"
        if not options.show:
            print(*describe_machine().values(), sep=", ", end="\n\n")
            cells = list(run(options, folder, saved))
        elif saved.exists():
            print(table(results.load(saved), options.worst_first))
            return
        else:
            sys.exit("There are no saved results. Give the --folder or the --results of an earlier run.")
    print(table(cells, options.worst_first))
    sys.exit(1 if any(cell.failure for cell in cells) else 0)


if __name__ == "__main__":
    main()
