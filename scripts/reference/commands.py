"""Each command, the options that stand for no key, and the exit statuses."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from howsure.build.gate import PASSED, REFUTED, UNDECIDED
from howsure.cli.app import app
from howsure.cli.commands.bisecting import BISECT_FLAGS
from howsure.cli.exiting import FAILED, INTERRUPTED
from howsure.cli.spec_flags import BENCH_FLAGS, COMPARE_FLAGS
from reference.markdown import names, one_line, table

#: The flags that the tables of keys already show. Margins and `--history` are not keys themselves.
SHOWN = {flag.name for flag in (*COMPARE_FLAGS, *BENCH_FLAGS) if flag.section != "claim" and flag.key != "history"}
STATUSES = {
    PASSED: "Success. For a gate, [a pass](ci.md#what-a-pass-means).",
    REFUTED: "A claim is refuted, or `verify` found a difference. Never anything else.",
    FAILED: "Bad input; a measured command failed or timed out; or howsure itself failed, as on a full disk. "
    "`HOWSURE_TRACEBACK=1` adds the traceback.",
    UNDECIDED: "No answer: a gate cannot judge a claim, `run` spent its budget first, or `bisect` names no commit.",
    INTERRUPTED: "Ctrl-C.",
}
PRECEDENCE = """\
If several apply, 2 comes first, then 1, then 3. A pipe that closes early, as with `head`, changes no status. If the
system kills howsure or a native library aborts, the status is 128 plus the signal's number. Build workers stop too."""


def blocks() -> Iterator[str]:
    group: Any = get_command(app)
    commands = group.commands
    yield "## Commands"
    yield table(["Command", "Does"], [[_usage(command), one_line(command.help)] for command in commands.values()])
    yield f"`bisect` takes these flags of `bench`: {names(flag.name for flag in BISECT_FLAGS)}."
    yield "These options stand for no single key:"
    yield table(["Option", "Of", "Does"], _option_rows(commands))
    yield "## Exit statuses"
    yield table(["Status", "Meaning"], [[str(status), meaning] for status, meaning in STATUSES.items()])
    yield PRECEDENCE


def _usage(command: Any) -> str:
    arguments = [parameter.metavar for parameter in command.params if parameter.param_type_name == "argument"]
    return f"`{' '.join([command.name, *arguments])}`"


def _option_rows(commands: dict[str, Any]) -> Iterator[list[str]]:
    """An option with the same help in several commands gets one row."""
    takers: dict[tuple[str, str], list[str]] = {}
    for name, command in commands.items():
        for option in command.params:
            if option.param_type_name == "option" and option.opts[0] not in SHOWN:
                takers.setdefault((names(option.opts), one_line(option.help)), []).append(name)
    for (spellings, text), its_commands in takers.items():
        yield [spellings, ", ".join(its_commands), text]
