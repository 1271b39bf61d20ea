"""An author's Markdown with quoted things in it, as a Markdown file and as HTML.

Text from the data must be escaped in a sentence, but not in code, where the backslashes would show. Which of the two it
lands in is known only when the template has run. So the template prints each value between two **marks**. Each then
becomes a numbered **slot**, the Markdown is parsed to see which slots are in code, and they are filled.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from howsure.errors import refusal
from howsure.report import escaping

#: Quoted text cannot hold these control characters, since `one_line` spells them out.
_SLOT = re.compile("\x02(\\d+)\x03")
_MARKED = re.compile("\x05([^\x05\x06]*)\x06")
#: It needs no marks, so what an author's macro gives can be computed with.
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?")
#: A backslash with what it escapes, or else the start of an HTML tag. <https://...> is a link, and no tag.
_ESCAPE_OR_TAG = re.compile(r"\\.|<(?=[!?]|/?[A-Za-z][A-Za-z\d-]*(?![\w.+-]*[:@]))")


def marked(text: str) -> str:
    text = re.sub("[\x05\x06]", "", text)
    return text if _NUMBER.fullmatch(text) else f"\x05{text}\x06"


class Quoted(str):
    """Text from a study. It stays text when it is joined to what a macro gives, which is Markdown."""

    def __html__(self) -> str:
        return marked(self)


@dataclass(frozen=True)
class Display:
    """A table or a chart, which stands between paragraphs."""

    _markdown: str
    _html: str

    def __str__(self) -> str:
        raise refusal("a table or a chart cannot be made part of a text.", "Give it a {{ ... }} of its own.")


class Page(NamedTuple):
    #: The first heading, if there is one.
    title: str
    markdown: str
    html: str


class Prose:
    def __init__(self) -> None:
        self._slots: dict[str, str | Display] = {}
        self._parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

    def slot(self, value: str | Display) -> str:
        slot = f"\x02{len(self._slots)}\x03"
        self._slots[slot] = value
        return slot

    def page(self, printed: str) -> Page:
        """`printed` is the template's output, with its marks and the slots of its displays."""
        printed = _MARKED.sub(lambda match: self.slot(match[1]), printed)
        text = self._with_texts(_ESCAPE_OR_TAG.sub(self._tag_as_text, printed))
        displays = {slot: value for slot, value in self._slots.items() if isinstance(value, Display)}
        # A paragraph of its own for each, wherever it was put.
        parts = re.split(r"\s*(\x02\d+\x03)[ \t]*\n*", text)
        paragraphs = [part for part in parts if part.strip()]
        tokens = self._parser.parse("\n\n".join(paragraphs))
        html = self._parser.renderer.render(tokens, self._parser.options, {})
        for slot, display in displays.items():
            html = html.replace(f"<p>{slot}</p>", display._html.strip())
        markdown = "\n\n".join(displays[part]._markdown.strip() if part in displays else part for part in paragraphs)
        return Page(_title(tokens), markdown.strip("\n"), html)

    def _tag_as_text(self, match: re.Match[str]) -> str:
        """The author's raw HTML is text in the Markdown file too, whatever program shows it."""
        return self.slot("<") if match[0] == "<" else match[0]

    def _with_texts(self, printed: str) -> str:
        """Fills all slots but those of the displays."""
        code = self._code_by_slot(printed)

        def filled(match: re.Match[str]) -> str:
            slot = match[0]
            value = self._slots.get(slot, "")
            if isinstance(value, Display):
                return value._markdown.strip() if slot in code else slot
            if slot in code:
                return _as_code(value, in_table=code[slot])
            return _as_text(value)

        return _SLOT.sub(filled, printed)

    def _code_by_slot(self, printed: str) -> dict[str, bool]:
        """The slots that are in code, each with whether that is in a table."""
        found: dict[str, bool] = {}
        in_table = False
        for block in self._parser.parse(printed):
            if block.type in ("table_open", "table_close"):
                in_table = block.type == "table_open"
            for token in [block, *(block.children or ())]:
                if token.type in ("fence", "code_block", "code_inline"):
                    found |= {match[0]: in_table for match in _SLOT.finditer(token.content)}
        return found


def _as_text(value: str) -> str:
    """It keeps a space at either end, as in {{ " and " if more }}."""
    before = " " if value[:1].isspace() else ""
    after = " " if value.lstrip()[-1:].isspace() else ""
    return before + escaping.markdown(value) + after


def _as_code(value: str, in_table: bool) -> str:
    """Nothing can be escaped in code, so what would end it is replaced by a character that looks the same."""
    text = escaping.one_line(value).replace("`", "ˋ").replace("~~~", "∼∼∼")
    return text.replace("|", "\\|") if in_table else text


def _title(tokens: list[Token]) -> str:
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            return "".join(part.content for part in inline.children or ())
    return ""
