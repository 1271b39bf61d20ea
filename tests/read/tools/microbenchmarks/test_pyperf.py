"""Small made-up files in pyperf's format."""

import gzip
import json

from helpers import alone, bounds, t_interval


def test_pyperf_counts_processes(write):
    runs = [{"warmups": [[1, 99]]}, {"warmups": [[8, 50]], "values": [1, 3]}, {"values": [4, 6]}, {"values": [5, 7]}]
    document = {"version": "1.0", "metadata": {"name": "loop"}, "benchmarks": [{"runs": runs}]}
    (found,) = alone(write("p.json.gz", gzip.compress(json.dumps(document).encode())))
    assert (found.group, bounds(found.effect)) == ({"benchmark": "loop"}, t_interval([2, 5, 6]))
