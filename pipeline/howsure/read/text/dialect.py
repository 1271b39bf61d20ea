"""A text table's separator, and where its header and its body are.

Each likely separator is tried on the first lines, and is scored by the header that it lets us find. The best wins. The
`_refuse_if` functions then catch the files that parse, but would be read as something that they are not.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read.arrays import Flags, flags
from howsure.read.cells import is_missing, is_value
from howsure.read.streams import LONGEST_LINE, TextFile, line_too_long
from howsure.read.table import MOST_COLUMNS
from howsure.read.text.header import HeaderFinder
from howsure.read.text.summary_rows import states_a_figure
from howsure.spec.keys import NO_SEPARATOR, SPACES, Read

#: Columns set apart by two or more spaces, whose cells may hold single ones.
ALIGNED = "  "
#: The separators that a file is searched for.
MARKS = ",;\t|"
COMMENT_MARKS = ("#", "//")
LINES_STUDIED = 300
_LAST_OF_A_LIST = 3
_FENCE, _IN_RULES = "```", "-=+|: \t\r\n"
_RULE = re.compile(r"[-=+|:\s]*[-=]{3}[-=+|:\s]*")
_PERCENTILE = re.compile(r"(50|75|90|95|99(\.9+)?)%")
_HEADING = re.compile(
    r"[#/=\- ]{0,9}(old|new|before|after|baseline|candidate|control|treatment)(?: [a-z]+)?[:=\-,;\s]{0,99}", re.I
)
_LABEL = re.compile(r"[^\s,;:|]{1,40}( [^\s,;:|]{1,40}){0,3}")
_GRADE = re.compile(r"\d{1,2} [^\W\d]{1,40}")
_SUFFIX = re.compile(r"[(\[]\S+[)\]]|(?:[nuµμm]?s|sec|[kKMG]i?B|B|%)(?:/\w+)?")
_WORD = re.compile(rf'"([^"]*)"|(\S+(?: (?:{_SUFFIX.pattern})(?!\S))?)')

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class SeparatorScore(IntEnum):
    """How well a separator explains a file."""

    NONE = 0
    #: It gives rows of numbers, but no header that is as wide.
    NUMBERS = 1
    SOME_HEADER = 2
    #: It gives a header with the columns that the spec names.
    WANTED_HEADER = 3


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: tuple[str, ...]
    header_line: int | None
    #: The lines above the first row of data.
    skipped_lines: int
    #: False where the data itself starts with #.
    has_comments: bool
    score: SeparatorScore
    #: The header holds numbers that no row of data could.
    has_numbers_as_names: bool

    @property
    def has_header(self) -> bool:
        return self.header_line is not None


def split_lines(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the count of lines before it."""
    if separator in (NO_SEPARATOR, SPACES, ALIGNED):
        for before, line in enumerate(lines):
            yield before, _split_at_spaces(line.strip(), separator)
        return
    reader, before = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        yield before, cells
        before = reader.line_num


