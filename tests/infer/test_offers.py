import shlex
from itertools import product

import numpy as np
import pytest

from helpers import TIMES


def measured(header, *levels, repeats=4):
    generator = np.random.default_rng(0)
    rows = [f"{','.join(map(str, row))},{generator.normal(50, 2):.2f}" for row in [*product(*levels)] * repeats]
    return "\n".join([header, *rows])


def scan(sizes):
    results = [{"command": f"sort {n}", "times": [n, n * 1.1, n * 0.95], "parameters": {"n": str(n)}} for n in sizes]
    return {"results": [result | {"mean": 1, "exit_codes": [0] * 3} for result in results]}


FILES = {
    "three systems": ("ranking", "--rank", measured("system,time_ms", "abc")),
    "scores": ("ranking", "--rank", measured("model,accuracy", "abc")),
    "a column each": ("ranking", "--rank", "a,b,c\n1.1,2.2,3.3\n1.3,2.1,3.1\n1.2,2.4,3.5\n"),
    "a tool's scan": ("regression", "--against n", scan([1, 2, 4, 8])),
    "crossed": ("factorial", "--factor threads", measured("system,threads,time_ms", "ab", (1, 8))),
    "crossed, unclear": ("factorial", "--factor colour --factor shape", measured("colour,shape,time", "xy", "pq")),
    "coded levels": ("factorial", "--factor A --factor B", measured("A,B,y", (-1, 1), (-1, 1))),
    "a setting": ("regression", "--against threads", measured("threads,time_ms", (1, 2, 4, 8))),
    "no replicates": ("regression", "--against n", measured("n,time_ms", (10, 20, 40, 80, 160), repeats=1)),
    "throws": ("categories", "--expected equal", "\n".join(["face", *"1234561265" * 2])),
    "a tally": ("categories", "--expected equal", "colour,count\nred,30\nblue,9\ngreen,14\npink,3\n"),
}


@pytest.mark.parametrize(("question", "flags", "content"), FILES.values(), ids=FILES)
def test_the_offered_line_works_when_pasted(cli, write, question, flags, content):
    path = write("my data.csv" if isinstance(content, str) else "my data.json", content)
    plain = cli("compare", path)
    assert flags in " ".join((plain.out + plain.err).split())
    started = cli("init", path)
    (line,) = [line for line in (started.out + started.err).splitlines() if f"my-data-{question}.yaml" in line]
    assert cli(*shlex.split(line)[1:]).status == 0
    assert cli("analyze", f"specs/my-data-{question}.yaml", "--json").json["question"].startswith(question[:4])


def test_a_lone_column_of_words_starts_as_categories(cli, write):
    path = write("d.csv", "colour\n" + "red\nlight blue\ngreen\nred\n" * 5)
    assert "--expected equal" in cli("compare", path).err
    assert "assumed expected: equal" in cli("init", path).out
    assert cli("analyze", "specs/Shares-in-d.yaml", "--json").json["models"][0]["n"] == 20


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (TIMES, ()),
        ("time_ms\n" + "3\n4\n5\n" * 5, ()),
        ("passed\n" + "yes\nno\n" * 5, ()),
        (measured("system,time_ms", "abc"), ("--baseline", "a")),
    ],
    ids=["two systems", "rounded times", "outcomes", "a chosen baseline"],
)
def test_nothing_is_offered_where_nothing_else_fits(cli, write, content, flags):
    done = cli("compare", write("d.csv", content), *flags)
    assert (done.status, "not asked" in done.out) == (0, False)
