"""A text table's separator, and where its header and its body are."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from howsure.errors import refusal
from howsure.measurements.cells import is_missing, is_value, mostly_values
from howsure.measurements.streams import LONGEST_LINE, TextFile, line_too_long
from howsure.measurements.table import MOST_COLUMNS, folded
from howsure.spec.models import NO_SEPARATOR, SPACES, Read
from howsure.spec.units import split_header

#: Columns set apart by two or more spaces, whose cells may hold single ones.
ALIGNED = "  "
COMMENT_MARKS = ("#", "//")
_LINES_STUDIED = 300
_RULE = re.compile(r"[-=+|:\s]*[-=]{3}[-=+|:\s]*")
_WORD = re.compile(r'"([^"]*)"|(\S+(?: (?:[(\[]\S+[)\]]|(?:[nuµμm]?s|sec|[kKMG]i?B|B|%)(?:/\w+)?)(?!\S))?)')

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: tuple[str, ...]
    has_header: bool
    #: The lines above the first row of data.
    skipped_lines: int
    #: What starts a comment; nothing, where the data itself starts with #.
    comment_marks: tuple[str, ...]
    #: 3 with the header that was wanted, 2 with some header, 1 with just numbers.
    fit: int


def split_lines(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the count of lines before it."""
    if separator in (NO_SEPARATOR, SPACES, ALIGNED):
        for before, line in enumerate(lines):
            line = line.strip()
            if separator == SPACES:
                yield before, [quoted or bare for quoted, bare in _WORD.findall(line)]
            else:
                yield before, [cell.strip('"') for cell in (re.split(r"\s{2,}|\t", line) if separator else [line])]
        return
    reader, before = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        yield before, cells
        before = reader.line_num


def is_rule(line: str) -> bool:
    """The line of dashes under a header."""
    return len(line) < 5000 and set(line) <= set("-=+|: \t\r\n") and _RULE.fullmatch(line) is not None


def find_dialect(file: TextFile, read: Read, wanted: Sequence[str]) -> Dialect:
    """`wanted` are the columns that the spec names; the row that has them is the header."""
    lines = file.head.split("\n")
    if not file.is_whole and not (lines := lines[:-1]):
        raise line_too_long(file.source, 1)
    lines, separator = lines[: _LINES_STUDIED + (read.header_row or 0)], read.separator
    if match := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.I):
        lines[0], separator = "", match[1] if separator is None and match[1].isascii() else separator
    lines = ["" if is_rule(line) else line for line in lines]
    if max(line.count(mark) for line in lines for mark in ",;\t") >= MOST_COLUMNS:
        remedy = "Give a table with one measurement on each line."
        raise refusal(f"the table has over {MOST_COLUMNS:,} columns.", remedy, file.source.shown)
    if separator is None:
        choices = [*filter(None, [_sniff(lines)]), ALIGNED, SPACES, NO_SEPARATOR]
    else:
        choices = [ALIGNED, SPACES] if separator == SPACES else [separator]
    fits = [_fit(lines, choice, read, wanted, separator is not None and choice != ALIGNED) for choice in choices]
    dialect = max(fits, key=lambda dialect: dialect.fit)
    if separator is None and dialect.fit < 3:
        _refuse_if_one_column_or_two(file, lines, dialect, read)
        _refuse_if_prose(file, lines, dialect)
    return dialect


def _sniff(lines: list[str]) -> str | None:
    filled = [line[:2000] for line in lines if line.strip() and not line.startswith(("# ", "//"))]
    sample = "\n".join(filled[:20] + filled[20:][-20:])
    marks = [mark for mark in ",;\t|" if mark in sample]
    if len(marks) < 2:
        return marks[0] if marks else None
    import clevercsv

    found = clevercsv.Detector().detect(sample[:20_000], delimiters=marks, method="consistency")
    return str(found.delimiter) if found else None


def _fit(lines: list[str], separator: str, read: Read, wanted: Sequence[str], is_certain: bool) -> Dialect:
    filled = [line for line in lines if line.strip()]
    is_hashed_data = 2 * sum(re.match(r"#\w", line) is not None for line in filled[-10:]) > len(filled[-10:])
    marks = () if is_hashed_data else COMMENT_MARKS
    comments = {at for at, line in enumerate(lines) if marks and line.lstrip().startswith(marks)}
    rows = {at: next(split_lines([line], separator))[1] for at, line in enumerate(lines) if line.strip()}
    for line in comments:
        rows[line] = next(split_lines([lines[line].lstrip("#/ ") if separator.isspace() else lines[line]], separator))[
            1
        ]
        rows[line][:1] = [cell.lstrip("#/ ") or "#" for cell in rows[line][:1]]
    rows = {at: cells for at, cells in rows.items() if any(cell.strip() for cell in cells)}
    body = {at: cells for at, cells in rows.items() if at not in comments and any(map(is_value, cells))}
    last_rows = list(body.values())[-50:]
    width = max(Counter(map(len, last_rows)).items(), key=lambda item: item[::-1], default=(0, 0))[0]

    if read.header_row is not None:
        at, fit = (read.header_row - 1 if read.header_row - 1 in rows else None), 2 if body else 0
    elif (at := _row_with(wanted, rows, comments, width)) is not None:
        fit = 3 if len(rows[at]) >= width else 1
    else:
        at = _guess_header(rows, comments, body, width)
        fit = 0 if not body else 1 if at is None else 2
    if at is None:
        first = read.header_row or min((at for at, cells in body.items() if len(cells) >= width), default=0)
        # Rows of missing values just above the first number are data too.
        while read.header_row is None and first - 1 in rows and all(map(is_missing, rows[first - 1])):
            first -= 1
        header = [f"column {position + 1}" for position in range(max(map(len, body.values()), default=1))]
    else:
        first, header = at + 1, [cell.strip() for cell in rows[at]]
        while first < len(lines) - 1 and not lines[first].strip():
            first += 1
    is_ragged = any(len(cells) != len(header) for at, cells in body.items() if at >= first)
    if not is_certain and separator and (len(header) < 2 or (separator == ALIGNED and is_ragged)):
        fit = 0 if fit < 2 or separator.isspace() else 1
    return Dialect(separator, tuple(header), at is not None, first, marks, fit)


