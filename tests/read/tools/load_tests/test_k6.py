"""Small made-up files in k6's formats. Expected values are worked out from the lists here."""

import gzip
import json

import pytest

from helpers import alone, codes
from howsure.read import streams

TAGS = ("expected_response", "group", "name", "scenario")
KINDS = {"http_req_failed": "rate", "dropped_iterations": "counter", "vus": "gauge"}


def request(time, name="home", worked=True, **more):
    tags = {"name": name, "expected_response": str(worked).lower(), "scenario": "main"} | more
    values = {"http_req_duration": time, "http_req_waiting": time - 1, "http_req_failed": int(not worked)}
    return [
        *((metric, value, tags) for metric, value in values.items()),
        ("iteration_duration", 99, {}),
        ("vus", 1, {}),
    ]


def as_json(points):
    lines = {}
    for at, (metric, value, tags) in enumerate(points):
        kind = {"type": KINDS.get(metric, "trend"), "contains": "default" if metric in KINDS else "time"}
        lines.setdefault(metric, {"type": "Metric", "data": kind, "metric": metric})
        lines[at] = {"metric": metric, "type": "Point", "data": {"value": value, "tags": tags or None}}
    return "".join(json.dumps(line, sort_keys=True, separators=(",", ":")) + "\n" for line in lines.values())


def as_csv(points):
    rows = [["metric_name", "timestamp", "metric_value", *TAGS, "extra_tags"]]
    for metric, value, tags in points:
        extra = "&".join(f"{tag}={text}" for tag, text in tags.items() if tag not in TAGS)
        rows.append([metric, "1700000000", f"{value:f}", *(tags.get(tag, "") for tag in TAGS), extra])
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.fixture(params=[as_json, as_csv, lambda points: gzip.compress(as_json(points).encode())])
def output(request, write):
    return lambda name, *requests: write(name, request.param([point for own in requests for point in own]))


def values(findings):
    return {(*one.group.values(), one.measure): one.effect.value for one in findings}


def test_only_the_requests_of_the_test_that_worked_are_timed(output):
    setup = request(900, group="::setup", scenario="")
    path = output("a", setup, request(10), request(2, worked=False), request(20), request(50, "Total"))
    found = alone(path)
    assert values(found) == {("home", "http_req_duration"): 15, ("Total", "http_req_duration"): 50}
    assert codes(found[0]) == ["failed_runs", "one_test_run"]


def test_the_metrics_of_one_request_share_its_row(output):
    path = output("a", request(900), request(10), request(2, worked=False), request(20), request(30))
    found = alone(path, measure=["http_req_waiting", "http_req_failed"], warmup=1)
    assert values(found) == {("home", "http_req_waiting"): 19, ("home", "http_req_failed"): 0.25}
    assert found[0].caveats[0].rows == 1


def test_urls_match_whatever_their_ids_and_their_server(cli, output):
    paths = ["/v2/users/17", "/v2/users/0b1e4c1a-7f1d-4c58-9d0e-5a4f3c2b1a09?q=1"]
    old = output("old", *(request(10 + at, f"http://old:80{path}") for at, path in enumerate(paths)))
    new = output("new", *(request(20 + at, f"https://new{path}") for at, path in enumerate(paths)))
    (found,) = cli("compare", old, new, "--json").json["findings"]
    assert (found["group"], found["effect"]["value"]) == ({"name": "/v2/users/{id}"}, 10)
    both = alone(output("both", request(1, "http://a/"), request(2, "http://b")))
    assert [one.group["name"] for one in both] == ["a/", "b/"]


def test_a_scripts_own_tag_makes_groups_in_any_block(output, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 500)
    path = output("a", *(request(time, tier="free" if time < 30 else "paid", x="1") for time in range(10, 50)))
    assert [one.effect.value for one in alone(path, for_each="tier")] == [19.5, 39.5]


@pytest.mark.parametrize("repeats", [1, 3])
def test_a_gate_does_not_pass_a_test_that_dropped_its_load(cli, output, repeats):
    for run in range(repeats):
        requests = [request(100 + run + at % 3) for at in range(30)]
        output(f"old-{run}", *requests)
        output(f"new-{run}", *requests, [("dropped_iterations", 1, {})])
    gate = ("compare", "old=old-*", "new=new-*", "--no-worse-than", "50%")
    outcome = cli(*gate)
    assert (outcome.status, "dropped 3.2%" in outcome.out) == (3, True)
    assert cli(*gate, "--failed", "skip").status == 0


@pytest.mark.parametrize(("dropping", "status"), [(11, 3), (2, 0)])
def test_a_history_does_not_pass_while_its_newest_test_drops_load(cli, write, dropping, status):
    for commit in range(12):
        points = [point for at in range(30) for point in request(100 + (at + commit) % 7)]
        write(f"v1.{commit}.json", as_json(points + [("dropped_iterations", 1, {})] * (commit == dropping)))
    outcome = cli("compare", *(f"v1.{commit}.json" for commit in range(12)), "--history", "--no-worse-than", "50%")
    assert outcome.status == status, outcome.out + outcome.err


def test_a_regression_does_not_pass_on_a_test_that_dropped_its_load(cli, write):
    points = [point for at in range(40) for point in request(100 + at % 7, size=str(1 + at % 4))]
    write("a.json", as_json([*points, ("dropped_iterations", 1, {})]))
    outcome = cli("compare", "a.json", "--against", "size", "--less-than", "50")
    assert outcome.status == 3, outcome.out + outcome.err


def test_gauges_and_empty_tests_are_refused(cli, output):
    assert "is a gauge" in cli("compare", output("a", request(1)), "--measure", "vus").err
    assert "no request" in cli("compare", output("b", [("vus", 1, {}), ("vus", 2, {})])).err


@pytest.mark.parametrize("text", [as_json, as_csv])
def test_a_cut_file_is_refused(cli, write, text):
    assert "cut short" in cli("compare", write("a", text(request(1) + request(2))[:-9])).err


def test_a_spec_that_names_the_raw_columns_reads_a_plain_table(write):
    path = write("a.csv", as_csv(request(10) + request(20)))
    assert alone(path, measure="metric_value", where={"metric_name": "http_req_waiting"})[0].effect.value == 14


def test_a_failure_that_a_spreadsheet_wrote_in_capitals_is_left_out(write):
    text = as_csv(request(10) + request(2, worked=False) + request(20)).replace("false", "FALSE")
    assert values(alone(write("a.csv", text))) == {("home", "http_req_duration"): 15}
