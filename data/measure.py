"""Takes the example measurements again: python data/measure.py [zlib | startup | sleep | idioms]..."""

import csv
import random
import subprocess
import sys
import sysconfig
import time
import timeit
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

Row = Sequence[object]
SETUP = "import collections, heapq, itertools; N = list(range(2000)); W = [str(n % 97) for n in N]; L = [N[:20]] * 100"
#: Each task as a plain loop, and as the idiom that is usually recommended.
IDIOMS = {
    "sum": ("t = 0\nfor n in N: t += n", "sum(N)"),
    "squares": ("r = []\nfor n in N: r.append(n * n)", "[n * n for n in N]"),
    "join": ("s = ''\nfor w in W: s += w", "''.join(W)"),
    "count": ("c = {}\nfor w in W: c[w] = c.get(w, 0) + 1", "collections.Counter(W)"),
    "flatten": ("r = []\nfor part in L: r += part", "list(itertools.chain.from_iterable(L))"),
    "search": ("for n in N:\n if n < 0: break", "any(n < 0 for n in N)"),
    "index": ("d = {}\nfor n in N: d[n] = n", "{n: n for n in N}"),
    "even total": ("t = 0\nfor n in N:\n if n % 2 == 0: t += n", "sum(n for n in N if n % 2 == 0)"),
}


def zlib_levels(order: random.Random) -> Iterator[Row]:
    yield "file", "level", "time_ms", "size_bytes"
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for path in order.sample([path for path in modules if 20_000 < path.stat().st_size < 80_000], 30):
        content = path.read_bytes()
        for level in order.sample([6, 1], 2):
            started = time.perf_counter()
            sizes = [len(zlib.compress(content, level)) for _ in range(20)]
            yield path.name, f"level {level}", f"{(time.perf_counter() - started) / 20 * 1e3:.4f}", sizes[0]


def startup(order: random.Random) -> Iterator[Row]:
    yield "flags", "time_ms"
    for flags in order.sample(["default", "isolated"] * 25, 50):
        started = time.perf_counter()
        subprocess.run([sys.executable, *["-I"] * (flags == "isolated"), "-c", "pass"], check=True)
        yield flags, f"{(time.perf_counter() - started) * 1e3:.3f}"


def sleep(order: random.Random) -> Iterator[Row]:
    yield "late_us", "on_time"
    for _ in range(2000):
        started = time.perf_counter()
        time.sleep(0.001)
        late = (time.perf_counter() - started - 0.001) * 1e6
        yield f"{late:.1f}", str(late < 150).lower()


def idioms(order: random.Random) -> Iterator[Row]:
    yield "task", "style", "process", "time_us"
    jobs = [(task, style) for task in IDIOMS for style in ("loop", "idiom")]
    for process in range(1, 11):
        for task, style in jobs if process == 1 else order.sample(jobs, len(jobs)):
            times = subprocess.check_output([sys.executable, __file__, "--time", task, style], text=True).split()
            yield from ((task, style, process, taken) for taken in times)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--time"]:
        times = timeit.repeat(IDIOMS[arguments[1]][arguments[2] == "idiom"], SETUP, number=50, repeat=12)
        print(*(f"{taken / 50 * 1e6:.2f}" for taken in times))
        return
    studies = {"zlib": zlib_levels, "startup": startup, "sleep": sleep, "idioms": idioms}
    for name in arguments or studies:
        rows = list(studies[name](random.Random(0)))
        with Path(__file__).with_name(f"{name}.csv").open("w", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(sys.argv[1:])
