"""An analysis as text for a terminal, at most 100 columns wide."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from howsure.report import tables
from howsure.report.banner import headline
from howsure.report.escaping import one_line
from howsure.report.suite_table import Footnotes, needed_sentence, suite_table, worst_first
from howsure.report.tables import Table
from howsure.report.wording import conclusions, methods, plans, provenance
from howsure.report.wording.labels import Labeller
from howsure.report.wording.voice import Tone, Voice, quantity
from howsure.results import Analysis, Finding

WIDTH = 100
_GAP = "  "
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

#: Colours a piece of text; the identity where there is no colour.
Paint = Callable[[str, Tone], str]


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    rest = " " * len(first) if rest is None else rest
    # A number stays on one line with its unit.
    joined = re.sub(r"(?<=\d) (?=(pp|[nµm]?s|[kMG]?B)\b)", "\0", one_line(text))
    filled = textwrap.fill(joined, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    return filled.replace("\0", " ")


def findings_text(analysis: Analysis, paint: Paint) -> str:
    if analysis.basis == "assumptions":
        return plan_text(analysis)
    verdict = headline(analysis)
    blocks = [
        wrapped(analysis.title),
        "\n".join(
            wrapped(line, "        " if at else "assumed ", " " * 10) for at, line in enumerate(analysis.implied)
        ),
    ]
    summary = f"{paint(verdict.word.upper(), verdict.tone)}\n{wrapped(analysis.conclusion)}"
    if len(analysis.findings) == 1:
        voice = Voice(analysis, analysis.findings[0])
        blocks += [
            summary,
            _table(tables.estimates_table(voice), paint),
            wrapped(" ".join(plans.plan_sentences(voice))),
        ]
        blocks.append("\n".join(wrapped(caveat.message, "! ") for caveat in voice.finding.caveats))
        remarks = [f"Method: {voice.finding.effect.method}.", *methods.evidence(voice)]
    else:
        footnotes = Footnotes()
        blocks += [*_suite(analysis, footnotes, paint), summary]
        blocks.append("\n".join(_notes(footnotes)))
        remarks = needed_sentence(analysis)
    blocks += [
        wrapped(" ".join(remarks + methods.study_sentences(analysis))),
        wrapped(" ".join(provenance.registration_sentences(analysis))),
    ]
    return "\n\n".join(filter(None, blocks))


def _suite(analysis: Analysis, footnotes: Footnotes, paint: Paint) -> Iterator[str]:
    by_measure: dict[tuple[str, str], list[Finding]] = {}
    for finding in analysis.findings:
        by_measure.setdefault((finding.measure, finding.statistic), []).append(finding)
    for (measure, statistic), findings in by_measure.items():
        first = findings[0]
        geomeans = [g for g in analysis.geomeans if (g.measure, g.statistic) == (measure, statistic)]
        table = suite_table(analysis, worst_first(findings), geomeans, footnotes)
        counts = sorted({system.n for finding in findings for system in finding.systems if system.n}) or [0]
        title = quantity(measure, statistic) + (f", {first.better} is better" if first.better else "")
        lines = [wrapped(f"{title}; n = {counts[0]:,}{f' to {counts[-1]:,}' * (len(counts) > 1)}")]
        if "baseline" in table.headings[1:]:
            lines.append(wrapped(first.systems[0].name, "baseline: "))
        if "candidate" in table.headings[1:] and "candidate" not in table.headings[0]:
            lines.append(wrapped(first.systems[-1].name, "candidate: "))
        left_out = [
            wrapped(conclusions.left_out_sentence(one).strip()) for one in geomeans if len(analysis.geomeans) > 2
        ]
        yield "\n".join([*lines, _table(table, paint), *filter(None, left_out)])


def _shared_prefix(labels: Sequence[str]) -> str:
    """Up to a dot, slash or colon, when it is long enough to be worth saying once."""
    first, last = min(labels, default=""), max(labels, default="")
    prefix = first[
        : next((at for at, pair in enumerate(zip(first, last, strict=False)) if pair[0] != pair[1]), len(first))
    ]
    prefix = prefix[: max(prefix.rfind(mark) for mark in "./:") + 1]
    return prefix if len(labels) > 1 and len(prefix) > 12 and max(map(len, labels)) > 28 else ""


def _table(table: Table, paint: Paint) -> str:
    """Labels that leave the numbers no room get a line of their own; nothing is cut."""
    prefix = _shared_prefix([row.cells[0] for row in table.rows if not row.is_total])
    grid = [[one_line(cell) for cell in cells] for cells in (table.headings, *(row.cells for row in table.rows))]
    grid[0][1:] = [heading if cell_len(heading) < 24 else "estimate" for heading in grid[0][1:]]
    for cells, row in zip(grid[1:], table.rows, strict=True):
        cells[0] = cells[0] if row.is_total or not prefix else "…" + cells[0].removeprefix(one_line(prefix))
    words = ["", *(row.outcome.word if row.outcome else "" for row in table.rows)]
    notes = ["", *(" ".join(map(str, row.notes)).translate(_SUPERSCRIPTS) for row in table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    trailing = max(len(f"{word} {note}".strip()) for word, note in zip(words, notes, strict=True))
    room = max(WIDTH - sum(widths[1:]) - len(_GAP) * len(widths) - trailing, 0)
    label_width = min(widths[0], room)
    lines = [wrapped(prefix, "… = ")] if prefix else []
    for cells, note, result in zip(grid, notes, (None, *(row.outcome for row in table.rows)), strict=True):
        label = cells[0]
        if cell_len(label) > label_width:
            lines += chop_cells(label, WIDTH)
            label = ""
        padded = [" " * (width - cell_len(cell)) + cell for cell, width in zip(cells[1:], widths[1:], strict=True)]
        ending = f"{paint(result.word, result.tone) if result else ''} {note}".strip()
        lines.append(_GAP.join([label + " " * (label_width - cell_len(label)), *padded, ending]).rstrip())
    return "\n".join(lines)


def plan_text(analysis: Analysis) -> str:
    blocks, label = [wrapped(analysis.title)], Labeller(analysis.findings)
    for finding in analysis.findings:
        voice = Voice(analysis, finding)
        sentences = plans.plan_sentences(voice)
        if finding.verdict == "inconclusive" and finding.count:
            sentences.append(
                f"The data cannot yet tell whether {voice.claim}. {plans.to_settle(voice, 'the estimate')}"
            )
        sentences = sentences or [
            "There is nothing to plan for. Add accuracy (how wide the interval may be) or power to the spec."
        ]
        if len(analysis.findings) > 1:
            blocks.append(wrapped(f"{label(finding)}: {' '.join(sentences)}", "", "  "))
        else:
            counts = tables.plan_table(voice)
            blocks += ["\n".join(map(wrapped, sentences)), _table(counts, lambda text, _: text) if counts else ""]
    shown = analysis.findings[0].caveats if len(analysis.findings) == 1 else ()
    blocks += [
        "\n".join(wrapped(caveat.message, "! ") for caveat in shown),
        wrapped(" ".join(methods.study_sentences(analysis))),
    ]
    return "\n\n".join(filter(None, blocks))


def gate_text(name: str, analysis: Analysis, paint: Paint) -> str:
    """A study's verdict, and the table of a suite that did not simply pass."""
    verdict, footnotes = headline(analysis), Footnotes()
    blocks = [f"{paint(verdict.word.upper(), verdict.tone)} {one_line(name)}", wrapped(analysis.conclusion, "  ")]
    if len(analysis.findings) > 1 and analysis.verdict != "supported" and analysis.basis != "assumptions":
        blocks += [f"\n{table}" for table in _suite(analysis, footnotes, paint)] + _notes(footnotes)
    elif len(analysis.findings) == 1:
        blocks += [wrapped(caveat.message, "  ! ") for caveat in analysis.findings[0].caveats]
    if provenance.departs(analysis):
        blocks.append(wrapped(" ".join(provenance.registration_sentences(analysis)), "  "))
    return "\n".join(blocks)


def _notes(footnotes: Footnotes) -> list[str]:
    return [wrapped(text, f"{number}".translate(_SUPERSCRIPTS) + " ") for number, text in enumerate(footnotes.texts, 1)]
