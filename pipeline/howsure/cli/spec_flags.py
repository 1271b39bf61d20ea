"""The flags that stand for a spec's keys. A new one is a line in `COMPARE_FLAGS`, `BENCH_FLAGS` or `SHARED_FLAGS`."""

import inspect
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any, NamedTuple

import typer

from howsure.cli.flags import Heading
from howsure.errors import Advice, HowsureError, Phrase, Remedy, Setting, refusal

#: A spec's keys and their values, as YAML would give them.
Keys = dict[str, Any]
Command = Callable[..., None]


class Flag(NamedTuple):
    #: `pair_by` is typed as `--pair-by`.
    key: str
    #: A word for each value that it takes. A switch has none.
    metavar: str | None
    help: str
    #: The mapping that holds the key. A margin's is `claim`, and a measure's own key's is `each_measure`.
    section: str | None = None
    repeats: bool = False
    #: Turns what was typed into the key's value.
    convert: Callable[[Any], object] | None = None
    #: In place of the one that the key gives.
    spellings: tuple[str, ...] = ()
    #: Where `--help` lists it. The common flags have no heading, and come first.
    heading: Heading | None = None

    @property
    def name(self) -> str:
        return self.spellings[0].partition("/")[0] if self.spellings else f"--{self.key.replace('_', '-')}"

    def as_parameter(self) -> inspect.Parameter:
        names = self.spellings or [self.name]
        option = typer.Option(*names, metavar=self.metavar, help=self.help, rich_help_panel=self.heading)
        return inspect.Parameter(
            self.key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[self._kind | None, option]
        )

    @property
    def _kind(self) -> Any:
        if self.metavar is None:
            return bool
        if " " in self.metavar:
            return tuple[str, str]
        return list[str] if self.repeats else str


def _assignments(flag: str, metavar: str, typed: Sequence[str]) -> Iterator[tuple[str, str]]:
    for assignment in typed:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise refusal(f"{flag} {assignment} has no value.", f"Write {flag} {metavar}.")
        yield name, value


def _filters(conditions: list[str]) -> str | dict[str, list[str]]:
    from howsure.spec.expressions import CONDITION

    values = [one for one in conditions if not re.search(r"^[^=]*([<>]|!=|==| in [\[(])", one)]
    expression = " and ".join(f"({one})" if len(conditions) > 1 else one for one in conditions if one not in values)
    if not values:
        return expression
    filters: dict[str, list[str]] = {}
    for column, value in _assignments("--where", "COLUMN=VALUE, or a comparison", values):
        filters.setdefault(column, []).append(value)
    return filters | ({CONDITION + expression: ["true"]} if expression else {})


def _formulas(typed: list[str]) -> dict[str, str]:
    named = _assignments("--derive", "NAME=EXPRESSION", typed)
    return _once_each("--derive", [(name.strip(), expression) for name, expression in named])


def _joints(typed: list[str]) -> dict[str, str]:
    return _once_each("--split", list(_assignments("--split", "COLUMN=JOINT", typed)))


def _variables(typed: list[str]) -> dict[str, str]:
    return _once_each("--env", list(_assignments("--env", "NAME=VALUE", typed)))


def _parameters(typed: list[str]) -> dict[str, list[str]]:
    lists = _once_each("--parameter", list(_assignments("--parameter", "NAME=VALUE,VALUE", typed)))
    return {name: values.split(",") for name, values in lists.items()}


def _expected(typed: list[str]) -> list[str] | dict[str, str]:
    """Commas separate the labels only in a lone flag, so that a label can hold one."""
    parts = typed[0].split(",") if len(typed) == 1 else typed
    if not any("=" in part for part in parts):
        return parts
    if bare := [part for part in parts if "=" not in part]:
        raise refusal(f"--expected gives no share for {bare[0]}.", "Write LABEL=SHARE for every label, or for none.")
    return _once_each("--expected", [(label, share) for label, _, share in (part.rpartition("=") for part in parts)])


def _allocation(typed: str) -> str | dict[str, str]:
    if "=" not in typed and typed.strip().isalpha():
        return typed
    return _once_each("--allocation", list(_assignments("--allocation", "A=90%,B=10%", typed.split(","))))


