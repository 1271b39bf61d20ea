"""Benchmark tools' output, recognised by its content. Each tool has one file here."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from howsure.errors import Advice, Setting, refusal
from howsure.read.histories import action_benchmark, asv
from howsure.read.streams import TextFile
from howsure.read.table import Source, Table
from howsure.read.tools import go, google_benchmark, hyperfine, jmeter, jmh, pyperf, pytest_benchmark
from howsure.spec.models import Read

NAMES = "hyperfine, Go, JMH, Google Benchmark, pytest-benchmark, pyperf and JMeter"
LARGEST_JSON = 128 << 20
#: Each costs up to a hundred bytes once parsed, however few it takes in the file.
MOST_JSON_CONTAINERS = 2_000_000

#: By format: how to recognise it, and how to read it.
_Readers = Mapping[str, tuple[Callable[[Any], bool], Callable[[Any, Any], Table]]]

_JSON_READERS: _Readers = {
    "hyperfine": (hyperfine.is_json, hyperfine.read_json),
    "jmh": (jmh.is_json, jmh.read_json),
    "pytest-benchmark": (pytest_benchmark.is_json, pytest_benchmark.read_json),
    "pyperf": (pyperf.is_json, pyperf.read_json),
    "google-benchmark": (google_benchmark.is_json, google_benchmark.read_json),
    action_benchmark.NAME: (action_benchmark.is_json, action_benchmark.read_json),
    asv.NAME: (asv.is_json, asv.refuse_file),
}
_TEXT_READERS: _Readers = {
    "hyperfine": (hyperfine.is_csv, hyperfine.refuse_csv),
    "jmh": (jmh.is_csv, jmh.read_csv),
    "google-benchmark": (google_benchmark.is_csv, google_benchmark.read_csv),
    "jmeter": (jmeter.is_csv, jmeter.read_csv),
    "go": (go.is_text, go.read_text),
}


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
    return _read(_JSON_READERS, document, (file.source, document), file, settings)


def read_text(file: TextFile, settings: Read) -> Table | None:
    """None if no tool wrote the file."""
    return _read(_TEXT_READERS, file.head, (file, settings), file, settings)


@contextmanager
def expecting(tool: str, source: Source) -> Iterator[None]:
    """A reader takes its tool's layout for granted. This words the error where a file departs from it."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, StopIteration) as error:
        lacks = f"has no {error}" if isinstance(error, KeyError) else "has an entry of the wrong shape"
        remedy = "Export it again from the tool, and do not edit it."
        raise refusal(f"this looks like {tool} output, but it {lacks}.", remedy, source.shown) from None


def _read(readers: _Readers, content: Any, arguments: tuple[Any, Any], file: TextFile, settings: Read) -> Table | None:
    for name, (is_its, read) in readers.items():
        with expecting(name, file.source):
            if settings.format == name or (settings.format is None and is_its(content)):
                return read(*arguments)
    if settings.format:
        removal = Advice("Remove ", Setting("read", format="..."), ".")
        raise refusal(f"this is not {settings.format} output.", removal, file.source.shown)
    return None
