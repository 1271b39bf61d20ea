"""Starting a study."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from howsure.cli.commands.analyzing import evaluated, named_file
from howsure.cli.commands.comparing import command_to_paste, trials_of
from howsure.errors import Advice, HowsureError, Problem, listing, refusal
from howsure.files.urls import without_credentials
from howsure.report.escaping import one_line

if TYPE_CHECKING:
    from howsure.infer import Draft, Trials
    from howsure.infer.reading import Offer

SCHEMA_FILE = "howsure.schema.json"
_COMMENTS = {
    "design": "single, paired (the same inputs; needs pair_by), unpaired, regression, factorial, categories or history",
    "data": "relative to this file",
    "measure": "the column to analyse; or {column: ..., unit: ms, better: lower, statistic: p95}",
    "compare_by": "the column that names the system",
    "expected": "or list the labels, [a, b, c], or their shares, {a: 3/4, b: 1/4}",
    "count": "how often each row's label came up",
    "order_by": "the column that puts the commits in order",
    "baseline": "what the others are compared with",
    "for_each": "a finding for each of its values",
    "cluster_by": "rows that share it are not independent",
    "sampled": "the independent unit; row order is time only for runs, iterations, requests and days",
    "assume": "guesses to plan from; the data replaces them once it exists",
    "accuracy": "how narrow the interval must be",
}
_UNMEASURED = {
    "title": "Is the new version faster than the old?",
    "design": "unpaired",
    "data": "../data/study.csv",
    "measure": {"column": "time_ms", "unit": "ms", "better": "lower"},
    "compare_by": "system",
    "baseline": "old",
    "assume": {"old": {"mean": 100, "sd": 5}, "new": {"mean": 97, "sd": 5}},
    "accuracy": "2%",
}


class _Start(NamedTuple):
    keys: dict[str, Any]
    assumed: list[str]
    #: Lines on how to ask the other questions that fit the files.
    offers: list[str]


def schema() -> None:
    """Print the spec's JSON Schema, for editors."""
    from howsure.questions import SPEC
    from howsure.spec.schema import schema_text

    print(schema_text(SPEC), end="")


def init(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Measurements to fit the spec to.")
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="The files hold a series of commits.")] = False,
) -> None:
    """Start a study: folders and a commented spec."""
    from howsure.build.discovery import has_spec_suffix
    from howsure.files.atomic import write_atomically
    from howsure.questions import SPEC
    from howsure.spec.schema import schema_text

    if history and not files:
        raise refusal("--history needs measurements to fit the spec to.", "Name their files.")
    given = {"design": "history"} if history else {}
    keys, assumed, offers = _fitted(files, given) if files else _Start(_UNMEASURED, [], [])
    spec = _spec_path(keys["title"] if files else "study")
    if any(path.stem == spec.stem and has_spec_suffix(path.name) for path in spec.parent.glob("*")):
        raise refusal(
            "the spec exists, and init overwrites nothing.", "Edit it, or rename it and run init again.", str(spec)
        )
    write_atomically(spec, _spec_text(keys, assumed, offers).encode())
    for folder in (Path("data"), Path("reports")):
        if not folder.exists():
            folder.mkdir()
    if not Path(SCHEMA_FILE).exists():
        write_atomically(Path(SCHEMA_FILE), schema_text(SPEC).encode())
    print(
        *(one_line(f"assumed {line}") for line in assumed),
        one_line(f"wrote {spec}; edit it, then run `howsure build`"),
        *map(one_line, offers),
        sep="\n",
    )


def _spec_path(title: str) -> Path:
    name = re.sub(r"[^\w.-]+", "-", title).strip("-.")[:60]
    # A report called index would overwrite the list of reports.
    if name.casefold() in ("", "index"):
        name = "study"
    return Path("specs", f"{name}.yaml")


def _trials(files: list[str], given: Mapping[str, Any]) -> "Trials":
    from howsure.infer import Request
    from howsure.spec.keys import Read

    return trials_of(Request(list(map(named_file, files)), Read(), given, {}))


