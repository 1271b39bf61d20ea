"""Small made-up files in each tool's format."""

import pytest


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("# example.com/codec\n./a.go:3:1: syntax error\nFAIL\texample.com/codec [build failed]\n", "build failed"),
        ("goos: linux\nPASS\nok  \texample.com/codec\t0.1s\n", "no results"),
        ("BenchmarkA-8 100 50 ns/op\nBenchmarkA-8 100 54 ns", "cut short"),
        ('{"results": [{"command": "a", "times": [1, 2', "not valid JSON"),
        ({"results": [{"command": "a"}]}, "has no 'times'"),
        ({"results": [{"command": "a", "times": ["fast"]}]}, "wrong shape"),
        ({"results": [{"command": "a", "times": [1], "exit_codes": [None]}]}, "every run failed"),
        ({"name": "package", "version": "1"}, "no measurements that howsure knows"),
        ('<?xml version="1.0"?>\n<testResults/>', "XML"),
        ("cc -O2 main.c\nmain.c:3:1: error: expected ';'\nmake: *** [all] Error 1\n", "bad.txt"),
    ],
)
def test_output_that_cannot_be_used_exits_2(write, cli, content, words):
    done = cli("compare", write("bad.txt", content))
    assert (done.status, done.out) == (2, "")
    assert words in done.err
