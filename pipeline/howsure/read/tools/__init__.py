"""The output of benchmark tools, recognised by its content.

Each tool has one file in a folder here, and a row in `TOOLS`. The row lists the forms that its output takes: JSON,
text, JSON Lines, a stream too large to keep whole, or a bundle of several files. Each form but the last has a function
that recognises it and one that reads it.

A reader returns a `Table` with a `Convention`, which gives the spec keys that the format implies. Most readers build
both with a `Recorder`; `microbenchmarks/pyperf.py` is the shortest example.

Readers take their tool's layout for granted. A missing key or a wrong type simply raises, and `expecting` turns that
into an error that names the tool and the file.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from howsure.errors import Advice, Setting, refusal
from howsure.read.histories import action_benchmark, asv
from howsure.read.streams import Members, TextFile
from howsure.read.table import Source, Table
from howsure.read.tools.evaluations import inspect_ai, lm_eval
from howsure.read.tools.load_tests import jmeter, k6, locust, vegeta
from howsure.read.tools.microbenchmarks import (
    benchmark_dotnet,
    catch2,
    criterion,
    go,
    google_benchmark,
    hyperfine,
    jmh,
    pyperf,
    pytest_benchmark,
    tinybench,
    vitest,
)
from howsure.spec.keys import Read

LARGEST_JSON = 128 << 20
#: Each costs up to a hundred bytes once parsed, however few it takes in the file.
MOST_JSON_CONTAINERS = 2_000_000


class FromJson(NamedTuple):
    """Both functions are given the parsed document."""

    recognises: Callable[[Any], bool]
    read: Callable[[Source, Any], Table]


class FromText(NamedTuple):
    """It is recognised by the file's head."""

    recognises: Callable[[str], bool]
    read: Callable[[TextFile, Read], Table]


class FromStream(NamedTuple):
    """Like `FromText`, for files too large to keep whole. Both functions are also given the columns that are wanted."""

    recognises: Callable[[str, Sequence[str]], bool]
    read: Callable[[TextFile, Read, Sequence[str]], Table]


class Tool(NamedTuple):
    name: str
    #: Its value for `read: {format: ...}`.
    format: str
    json: FromJson | None = None
    text: FromText | None = None
    json_lines: FromText | None = None
    #: `files/bundles.py` recognises a bundle, and says which files it has.
    bundle: Callable[[Members], Table] | None = None
    stream: FromStream | None = None
    #: Its samples repeat one piece of work, so `howsure run` may count a process by their median. A load test's are
    #: unlike requests, whose tail is the point.
    is_repeated_work: bool = False


#: The first that recognises a file reads it.
TOOLS = (
    Tool(
        "hyperfine",
        "hyperfine",
        FromJson(hyperfine.is_json, hyperfine.read_json),
        is_repeated_work=True,
    ),
    Tool("JMH", "jmh", FromJson(jmh.is_json, jmh.read_json), FromText(jmh.is_csv, jmh.read_csv), is_repeated_work=True),
    Tool(
        "pytest-benchmark",
        "pytest-benchmark",
        FromJson(pytest_benchmark.is_json, pytest_benchmark.read_json),
        is_repeated_work=True,
    ),
    Tool("pyperf", "pyperf", FromJson(pyperf.is_json, pyperf.read_json), is_repeated_work=True),
    Tool(
        "Google Benchmark",
        "google-benchmark",
        FromJson(google_benchmark.is_json, google_benchmark.read_json),
        FromText(google_benchmark.is_csv, google_benchmark.read_csv),
        is_repeated_work=True,
    ),
    Tool(
        "criterion",
        "criterion",
        FromJson(criterion.is_json, criterion.read_json),
        FromText(criterion.is_csv, criterion.read_csv),
        bundle=criterion.read_bundle,
        is_repeated_work=True,
    ),
    Tool(
        benchmark_dotnet.NAME,
        "benchmarkdotnet",
        FromJson(benchmark_dotnet.is_json, benchmark_dotnet.read_json),
        FromText(benchmark_dotnet.is_csv, benchmark_dotnet.read_csv),
        is_repeated_work=True,
    ),
    Tool(catch2.NAME, "catch2", text=FromText(catch2.is_xml, catch2.read_xml)),
    Tool(vitest.NAME, "vitest", FromJson(vitest.is_json, vitest.read_json), is_repeated_work=True),
    Tool(tinybench.NAME, "tinybench", FromJson(tinybench.is_json, tinybench.read_json), is_repeated_work=True),
    Tool("Locust", "locust", text=FromText(locust.is_csv, locust.read_csv)),
    Tool(
        "vegeta",
        "vegeta",
        text=FromText(vegeta.is_csv, vegeta.read_csv),
        json_lines=FromText(vegeta.is_json_lines, vegeta.read_json_lines),
    ),
    Tool("JMeter", "jmeter", text=FromText(jmeter.is_csv, jmeter.read_csv)),
    Tool("k6", "k6", stream=FromStream(k6.is_points, k6.read_points)),
    Tool(
        lm_eval.NAME,
        "lm-eval",
        FromJson(lm_eval.is_json, lm_eval.read_json),
        stream=FromStream(lm_eval.is_samples, lm_eval.read_samples),
    ),
    Tool(inspect_ai.NAME, "inspect", FromJson(inspect_ai.is_json, inspect_ai.read_json)),
    Tool("Go", "go", text=FromText(go.is_text, go.read_text), is_repeated_work=True),
    Tool(action_benchmark.NAME, action_benchmark.NAME, FromJson(action_benchmark.is_json, action_benchmark.read_json)),
    Tool(asv.NAME, asv.NAME, FromJson(asv.is_json, asv.refuse_file), bundle=asv.read_bundle),
)
NAMES = f"{', '.join(tool.name for tool in TOOLS[:-1])} and {TOOLS[-1].name}"


