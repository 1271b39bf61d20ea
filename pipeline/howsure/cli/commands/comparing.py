"""An answer with no spec. The flags that stand for a spec's keys are in `spec_flags.py`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from howsure.caveats import Absent, FailedRuns
from howsure.cli import output, picking
from howsure.cli.answers import Answering, refuse_to_overwrite, save_spec
from howsure.cli.commands.analyzing import evaluated, named_file
from howsure.cli.exiting import FAILED
from howsure.cli.flags import TYPED, Heading
from howsure.cli.output import Json, Markdown, Strict
from howsure.cli.spec_flags import COMPARE_FLAGS, Given, as_flags, taking
from howsure.errors import HowsureError, listing, refusal
from howsure.files.urls import without_credentials
from howsure.report.escaping import one_line

if TYPE_CHECKING:
    from howsure.infer import Draft, Request, Trials
    from howsure.infer.reading import Offer
    from howsure.results import Analysis


@taking(COMPARE_FLAGS)
def compare(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="A file (or NAME=FILE) for each system, baseline first; or one that holds them all."
        ),
    ],
    given: Given,
    pool: Annotated[
        bool,
        typer.Option(
            "--pool", help="Infer no groups, clusters or pairs from a table's columns.", rich_help_panel=Heading.LAYOUT
        ),
    ] = False,
    strict: Strict = False,
    save: Annotated[Path | None, typer.Option(metavar="SPEC", help="Write the equivalent spec.")] = None,
    as_json: Json = False,
    markdown: Markdown = False,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Read the data on this Dask cluster.", rich_help_panel=Heading.READING),
    ] = None,
) -> None:
    """Compare measurements in files, with no spec."""
    from howsure.infer import Request
    from howsure.questions import load, load_read
    from howsure.read.reuse import reading_once

    answering = Answering("hypothesis" in given.keys, strict, as_json, markdown)
    if save:
        refuse_to_overwrite(save)
    read, named = load_read(given.keys), list(map(named_file, files))
    with reading_once([file for _, file in named], Path()):
        request = Request(named, read, given.keys, given.each_measure, not pool)
        trials, drafted = _settled(trials_of(request), context.meta[TYPED])
        analysis = evaluated(load(drafted.keys), scheduler, as_json)
        if not answering.is_gate:
            _require_common_benchmark(analysis)
        analysis = drafted.explained(analysis, lambda advice: as_flags(advice, COMPARE_FLAGS), trials.works)
    answering.show(analysis)
    if save:
        save_spec(save, drafted.saved_in(save.parent))
        output.note(f"saved {save}")
    raise typer.Exit(answering.close(analysis))


def trials_of(request: "Request") -> "Trials":
    from howsure.infer import Trials
    from howsure.questions import load

    return Trials(
        request, lambda drafted: evaluated(load(drafted.keys), None, False), lambda drafted: load(drafted.keys)
    )


def _settled(trials: "Trials", typed: Sequence[str]) -> tuple["Trials", "Draft"]:
    """The draft. Where there are several, a person at a terminal picks one, and anyone else gets their commands."""
    from howsure.infer import UnclearTable

    try:
        return trials, trials.drafted()
    except UnclearTable as unclear:
        commands = [command_to_paste(typed, way) for way in unclear.ways]
        if not picking.can_ask():
            raise HowsureError(*unclear.worded(commands)) from None
        choices = [f"{one_line(way.purpose)}:\n       {line}" for way, line in zip(unclear.ways, commands, strict=True)]
        question = "\n".join(str(one._replace(remedy=as_flags(one.remedy, COMPARE_FLAGS))) for one in unclear.causes)
        if (at := picking.pick(question, choices)) is None:
            raise typer.Exit(FAILED) from None
        picked = trials_of(trials.request.taking(unclear.ways[at]))
        return picked, picked.drafted()


def command_to_paste(typed: Sequence[str], way: "Offer") -> str:
    """What was typed after `compare`, without credentials, and the flags that say which way is meant."""
    words = [
        f"{name}={without_credentials(file)}" if name else without_credentials(file)
        for name, file in map(named_file, typed)
    ]
    end = words.index("--") if "--" in words else len(words)
    parts = ("howsure compare", shlex.join(words[:end]), as_flags(way.settings, COMPARE_FLAGS), shlex.join(words[end:]))
    return one_line(" ".join(filter(None, parts)))


def _require_common_benchmark(analysis: "Analysis") -> None:
    findings = analysis.findings
    if findings and all(finding.caveat(Absent) and not finding.caveat(FailedRuns) for finding in findings):
        groups = listing((" ".join(finding.group.values()) for finding in findings), 6)
        raise refusal(
            "the systems have no benchmark in common.", f"Compare runs of the same benchmarks. These have {groups}."
        )
