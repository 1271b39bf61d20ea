"""What presenters make and formats show. A block knows nothing of statistics, and a format nothing but blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from howsure.report.charts.canvas import Chart

NO_VALUE = "–"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
Tone = Literal["good", "bad", "found", "unsure", "neutral"]


class Outcome(NamedTuple):
    """A finding in a word. Its mark repeats its colour for those who cannot see colour."""

    word: str
    tone: Tone

    @property
    def mark(self) -> str:
        neutral = "=" if "same" in self.word.casefold() else "±"
        return {"good": "✓", "bad": "✗", "found": "≠", "unsure": "?", "neutral": neutral}[self.tone]


class Score(str):
    """A cell of a paper's table. As text it is the value and then the rest, and formats may set the two apart."""

    value: str
    #: Its interval, and the marks of any footnotes. In a heading, the second line.
    rest: str
    is_bold: bool

    def __new__(cls, value: str, rest: str = "", is_bold: bool = False, joint: str = " ") -> "Score":
        score = super().__new__(cls, joint.join(filter(None, [value, rest])))
        score.value, score.rest, score.is_bold = value, rest, is_bold
        return score


def raised(numbers: Sequence[int]) -> str:
    """The marks of these footnotes, as superscripts."""
    return " ".join(map(str, numbers)).translate(_SUPERSCRIPTS)


class Row(NamedTuple):
    """`notes` are the numbers of its footnotes."""

    cells: tuple[str, ...]
    outcome: Outcome | None = None
    notes: tuple[int, ...] = ()
    is_total: bool = False


class Item(NamedTuple):
    """A bullet, or a line of a caption."""

    text: str
    label: str = ""


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text, and the rest numbers. A row's outcome and notes follow its cells."""

    kind: ClassVar[str] = "table"
    headings: tuple[str, ...]
    rows: Sequence[Row]
    labels: int = 1
    #: Lines of small print, where it stands alone in a paper. On a page its `Exhibit` has them.
    notes: Sequence[str] = ()

    @property
    def has_scores(self) -> bool:
        return any(isinstance(row.cells[-1], Score) for row in self.rows[:1])

    @property
    def has_outcomes(self) -> bool:
        return any(row.outcome for row in self.rows)

    @property
    def has_notes(self) -> bool:
        return any(row.notes for row in self.rows)


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    sentences: Sequence[str]
    is_aside: bool = False


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    items: Sequence[Item]


@dataclass(frozen=True)
class Exhibit:
    """A table, its charts and its small print. Each format arranges them as suits it."""

    kind: ClassVar[str] = "exhibit"
    table: Table | None = None
    charts: Sequence[Chart] = ()
    #: What the terminal says above the table, where a page has a heading and a chart's title.
    caption: Sequence[Item] = ()
    #: Numbered from 1, as the rows refer to them.
    footnotes: Sequence[str] = ()
    remarks: Sequence[str] = ()
    #: `wide` gives each chart the page's width. `beside` puts the charts next to the remarks and the table.
    layout: Literal["grid", "wide", "beside"] = "grid"


@dataclass(frozen=True)
class Fold:
    """Detail that most readers skip."""

    kind: ClassVar[str] = "fold"
    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Section:
    """One of many results: a title, an outcome and a conclusion, with the rest folded away."""

    kind: ClassVar[str] = "section"
    title: str
    outcome: Outcome
    conclusion: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block = Table | Heading | Paragraph | Bullets | Exhibit | Fold | Section


def exhibits_in(blocks: Sequence[Block]) -> Iterator[Exhibit]:
    """Also those that are folded away."""
    for block in blocks:
        if isinstance(block, Exhibit):
            yield block
        elif isinstance(block, Fold | Section):
            yield from exhibits_in(block.blocks)
