"""How often `howsure bench` fails a change while another process loads the machine on and off.

python benchmarks/gate.py [--trials 20] [--budget 4] [--slowdown 0]

Both commands hash a file. With no slowdown the two files are the same size, so every refutation is a false alarm.
"""

import argparse
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scipy import stats

FILE_SIZE = 8_000_000
MARGIN = 0.05
#: The load is on, and then off, for a random time in this range of seconds.
SPELL = (0.2, 1.5)
#: For starting up, and for the blocks that a trial takes past its budget.
SPARE_SECONDS = 10


class Trial(NamedTuple):
    verdict: str
    status: int
    seconds: float
    #: Whether a t test on the same machine's runs, taken one command after the other, refutes the claim.
    is_refuted_back_to_back: bool


def load_on_and_off(seed: int, seconds: float) -> None:
    """Processes that share a seed are busy at the same moments."""
    spells, end = random.Random(seed), time.monotonic() + seconds
    while time.monotonic() < end:
        busy_until = time.monotonic() + spells.uniform(*SPELL)
        while time.monotonic() < busy_until:
            pass
        time.sleep(spells.uniform(*SPELL))


@contextmanager
def loaded_machine(seed: int, seconds: float) -> Iterator[None]:
    loaders = [
        multiprocessing.Process(target=load_on_and_off, args=(seed, seconds), daemon=True)
        for _ in range(os.cpu_count() or 1)
    ]
    for loader in loaders:
        loader.start()
    try:
        yield
    finally:
        for loader in loaders:
            loader.terminate()
            loader.join()


def times_of(file: str, folder: Path, runs: int = 30) -> list[float]:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run(["md5sum", file], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return times


def is_refuted_back_to_back(folder: Path) -> bool:
    limits = [seconds * (1 + MARGIN) for seconds in times_of("old", folder)]
    return bool(stats.ttest_ind(times_of("new", folder), limits, equal_var=False, alternative="greater").pvalue < 0.05)


def trial(seed: int, budget: float, folder: Path) -> Trial:
    flags = [f"--no-worse-than={MARGIN:.0%}", f"--budget={budget}s", f"--seed={seed}", "--json"]
    words = [sys.executable, "-m", "howsure", "bench", "old=md5sum old", "new=md5sum new", *flags]
    with loaded_machine(seed, budget + SPARE_SECONDS):
        started = time.monotonic()
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - started
        if not done.stdout:
            sys.exit(done.stderr)
        return Trial(json.loads(done.stdout)["verdict"], done.returncode, seconds, is_refuted_back_to_back(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--budget", type=float, default=4, help="seconds for each trial")
    parser.add_argument("--slowdown", type=float, default=0, help="how much larger the new file is, in percent")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "old").write_bytes(bytes(FILE_SIZE))
        (folder / "new").write_bytes(bytes(round(FILE_SIZE * (1 + options.slowdown / 100))))
        trials = [trial(seed, options.budget, folder) for seed in range(options.trials)]
    verdicts, statuses = Counter(one.verdict for one in trials), Counter(one.status for one in trials)
    print(f"{len(trials)} trials, with {options.slowdown:g}% more work")
    print("bench:", ", ".join(f"{verdicts[one]} {one}" for one in ("refuted", "inconclusive", "supported")))
    print("exit status:", ", ".join(f"{status} in {count}" for status, count in sorted(statuses.items())))
    print(f"median time: {statistics.median(one.seconds for one in trials):.1f} s")
    print(f"a t test on runs taken back to back: {sum(one.is_refuted_back_to_back for one in trials)} refuted")
    if not options.slowdown and verdicts["refuted"] > len(trials) / 20:
        sys.exit("more than 1 in 20 are false alarms")


if __name__ == "__main__":
    main()
