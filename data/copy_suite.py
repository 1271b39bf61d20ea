"""A small benchmark suite: one way to copy three nested values, timed in this process.

python data/copy_suite.py deepcopy|pickle RESULTS.csv
"""

import copy
import csv
import pickle
import sys
import timeit
from functools import partial

WAYS = {"deepcopy": copy.deepcopy, "pickle": lambda value: pickle.loads(pickle.dumps(value))}
VALUES = {
    "records": [{"id": at, "name": f"user {at}", "tags": ["a", "b"]} for at in range(200)],
    "matrix": [[row / (column + 1) for column in range(50)] for row in range(50)],
    "words": {f"word {at}": at for at in range(1000)},
}
ITERATIONS, COPIES = 5, 10


def main() -> None:
    way, results = sys.argv[1:]
    with open(results, "w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["benchmark", "time_ms"])
        for name, value in VALUES.items():
            for seconds in timeit.repeat(partial(WAYS[way], value), repeat=ITERATIONS, number=COPIES):
                table.writerow([name, f"{seconds / COPIES * 1000:.5f}"])


if __name__ == "__main__":
    main()
