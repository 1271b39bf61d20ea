"""Go's benchmark text. Each line is one run; its iteration count is not a sample size."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from howsure.errors import listing, quoted, refusal
from howsure.read.streams import LONGEST_LINE, TextFile, line_too_long
from howsure.read.table import Source, Table
from howsure.read.tools.recorder import LARGEST_TEXT, Recorder
from howsure.results import Direction
from howsure.spec.keys import Read

_RESULT = re.compile(r"^Benchmark(?![a-z])[^\s,;]*[ \t]+\d+[ \t]+[-+\d.eE]+[ \t]+[^\s\d]", re.M)
#: Go prints a benchmark's name before it runs, so a panic or a log line can take the result's place.
_STARTED = re.compile(r"Benchmark(?![a-z])\S* *(\t(?!\s*--- (FAIL|SKIP))| \d)")
#: A benchmark that calls Skip once it has started is reported with no iterations.
_SKIPPED = re.compile(r"Benchmark(?![a-z])\S*\s+(0\s+(NaN|0) ns/op|--- SKIP)")
_EVENT = re.compile(r'^\{("Time":"[^"]*",)?("ImportPath":"[^"]*",)?"Action":"[a-z-]+"[,}]', re.M)
#: What the go command says on standard error while it fetches modules.
_PROGRESS = re.compile(r"go: (downloading|extracting|finding|found|warning:) ")
_TRACES = re.compile(r"^(goos: \w+$|FAIL\s+\S+ \[(build|setup) failed\]|--- FAIL: |ok  \t|exit status \d+\nFAIL)", re.M)
_CRASH = re.compile(r"(^|\t)(panic: |fatal error: |signal: )")
_SETTING = re.compile(r"([a-z][^\sA-Z:]*):(?:[ \t]+(.*))?")
#: Each unit's measure: its name, which way is better, and whether it is exact.
_KNOWN: dict[str, tuple[str, Direction, bool]] = {
    "ns/op": ("time", "lower", False),
    "B/op": ("memory", "lower", True),
    "allocs/op": ("allocations", "lower", True),
    "MB/s": ("throughput", "higher", False),
}
_DIRECTIONS: dict[str, Direction] = {"better=lower": "lower", "better=higher": "higher"}

#: Go never writes -1, or a leading zero.
_SUFFIX = re.compile(r"(.*)-([2-9]|[1-9]\d{1,3})")
#: With no other evidence, a larger number is more likely a size or a digest's length.
_MOST_USUAL = 192
#: `-cpu` lists start low.
_MOST_AT_FIRST = 8


class Name(NamedTuple):
    benchmark: str
    processors: int = 1

    @property
    def suffix(self) -> str:
        return f"-{self.processors}" if self.processors > 1 else ""


def is_text(head: str) -> bool:
    has_words = any(word in head for word in ("Benchmark", "goos: ", "FAIL", "ok  \t"))
    return has_words and bool(_RESULT.search(head) or _TRACES.search(head))


def read_text(file: TextFile, settings: Read) -> Table:
    return _read(file.source, file.text(LARGEST_TEXT, "Go output"))


def is_events(head: str) -> bool:
    """The go command's own messages may come first."""
    if head.startswith(("go: ", "# ")):
        return _EVENT.search(head) is not None
    return _EVENT.match(head) is not None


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
            waiting = at if _STARTED.match(line) and not _is_finished(line) else None
        elif (
            waiting is not None and line[:1].isspace() and _is_finished(whole := f"{lines[waiting].split()[0]} {line}")
        ):
            lines[waiting], lines[at], waiting = "", whole, None
    return lines


def _is_finished(line: str) -> bool:
    return bool(_RESULT.match(line) or _SKIPPED.match(line))


class _Run(NamedTuple):
    name: str
    #: The `key: value` lines above it.
    setting: dict[str, str]
    #: By unit; None if it failed.
    values: dict[str, float] | None
    is_skipped: bool = False