def _once_each(flag: str, assignments: list[tuple[str, str]]) -> dict[str, str]:
    for name, count in Counter(name for name, _ in assignments).items():
        if count > 1:
            raise refusal(f"{flag} sets {name} {count} times.", f"Give one {flag} for each name.")
    return dict(assignments)


def _under(heading: Heading, *flags: Flag) -> list[Flag]:
    return [flag._replace(heading=heading) for flag in flags]


#: For both `compare` and `bench`.
SHARED_FLAGS = (
    Flag(
        "no_worse_than",
        "MARGIN",
        "Gate: exit 1 if surely worse by more.",
        "claim",
        spellings=("--no-worse-than", "--margin"),
    ),
    Flag("measure", "COLUMN", "What to compare; may be repeated.", repeats=True),
    Flag("better", "WAY", "lower or higher; once, or after each --measure.", "each_measure", repeats=True),
    Flag("statistic", "NAME", "mean, median, p99, iqm, sd, f1, auc and more.", "each_measure", repeats=True),
    Flag("baseline", "NAME", "The system that the others are compared with."),
    Flag("for_each", "COLUMN", "A finding for each of its values; give each such column.", repeats=True),
    Flag("where", "COLUMN=VALUE", "Keep only these rows; or give an expression.", repeats=True, convert=_filters),
    Flag("rank", None, "Rank the systems, by comparing every pair."),
    *_under(
        Heading.CLAIMS,
        Flag("within", "MARGIN", "Gate: exit 1 if surely outside it.", "claim"),
        Flag("less_than", "LIMIT", "Gate on the change, or one system's value, being below this.", "claim"),
        Flag("greater_than", "LIMIT", "Gate on the change, or one system's value, being above this.", "claim"),
        Flag("hypothesis", "CLAIM", "Gate on less, greater, different or better."),
        Flag("accuracy", "WIDTH", "Aim for this half-width, such as 2%."),
        Flag("confidence", "LEVEL", "Default: 95%"),
    ),
    *_under(
        Heading.MEASURES,
        Flag("unit", "NAME", "The measure's unit.", "each_measure", repeats=True),
        Flag("success", "VALUE", "The value that counts as a success.", "each_measure", repeats=True),
        Flag("missing", "WAY", "What an empty cell means: skip or zero.", "each_measure", repeats=True),
        Flag("penalty", "N", "Runs past --timeout count as N times it: 2 for PAR-2.", "each_measure", repeats=True),
        Flag("exact", None, "Values that do not vary are exact.", "each_measure", convert=lambda on: [on]),
    ),
    *_under(
        Heading.LAYOUT,
        Flag("candidate", "NAME", "Compare only these systems.", repeats=True),
        Flag("unmatched", "skip", "Accept keys that one system lacks."),
    ),
    *_under(
        Heading.METHODS,
        Flag("sequential", None, "Anytime-valid intervals."),
        Flag("method", "NAME", "t, textbook, wilson or bootstrap."),
        Flag("multiplicity", "NAME", "bonferroni, fdr or none."),
        Flag(
            "check_dependence",
            None,
            "Widen intervals on correlated rows. Default: if they are timed.",
            spellings=("--check-dependence/--no-check-dependence",),
        ),
    ),
)

