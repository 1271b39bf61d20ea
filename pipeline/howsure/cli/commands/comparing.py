"""An answer with no spec."""

import inspect
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from howsure.caveats import Absent, FailedRuns
from howsure.cli import output
from howsure.cli.commands.analyzing import evaluated, named_file
from howsure.cli.output import Json, Scheduler, Strict
from howsure.errors import Advice, HowsureError, Phrase, Remedy, Setting, listing, refusal


def _flag(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def compare(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="A file (or NAME=FILE) for each system, baseline first; or one that holds them all."
        ),
    ],
    measure: Annotated[list[str] | None, _flag("COLUMN", "What to compare; may be repeated.")] = None,
    compare_by: Annotated[str | None, _flag("COLUMN", "The column that names the system.")] = None,
    baseline: Annotated[str | None, _flag("NAME", "The system that the others are compared with.")] = None,
    candidate: Annotated[list[str] | None, _flag("NAME", "Compare only these systems.")] = None,
    pair_by: Annotated[list[str] | None, _flag("COLUMN", "The key that joins pairs, or row_order.")] = None,
    cluster_by: Annotated[list[str] | None, _flag("COLUMN", "Rows that share it are not independent.")] = None,
    sampled: Annotated[str | None, _flag("NOUN", "The independent unit, such as runs or users.")] = None,
    combine: Annotated[list[str] | None, _flag("WAY", "Make each cluster one value: mean or sum.")] = None,
    between_runs: Annotated[
        str | None, _flag("SHARE", "How much processes differ, given one each. Default: 5%")
    ] = None,
    folds: Annotated[str | None, _flag("K", "The pairs are folds of a K-fold cross-validation.")] = None,
    for_each: Annotated[list[str] | None, _flag("COLUMN", "A finding for each of its values.")] = None,
    pool: Annotated[bool, typer.Option("--pool", help="Infer no groups or clusters from a table's columns.")] = False,
    where: Annotated[list[str] | None, _flag("COLUMN=VALUE", "Keep only these rows.")] = None,
    warmup: Annotated[str | None, _flag("N", "Drop the first N rows of each system.")] = None,
    design: Annotated[str | None, _flag("KIND", "single, paired or unpaired.")] = None,
    statistic: Annotated[list[str] | None, _flag("NAME", "mean, median, p99, shift or proportion.")] = None,
    unit: Annotated[list[str] | None, _flag("NAME", "The measure's unit.")] = None,
    better: Annotated[list[str] | None, _flag("WAY", "lower or higher; once, or after each --measure.")] = None,
    success: Annotated[list[str] | None, _flag("VALUE", "The value that counts as a success.")] = None,
    missing: Annotated[list[str] | None, _flag("WAY", "What an empty cell means: skip or zero.")] = None,
    failed: Annotated[str | None, _flag("WAY", "Accept failed runs: skip them, or keep their values.")] = None,
    unmatched: Annotated[str | None, _flag("skip", "Accept keys that one system lacks.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Values that do not vary are exact.")] = False,
    confidence: Annotated[str | None, _flag("LEVEL", "Default: 95%")] = None,
    accuracy: Annotated[str | None, _flag("WIDTH", "Plan for this half-width, such as 2%.")] = None,
    no_worse_than: Annotated[
        str | None, _flag("MARGIN", "Gate: exit 1 if surely worse by more.", "--no-worse-than", "--margin")
    ] = None,
    within: Annotated[str | None, _flag("MARGIN", "Gate: exit 1 if surely outside it.")] = None,
    less_than: Annotated[str | None, _flag("LIMIT", "Gate on the change, or on a single system's value.")] = None,
    greater_than: Annotated[str | None, _flag("LIMIT", "The same, from below.")] = None,
    hypothesis: Annotated[str | None, _flag("CLAIM", "Gate on less, greater, different or better.")] = None,
    strict: Strict = False,
    method: Annotated[str | None, _flag("NAME", "t, textbook, wilson or bootstrap.")] = None,
    multiplicity: Annotated[str | None, _flag("NAME", "bonferroni, fdr or none.")] = None,
    sequential: Annotated[bool, typer.Option("--sequential", help="Anytime-valid intervals.")] = False,
    check_dependence: Annotated[
        bool | None, typer.Option(help="Widen intervals on correlated rows. Default: if they are timed.")
    ] = None,
    separator: Annotated[str | None, _flag("CHARACTER", "Or tab, spaces or none.")] = None,
    decimal: Annotated[str | None, _flag("MARK", "A point or a comma.")] = None,
    encoding: Annotated[str | None, _flag("NAME", "Such as windows-1252.")] = None,
    header_row: Annotated[str | None, _flag("LINE", "Where the header is; 0 for none.")] = None,
    sheet: Annotated[str | None, _flag("NAME", "The workbook's sheet.")] = None,
    save: Annotated[Path | None, _flag("SPEC", "Write the equivalent spec.")] = None,
    as_json: Json = False,
    scheduler: Scheduler = None,
) -> None:
    """Compare measurements in files, with no spec."""
    margins = _set(no_worse_than=no_worse_than, within=within, less_than=less_than, greater_than=greater_than)
    if len(margins) > 1 or (margins and hypothesis):
        raise refusal("more than one claim is given.", "Keep one.")
    if strict and not margins and not hypothesis:
        raise refusal("--strict makes a gate stricter, and no claim is given.", "Add one, such as --no-worse-than 3%.")
    given = _set(
        design=design,
        measure=measure,
        compare_by=compare_by,
        baseline=baseline,
        candidate=candidate,
        pair_by=pair_by,
        cluster_by=cluster_by,
        sampled=sampled,
        between_runs=between_runs,
        folds=folds,
        for_each=for_each,
        where=_filters(where or []),
        failed=failed,
        unmatched=unmatched,
        warmup=warmup,
        hypothesis=hypothesis or margins,
        confidence=confidence,
        accuracy=accuracy,
        method=method,
        multiplicity=multiplicity,
        sequential=sequential,
        read=_set(separator=separator, decimal=decimal, encoding=encoding, header_row=header_row, sheet=sheet),
    ) | ({} if check_dependence is None else {"check_dependence": check_dependence})
    options = _set(
        statistic=statistic,
        unit=unit,
        better=better,
        success=success,
        missing=missing,
        combine=combine,
        exact=[True] if exact else None,
    )
    if save and save.exists():
        raise refusal(
            "the file exists, and --save overwrites nothing.", "Choose another name, or remove it.", str(save)
        )
    try:
        status = _compare(files, given, options, not pool, save, as_json, strict, scheduler)
    except HowsureError as error:
        problems = (one._replace(remedy=_with_flags(one.remedy)) for one in error.problems)
        raise HowsureError(*problems) from None
    raise typer.Exit(status)


