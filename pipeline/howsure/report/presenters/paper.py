"""Tables as a paper takes them. With no page around it, each carries its own footnotes, remarks and caveats."""

from collections.abc import Sequence
from dataclasses import replace

from howsure.report.blocks import Block, Bullets, Exhibit, Section, Table, exhibits_in, raised
from howsure.results import Analysis


def without_advice(analysis: Analysis) -> Analysis:
    """A paper's reader cannot change the spec, so a caveat that has a remedy says only what was seen."""
    findings = []
    for finding in analysis.findings:
        caveats = (replace(one, message=one.summary) if one.remedy else one for one in finding.caveats)
        findings.append(replace(finding, caveats=tuple(caveats)))
    return replace(analysis, findings=tuple(findings))


def main_exhibits(overview: Sequence[Block], details: Sequence[Block]) -> list[Exhibit]:
    """The overview's, or else each finding's first."""
    if found := _with_tables(overview):
        return found
    findings = [block.blocks for block in details if isinstance(block, Section)] or [details]
    return [exhibit for blocks in findings for exhibit in _with_tables(blocks)[:1]]


def _with_tables(blocks: Sequence[Block]) -> list[Exhibit]:
    return [exhibit for exhibit in exhibits_in(blocks) if exhibit.table]


def with_notes(exhibits: Sequence[Exhibit], caveats: Sequence[Block] = ()) -> list[Table]:
    """The `caveats` are of the whole study, and go below every table that has no footnotes of its own."""
    items = [item for block in caveats if isinstance(block, Bullets) for item in block.items]
    general = [f"{item.label}: {item.text}" if item.label else item.text for item in items]
    # An overview that is split in two has the footnotes of both below the second.
    shared = next((exhibit.footnotes for exhibit in exhibits if exhibit.footnotes), ())
    tables = []
    for exhibit in exhibits:
        if table := exhibit.table:
            marked = {number for row in table.rows for number in row.notes}
            numbered = enumerate(shared if marked else exhibit.footnotes, 1)
            footnotes = [f"{raised([number])} {text}" for number, text in numbered if number in marked or not marked]
            notes = [" ".join(exhibit.remarks), *(footnotes or general)]
            tables.append(replace(table, notes=list(filter(None, notes))))
    return tables
