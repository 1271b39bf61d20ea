"""An analysis as text for a terminal, at most 100 columns wide."""

import re
import textwrap
from collections.abc import Callable, Sequence

from rich.cells import cell_len, chop_cells

from howsure.report.blocks import (
    Block,
    Bullets,
    Exhibit,
    Fold,
    Heading,
    Item,
    Paragraph,
    Row,
    Section,
    Table,
    Tone,
    exhibits_in,
    raised,
)
from howsure.report.escaping import one_line
from howsure.report.names import chunks, shared_prefix
from howsure.report.presenters import present
from howsure.report.wording import provenance
from howsure.results import Analysis

WIDTH = 100
_GAP = "  "

#: Colours a piece of text; the identity where there is no colour.
Paint = Callable[[str, Tone], str]


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    """Text filled to the width. `first` starts its first line, and `rest` the others."""
    rest = " " * len(first) if rest is None else rest
    # A number stays on one line with its unit.
    joined = re.sub(r"(?<=\d) (?=(pp|[nµm]?s|[kMG]?B)\b)", "\0", one_line(text))
    room = WIDTH - max(len(first), len(rest))
    joined = re.sub(rf"\S{{{room},}}", lambda name: " ".join(chunks(name[0], room)), joined)
    filled = textwrap.fill(joined, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    return filled.replace("\0", " ")


def findings_text(analysis: Analysis, paint: Paint) -> str:
    if analysis.basis == "assumptions":
        return plan_text(analysis)
    study = present(analysis)
    word, tone = study.headline()
    overview = study.overview("terminal") if study.has_overview else []

    parts = [
        wrapped(analysis.title),
        _assumptions(analysis.implied),
        _shown(overview, paint),
        f"{paint(word.upper(), tone)}\n{wrapped(analysis.conclusion)}",
        _footnotes(overview),
        _shown(study.brief_details(), paint),
        wrapped(" ".join(provenance.registration_sentences(analysis))),
    ]
    return "\n\n".join(filter(None, parts))


def _assumptions(implied: Sequence[str]) -> str:
    """One to a line, with the word "assumed" before the first and the others lined up below it."""
    lines = []
    margin = "assumed "
    for assumption in implied:
        lines.append(wrapped(assumption, margin, " " * (len(margin) + 2)))
        margin = " " * len(margin)
    return "\n".join(lines)


def plan_text(analysis: Analysis) -> str:
    return _shown([Heading(analysis.title), *present(analysis).plan()], lambda text, _: text)


def gate_text(name: str, analysis: Analysis, paint: Paint) -> str:
    """A study's verdict, and the overview of one that did not simply pass."""
    study = present(analysis)
    word, tone = study.headline()
    lines = [f"{paint(word.upper(), tone)} {one_line(name)}", wrapped(analysis.conclusion, "  ")]
    if study.has_overview and analysis.verdict != "supported":
        overview = study.overview("terminal")
        lines += ["\n" + _shown(overview, paint), _footnotes(overview)]
    lines.append(_shown(study.caveats(), paint, indent="  "))
    if provenance.departs(analysis):
        lines.append(wrapped(" ".join(provenance.registration_sentences(analysis)), "  "))
    return "\n".join(filter(None, lines))


def _shown(blocks: Sequence[Block], paint: Paint, indent: str = "") -> str:
    return "\n\n".join(filter(None, ("\n".join(_lines(block, paint, indent)) for block in blocks)))


def _lines(block: Block, paint: Paint, indent: str) -> list[str]:
    match block:
        case Heading():
            return [wrapped(block.text)]
        case Paragraph():
            return [wrapped(" ".join(block.sentences))]
        case Bullets():
            return [_item(item, indent + "! ") for item in block.items]
        case Table():
            return _table(block, paint)
        case Exhibit():
            return _exhibit(block, paint)
        case Fold() | Section():
            return []


def _item(item: Item, bullet: str) -> str:
    return wrapped(f"{item.label}: {item.text}", "", "  ") if item.label else wrapped(item.text, bullet)


def _exhibit(exhibit: Exhibit, paint: Paint) -> list[str]:
    table = _table(exhibit.table, paint) if exhibit.table else []
    caption = [wrapped(item.text, f"{item.label}: " if item.label else "") for item in exhibit.caption]
    return [*caption, *table, *map(wrapped, exhibit.remarks)]


def _footnotes(blocks: Sequence[Block]) -> str:
    """They are numbered across all the tables, and come after the conclusion."""
    texts = [text for exhibit in exhibits_in(blocks) for text in exhibit.footnotes]
    return "\n".join(wrapped(text, raised([number]) + " ") for number, text in enumerate(texts, 1))


def _table(table: Table, paint: Paint) -> list[str]:
    """Labels that leave the numbers no room get a line of their own; nothing is cut."""
    prefix = shared_prefix([one_line(row.cells[0]) for row in table.rows if not row.is_total])
    headings = [heading if cell_len(heading) < 24 else "estimate" for heading in table.headings[1:]]
    rows = [_printable(row, prefix) for row in (Row((table.headings[0], *headings)), *table.rows)]
    columns = zip(*(row.cells for row in rows), strict=True)
    widths = [max(map(cell_len, column)) for column in columns]
    ending = max(len(_ending(row, lambda text, _: text)) for row in rows)
    room_for_labels = WIDTH - sum(widths[1:]) - len(_GAP) * len(widths) - ending
    widths[0] = min(widths[0], max(room_for_labels, 0))
    lines = [_row(row, widths, paint) for row in rows]
    if prefix:
        lines.insert(0, wrapped(prefix, "… = "))
    return lines


def _printable(row: Row, prefix: str) -> Row:
    label, *cells = map(one_line, row.cells)
    if prefix and label.startswith(prefix):
        label = "…" + label.removeprefix(prefix)
    return row._replace(cells=(label, *cells))


def _ending(row: Row, paint: Paint) -> str:
    """What follows a row's cells: its outcome, and the numbers of its footnotes."""
    outcome = paint(*row.outcome) if row.outcome else ""
    return f"{outcome} {raised(row.notes)}".strip()


def _row(row: Row, widths: Sequence[int], paint: Paint) -> str:
    label, *cells = row.cells
    above = []
    if cell_len(label) > widths[0]:
        above = [part for line in chunks(label, WIDTH) for part in chop_cells(line.rstrip(), WIDTH)]
        label = ""
    padded = [" " * (width - cell_len(cell)) + cell for cell, width in zip(cells, widths[1:], strict=True)]
    line = _GAP.join([label + " " * (widths[0] - cell_len(label)), *padded, _ending(row, paint)])
    return "\n".join([*above, line.rstrip()])
