"""Finding a study's files, and opening each as the kind of table that its content shows it to be."""

import os
from collections.abc import Sequence
from pathlib import Path

from howsure.errors import Advice, Remedy, Setting, quoted, refusal
from howsure.files.locations import expand, is_url, portable, without_credentials
from howsure.read import streams, tools
from howsure.read.formats.frames import frame_table
from howsure.read.formats.json_tables import is_json_lines, json_lines_table, json_table, starts_as_json
from howsure.read.formats.parquet import parquet_table
from howsure.read.formats.workbooks import sheet_as_text
from howsure.read.table import Source, Table
from howsure.read.text.csv_table import CsvTable
from howsure.read.tools import go
from howsure.spec.models import Read
from howsure.spec.study import Study

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _find_sources(study: Study) -> list[Source]:
    sources: list[Source] = []
    unmatched = []
    for system, patterns in study.spec.data.items():
        if system in study.frames:
            sources.append(Source("", "DataFrame", f"DataFrame {system}".strip(), system))
            continue
        for pattern in patterns:
            names = expand(pattern, study.folder)
            sources += [source_of(name, study.folder, system) for name in names]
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
    return list(seen.values())


def source_of(name: str, folder: Path, system: str) -> Source:
    if is_url(name):
        return Source(name, without_credentials(name), without_credentials(name), system)
    path = folder / name
    return Source(os.path.realpath(path), portable(name, folder), os.path.normpath(path), system)


def open_tables(study: Study, wanted: Sequence[str]) -> list[Table]:
    """None at all if the spec has only figures, or has guesses and no data yet. A header is the row with `wanted`."""
    return [
        frame_table(source, study.frames[source.system])
        if source.system in study.frames
        else open_table(source, study.spec.read, wanted)
        for source in _find_sources(study)
    ]


def open_table(source: Source, read: Read, wanted: Sequence[str]) -> Table:
    with streams.unzipped(source) as stream:
        start = stream.read(streams.HEAD_BYTES) + stream.readline(streams.LONGEST_LINE + 1)
    if read.format == "parquet" or start.startswith(b"PAR1\x15"):
        return parquet_table(source)
    if read.format == "xlsx" or start.startswith(_WORKBOOK_SIGNATURES):
        sheet = sheet_as_text(source, read.sheet)
        return CsvTable(sheet, read.model_copy(update={"separator": "\t"}), list(wanted))
    file = streams.open_text(source, start, read.encoding)
    if read.format == "tsv":
        read = read.model_copy(update={"separator": "\t"})
    if read.format == "jsonl" or (read.format is None and is_json_lines(file)):
        return go.read_events(file) if go.is_events(file.head) else json_lines_table(file, wanted)
    if read.format not in ("csv", "tsv"):
        if starts_as_json(file):
            document = tools.load_json(file)
            return tools.read_json(file, read, document) or json_table(source, document)
        if table := tools.read_text(file, read):
            return table
        if file.head.lstrip().startswith(("<?xml", "<!DOCTYPE", "<html", "<testResults")):
            remedy = "Export the results as CSV (for JMeter: -Jjmeter.save.saveservice.output_format=csv)."
            raise refusal("XML and HTML are not read.", remedy, source.shown, 1)
    return CsvTable(file, read, list(wanted))