def _set(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _with_flags(advice: Remedy) -> str:
    return Advice(advice).worded(_flags_for)


def _flags_for(setting: Setting) -> str:
    """The flags that say the same as a spec's keys. Keys that have no flag stay keys."""
    if isinstance(setting, Phrase):
        return setting.for_flags
    values = {"measure" if key == "column" else key: value for key, value in setting.values.items()}
    if not values.keys() <= inspect.signature(compare).parameters.keys():
        return str(setting)
    words = []
    for key, value in values.items():
        flag = f"--{key.replace('_', '-')}"
        if value is None:
            words.append(flag)
        else:
            words += [shlex.join([flag, one]) for one in ([value] if isinstance(value, str) else value)]
    return " ".join(words)


def _filters(conditions: list[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise refusal(f"--where {condition} has no value.", "Write --where COLUMN=VALUE.")
        filters.setdefault(column, []).append(value)
    return filters


def _compare(
    files: list[str],
    given: dict[str, Any],
    options: dict[str, Any],
    may_split: bool,
    save: Path | None,
    as_json: bool,
    strict: bool,
    scheduler: str | None,
) -> int:
    from dataclasses import replace

    import yaml

    from howsure.build.gate import gate
    from howsure.files.atomic import write_atomically
    from howsure.infer import draft
    from howsure.questions import load

    read = load({"design": "single", "data": "any", "read": given.get("read")}).spec.read
    drafted = draft(list(map(named_file, files)), read, given, options, may_split)
    keys, assumed = drafted.keys, map(_with_flags, drafted.assumed)
    analysis = evaluated(load(keys), scheduler, as_json)
    if (
        all(finding.caveat(Absent) and not finding.caveat(FailedRuns) for finding in analysis.findings)
        and "hypothesis" not in given
    ):
        groups = listing((" ".join(finding.group.values()) for finding in analysis.findings), 6)
        raise refusal(
            "the systems have no benchmark in common.", f"Compare runs of the same benchmarks. These have {groups}."
        )
    output.show(replace(analysis, implied=(*assumed, *analysis.implied)), as_json)
    if save:
        text = yaml.safe_dump(drafted.saved_in(save.parent), sort_keys=False, allow_unicode=True)
        write_atomically(save, text.encode())
        output.note(f"saved {save}. {keys['description']}" if "summary" in keys else f"saved {save}")
    if "hypothesis" not in given:
        return 0
    status, reason = gate(analysis, strict)
    output.note(f"gate {'failed' if status else 'passed'} ({reason})")
    return status
