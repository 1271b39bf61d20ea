"""Finding a study's files, and opening each as the kind of table that its content shows it to be."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

from howsure.errors import Advice, HowsureError, Remedy, Setting, quoted, refusal
from howsure.files.bundles import Bundle, bundle_at
from howsure.files.locations import expand, portable, table_names
from howsure.files.placeholders import is_only_wildcards, values_in
from howsure.files.urls import is_url, without_credentials
from howsure.read import log_tables, streams, tools
from howsure.read.formats import parquet
from howsure.read.formats.arrow_tables import arrow_table
from howsure.read.formats.json_lines import JsonLinesTable, is_json_lines
from howsure.read.formats.json_records import json_table, starts_as_json
from howsure.read.histories import action_benchmark
from howsure.read.joined import joined
from howsure.read.labelled import LabelledTable
from howsure.read.reuse import delimited_table, reused, reused_sheet
from howsure.read.splitting import SplitTable
from howsure.read.streams import Members
from howsure.read.table import Source, Table, folded
from howsure.read.text.csv_table import CsvTable, with_fixed_layout
from howsure.read.tools import no_samples, recorded_suite
from howsure.read.tools.evaluations import inspect_ai
from howsure.read.tools.microbenchmarks import criterion, go
from howsure.read.transposing import transposed
from howsure.read.unused_keys import refuse_unused_keys
from howsure.spec.keys import Read
from howsure.spec.study import Study

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
#: Only comments come before its first declaration.
_ARFF = re.compile(r"(?:\s|%.*\n)*+@(relation|attribute)\s", re.I)


def _find_sources(study: Study) -> list[Source]:
    sources: list[Source] = []
    unmatched = []
    for system, patterns in study.spec.data.items():
        if system in study.frames:
            sources.append(frame_source(system))
            continue
        for pattern in patterns:
            names = table_names(pattern, study.folder)
            sources += [source_of(name, study.folder, system, pattern) for name in names]
            if not names:
                unmatched.append((system, without_credentials(pattern)))
    if unmatched and (sources or not study.spec.assume):
        system, pattern = unmatched[0]
        remedy: Remedy = Advice(
            "Paths are relative to the spec. To plan before there is data, add ", Setting(assume=None), "."
        )
        if study.spec.run:
            remedy = "Take the measurements with `howsure run`."
        elif (study.folder / pattern).is_dir():
            remedy = f"That is a folder; name its files, as in {pattern.rstrip('/')}/*.csv."
        raise study.error(("data", system), f"no file matches {quoted(pattern, 200)}.", remedy)
    seen: dict[tuple[str, str], Source] = {}
    for source in sources:
        # A file that two patterns match must not count twice.
        seen.setdefault((source.system, source.location), source)
    return parquet.without_empty_parts(list(seen.values()))


def short_names(files: Sequence[str]) -> list[str]:
    """Each file by the shortest part of its path that tells it from the others."""
    paths = [Path(without_credentials(file).removesuffix(".gz")) for file in files]
    spellings = (
        list(map(_own_name, paths)),
        [path.parent.name for path in paths],
        [path.as_posix() for path in paths],
    )
    names = next((names for names in spellings if all(names) and len(set(names)) == len(names)), None)
    return names or [f"{path.stem} ({at + 1})" for at, path in enumerate(paths)]


def _own_name(path: Path) -> str:
    """A pattern such as runs/*.csv goes by its folder."""
    return next(filterfalse(is_only_wildcards, (path.stem, *reversed(path.parent.parts))), path.stem)


def frame_source(system: str) -> Source:
    return Source("", "DataFrame", f"DataFrame {system}".strip(), system)


def source_of(name: str, folder: Path, system: str, pattern: str = "") -> Source:
    """`name` is one of those that `pattern` matched."""
    if is_url(name):
        return Source(name, without_credentials(name), without_credentials(name), system)
    path = os.path.join(folder, name)
    labels = tuple((values_in(name, pattern) or {}).items())
    return Source(os.path.realpath(path), portable(name, folder), os.path.normpath(path), system, labels)


def open_tables(study: Study, wanted: Sequence[str]) -> list[Table]:
    """A table for each of the study's files. `wanted` are the columns that the spec names, which help to find a header.

    There are none at all if the spec has only figures, or has guesses and no data yet.
    """
    sources, read = _find_sources(study), study.spec.read
    tables: list[Table] = [arrow_table(one, study.frames[one.system]) for one in sources if one.system in study.frames]
    files = [one for one in sources if one.system not in study.frames]
    if read.pattern:
        tables += [_reshaped(table, read) for table in log_tables.tables_of(study.spec, files)]
    else:
        tables += [table for file in files for table in _open_each_sheet(file, read, wanted)]
    # In the order of the spec's systems.
    order = {system: at for at, system in enumerate(study.spec.data)}
    tables.sort(key=lambda table: order[table.source.system])
    refuse_unused_keys(study, tables)
    return criterion.without_copies(tables)


@contextmanager
def in_their_own_files(tables: Sequence[Table]) -> Iterator[None]:
    """An error at a line of a table of many logs is moved to the log that has it."""
    try:
        yield
    except HowsureError as error:
        sources = {table.source.shown: table.source for table in tables}
        problems = []
        for problem in error.problems:
            if problem.line and problem.file in sources:
                own, line = sources[problem.file].at(problem.line)
                problem = problem._replace(file=own.shown, line=line or None)
            problems.append(problem)
        error.problems = tuple(problems)
        raise


def _members(source: Source, bundle: Bundle) -> Members:
    def text(file: Source) -> streams.TextFile:
        return streams.open_text(file, streams.start_of(file), None)

    @contextmanager
    def document(file: Source) -> Iterator[Any]:
        with tools.expecting(bundle.tool, file):
            yield tools.load_json(text(file))

    files = [Source(os.path.abspath(name), name, os.path.normpath(name)) for name in expand(source.shown, Path())]
    return Members(source, files, text, document)


def open_table(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    if read.pattern:
        return open_together([source], read, wanted)
    if not source.labels:
        return _open_unlabelled(source, read, wanted)
    placeholders = {folded(name) for name, _ in source.labels}
    return LabelledTable(_open_unlabelled(source, read, [name for name in wanted if folded(name) not in placeholders]))


def _open_unlabelled(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    if not is_url(source.location) and (bundle := bundle_at(source.shown, Path())):
        table = reused(lambda: tools.read_bundle(bundle.tool, _members(source, bundle)), source, read, wanted)
        return _read_as(tools.format_of(bundle.tool), table, read)
    # A file reads the same whichever system it stands for, and a draft may change its mind on that.
    file = replace(source, system="")
    table = reused(partial(_open_file, file, read, wanted), file, read, wanted)
    if source.system:
        table = copy(table)
        table.source = source
    return table


def _read_as(format_: str, table: Table, read: Read) -> Table:
    """For a file whose content shows its format, whatever `read` says."""
    if read.format == format_:
        table.used_keys |= {"format"}
    return table


def _open_file(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    if suite := recorded_suite.suite_of(source):
        return _read_as("csv", recorded_suite.read_csv(source, suite), read)
    # The file's own header lacks the names that turning or splitting gives.
    return _reshaped(_open_by_content(source, read, () if read.transpose or read.split else wanted), read)


def _reshaped(table: Table, read: Read) -> Table:
    if read.transpose:
        table = transposed(table)
    return SplitTable(table, read.split) if read.split and not table.convention else table


def open_together(sources: Sequence[Source], read: Read, wanted: Sequence[str]) -> Table:
    """One table that stands for them all."""
    if read.pattern:
        return _reshaped(log_tables.one_table(sources, read), read)
    first, *others = parquet.without_empty_parts(sources)
    tables = _open_each_sheet(first, read, wanted)
    if tables[0].convention:
        return tables[0]
    return joined([*tables, *(table for one in others for table in _open_each_sheet(one, read, wanted))])


def _open_each_sheet(source: Source, read: Read, wanted: Sequence[str]) -> list[Table]:
    """One table, unless `read` names several sheets. The column `sheet` then tells them apart."""
    if len(read.sheet or ()) < 2:
        return [open_table(source, read, wanted)]
    tables = []
    for name in read.sheet or ():
        sheet = replace(source, shown=f"{source.shown}, sheet {name}", labels=(*source.labels, ("sheet", name)))
        tables.append(open_table(sheet, read.model_copy(update={"sheet": (name,)}), wanted))
        if "sheet" not in tables[-1].used_keys:
            raise refusal("this is no workbook, so it has no sheets.", "Give only workbooks.", source.shown)
    return tables


def _open_by_content(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    start = streams.start_of(source)
    if read.format == "parquet" or start.startswith(parquet.SIGNATURE):
        return _read_as("parquet", parquet.ParquetTable(source), read)
    if inspect_ai.is_zip(start):
        with tools.expecting(inspect_ai.NAME, source):
            return _read_as("inspect", inspect_ai.read_zip(source), read)
    if read.format == "xlsx" or start.startswith(_WORKBOOK_SIGNATURES):
        return _read_as("xlsx", _sheet_table(source, read, wanted), read)
    no_samples.refuse_binary(source, start)
    file = streams.open_text(source, start, read.encoding)
    table = tools.read_stream(file, read, wanted) or _text_table(file, read, wanted)
    table.used_keys |= {"encoding", "format"}
    return table


def _sheet_table(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    sheet = reused_sheet(source, read)
    table = CsvTable(sheet.file, read.model_copy(update={"separator": "\t"}), list(wanted))
    table.used_keys = frozenset({"sheet", "hidden_rows", "header_row"})
    table.typed, table.remark = sheet.typed, "; ".join(filter(None, [table.remark, sheet.remark])) or None
    return table


def _text_table(file: streams.TextFile, read: Read, wanted: Sequence[str]) -> Table:
    if read.format == "tsv":
        return with_fixed_layout(file, read, wanted, separator="\t")
    if read.format in (None, "go", "jsonl") and go.is_events(file.head):
        return go.read_events(file)
    if is_json_lines(file) and (table := tools.read_json_lines(file, read)):
        return table
    if read.format == "jsonl" or (read.format is None and is_json_lines(file)):
        return JsonLinesTable(file, wanted)
    if read.format != "csv":
        return _detected_table(file, read, wanted)
    return delimited_table(file, read, wanted)


def _detected_table(file: streams.TextFile, read: Read, wanted: Sequence[str]) -> Table:
    if starts_as_json(file) or action_benchmark.PREFIX.match(file.head):
        document = tools.load_json(file)
        if table := tools.read_json(file, read, document):
            return table
        no_samples.refuse_text(file)
        return json_table(file.source, document, tools.NAMES)
    if table := tools.read_text(file, read):
        return table
    no_samples.refuse_text(file)
    _refuse_other_formats(file)
    return delimited_table(file, read, wanted)


def _refuse_other_formats(file: streams.TextFile) -> None:
    """Their markup would be taken for a header, or for rows."""
    if file.head.lstrip().startswith(("<?xml", "<!DOCTYPE", "<html", "<testResults")):
        remedy = "Export the results as CSV (for JMeter: -Jjmeter.save.saveservice.output_format=csv)."
        raise refusal(
            "HTML is not read, nor is any XML but that of Catch2's xml reporter.", remedy, file.source.shown, 1
        )
    if _ARFF.match(file.head):
        remedy = "Save it as CSV: put a row of the attributes' names in place of every line down to @DATA."
        raise refusal("ARFF is not read.", remedy, file.source.shown)
