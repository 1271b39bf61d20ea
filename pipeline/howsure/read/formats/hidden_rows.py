"""Which rows of an xlsx sheet are hidden, by hand or by a filter. calamine reads the cells, but does not say."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

_TRUE = ("1", "true")


def hidden_rows(package: ZipFile, sheet: str) -> list[int]:
    """Counted from 0. Other workbooks than xlsx are not examined."""
    part = _sheet_part(package, sheet)
    content = package.read(part) if part else b""
    # Parsing takes far longer than this search, and most sheets hide nothing.
    if not re.search(rb"""hidden\s*=\s*["'][1t]""", content):
        return []
    hidden, number = [], 0

    def note(tag: str, attributes: dict[str, str]) -> None:
        nonlocal number
        if tag.endswith(" row"):
            number = int(attributes.get("r", number + 1))
            if attributes.get("hidden") in _TRUE:
                hidden.append(number - 1)

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = note
    parser.Parse(content, True)
    return hidden


def _sheet_part(package: ZipFile, sheet: str) -> str | None:
    if "xl/workbook.xml" not in package.namelist():
        return None
    entry = next(one for one in _elements(package, "xl/workbook.xml", "sheet") if one["name"] == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    targets = {one["Id"]: one["Target"] for one in _elements(package, "xl/_rels/workbook.xml.rels", "Relationship")}
    return posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")


def _elements(package: ZipFile, part: str, tag: str) -> Iterator[dict[str, str]]:
    return (element.attrib for element in ElementTree.fromstring(package.read(part)).iterfind(f".//{{*}}{tag}"))
