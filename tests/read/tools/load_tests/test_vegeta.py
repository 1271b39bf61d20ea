"""Small made-up files in the formats of `vegeta encode`."""

import json

import pytest

import howsure
from helpers import alone, bounds, codes, t_interval

REQUESTS = [(0, 5, 'Get "http://a/": refused, twice'), (200, 1000, ""), (302, 1200, ""), (200, 1700, "")]


def as_csv(requests, attack="", more=",GET,http://a/,QTogYg=="):
    quoted = [(code, time, '"{}"'.format(error.replace('"', '""')) if error else "") for code, time, error in requests]
    return "".join(
        f"{1700000000000000000 + seq},{code},{time},0,2,{error},aGk=,{attack},{seq}{more}\n"
        for seq, (code, time, error) in enumerate(quoted)
    )


def as_old_csv(requests, attack=""):
    return as_csv(requests, attack, more="")


def as_json_lines(requests, attack=""):
    records = (
        {"attack": attack, "seq": seq, "code": code, "latency": time, "error": error, "headers": {"A": ["b"]}}
        for seq, (code, time, error) in enumerate(requests)
    )
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


EXPORTS = pytest.mark.parametrize("export", [as_csv, as_old_csv, as_json_lines])


@EXPORTS
def test_latency_is_in_nanoseconds_without_the_failures(write, export):
    (found,) = alone(write("results", export(REQUESTS)))
    assert (found.measure, found.unit, codes(found)) == ("latency", "ns", ["failed_runs", "one_test_run"])
    assert bounds(found.effect) == t_interval([1000, 1200, 1700])


@EXPORTS
def test_attacks_are_systems_in_one_file_or_two(write, export):
    old, new = export(REQUESTS[1:], "old"), export([(200, 2000, ""), (200, 2600, "")], "new")
    for data in (write("both", old + new), {"a": write("a", old), "b": write("b", new)}):
        assert [one.effect.value for one in howsure.analyze({"design": "unpaired"}, data).findings] == [1000]


@EXPORTS
def test_fast_failures_do_not_pass(write, cli, export):
    good = [(200, 1000 + at % 7, "") for at in range(60)]
    broken = good[:30] + [(500, 10, "500 Internal Server Error")] * 30
    assert cli("compare", write("old", export(good)), write("new", export(broken)), "--no-worse-than=50%").status == 3


@EXPORTS
def test_an_attack_that_starts_late_in_a_file_is_not_pooled(write, cli, export):
    def attack(name, latency, count):
        return export([(200, latency + at % 7, "") for at in range(count)], name)

    write("old", attack("read", 1000, 5000) + attack("write", 2000, 100))
    write("new", attack("read", 800, 5000) + attack("write", 4000, 100))
    assert cli("compare", "old", "new", "--no-worse-than", "5%").status == 1
    (found,) = cli("compare", "old", "--json").json["findings"]
    assert [system["name"] for system in found["systems"]] == ["read", "write"]