def _split_at_spaces(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return [quoted or bare for quoted, bare in _WORD.findall(line)]
    cells = re.split(r"\s{2,}|\t", line) if separator == ALIGNED else [line]
    return [cell.strip('"') for cell in cells]


def is_suffix(word: str) -> bool:
    """A unit, or a remark in brackets. After one space it is part of the cell before it."""
    return _SUFFIX.fullmatch(word) is not None


def is_comment(line: str) -> bool:
    """A spreadsheet's #N/A or #DIV/0! is a cell."""
    return line.lstrip(" ").startswith(COMMENT_MARKS) and not re.match(r" *#(N/A|[A-Z/0]+[!?])", line)


def is_rule(line: str) -> bool:
    """The line of dashes under a header, or a fence around a table pasted from Markdown."""
    if line.startswith(_FENCE):
        return True
    return len(line) < 5000 and set(line) <= set(_IN_RULES) and _RULE.fullmatch(line) is not None


def may_be_skipped(lines: pa.Array) -> Flags:
    """Every blank line, comment and rule is among these."""
    rest = pc.ascii_ltrim(lines, _IN_RULES)
    is_marked = [flags(pc.starts_with(rest, mark)) for mark in (*COMMENT_MARKS, _FENCE)]
    return np.asarray(np.logical_or.reduce([flags(pc.equal(rest, "")), *is_marked]))


def find_dialect(file: TextFile, read: Read, wanted: Sequence[str]) -> Dialect:
    """`wanted` are the columns that the spec names; the row that has them is the header."""
    lines, separator = _without_closing_figures(_first_lines(file, read)), read.separator
    if match := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.I):
        # Excel's way for a file to name its own separator.
        lines[0] = ""
        if separator is None and match[1].isascii():
            separator = match[1]
    cells = [line.strip() for line in _filled(lines)]
    if separator is None and (_is_a_column_of_labels(cells) or _is_a_column_of_grades(cells)):
        separator = NO_SEPARATOR
        _refuse_if_header_is_a_label(file, lines, read)
    dialects = (
        _dialect_with(lines, choice, read, wanted, is_certain=separator is not None and choice != ALIGNED)
        for choice in _choices(lines, separator)
    )
    dialect = max(dialects, key=lambda dialect: dialect.score)
    if separator is None and dialect.score < SeparatorScore.WANTED_HEADER:
        _refuse_if_one_column_or_two(file, lines, dialect, read)
        _refuse_if_prose(file, lines, dialect)
    _refuse_if_stacked(file, lines, dialect)
    _refuse_a_second_table(file, lines, dialect)
    if read.header_row is None and not dialect.has_header:
        _refuse_if_only_percentiles(file, lines)
    return dialect


def _first_lines(file: TextFile, read: Read) -> list[str]:
    lines = file.head.split("\n")
    if not file.is_whole and not (lines := lines[:-1]):
        raise line_too_long(file.source, 1)
    lines = ["" if is_rule(line) else line for line in lines[: LINES_STUDIED + (read.header_row or 0)]]
    if any(line.count(mark) >= MOST_COLUMNS for line in lines if len(line) >= MOST_COLUMNS for mark in ",;\t"):
        remedy = "Give a table with one measurement on each line."
        raise refusal(f"the table has over {MOST_COLUMNS:,} columns.", remedy, file.source.shown)
    return lines


def _filled(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip() and not is_comment(line)]


def _is_a_column_of_labels(cells: list[str]) -> bool:
    """A few words that recur, and no numbers. A log's lines are longer, and have punctuation."""
    are_labels = all(_LABEL.fullmatch(cell) and not any(map(is_value, cell.split())) for cell in set(cells))
    return are_labels and len(set(cells)) < len(cells)


def _is_a_column_of_grades(cells: list[str]) -> bool:
    """Labels such as "1 star" and "2 stars". The word is no column if it follows the number, or has no heading."""
    header = ""
    if cells and not _GRADE.fullmatch(cells[0]):
        header, *cells = cells
    if not all(_GRADE.fullmatch(cell) and not is_value(cell) for cell in cells) or len(set(cells)) == len(cells):
        return False
    words = {cell.split()[1] for cell in cells}
    is_one_word = len({word.removesuffix("s") for word in words}) == 1
    return is_one_word and (len(words) > 1 or len(header.split()) == 1)


def _without_closing_figures(lines: list[str]) -> list[str]:
    """Below a list of numbers, a line such as "Average: 142.6 ms" says nothing of how the others are split."""
    end = len(lines)
    while end and (not lines[end - 1].strip() or states_a_figure(lines[end - 1])):
        end -= 1
    above = _filled(lines[:end])[1:]
    is_a_list = bool(above) and all(is_value(line) or is_missing(line) for line in above[-_LAST_OF_A_LIST:])
    if not is_a_list:
        return lines
    return lines[:end] + [""] * (len(lines) - end)


def _refuse_if_header_is_a_label(file: TextFile, lines: list[str], read: Read) -> None:
    """Lines that repeat a header are skipped, so every one of that label would be lost."""
    first, *others = map(str.strip, _filled(lines))
    if read.header_row is None and first in others:
        remedy = Advice("Say which: ", Setting("read", header_row="0"), " if there is no header, or the header's line.")
        raise refusal(f"{quoted(first)} could be the header or one of the labels.", remedy, file.source.shown)


