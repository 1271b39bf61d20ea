"""Whole processes, side by side: howsure, the script it replaces, tea-tasting and a bare Polars group-by.

    pip install -e ".[benchmarks]"
    python benchmarks/speed.py [--only NAME...] [--repeats 3] [--folder DIR]

The data is simulated. It takes 7 GB of disk, and is kept and reused if --folder is given.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from howsure.runner.execution.commands import Command
from howsure.runner.execution.executor import Executor, processes
from howsure.runner.execution.machine import describe_machine

HOWSURE = str(Path(sys.executable).with_name("howsure"))
CHUNK = 2_000_000
SPEC = "design: {design}\ndata: {data}\nmeasure: x\ncompare_by: system\nbaseline: old\n"

IMPORTS = "import sys, pandas as pd; from scipy import stats\n"
UNPAIRED = """
d = pd.read_csv(sys.argv[1], usecols=['system', 'x'])
print(stats.ttest_ind(d.x[d.system == 'new'], d.x[d.system == 'old'], equal_var=False))
"""
SUITE = """
for name, d in pd.read_csv(sys.argv[1], usecols=['bench', 'system', 'x']).groupby('bench'):
    print(name, stats.ttest_ind(d.x[d.system == 'new'], d.x[d.system == 'old'], equal_var=False))
"""
PAIRED = """
d = pd.read_csv(sys.argv[1], usecols=['id', 'system', 'x'])
d = d[d.system == 'old'].merge(d[d.system == 'new'], on='id')
print(stats.ttest_rel(d.x_y, d.x_x))
"""
TEA_TASTING = """
import sys, polars as pl, tea_tasting as tt
print(tt.Experiment(x=tt.Mean('x'), variant='system').analyze(pl.scan_csv(sys.argv[1]), control='old'))
"""
#: By the kind of work: howsure's key, and tea-tasting's metric.
METRICS = {"ratio": ("per", "RatioOfMeans('x', 'bench')"), "covariate": ("covariate", "Mean('x', 'bench')")}
POLARS = """
import sys, polars as pl
x = pl.col('x')
moments = pl.len(), x.mean().alias('mean'), x.var().alias('variance')
print(pl.scan_csv(sys.argv[1]).group_by(sys.argv[2:]).agg(*moments).collect(engine='streaming'))
"""


def chunks(name: str, rows: int) -> Iterator[pl.DataFrame]:
    random = np.random.default_rng(0)
    order = random.permutation(rows) if name == "pairs" else None
    for start in range(0, rows, CHUNK):
        index = np.arange(start, min(start + CHUNK, rows))
        index = index if order is None else order[index]
        is_new = index % 2 == 1 if name in ("small", "suite", "pairs") else random.random(len(index)) < 0.5
        yield pl.DataFrame(
            {
                "id": index // 2 if name == "pairs" else index,
                "system": np.where(is_new, "new", "old"),
                "bench": index // 20 if name == "suite" else random.integers(1000, size=len(index)),
                "x": (random.normal(100, 10, len(index)) + 0.1 * is_new).round(6),
            }
        )


def prepare(folder: Path, name: str, rows: int) -> None:
    data = folder / f"{name}.csv"
    if not data.exists():
        with data.with_suffix(".part").open("wb") as stream:
            for at, chunk in enumerate(chunks(name, rows)):
                chunk.write_csv(stream, include_header=at == 0)
        data.with_suffix(".part").rename(data)
    extra = {"suite": "for_each: bench\n", "pairs": "pair_by: id\n"}.get(name, "")
    design = "paired" if name == "pairs" else "unpaired"
    spec = SPEC.format(design=design, data=data.name) + extra
    if name in METRICS:
        spec = spec.replace("measure: x", f"measure: {{column: x, {METRICS[name][0]}: bench}}")
    (folder / f"{name}.yaml").write_text(spec)


def contenders(name: str, folder: Path, executor: Executor) -> dict[str, tuple[str, ...]]:
    def python(code: str, *arguments: str) -> tuple[str, ...]:
        return sys.executable, "-c", code, f"{'small' if name == 'build' else name}.csv", *arguments

    ours = (HOWSURE, "analyze", f"{name}.yaml")
    if name == "build":
        (folder / "specs").mkdir(exist_ok=True)
        for number in range(50):
            (folder / "specs" / f"{number}.yaml").write_text(SPEC.format(design="unpaired", data="../small.csv"))
        executor.run(Command((HOWSURE, "build")), None)
        return {"howsure": (HOWSURE, "build"), "script": python(IMPORTS + UNPAIRED)}
    if name == "suite":
        return {"howsure": ours, "script": python(IMPORTS + SUITE), "Polars": python(POLARS, "bench", "system")}
    if name in METRICS:
        return {"howsure": ours, "tea-tasting": python(TEA_TASTING.replace("Mean('x')", METRICS[name][1]))}
    if name == "pairs":
        return {"howsure": ours, "script": python(IMPORTS + PAIRED)}
    # At 200 million rows the script would need about 10 GB.
    others = {} if name == "huge" else {"script": python(IMPORTS + UNPAIRED), "tea-tasting": python(TEA_TASTING)}
    return {"howsure": ours, **others, "Polars": python(POLARS, "system")}


WORK = {
    "small": ("`analyze`, 20 rows", 20),
    "build": ("`build`, 50 specs up to date", 20),
    "suite": ("`analyze`, 2,000 benchmarks × 10 runs × 2 systems", 40_000),
    "large": ("`analyze`, 20 million rows", 20_000_000),
    "huge": ("`analyze`, 200 million rows", 200_000_000),
    "pairs": ("`analyze`, 10 million shuffled pairs", 20_000_000),
    "ratio": ("`analyze` with `per`, 10 million rows", 10_000_000),
    "covariate": ("`analyze` with `covariate`, 10 million rows", 10_000_000),
}


def measure(name: str, folder: Path, repeats: int) -> dict[str, tuple[float, float]]:
    """The median seconds and the largest peak in MB. Contenders take turns, after one unrecorded round."""
    prepare(folder, "small" if name == "build" else name, WORK[name][1])
    with processes(folder) as executor:
        commands = contenders(name, folder, executor)
        rounds = [
            {who: executor.run(Command(words), None) for who, words in commands.items()} for _ in range(repeats + 1)
        ]
    if failed := next((run for runs in rounds for run in runs.values() if run.status), None):
        sys.exit(failed.errors)
    return {
        who: (
            statistics.median(runs[who].wall for runs in rounds[1:]),
            max(runs[who].peak_memory for runs in rounds) / 1e6,
        )
        for who in commands
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    names, ours = ["howsure", "script", "tea-tasting", "Polars"], {}
    print(*describe_machine().values(), sep=", ", end="\n\n")
    print(f"| work | {' | '.join(names)} | ratio |\n|:--|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.only:
            found = measure(name, folder, options.repeats)
            ours[name] = found["howsure"][0]
            rival = next((who for who in ("script", "tea-tasting") if who in found), None)
            ratio = f"{ours[name] / found[rival][0]:.2f}× {rival.replace('script', 'the script')}" if rival else ""
            if name == "huge" and "large" in ours:
                ratio = f"{ours[name] / ours['large']:.1f}× 20 million"
            cells = [f"{found[who][0]:.2f} s, {found[who][1]:,.0f} MB" if who in found else "" for who in names]
            print(f"| {WORK[name][0]} | {' | '.join(cells)} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
