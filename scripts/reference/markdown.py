"""The few pieces of Markdown that the page needs."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = "|" + ":--|" * len(header)
    return "\n".join([_row(header), rule, *map(_row, rows)])


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def names(items: Iterable[object]) -> str:
    return ", ".join(f"`{item}`" for item in items)


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())
