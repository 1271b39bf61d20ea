"""Catch2's XML reporter. It keeps only each benchmark's count of samples, mean and standard deviation."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from howsure.errors import refusal
from howsure.read.streams import TextFile
from howsure.read.table import Table
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder, numbered
from howsure.spec.keys import Read

NAME = "Catch2"
#: The root is Catch in version 2.
_ROOT = re.compile(r"\s*(<\?[^>]*>\s*)*<(Catch2TestRun|Catch)[\s>]")
_SCOPES = ("TestCase", "Section")
_DEEPEST = 100


class _Result(NamedTuple):
    n: int
    mean: float
    sd: float


class _Benchmark(NamedTuple):
    #: The test case, with its sections.
    test: str
    name: str
    #: None if it threw, or if a section or the test case around it failed.
    result: _Result | None


@dataclass
class _Scope:
    """A test case or a section."""

    name: str
    #: Its own, and those of the sections in it.
    benchmarks: list[_Benchmark] = field(default_factory=list)


def is_xml(head: str) -> bool:
    return _ROOT.match(head[:2000]) is not None


def read_xml(file: TextFile, settings: Read) -> Table:
    recorder = Recorder(file.source, NAME)
    recorder.declare("time", "ns", "lower")
    # A generator runs a benchmark again on another input, under the same name.
    seen: Counter[tuple[str, ...]] = Counter()
    for test, name, result in _benchmarks(file):
        labels = {"benchmark": numbered(f"{test} / {name}", seen), "test": test, "name": numbered(name, seen, test)}
        if result is None:
            recorder.add(labels, {}, passed=False)
        else:
            recorder.ran_in(1, labels)
            recorder.summarise(labels, "time", *result)
    return recorder.table(parts_of_name=("test", "name"))


def _benchmarks(file: TextFile) -> Iterator[_Benchmark]:
    """A test case's verdict comes last, so its sections' benchmarks wait for it."""
    scopes: list[_Scope] = []
    for event, element in _events(file):
        if element.tag in _SCOPES and event == "start":
            scopes.append(_Scope(element.attrib["name"]))
            if len(scopes) > _DEEPEST:
                raise ValueError
        elif element.tag in _SCOPES:
            inside = scopes.pop().benchmarks
            if not _has_passed(element):
                inside = [one._replace(result=None) for one in inside]
            if scopes:
                scopes[-1].benchmarks += inside
            else:
                yield from inside
            element.clear()
        elif element.tag == "BenchmarkResults" and event == "end":
            test = " / ".join(scope.name for scope in scopes)
            scopes[-1].benchmarks.append(_Benchmark(test, element.attrib["name"], _result(element)))


def _events(file: TextFile) -> Iterator[tuple[str, Element]]:
    from defusedxml.ElementTree import iterparse

    text = io.StringIO(file.text(LARGEST_TEXT, f"{NAME} output").lstrip())
    try:
        yield from iterparse(text, ("start", "end"), forbid_dtd=True)
    except ParseError as error:
        remedy = "It may have been cut short by a run that crashed. Run it again, with --reporter xml --out FILE."
        raise refusal("this is not valid XML.", remedy, file.source.shown, error.position[0]) from None


def _has_passed(scope: Element) -> bool:
    """The time of code that gives the wrong answer says nothing."""
    verdicts = [*scope.findall("OverallResult"), *scope.findall("OverallResults")]
    return all(one.get("success", "true") == "true" and one.get("failures", "0") == "0" for one in verdicts)


def _result(benchmark: Element) -> _Result | None:
    mean, spread = benchmark.find("mean"), benchmark.find("standardDeviation")
    if mean is None or spread is None:
        return None
    n, value = int(benchmark.attrib["samples"]), float(mean.attrib["value"])
    if n == 1 or float(mean.attrib["ci"]) == 0:
        # --benchmark-no-analysis writes a spread of 0, which means unknown. Only the mean is left.
        return _Result(1, value, 0.0)
    # Catch2 divides by n.
    return _Result(n, value, float(spread.attrib["value"]) * math.sqrt(n / (n - 1)))
