"""Users' text stays text, whatever it is written into."""

import re
import unicodedata

_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(
    r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?=[-+=\s]|$)|:(?=//|"
    r"\w+:)|(?<=www)\."
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")
_TEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "µ": r"\ensuremath{\mu}",
    "μ": r"\ensuremath{\mu}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "–": "--{}",
    "—": "---{}",
    "↓": r"\ensuremath{\downarrow}",
    "↑": r"\ensuremath{\uparrow}",
    "−": r"\ensuremath{-}",
    "√": r"\ensuremath{\surd}",
    "χ": r"\ensuremath{\chi}",
    "…": r"\ldots{}",
    "’": "'",
} | {character: "\\" + character for character in "&%$#_{}"}
_TEX |= {mark: rf"\textsuperscript{{{digit}}}" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}


def one_line(text: str) -> str:
    """With nothing that a terminal would obey or that reorders what follows."""
    if text.isascii() and text.isprintable():
        return text
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def markdown(text: str) -> str:
    text = _MARKDOWN.sub(lambda match: "\\" + match[0], one_line(text).strip())
    text = _LIST_NUMBER.sub(r"\1\\\2", text)
    # A zero-width space stops a pull request from paging whoever is named.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@&#8203;")


def tex(text: str) -> str:
    escaped = "".join(_TEX.get(character) or _tex_character(character) for character in one_line(text))
    return re.sub(
        r"(?:(?<![^\s(])|(?<=\{\[\}))-(?=\d)", r"\\ensuremath{-}", re.sub(r"-(?=-[^{-]|--[^{])", "-{}", escaped)
    )


def _tex_character(character: str) -> str:
    base, *accents = list(unicodedata.normalize("NFD", character))
    if (
        base.isascii()
        and ord(character) < 0x180
        and set(accents) <= set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327")
    ):
        return character
    # pdfLaTeX stops at a character it has no font for; XeLaTeX and LuaLaTeX do not.
    return (
        character
        if character in "ßøØæÆ°€£"
        else rf"\ifdefined\Umathchar {character}\else U+{ord(character):04X}\fi{{}}"
    )