def _read(source: Source, text: str) -> Table:
    recorder, lines = Recorder(source, "Go"), _rejoined(text.splitlines())
    _check_lines(source, lines, ends_abruptly=not text.endswith("\n"))
    runs, skipped = _without_skipped(list(_runs(source, lines)))
    if not any(run.values for run in runs):
        _refuse_if_failed(source, lines)
        return recorder.table()
    _declare_measures(recorder, runs, lines)
    varying = _varying_settings(runs)
    names = split_names({run.name for run in runs if run.values})
    complete = _with_abandoned(_failures_named_in_full(runs, names), lines)
    for (name, setting), repeats in groupby(complete, attrgetter("name", "setting")):
        settings = {recorder.factor_name(key, ("benchmark",)): setting.get(key, "") for key in varying}
        labels = _labels(recorder, names.get(name) or _name_of_failure(name, names)) | settings
        for run in repeats:
            recorder.add(labels, run.values or {}, passed=run.values is not None)
    systems = next((key for key in varying if key != "pkg"), None)
    table = recorder.table(default_count=len(recorder.measures), incidental=("pkg", "gomaxprocs"), compare_by=systems)
    table.remark = f"{source.name} has no result for what Go skipped: {listing(skipped, 5)}" if skipped else None
    return table


def _without_skipped(runs: list[_Run]) -> tuple[list[_Run], list[str]]:
    """A benchmark that is always skipped does not apply here. One that is skipped now and then has lost runs."""
    if not any(run.is_skipped for run in runs):
        return runs, []
    ran = {(run.setting.get("pkg"), run.name) for run in runs if not run.is_skipped}
    skipped = dict.fromkeys(run.name for run in runs if (run.setting.get("pkg"), run.name) not in ran)
    return [run for run in runs if (run.setting.get("pkg"), run.name) in ran], list(skipped)


def _varying_settings(runs: list[_Run]) -> list[str]:
    settings = [setting for setting, _ in groupby(run.setting for run in runs)]
    keys = dict.fromkeys(key for setting in settings for key in setting)
    return [key for key in keys if key == "pkg" or len({setting.get(key) for setting in settings}) > 1]


def _check_lines(source: Source, lines: list[str], ends_abruptly: bool) -> None:
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise line_too_long(source, number)
    last = lines[-1] if lines and ends_abruptly else ""
    if _RESULT.match(last):
        unit = last.split()[-1]
        if any(known != unit and known.startswith(unit) for known in _KNOWN):
            raise _garbled(source, len(lines))
    elif _STARTED.match(last):
        raise refusal("this result is cut short.", "Run the benchmarks again.", source.shown, len(lines))


def _garbled(source: Source, line: int) -> Exception:
    remedy = "The file may be cut short, or the benchmark printed into its own line. Run it again."
    return refusal("this result is not pairs of a number and a unit.", remedy, source.shown, line)


def _runs(source: Source, lines: list[str]) -> Iterator[_Run]:
    setting: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        words = line.split()
        if _SKIPPED.match(line):
            yield _Run(words[0], setting, None, is_skipped=True)
        elif _RESULT.match(line):
            try:
                yield _Run(words[0], setting, dict(zip(words[3::2], map(float, words[2::2]), strict=True)))
            except ValueError:
                raise _garbled(source, number) from None
        elif _STARTED.match(line):
            yield _Run(words[0], setting, None)
        elif failure := re.search(r"--- FAIL: (Benchmark\S*)", line):
            yield _Run(failure[1], setting, None)
        elif line.startswith("--- SKIP: Benchmark"):
            yield _Run(words[2], setting, None, is_skipped=True)
        elif (match := _SETTING.fullmatch(line.rstrip())) and match[1] != "panic" and not _PROGRESS.match(line):
            setting = setting | {match[1]: match[2] or ""}


