"""`howsure run` and `hyperfine -N` on the same commands, taking turns.

python benchmarks/timing.py [--rounds 5]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

HOWSURE = Path(sys.executable).with_name("howsure")
RUNS = 40


def by_howsure(command: str, folder: Path) -> pd.DataFrame:
    (folder / "runs.csv").unlink(missing_ok=True)
    spec = {"design": "single", "data": "runs.csv", "run": {"commands": {"it": command}, "warmup": 3, "budget": RUNS}}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    subprocess.run([HOWSURE, "run", "spec.yaml"], cwd=folder, check=True, capture_output=True)
    return pd.read_csv(folder / "runs.csv")


def by_hyperfine(command: str, folder: Path) -> list[float]:
    words = ["hyperfine", "-N", "--warmup=3", f"--runs={RUNS}", "--export-json=runs.json", command]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return json.loads((folder / "runs.json").read_text())["results"][0]["times"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    print("| command | howsure | hyperfine -N | difference | peak memory |\n|:--|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for command in ("sleep 0.005", "sleep 0.05", "dd if=/dev/zero of=/dev/null bs=100M count=1"):
            turns = [(by_howsure(command, Path(scratch)), by_hyperfine(command, Path(scratch))) for _ in range(rounds)]
            rows = pd.concat(frame for frame, _ in turns)
            ours, theirs = 1e3 * rows.wall_s.mean(), 1e3 * statistics.mean(time for _, times in turns for time in times)
            print(
                f"| `{command}` | {ours:.2f} ms | {theirs:.2f} ms | {ours - theirs:+.2f} ms | "
                f"{rows.peak_memory_bytes.max() / 2**20:.1f} MiB |"
            )


if __name__ == "__main__":
    main()