def _row_with(wanted: Sequence[str], rows: dict[int, list[str]], comments: set[int], width: int) -> int | None:
    names = {folded(name) for name in wanted}
    if not names:
        return None
    matches = [
        at
        for at, cells in rows.items()
        if names <= {folded(name) for cell in cells if len(cell) < 500 for name in (cell, split_header(cell)[0])}
    ]
    return min(matches, key=lambda at: (len(rows[at]) < width, at in comments), default=None)


def _guess_header(rows: dict[int, list[str]], comments: set[int], body: dict[int, list[str]], width: int) -> int | None:
    if not body:
        return next((at for at in rows if at not in comments), None)
    full = {at: cells for at, cells in body.items() if len(cells) >= width}
    last_rows = list(full.values())[-50:]
    numeric = [position for position in range(width) if mostly_values([cells[position] for cells in last_rows])]

    def is_data(cells: list[str]) -> bool:
        return any(is_value(cells[position]) for position in numeric or range(width))

    def is_header(cells: list[str]) -> bool:
        if len(cells) < width or is_data(cells) or 2 * sum(not is_missing(cell) for cell in cells) < width:
            return False
        return not any(cell.strip() and cell == row[at] for row in last_rows for at, cell in enumerate(cells[:width]))

    first = next((at for at, cells in full.items() if is_data(cells)), min(full))
    # Notes such as "runs,10" look like data, but a blank line and a header follow them.
    for at in range(first + 2, min(first + 30, max(full))):
        if at in rows and at - 1 not in rows and at not in comments and is_header(rows[at]):
            is_repeat = any(rows[earlier] == rows[at] for earlier in rows if earlier < first)
            if not is_repeat and sum(line > at for line in full) > sum(line < at for line in full):
                return at
    above = [at for at in rows if at < first and is_header(rows[at])]
    if plain := [at for at in above if at not in comments]:
        return plain[-1]
    if above and above[-1] == first - 1 and len(rows[first - 1]) == width > 1:
        return first - 1
    has_text = any(not is_value(cell) and not is_missing(cell) for cell in (rows[first][at] for at in numeric))
    return first if has_text else None


def _refuse_if_prose(file: TextFile, lines: list[str], dialect: Dialect) -> None:
    """Any text splits at its spaces, and a log has the odd number in it."""
    body = [line for line in lines[dialect.skipped_lines :] if line.strip() and not line.startswith(COMMENT_MARKS)]
    rows = [cells for _, cells in split_lines(body, dialect.separator)] if dialect.separator.isspace() else []
    numeric = sum(len(cells) == len(dialect.header) and any(map(is_value, cells)) for cells in rows)
    has_preamble = sum(bool(line.strip()) for line in lines[: dialect.skipped_lines]) > dialect.has_header
    if rows and dialect.separator != "\t" and (2 * numeric <= len(rows) or (numeric == 1 and has_preamble)):
        remedy = (
            "If it is a log, the run may have failed. If it is a table, set `read: {separator: ..., header_row: ...}`."
        )
        raise refusal("this is text with no table of measurements in it.", remedy, file.source.shown)


def _refuse_if_one_column_or_two(file: TextFile, lines: list[str], dialect: Dialect, read: Read) -> None:
    body = [(at, line.strip()) for at, line in enumerate(lines) if at >= dialect.skipped_lines and line.strip()]
    if dialect.separator == "," and not dialect.has_header and read.decimal != ".":
        pattern, settings = r"-?\d+(,\d+)?", '`read: {separator: none, decimal: ","}` or `read: {separator: ","}`'
    elif dialect.separator == SPACES:
        pattern, settings = r"\d{1,3}( \d{3})?", "`read: {separator: none}` or `read: {separator: spaces}`"
    else:
        return
    if body and all(re.fullmatch(pattern, line) for _, line in body):
        cause = f"{body[0][1]!r} could be one number or two columns."
        raise refusal(cause, f"Say which: {settings}.", file.source.shown, body[0][0] + 1)
