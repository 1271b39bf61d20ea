"""Times one of two sorts, written in Python, on n random numbers: `python sorts.py merge 100`."""

import json
import random
import sys
import time


def insertion(values):
    values = list(values)
    for end, value in enumerate(values):
        at = end
        while at and values[at - 1] > value:
            values[at] = values[at - 1]
            at -= 1
        values[at] = value
    return values


def merge(values):
    if len(values) < 2:
        return values
    left, right, merged = merge(values[::2]), merge(values[1::2]), []
    while left and right:
        merged.append(left.pop() if left[-1] > right[-1] else right.pop())
    return left + right + merged[::-1]


sort, n = {"insertion": insertion, "merge": merge}[sys.argv[1]], int(sys.argv[2])
inputs = [[random.random() for _ in range(n)] for _ in range(4096 // n)]
started = time.process_time()
for numbers in inputs:
    sort(numbers)
print(json.dumps({"sort_us": round(1e6 * (time.process_time() - started) / len(inputs), 2)}))