def _refuse_if_failed(source: Source, lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if re.match(r"FAIL|--- FAIL|panic:", line):
            cause = f"there are no benchmark results: the build or the run failed ({quoted(' '.join(line.split()))})."
            raise refusal(cause, "Fix that and run `go test -bench=. -count=10` again.", source.shown, number)


def _declare_measures(recorder: Recorder, runs: list[_Run], lines: list[str]) -> None:
    options: dict[str, list[str]] = {}
    for words in (line.split() for line in lines if line.lstrip().startswith("Unit")):
        if len(words) > 2 and words[0] == "Unit":
            options.setdefault(words[1], []).extend(words[2:])
    found = dict.fromkeys(unit for run in runs for unit in run.values or ())
    for unit in sorted(found, key=lambda unit: unit != "ns/op"):
        name, better, exact = _KNOWN.get(unit, (unit, None, False))
        stated = options.get(unit, [])
        better = next((_DIRECTIONS[option] for option in stated if option in _DIRECTIONS), better)
        recorder.declare(unit, unit, better, (exact or "assume=exact" in stated) and "assume=nothing" not in stated)
        recorder.measures[unit] = recorder.measures[unit].model_copy(update={"name": name})


def _failures_named_in_full(runs: list[_Run], passed: Mapping[str, Name]) -> list[_Run]:
    """A failure's name may lack the -8 of GOMAXPROCS, and a parent fails whenever one of its sub-benchmarks does."""
    suffixes = tuple(sorted({name.suffix for name in passed.values()}))
    named = []
    for run in runs:
        if run.values is not None:
            named.append(run)
        elif not any(name.startswith(run.name + "/") for name in passed):
            named.append(run if run.name.endswith(suffixes) else run._replace(name=run.name + suffixes[0]))
    return named


def _with_abandoned(runs: list[_Run], lines: list[str]) -> list[_Run]:
    """A crash ends the process, so the runs that its last benchmark still had to make are lost too."""
    if not any(_CRASH.search(line) for line in lines if ": " in line):
        return runs
    counts = Counter((run.setting.get("pkg"), run.name) for run in runs)
    last_of_package = {run.setting.get("pkg"): run for run in runs}
    usual = max(counts.values())
    abandoned = [
        run._replace(values=None)
        for package, run in last_of_package.items()
        for _ in range(usual - counts[package, run.name])
    ]
    is_accounted_for = abandoned or any(run.values is None for run in runs)
    return runs + (abandoned if is_accounted_for else [runs[-1]._replace(values=None)])


def _name_of_failure(name: str, passed: Mapping[str, Name]) -> Name:
    """It ran on as many processors as one of those that passed."""
    fitting = (one for one in passed.values() if one.suffix and name.endswith(one.suffix))
    like = next(fitting, Name(name))
    return Name(name.removesuffix(like.suffix), like.processors)


def _labels(recorder: Recorder, name: Name) -> dict[str, str]:
    """Encode/format=json-8 is the benchmark Encode, with format json and GOMAXPROCS 8."""
    first, *parts = name.benchmark.removeprefix("Benchmark").split("/")
    factors = dict(part.split("=", 1) for part in parts if "=" in part[1:])
    labels = {"benchmark": "/".join([first, *(part for part in parts if "=" not in part[1:])])}
    labels |= {recorder.factor_name(key, ("benchmark", "pkg")): value for key, value in factors.items()}
    return labels | {"gomaxprocs": str(name.processors)}


def split_names(names: Collection[str]) -> dict[str, Name]:
    """Each name without the `-8` at its end that counts processors. The `-256` of `sha-256` is part of the name.

    Go adds GOMAXPROCS to every name, except on one processor. So only the names of a whole file can tell.
    """
    split = {name: Name(match[1], int(match[2])) for name in names if (match := _SUFFIX.fullmatch(name))}
    whole = {name: Name(name) for name in names}
    # A function's name has no hyphen, so there the number is surely a count.
    sure = {name: one for name, one in split.items() if "/" not in name}
    if repeats := _repeats_of_one_processor(whole, split):
        return whole | sure | repeats
    if len(split) < len(whole):
        counts = {one.processors for one in sure.values()}
        return whole | {name: one for name, one in split.items() if one.processors in counts}
    return split if sure or _look_like_counts(split.values()) else whole


def _repeats_of_one_processor(whole: Collection[str], split: dict[str, Name]) -> dict[str, Name]:
    """Under `-cpu 1,2`, most names come again with -2."""
    repeats = {name: one for name, one in split.items() if one.benchmark in whole}
    times, benchmarks = Counter(one.processors for one in repeats.values()), len(whole) - len(repeats)
    sure = {one.processors for name, one in repeats.items() if "/" not in name}
    counts = sure | {count for count, seen in times.items() if 2 * seen > benchmarks}
    return {name: one for name, one in repeats.items() if one.processors in counts}


def _look_like_counts(names: Collection[Name]) -> bool:
    counts = {one.processors for one in names}
    if len(counts) == 1:
        return len(names) > 1 or max(counts) <= _MOST_USUAL
    return min(counts, default=0) <= _MOST_AT_FIRST and max(counts, default=0) <= _MOST_USUAL