def _refuse_if_only_percentiles(file: TextFile, lines: list[str]) -> None:
    """With no rows below it, nothing tells the header `50%,99%` from a measurement."""
    filled = _filled(lines)
    numbers = list(filter(is_value, re.split(r'[,;|"\s]+', "".join(filled[:1]))))
    if len(filled) == 1 and numbers and all(map(_PERCENTILE.fullmatch, numbers)):
        cause = f"{quoted(filled[0].strip())} is the only line, and may be a header with no measurements."
        remedy = Advice("Check that the run finished. If it is data, add ", Setting("read", header_row="0"), ".")
        raise refusal(cause, remedy, file.source.shown)


def _choices(lines: list[str], stated: str | None) -> list[str]:
    """The separators worth trying, the likeliest first."""
    if stated is not None:
        return [ALIGNED, SPACES] if stated == SPACES else [stated]
    if not (sniffed := _sniff(lines)):
        return [ALIGNED, SPACES, NO_SEPARATOR]
    # A mark in every line, a header's included, is no decimal comma.
    filled = _filled(lines)
    is_everywhere = all(sniffed in line for line in filled) and not any(map(is_value, "".join(filled[:1]).split()))
    return [sniffed] if is_everywhere else [sniffed, ALIGNED, SPACES, NO_SEPARATOR]


def _sniff(lines: list[str]) -> str | None:
    filled = [line[:2000] for line in lines if line.strip() and not line.startswith(("# ", "//"))]
    sample = "\n".join(filled[:20] + filled[20:][-20:])
    marks = [mark for mark in MARKS if mark in sample]
    if len(marks) < 2:
        return marks[0] if marks else None
    import clevercsv

    found = clevercsv.Detector().detect(sample[:20_000], delimiters=marks, method="consistency")
    return str(found.delimiter) if found else None


def _dialect_with(lines: list[str], separator: str, read: Read, wanted: Sequence[str], is_certain: bool) -> Dialect:
    has_comments = not _is_hashed_data(lines)
    finder = _finder(lines, separator, has_comments)
    line, score = _header_line(finder, read, wanted)
    if line is None:
        first = finder.first_without_header() if read.header_row is None else read.header_row
        header = [f"column {at + 1}" for at in range(max(map(len, finder.body.values()), default=1))]
    else:
        header, first = finder.header_at(line)
        while first < len(lines) - 1 and not lines[first].strip():
            first += 1
    if not is_certain and _splits_badly(finder, separator, len(header), first):
        score = (
            SeparatorScore.NONE if score < SeparatorScore.SOME_HEADER or separator.isspace() else SeparatorScore.NUMBERS
        )
    if line is None:
        return Dialect(separator, tuple(header), None, first, has_comments, score, has_numbers_as_names=False)
    return Dialect(separator, tuple(header), line + 1, first, has_comments, score, finder.is_unlike_the_rest(line))


def _is_hashed_data(lines: list[str]) -> bool:
    """Rows such as `#12,0.5` only look like comments."""
    last_lines = [line for line in lines if line.strip()][-10:]
    return 2 * sum(is_comment(line) and line[1:2].isalnum() for line in last_lines) > len(last_lines)


def _finder(lines: list[str], separator: str, has_comments: bool) -> HeaderFinder:
    """Comments are split too, without their marks, since the header may be one."""
    comments = {at for at, line in enumerate(lines) if has_comments and is_comment(line)}
    rows = {}
    for at, line in enumerate(lines):
        if at in comments and separator.isspace():
            line = line.lstrip("#/ ")
        _, cells = next(split_lines([line], separator))
        if at in comments and cells:
            cells[0] = cells[0].lstrip("#/ ") or "#"
        if any(map(str.strip, cells)):
            rows[at] = cells
    return HeaderFinder(rows, comments)


def _header_line(finder: HeaderFinder, read: Read, wanted: Sequence[str]) -> tuple[int | None, SeparatorScore]:
    """The line that `read` states, or else the one with the wanted columns, or else a guess. None for no header."""
    if read.header_row is not None:
        stated = read.header_row - 1
        score = SeparatorScore.SOME_HEADER if finder.body else SeparatorScore.NONE
        return (stated if stated in finder.rows else None), score
    if (line := finder.row_with(wanted)) is not None:
        return line, SeparatorScore.WANTED_HEADER if finder.is_full(line) else SeparatorScore.NUMBERS
    line = finder.guess()
    if not finder.body:
        return line, SeparatorScore.NONE
    if line is not None and finder.is_full(line):
        return line, SeparatorScore.SOME_HEADER
    return line, SeparatorScore.NUMBERS


