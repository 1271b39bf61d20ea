"""Small made-up files in JMeter's format."""

from pytest import approx

import howsure
from helpers import alone, codes


def test_jmeter_keeps_failures_out_of_the_times(write):
    path = write(
        "r.jtl",
        'timeStamp,elapsed,label,responseMessage,success\n1,100,home,OK,true\n2,5,home,"no, '
        'sorry",false\n3,120,home,OK,true\n',
    )
    assert (alone(path)[0].effect.value, codes(alone(path)[0])) == (110, ["failed_runs", "one_test_run"])
    assert alone(path, measure="success")[0].effect.value == approx(2 / 3)


def load_test(scale, has_times=True):
    """Two threads take turns. `buy` holds `cart` and `pay`, `home` redirects, and `home-7` is a request of its own."""
    lines = ["timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,IdleTime"]
    for turn in range(40):
        took = {label: time * scale.get(label, 1) + turn % 3 for label, time in TIMES.items()}
        buy, home = took["cart"] + took["pay"], took["home-0"] + took["home-1"]
        rows = [
            (0, took["cart"], "cart", "OK", 0),
            (took["cart"] + 500, took["pay"], "pay", "OK", 0),
            (0, buy, "buy", '"Number of samples in transaction : 2, number of failing samples : 0"', 500),
            (buy + 499, home, "home", "OK", 0),
            (buy + 499, took["home-0"], "home-0", "Found", 0),
            (buy + 499 + took["home-0"], took["home-1"], "home-1", "OK", 0),
            (buy + 499 + home, took["home-7"], "home-7", "OK", 0),
        ]
        for offset, elapsed, label, message, idle in rows:
            start = 1_700_000_000_000 + turn // 2 * 9000 + turn % 2 * 300 + offset if has_times else "12:00"
            lines.append(f"{start},{elapsed},{label},200,{message},Users 1-{turn % 2},true,{idle}")
    return "\n".join(lines) + "\n"


TIMES = {"cart": 10, "pay": 1000, "home-0": 100, "home-1": 200, "home-7": 300}


def test_parts_stay_out_of_the_geometric_mean_but_not_out_of_the_gate(write, cli):
    files = write("old.csv", load_test({})), write("new.csv", load_test({"cart": 3}))
    done = cli("compare", *files, "--no-worse-than", "30%", "--json")
    (geomean,) = done.json["geomeans"]
    assert [part["label"] for part in geomean["parts"]] == ["cart", "pay", "home-0", "home-1"]
    # Only `buy` changed, by 20 ms. The turns add 39 ms to each label's 40 rows.
    assert (geomean["groups"], geomean["value"]) == (3, approx((1 + 20 / (1010 + 2 * 39 / 40)) ** (1 / 3) - 1))
    assert done.status == 1
    assert "leaves out the parts of other groups" in " ".join(cli("compare", *files).out.split())


def test_parts_count_where_their_parent_does_not(write):
    files = {name: write(f"{name}.csv", load_test({})) for name in ("old", "new")}
    (geomean,) = howsure.analyze({"design": "unpaired", "where": {"label": ["cart", "pay"]}}, files).geomeans
    assert (geomean.groups, geomean.parts) == (2, ())


def test_without_start_times_any_request_may_be_in_a_transaction(write):
    files = {name: write(f"{name}.csv", load_test({}, has_times=False)) for name in ("old", "new")}
    result = howsure.analyze({"design": "unpaired"}, files)
    assert (len(result.findings), len(result.geomeans)) == (7, 0)