def _first_draft(files: list[str], given: Mapping[str, Any]) -> "Draft":
    """Labels alone leave nothing to estimate, so their shares are the only question."""
    from howsure.infer import UnclearTable

    try:
        return _trials(files, given).drafted()
    except UnclearTable as unclear:
        if [way.question for way in unclear.ways] == ["categories"]:
            return _trials(files, {"design": "categories"}).drafted()
        ways = unclear.ways
        typed = [*files, "--history"] if given else files
        causes = list(map(_pointing_to_compare, unclear.causes))
        shown = UnclearTable(causes, ways, unclear.has_readings)
        raise HowsureError(*shown.worded([_command_that_saves(typed, way) for way in ways])) from None
    except HowsureError as error:
        raise HowsureError(*map(_pointing_to_compare, error.problems)) from None


def _command_that_saves(typed: list[str], way: "Offer") -> str:
    stem = Path(without_credentials(typed[0])).stem
    spec = _spec_path(stem if way.question == "reading" else f"{stem} {way.question}")
    return f"{command_to_paste(typed, way)} --save {spec.as_posix()}"


def _lines_to_paste(files: list[str], offers: Sequence["Offer"]) -> list[str]:
    return [line for offer in offers for line in (f"Or, to {offer.purpose}:", f"  {_command_that_saves(files, offer)}")]


def _fitted(files: list[str], given: dict[str, str]) -> _Start:
    from howsure.questions import load
    from howsure.read.reuse import reading_once

    with reading_once([location for _, location in map(named_file, files)], Path()):
        drafted = _first_draft(files, given)
        analysis = evaluated(load(drafted.keys), None, False)
        offers = _lines_to_paste(files, drafted.offers(analysis, _trials(files, given).works))
    assumed = [
        *(Advice(remark).worded(lambda setting: setting.as_yaml()) for remark in drafted.assumed),
        *analysis.implied,
    ]
    if drafted.keys["design"] in ("paired", "unpaired"):
        systems = dict.fromkeys(system.name for finding in analysis.findings for system in finding.systems)
        assumed.append(f"systems: {listing(systems, 6)}")
    return _Start(drafted.saved_in(Path("specs")), assumed, offers)


def _pointing_to_compare(problem: Problem) -> Problem:
    """There is no spec yet to put a remedy's keys in."""
    if not Advice(problem.remedy).has_settings:
        return problem
    hint = " `howsure compare --save SPEC` takes such keys as flags and writes the spec."
    return problem._replace(remedy=Advice(problem.remedy, hint))


def _spec_text(keys: dict[str, Any], assumed: list[str], offers: list[str]) -> str:
    import yaml

    lines = [f"# yaml-language-server: $schema=../{SCHEMA_FILE}", *(f"# assumed {one_line(line)}" for line in assumed)]
    for key, value in keys.items():
        # Dumped as a list of one, so that any value comes out on one line. The brackets are then taken off.
        listed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10_000)
        lines.append(_commented(f"{key}: {listed.strip()[1:-1]}", _COMMENTS.get(key)))
    lines.append(_commented("confidence: 95%", "how sure a conclusion must be"))
    lines += [_commented(f"# {setting}", comment) for setting, comment in _suggestions(keys).items()]
    lines += [f"# {one_line(line)}" for line in offers]
    return "\n".join(lines) + "\n"


def _commented(line: str, comment: str | None) -> str:
    return f"{line:<30}  # {comment}" if comment else line


def _suggestions(keys: dict[str, Any]) -> dict[str, str]:
    """Keys to add next, each with its comment."""
    if keys["design"] == "history":
        return {
            "hypothesis: {no_worse_than: 5%}": "what you claim of recent changes; also {within: 5%}",
            "recent: 10": "how many of the newest commits count as recent",
        }
    if keys["design"] == "categories":
        return {"accuracy: 2pp": "how narrow each share's interval must be"}
    claim = "{less_than: 200}" if keys["design"] == "single" else "less"
    suggestions = {f"hypothesis: {claim}": "what you claim; also greater, {within: 2%}, {no_worse_than: 3%}"}
    return suggestions if "accuracy" in keys else suggestions | {"accuracy: 2%": _COMMENTS["accuracy"]}
