"""Finding a commit by measuring. Its flags are those of `bench` that have a meaning here."""

import shlex
from typing import Annotated, Any

import typer

from howsure.cli.answers import Answering
from howsure.cli.flags import CarefulCommand
from howsure.cli.output import Json, Markdown
from howsure.cli.spec_flags import BENCH_FLAGS, Given, taking
from howsure.errors import refusal

#: By each flag's key, its help where that of `bench` would mislead.
_FLAGS = {
    "setup": "Runs once in each commit that is measured. One where it fails is skipped.",
    "prepare": None,
    "warmup": "Unrecorded runs of each commit. Default: 1",
    "budget": "A time, or a count of blocks. Default: 5min of measuring, and at least 80 blocks",
    "timeout": "Skip a commit if a run takes longer.",
    "shell": None,
    "env": None,
    "results": None,
    "per_process": None,
    "confidence": None,
    "measure": "What to follow. Default: own_s, or a suite's usual measures",
    "better": "lower or higher, for a measure that does not say.",
    "for_each": "The columns that name a benchmark, in a suite that writes a plain table.",
    "where": "Follow only these benchmarks of a suite.",
    "seed": None,
}
BISECT_FLAGS = [flag._replace(help=_FLAGS[flag.key] or flag.help) for flag in BENCH_FLAGS if flag.key in _FLAGS]


@taking(BISECT_FLAGS)
def bisect(
    good: Annotated[str, typer.Argument(metavar="GOOD", help="A commit from before the change.")],
    bad: Annotated[str, typer.Argument(metavar="BAD", help="A later one, which has it.")],
    command: Annotated[str, typer.Argument(metavar="COMMAND", help="What to time, or a suite, in quotes.")],
    given: Given,
    as_json: Json = False,
    markdown: Markdown = False,
) -> None:
    """Find the commit that made a command slower, by measuring.

    It exits 0 with one commit, and 3 with a range of commits or with no change to find.
    """
    from howsure.cli import bisection

    answering = Answering(is_gate=False, strict=False, as_json=as_json, markdown=markdown)
    raise typer.Exit(bisection.bisect(good, bad, command, given, answering))


class PointingToBisect(CarefulCommand):
    """For `bench`. A range must be caught before parsing, which would take the command for the second revision."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--revisions=") else [word])]
        if "--revisions" in words:
            first = words.index("--revisions") + 1
            for word in words[first : first + 2]:
                _refuse_a_range(word)
        return super().parse_args(ctx, args)


def _refuse_a_range(word: str) -> None:
    older, dots, newer = word.replace("...", "..").partition("..")
    # A command may hold `../`, and a search of messages such as `:/fix..` anything.
    if not dots or newer.startswith("/") or " " in word or ":" in word or not (older or newer):
        return
    ends = shlex.join([older or "HEAD", newer or "HEAD"])
    raise refusal(
        f"--revisions takes two revisions, and {word} is a range.",
        f"To find the commit that made it slower, use `howsure bisect {ends} COMMAND`. "
        f"To compare only the ends, write --revisions {ends}.",
    )
