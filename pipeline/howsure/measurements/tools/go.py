"""Go's benchmark text. Each line is one run; its iteration count is not a sample size."""

import json
import re

from howsure.errors import quoted, refusal
from howsure.measurements.streams import LONGEST_LINE, TextFile, line_too_long
from howsure.measurements.table import Source, Table
from howsure.measurements.tools.recorder import LARGEST_TEXT, Recorder
from howsure.results import Direction
from howsure.spec.models import Read

_RESULT = re.compile(r"^Benchmark(?![a-z])[^\s,;]*[ \t]+\d+[ \t]+[-+\d.eE]+[ \t]+[^\s\d]", re.M)
#: Go prints a benchmark's name before it runs, so a panic or a log line can take the result's place.
_STARTED = re.compile(r"Benchmark(?![a-z])\S* *(\t(?!\s*--- (FAIL|SKIP))| \d)")
_TRACES = re.compile(r"^(goos: \w+$|FAIL\s+\S+ \[(build|setup) failed\]|--- FAIL: |ok  \t|exit status \d+\nFAIL)", re.M)
_SETTING = re.compile(r"([a-z][^\sA-Z:]*):(?:[ \t]+(.*))?")
#: Each unit's measure: its name, which way is better, and whether it is exact.
_KNOWN: dict[str, tuple[str, Direction, bool]] = {
    "ns/op": ("time", "lower", False),
    "B/op": ("memory", "lower", True),
    "allocs/op": ("allocations", "lower", True),
    "MB/s": ("throughput", "higher", False),
}
_DIRECTIONS: dict[str, Direction] = {"better=lower": "lower", "better=higher": "higher"}


def is_text(head: str) -> bool:
    has_words = any(word in head for word in ("Benchmark", "goos: ", "FAIL", "ok  \t"))
    return has_words and bool(_RESULT.search(head) or _TRACES.search(head))


def read_text(file: TextFile, settings: Read) -> Table:
    return _read(file.source, file.text(LARGEST_TEXT, "Go output"))


def is_events(head: str) -> bool:
    return re.match(r'\{("Time":"[^"]*",)?("ImportPath":"[^"]*",)?"Action":', head) is not None


def read_events(file: TextFile) -> Table:
    """`go test -json` wraps the same text in events."""
    try:
        events = [
            json.loads(line) for line in file.text(LARGEST_TEXT, "Go output").splitlines() if line.startswith("{")
        ]
        return _read(file.source, "".join(event.get("Output", "") for event in events))
    except (ValueError, TypeError, RecursionError):
        raise refusal(
            "this `go test -json` output is cut short.", "Run the benchmarks again.", file.source.shown
        ) from None


def _rejoined(lines: list[str]) -> list[str]:
    """With each result that a benchmark's own output pushed to a later line put back beside its name."""
    waiting = None
    for at, line in enumerate(lines):
        if line.startswith("Benchmark"):
            waiting = at if _STARTED.match(line) and not _RESULT.match(line) else None
        elif (
            waiting is not None and line[:1].isspace() and _RESULT.match(whole := f"{lines[waiting].split()[0]} {line}")
        ):
            lines[waiting], lines[at], waiting = "", whole, None
    return lines


def _read(source: Source, text: str) -> Table:
    recorder, lines = Recorder(source, "Go"), _rejoined(text.splitlines())
    setting: dict[str, str] = {}
    results: list[tuple[str, dict[str, str], dict[str, float] | None]] = []
    options: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise line_too_long(source, number)
        words = line.split()
        if _RESULT.match(line):
            is_cut = (
                number == len(lines)
                and not text.endswith("\n")
                and any(u != words[-1] and u.startswith(words[-1]) for u in _KNOWN)
            )
            try:
                results.append((words[0], setting, dict(zip(words[3::2], map(float, words[2::2]), strict=True))))
            except ValueError:
                is_cut = True
            if is_cut:
                remedy = "The file may be cut short, or the benchmark printed into its own line. Run it again."
                raise refusal("this result is not pairs of a number and a unit.", remedy, source.shown, number)
        elif _STARTED.match(line):
            if number == len(lines) and not text.endswith("\n"):
                raise refusal("this result is cut short.", "Run the benchmarks again.", source.shown, number)
            results.append((words[0], setting, None))
        elif failure := re.search(r"--- FAIL: (Benchmark\S*)", line):
            results.append((failure[1], setting, None))
        elif len(words) > 2 and words[0] == "Unit":
            options.setdefault(words[1], []).extend(words[2:])
        elif (match := _SETTING.fullmatch(line.rstrip())) and match[1] != "panic":
            setting = setting | {match[1]: match[2] or ""}
    if not any(values for _, _, values in results):
        failed = next(((at, line) for at, line in enumerate(lines, 1) if re.match(r"FAIL|--- FAIL|panic:", line)), None)
        if failed:
            cause = (
                f"there are no benchmark results: the build or the run failed ({quoted(' '.join(failed[1].split()))})."
            )
            raise refusal(cause, "Fix that and run `go test -bench=. -count=10` again.", source.shown, failed[0])
        return recorder.table()
    found = dict.fromkeys(unit for _, _, values in results for unit in values or ())
    for unit in sorted(found, key=lambda unit: unit != "ns/op"):
        name, better, exact = _KNOWN.get(unit, (unit, None, False))
        stated = options.get(unit, [])
        better = next((_DIRECTIONS[option] for option in stated if option in _DIRECTIONS), better)
        recorder.declare(unit, unit, better, (exact or "assume=exact" in stated) and "assume=nothing" not in stated)
        recorder.measures[unit] = recorder.measures[unit].model_copy(update={"name": name})
    keys = dict.fromkeys(key for _, own, _ in results for key in own)
    varying = [key for key in keys if key == "pkg" or len({own.get(key) for _, own, _ in results}) > 1]
    suffixes = {re.sub(r".*?(-\d+)?$", r"\1", name) for name, _, values in results if values}
    ran = {_without_processors(name)[0] for name, _, values in results if values}
    for name, own, values in results:
        if values is None and any(other.startswith(name + "/") for other in ran):
            continue  # A parent fails whenever one of its sub-benchmarks does.
        if values is None and name + next(iter(suffixes)) != name and not name.endswith(tuple(suffixes)):
            name += min(suffixes)
        labels = _labels(recorder, name, "" not in suffixes) | {
            recorder.factor_name(key, ("benchmark",)): own.get(key, "") for key in varying
        }
        recorder.add(labels, values or {}, passed=values is not None)
    systems = next((key for key in varying if key != "pkg"), None)
    return recorder.table(default_measures=len(found), incidental=("pkg", "gomaxprocs"), systems=systems)


def _without_processors(name: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*)-(\d+)", name)
    return (match[1], match[2]) if match else (name, "")


def _labels(recorder: Recorder, name: str, has_processors: bool) -> dict[str, str]:
    """Encode/format=json-8 is the benchmark Encode, with format json and GOMAXPROCS 8."""
    name, processors = _without_processors(name) if has_processors else (name, "")
    first, *parts = name.removeprefix("Benchmark").split("/")
    factors = dict(part.split("=", 1) for part in parts if "=" in part[1:])
    labels = {"benchmark": "/".join([first, *(part for part in parts if "=" not in part[1:])])}
    labels |= {recorder.factor_name(key, ("benchmark", "pkg")): value for key, value in factors.items()}
    return labels | {"gomaxprocs": processors}
