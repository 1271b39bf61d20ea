"""Starting a study."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from howsure.cli.commands.analyzing import evaluated, named_file
from howsure.errors import Advice, HowsureError, Problem, listing, refusal
from howsure.report.escaping import one_line

SCHEMA_FILE = "howsure.schema.json"
_COMMENTS = {
    "design": "single, paired (the same inputs for both; needs pair_by), unpaired or history",
    "data": "relative to this file",
    "measure": "the column to analyse; or {column: ..., unit: ms, better: lower, statistic: p95}",
    "compare_by": "the column that names the system",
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
    keys, assumed = _fitted(files, {"design": "history"} if history else {}) if files else (_UNMEASURED, [])
    name = re.sub(r"[^\w.-]+", "-", str(keys["title"])).strip("-.")[:60] if files else "study"
    spec = Path("specs", f"{name if name.casefold() not in ('', 'index') else 'study'}.yaml")
    if any(path.stem == spec.stem and has_spec_suffix(path.name) for path in spec.parent.glob("*")):
        raise refusal(
            "the spec exists, and init overwrites nothing.", "Edit it, or rename it and run init again.", str(spec)
        )
    write_atomically(spec, _spec_text(keys, assumed).encode())
    for folder in (Path("data"), Path("reports")):
        if not folder.exists():
            folder.mkdir()
    if not Path(SCHEMA_FILE).exists():
        write_atomically(Path(SCHEMA_FILE), schema_text(SPEC).encode())
    print(
        *(one_line(f"assumed {line}") for line in assumed),
        one_line(f"wrote {spec}; edit it, then run `howsure build`"),
        sep="\n",
    )


def _fitted(files: list[str], given: dict[str, str]) -> tuple[dict[str, Any], list[str]]:
    from howsure.infer import draft
    from howsure.questions import load
    from howsure.spec.models import Read

    try:
        drafted = draft(list(map(named_file, files)), Read(), given, {})
    except HowsureError as error:
        raise HowsureError(*map(_pointing_to_compare, error.problems)) from None
    analysis = evaluated(load(drafted.keys), None, False)
    assumed = [
        *(Advice(remark).worded(lambda setting: setting.as_yaml()) for remark in drafted.assumed),
        *analysis.implied,
    ]
    if drafted.keys["design"] in ("paired", "unpaired"):
        systems = dict.fromkeys(system.name for finding in analysis.findings for system in finding.systems)
        assumed.append(f"systems: {listing(systems, 6)}")
        if len(systems) > 2:
            assumed.append("a baseline; to find the best, put `rank: true` in its place and give the measure `better`")
    return drafted.saved_in(Path("specs")), assumed


def _pointing_to_compare(problem: Problem) -> Problem:
    """There is no spec yet to put a remedy's keys in."""
    if not Advice(problem.remedy).has_settings:
        return problem
    hint = " `howsure compare --save SPEC` takes such keys as flags and writes the spec."
    return problem._replace(remedy=Advice(problem.remedy, hint))


def _spec_text(keys: dict[str, Any], assumed: list[str]) -> str:
    import yaml

    lines = [f"# yaml-language-server: $schema=../{SCHEMA_FILE}", *(f"# assumed {one_line(line)}" for line in assumed)]
    for key, value in keys.items():
        text = yaml.safe_dump(
            [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10_000
        ).strip()[1:-1]
        lines.append(f"{f'{key}: {text}':<30}  # {_COMMENTS[key]}" if key in _COMMENTS else f"{key}: {text}")
    lines.append(f"{'confidence: 95%':<30}  # how sure a conclusion must be")
    lines += [f"{'# ' + setting:<30}  # {comment}" for setting, comment in _suggestions(keys).items()]
    return "\n".join(lines) + "\n"


def _suggestions(keys: dict[str, Any]) -> dict[str, str]:
    """Keys to add next, each with its comment."""
    if keys["design"] == "history":
        return {
            "hypothesis: {no_worse_than: 5%}": "what you claim of recent changes; also {within: 5%}",
            "recent: 10": "how many of the newest commits count as recent",
        }
    claim = "{less_than: 200}" if keys["design"] == "single" else "less"
    suggestions = {f"hypothesis: {claim}": "what you claim; also greater, {within: 2%}, {no_worse_than: 3%}"}
    return suggestions if "accuracy" in keys else suggestions | {"accuracy: 2%": _COMMENTS["accuracy"]}