def _splits_badly(finder: HeaderFinder, separator: str, width: int, first: int) -> bool:
    widths = {len(cells) for at, cells in finder.body.items() if at >= first}
    # Such as "Response time (ms)" above a list of numbers.
    splits_only_the_header = separator == SPACES and widths == {1}
    is_ragged = separator == ALIGNED and bool(widths - {width})
    return separator != NO_SEPARATOR and (width < 2 or is_ragged or splits_only_the_header)


def _refuse_if_prose(file: TextFile, lines: list[str], dialect: Dialect) -> None:
    """Any text splits at its spaces, and a log has the odd number in it."""
    body = _filled(lines[dialect.skipped_lines :])
    rows = [cells for _, cells in split_lines(body, dialect.separator)] if dialect.separator.isspace() else []
    numeric = sum(len(cells) == len(dialect.header) and any(map(is_value, cells)) for cells in rows)
    above = enumerate(lines[: dialect.skipped_lines], 1)
    has_preamble = any(line.strip() for number, line in above if number != dialect.header_line)
    if rows and dialect.separator != "\t" and (2 * numeric <= len(rows) or (numeric == 1 and has_preamble)):
        layout = Setting("read", separator="...", header_row="...")
        remedy = Advice("If it is a log, the run may have failed. If it is a table, set ", layout, ".")
        raise refusal("this is text with no table of measurements in it.", remedy, file.source.shown)


def _refuse_if_stacked(file: TextFile, lines: list[str], dialect: Dialect) -> None:
    """Headings such as "old" and "new" between the rows would be skipped, and the two systems pooled."""
    headings = {at: match[1].casefold() for at, line in enumerate(lines) if (match := _HEADING.fullmatch(line))}
    among_rows = [at for at in headings if at > dialect.skipped_lines]
    if among_rows and len(set(headings.values())) > 1:
        rest = " ".join(line for at, line in enumerate(lines) if at not in headings).casefold()
        if not any(word in rest for word in headings.values()):
            remedy = "Give each system its own file, or name the system in a column."
            raise refusal("this heading starts another system's rows.", remedy, file.source.shown, among_rows[0] + 1)


def _refuse_a_second_table(file: TextFile, lines: list[str], dialect: Dialect) -> None:
    """Its rows would be read under the first table's names. Its header starts as the first does, and goes on anew."""
    header = [name for name in dialect.header if name]
    if not dialect.has_header or len(header) < 3:
        return
    for at, line in enumerate(lines[dialect.skipped_lines :], dialect.skipped_lines):
        if line.lstrip('" ').startswith(header[0]):
            cells = [cell.strip() for cell in next(split_lines([line], dialect.separator))[1] if cell.strip()]
            if cells[:1] == header[:1] and len(cells) > 2 and cells != header and not any(map(is_value, cells)):
                cause = "this header starts a second table, with other columns."
                raise refusal(cause, "A file can hold one table. Save each by itself.", file.source.shown, at + 1)


def _refuse_if_one_column_or_two(file: TextFile, lines: list[str], dialect: Dialect, read: Read) -> None:
    """Lines such as `1,5` or `1 500` could each be one number, or two."""
    body = [(at, line.strip()) for at, line in enumerate(lines) if at >= dialect.skipped_lines and line.strip()]
    if dialect.separator == "," and not dialect.has_header and read.decimal != ".":
        pattern, one, two = r"-?\d+(,\d+)?", Setting("read", separator="none", decimal=","), ","
    elif dialect.separator == SPACES:
        pattern, one, two = r"\d{1,3}( \d{3})?", Setting("read", separator="none"), "spaces"
    else:
        return
    if body and all(re.fullmatch(pattern, line) for _, line in body):
        cause = f"{body[0][1]!r} could be one number or two columns."
        remedy = Advice("Say which: ", one, " or ", Setting("read", separator=two), ".")
        raise refusal(cause, remedy, file.source.shown, body[0][0] + 1)