def load_json(file: TextFile) -> Any:
    text = file.text(LARGEST_JSON, "JSON")
    if prefix := action_benchmark.PREFIX.match(text):
        text = text[prefix.end() :].rstrip().removesuffix(";")
    if text.count("[") + text.count("{") > MOST_JSON_CONTAINERS:
        cause = f"the JSON has over {MOST_JSON_CONTAINERS:,} lists and objects."
        raise refusal(cause, "Split it, or export it as CSV or JSON Lines.", file.source.shown)
    try:
        return json.loads(text)
    except RecursionError:
        raise refusal(
            "the JSON is nested too deeply.", "Give a benchmark tool's own output.", file.source.shown
        ) from None
    except ValueError as error:
        cause = f"this is not valid JSON ({getattr(error, 'msg', 'a number is too long')})."
        remedy = "It may have been cut short by a run that did not finish; export it again."
        raise refusal(cause, remedy, file.source.shown, getattr(error, "lineno", None)) from None


def read_json(file: TextFile, settings: Read, document: Any) -> Table | None:
    """None if no tool wrote the file."""
    for tool in TOOLS:
        with expecting(tool.name, file.source):
            if tool.json and _is_chosen(tool, settings, tool.json.recognises(document)):
                return tool.json.read(file.source, document)
    _refuse_format(file, settings)
    return None


def read_text(file: TextFile, settings: Read) -> Table | None:
    """None if no tool wrote the file."""
    for tool in TOOLS:
        with expecting(tool.name, file.source):
            if tool.text and _is_chosen(tool, settings, tool.text.recognises(file.head)):
                return tool.text.read(file, settings)
    _refuse_format(file, settings)
    return None


def read_json_lines(file: TextFile, settings: Read) -> Table | None:
    """None if no tool wrote the file."""
    for tool in TOOLS:
        with expecting(tool.name, file.source):
            if tool.json_lines and settings.format in (None, tool.format) and tool.json_lines.recognises(file.head):
                return tool.json_lines.read(file, settings)
    return None


def read_bundle(name: str, members: Members) -> Table:
    readers = {tool.name: tool.bundle for tool in TOOLS if tool.bundle}
    with expecting(name, members.source):
        return readers[name](members)


def format_of(name: str) -> str:
    return next(tool.format for tool in TOOLS if tool.name == name)


def is_repeated_work(name: str) -> bool:
    return any(tool.is_repeated_work for tool in TOOLS if tool.name == name)


def read_stream(file: TextFile, settings: Read, wanted: Sequence[str]) -> Table | None:
    """None if no tool wrote the file."""
    for tool in TOOLS:
        with expecting(tool.name, file.source):
            if tool.stream and settings.format in (None, tool.format) and tool.stream.recognises(file.head, wanted):
                return tool.stream.read(file, settings, wanted)
    return None


@contextmanager
def expecting(tool: str, source: Source) -> Iterator[None]:
    """A reader takes its tool's layout for granted. This words the error where a file departs from it."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, StopIteration) as error:
        lacks = f"has no {error}" if isinstance(error, KeyError) else "has an entry of the wrong shape"
        remedy = "Export it again from the tool, and do not edit it."
        raise refusal(f"this looks like {tool} output, but it {lacks}.", remedy, source.shown) from None


def _is_chosen(tool: Tool, settings: Read, is_recognised: bool) -> bool:
    return settings.format == tool.format if settings.format else is_recognised


def _refuse_format(file: TextFile, settings: Read) -> None:
    if settings.format:
        removal = Advice("Remove ", Setting("read", format="..."), ".")
        raise refusal(f"this is not {settings.format} output.", removal, file.source.shown)
