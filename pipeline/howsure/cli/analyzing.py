"""The commands that print results and write nothing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from howsure.cli import output
from howsure.cli.output import Json, Scheduler, Strict
from howsure.errors import HowsureError, refusal

if TYPE_CHECKING:
    from howsure.results import Analysis
    from howsure.spec.study import Study

SpecPath = Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML spec.")]
Places = Annotated[list[Path] | None, typer.Argument(metavar="[SPEC or DIR]...", help="Default: specs/")]
Data = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Use this in place of the spec's data; NAME=FILE for each system."),
]

MOST_COMMENT_ROWS = 25


def evaluated(study: "Study", scheduler: str | None, with_hashes: bool) -> "Analysis":
    from howsure.build.evaluation import evaluate

    with output.workers(scheduler) as workers:
        return evaluate(study, workers, None if with_hashes else {})


def named_file(argument: str) -> tuple[str, str]:
    """NAME=FILE, or a file with no name."""
    name, equals, file = argument.partition("=")
    return (name, file) if equals and "/" not in name and not Path(argument).exists() else ("", argument)


def _loaded(spec: Path, data: list[str] | None) -> "Study":
    from howsure.spec.loader import load

    files: dict[str, list[str]] = {}
    for name, file in map(named_file, data or ()):
        files.setdefault(name, []).append(file)
    if "" in files and len(files) > 1:
        raise refusal("some --data files have a system's name and some do not.", "Write NAME=FILE for all or none.")
    study = load(spec, files or None)
    # Guesses must not stand in for a file that was asked for and is not there.
    return study.changed(assume={}) if files else study


def analyze(spec: SpecPath, as_json: Json = False, data: Data = None, scheduler: Scheduler = None) -> None:
    """Print a spec's findings."""
    output.show(evaluated(_loaded(spec, data), scheduler, as_json), as_json)


def plan(spec: SpecPath, as_json: Json = False, data: Data = None, scheduler: Scheduler = None) -> None:
    """Print how many measurements a spec needs."""
    analysis = evaluated(_loaded(spec, data), scheduler, as_json)
    from howsure.report.terminal import plan_text

    print(analysis.to_json().rstrip() if as_json else plan_text(analysis))


def check(
    places: Places = None,
    strict: Strict = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Gate on the specs that state a hypothesis.

    Exits 1 if one is refuted, 3 if one cannot be judged, and 2 on bad input.
    """
    from howsure.build import gate
    from howsure.build.discovery import find_specs
    from howsure.spec.loader import load

    results: list[tuple[Path, Analysis, int, str]] = []
    failures: list[HowsureError] = []
    for spec in find_specs(places or []):
        try:
            if (study := load(spec)).spec.states_hypothesis:
                analysis = evaluated(study, scheduler, False)
                results.append((spec, analysis, *gate.gate(analysis, strict)))
        except HowsureError as error:
            failures.append(error)
            output.complain(error)
    if not results and not failures:
        raise refusal(
            "no spec states a hypothesis, so there is nothing to check.",
            "Add one, such as `hypothesis: {less_than: 5%}`.",
        )
    status = gate.worst([status for _, _, status, _ in results] + [gate.BAD_INPUT] * len(failures))
    results.sort(key=lambda result: (gate.REFUTED, gate.UNDECIDED, gate.PASSED).index(result[2]))
    reasons = [
        reason for _, analysis, own, reason in results if own == status and (status or analysis.verdict != "supported")
    ]
    reason = "a spec could not be analysed" if failures else reasons[0] if reasons else results[0][3]
    summary = f"{'failed' if status else 'passed'} ({reason})"
    if markdown:
        from howsure.report.document import compose
        from howsure.report.render import render

        reports = [compose(analysis, with_charts=False, most_rows=MOST_COMMENT_ROWS) for _, analysis, _, _ in results]
        print(render("check.md", status=summary, reports=reports, failures=list(map(str, failures))).rstrip())
    else:
        from howsure.report.terminal import gate_text

        print(
            *(gate_text(str(spec), analysis, output.paint) for spec, analysis, _, _ in results),
            f"check {summary}",
            sep="\n\n",
        )
    raise typer.Exit(status)
