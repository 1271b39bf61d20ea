"""Made-up output of tools that kept no samples."""

import json
from typing import get_args

import pytest

from helpers import alone
from howsure.read import tools
from howsure.spec.keys import Format

STATISTICS = "Type,Name,Request Count,Failure Count,Median Response Time,95%\nGET,/a,9,0,10,20\nGET,/b,9,0,12,30\n"
HISTORY = "Timestamp,User Count,Type,Name,95%,Total Request Count\n1,5,,Aggregated,20,9\n2,5,,Aggregated,21,19\n"
PERCENTILES = (
    "       Value   Percentile   TotalCount 1/(1-Percentile)\n\n  0.5  0.000000  1  1.00\n  0.9  0.5  9  2.00\n"
)
TREND = {"avg": 1.5, "p(95)": 2.5}


@pytest.mark.parametrize(
    ("content", "tool", "export"),
    [
        (STATISTICS, "Locust", "Log each request"),
        ('"Method","Name","# requests","# failures","Median response time"\n"GET","/",9,0,10\n', "Locust", "Log"),
        (HISTORY, "Locust", "Log each request"),
        (HISTORY.encode("utf-16"), "Locust", "Log each request"),
        ("Type     Name     # reqs      # fails |    Avg\nGET  /  9  0(0.00%) |  3\n", "Locust", "Log each request"),
        ({"root_group": {}, "metrics": {"http_req_duration": TREND}}, "k6", "--out json="),
        (json.dumps({"metrics": {"iteration_duration": {"values": TREND}}}, indent=2), "k6", "--out json="),
        ("  HTTP\n  http_req_duration.......: avg=1.5ms min=1ms\n", "k6", "--out json="),
        ({"latencies": {"mean": 5, "99th": 9}, "requests": 9}, "vegeta", "vegeta encode"),
        ("Requests      [total, rate, throughput]  50, 10.2, 10.2\n", "vegeta", "vegeta encode"),
        (
            b"\xff\x9a\x7f\x03\x01\x01\x06Result\x01\xff\x80\0\x01\x04Code\x01\x06\0\x01\x07Latency\x01",
            "vegeta",
            "encode",
        ),
        ("#[StartTime: 1.0]\n0.127,1.007,2.769,HISTFAAAAAAAAAAAAAAAA\n", "HdrHistogram", "row for each test"),
        ([{"Task name": "a", "Latency avg (ns)": "27 ± 4.86%", "Samples": 6}], "tinybench", "bench.tasks.map"),
        ([{"Task Name": "a", "ops/sec": "3,423", "Average Time (ns)": 292.1}], "tinybench", "bench.tasks.map"),
        ("│ (index) │ Task name │ Latency avg (ns) │\n│ 0 │ 'a' │ '27 ± 4.86%' │\n", "tinybench", "bench.tasks.map"),
        ("  name    hz   min   max  mean   p75   p99\n· a  3.5  0.2  0.3  0.2  0.3  0.3\n", "Vitest", "--outputJson"),
        (PERCENTILES, "HdrHistogram", "row for each test"),
        ("Running 1s test\n  Thread Stats   Avg      Stdev     Max\n    Latency  1ms  2ms  3ms\n", "wrk", "each test"),
    ],
)
def test_the_message_names_the_tool_and_what_to_export(write, cli, content, tool, export):
    done = cli("compare", write("output", content))
    assert (done.status, tool in done.err, export in done.err) == (2, True, True), done.err


def test_a_stated_format_reads_the_table_anyway(write):
    (found,) = alone(write("stats.csv", STATISTICS), read={"format": "csv"}, measure="Median Response Time")
    assert found.effect.value == 11


def test_a_summary_for_each_test_is_a_table(write):
    lines = (json.dumps({"metrics": {"http_req_duration": {"avg": time}}}) + "\n" for time in (1, 2, 6))
    assert alone(write("tests.jsonl", "".join(lines)))[0].effect.value == 3


def test_a_spec_can_name_the_format_of_every_tool():
    histories = {"asv", "github-action-benchmark"}
    assert {tool.format for tool in tools.TOOLS} - histories <= set(get_args(Format))