COMPARE_FLAGS = (
    *SHARED_FLAGS,
    Flag("compare_by", "COLUMN", "The column that names the system; may be repeated.", repeats=True),
    Flag("pair_by", "COLUMN", "The key that joins pairs, or row_order.", repeats=True),
    Flag("cluster_by", "COLUMN", "Rows that share it are not independent.", repeats=True),
    *_under(
        Heading.MEASURES,
        Flag("out_of", "COLUMN", "The measure counts successes out of these trials.", "each_measure", repeats=True),
        Flag("sd", "COLUMN", "Each row is a mean of runs, with this standard deviation.", "each_measure", repeats=True),
        Flag("plus_minus", "WHAT", "In cells such as 12.3 ± 0.4: sd or se.", "each_measure", repeats=True),
        Flag("n", "RUNS", "How many runs each mean is of: a column or a number.", "each_measure", repeats=True),
        Flag("timeout", "LIMIT", "Count runs that failed or reached it, as PAR-2.", "each_measure", repeats=True),
        Flag("combine", "WAY", "Make each cluster one value: mean or sum.", "each_measure", repeats=True),
        Flag("truth", "COLUMN", "The true labels, for a statistic such as f1 or auc.", "each_measure", repeats=True),
        Flag("per", "COLUMN", "Divide the measure's total by this column's.", "each_measure", repeats=True),
        Flag("covariate", "COLUMN", "Adjust for this column from before the test.", "each_measure", repeats=True),
        Flag(
            "cap", "LIMIT", "Cap the values at a number, or at a percentile such as p99.", "each_measure", repeats=True
        ),
    ),
    *_under(
        Heading.LAYOUT,
        Flag("design", "KIND", "single, paired or unpaired. Other designs follow from their own flags."),
        Flag("sampled", "NOUN", "The independent unit, such as runs or users."),
        Flag("folds", "K", "The pairs are folds of a K-fold cross-validation."),
        Flag("warmup", "N", "Drop the first N rows of each system."),
        Flag("failed", "WAY", "Accept failed runs: skip them, or keep their values."),
    ),
    *_under(
        Heading.AB_TESTS,
        Flag("segment_by", "COLUMN", "Also the effect for each of its values, and whether it differs."),
        Flag("allocation", "SHARES", "The planned split: A=90%,B=10%, equal or unplanned.", convert=_allocation),
        Flag("traffic", "RATE", "Plan in days, given 5000/day or 35000/week."),
    ),
    *_under(
        Heading.HISTORIES,
        Flag("history", None, "Find the commits at which the measure changed."),
        Flag("order_by", "COLUMN", "The numbers, dates or versions that order a history."),
        Flag("recent", "N", "A history's gate is about the newest N commits. Default: 10"),
    ),
    *_under(
        Heading.SCALING,
        Flag("against", "COLUMN", "Fit how the measure scales with these numbers."),
        Flag("fit", "SHAPE", "line, power for an exponent, or none for curves. Default: line"),
        Flag("predict", "N", "Give the fitted value there; may be repeated.", repeats=True),
    ),
    *_under(
        Heading.FACTORS,
        Flag("factors", "COLUMN", "Find which of these settings matter.", repeats=True, spellings=("--factor",)),
        Flag("block_by", "COLUMN", "Take its effect, such as a machine's, out of the noise."),
        Flag("scale", "log", "The factors multiply the measure."),
        Flag("interactions", "N", "The most factors in an interaction."),
    ),
    *_under(
        Heading.CATEGORIES,
        Flag(
            "expected",
            "SHARES",
            "Test labels against equal, A,B,C or each LABEL=SHARE.",
            repeats=True,
            convert=_expected,
        ),
        Flag("count", "COLUMN", "How often each row's label came up."),
    ),
    *_under(
        Heading.METHODS,
        Flag("between_runs", "SHARE", "How much runs differ, beyond what the data shows."),
    ),
    *_under(
        Heading.READING,
        Flag("separator", "CHARACTER", "Or tab, spaces or none.", "read"),
        Flag("decimal", "MARK", "A point or a comma.", "read"),
        Flag("encoding", "NAME", "Such as windows-1252.", "read"),
        Flag("header_row", "LINE", "Where the header is; 0 for none.", "read"),
        Flag(
            "missing_codes",
            "CODE",
            "Stands for no value, as -999 may.",
            "read",
            repeats=True,
            spellings=("--missing-code",),
        ),
        Flag("transpose", None, "Each row is a system, with its runs or sizes along it.", "read"),
        Flag("split", "COLUMN=JOINT", "Make a column of each part of its cells.", "read", True, _joints),
        Flag("derive", "NAME=EXPRESSION", "Add a column, as in 'rate=ops / s'.", repeats=True, convert=_formulas),
        Flag(
            "pattern",
            "REGEX",
            "Read a log: the named groups are the columns. One for each line of a record.",
            "read",
            True,
        ),
        Flag("sheet", "NAME", "The workbook's sheet; may be repeated.", "read", repeats=True),
        Flag("hidden_rows", "WAY", "A sheet's hidden rows: keep or skip them.", "read"),
    ),
)

BENCH_FLAGS = (
    Flag("revisions", "BASE HEAD", "Run one command in two git revisions; . is the working tree.", "run"),
    Flag("setup", "COMMAND", "Runs once before measuring, in each revision.", "run"),
    Flag(
        "budget",
        "LIMIT",
        "A time, or a count of blocks. Default: 10s, or 1min with a claim, --rank or --accuracy",
        "run",
    ),
    Flag("shell", None, "Run the commands through /bin/sh.", "run"),
    *_under(
        Heading.RUNNING,
        Flag("prepare", "COMMAND", "Runs, untimed, before every run.", "run"),
        Flag("warmup", "N", "Unrecorded runs of each command. Default: 1", "run"),
        Flag(
            "until",
            "GOAL",
            "accuracy, or verdict for every finding. By default a gate stops at its first failure.",
            "run",
        ),
        Flag("timeout", "TIME", "End a run that takes longer. That is an error, except with --penalty.", "run"),
        Flag("env", "NAME=VALUE", "Set a variable for every command.", "run", repeats=True, convert=_variables),
        Flag(
            "parameters",
            "NAME=A,B",
            "A finding for each value of {NAME}.",
            "run",
            repeats=True,
            convert=_parameters,
            spellings=("--parameter",),
        ),
        Flag("results", "stdout", "Read benchmarks from the output, in place of a {results} file.", "run"),
        Flag("per_process", "WAY", "What stands for each process of a suite: median, mean or min.", "run"),
        Flag("inputs", "GLOB", "Files that the results depend on and no command names.", "run", repeats=True),
        Flag("seed", "N", "Fixes the order of the runs. Default: 0"),
    ),
    *SHARED_FLAGS,
)


class Given(NamedTuple):
    """What the flags said."""

    keys: Keys
    #: By a measure's key, one value for all the measures, or one for each.
    each_measure: Keys


def taking(flags: Sequence[Flag]) -> Callable[[Command], Command]:
    """Puts the flags in place of a command's parameter `given`, and words the remedies of its errors as flags."""

    def with_flags(command: Command) -> Command:
        @wraps(command)
        def flagged(**arguments: Any) -> None:
            given = _given(flags, {flag.key: arguments.pop(flag.key) for flag in flags})
            with _advising(flags):
                command(given=given, **arguments)

        parameters = []
        for own in inspect.signature(command).parameters.values():
            if own.name == "given":
                parameters += [flag.as_parameter() for flag in flags]
            else:
                parameters.append(own.replace(kind=inspect.Parameter.KEYWORD_ONLY))
        flagged.__dict__["__signature__"] = inspect.Signature(parameters)
        flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return flagged

    return with_flags


def _given(flags: Sequence[Flag], typed: Keys) -> Given:
    from howsure.spec.hypothesis import with_margins

    keys: Keys = {}
    for flag in flags:
        if (value := typed[flag.key]) not in (None, []):
            section = keys.setdefault(flag.section, {}) if flag.section else keys
            section[flag.key] = flag.convert(value) if flag.convert else value
    keys = with_margins(keys, keys.pop("claim", {}))
    if keys.pop("history", None) and keys.setdefault("design", "history") != "history":
        raise refusal(f"--history and --design {keys['design']} are both given.", "Keep one.")
    each_measure = keys.pop("each_measure", {})
    return Given(keys, each_measure)


@contextmanager
def _advising(flags: Sequence[Flag]) -> Iterator[None]:
    try:
        yield
    except HowsureError as error:
        raise HowsureError(*(one._replace(remedy=as_flags(one.remedy, flags)) for one in error.problems)) from None


def as_flags(advice: Remedy, flags: Sequence[Flag]) -> str:
    names = {flag.key: flag.name for flag in flags} | {"column": "--measure"}
    return Advice(advice).worded(lambda setting: _spelt(setting, names))


def _spelt(setting: Setting, names: dict[str, str]) -> str:
    """The flags that say the same as a spec's keys. Keys that have no flag stay keys."""
    if isinstance(setting, Phrase):
        return setting.for_flags
    if not setting.values.keys() <= names.keys():
        return str(setting)
    words = []
    for key, value in setting.values.items():
        if value is None:
            words.append(names[key])
        else:
            words += [shlex.join([names[key], one]) for one in ([value] if isinstance(value, str) else value)]
    return " ".join(words)
