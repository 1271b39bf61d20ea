"""What a document's template sees. Authors type these names, so they must not change."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2

from howsure.errors import refusal
from howsure.report.blocks import Exhibit
from howsure.report.charts.canvas import Chart
from howsure.report.quoting import Quotes
from howsure.report.quoting.picking import Choice, pick
from howsure.report.quoting.prose import Display, Quoted
from howsure.report.render import render


class Number:
    """Prints as the report shows it, and counts in arithmetic as the number in the JSON."""

    _text: str

    def __str__(self) -> str:
        return self._text


class Real(Number, float):
    pass


class Whole(Number, int):
    pass


class Missing(Number, jinja2.StrictUndefined):  # type: ignore[misc]
    """Prints as "n/a" or "unbounded". Arithmetic on it is an error."""


class Record:
    """A study, a finding or a system. Only its fields can be printed."""

    def __init__(self, what: str, fields: Mapping[str, Any]) -> None:
        self._what = what
        vars(self).update({name: _field(name, value) for name, value in fields.items()})

    def __str__(self) -> str:
        raise refusal(f"a whole {self._what} cannot be printed.", f"Add one of {', '.join(fields_of(self))}.")


def fields_of(value: object) -> list[str]:
    """The names that can follow it, after a dot."""
    if isinstance(value, Mapping):
        return list(map(str, value))
    names = list(getattr(value, "__dict__", ()))
    if isinstance(value, Record):
        names += vars(type(value))
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def _field(name: str, stored: Any) -> Any:
    if isinstance(stored, str):
        return Quoted(stored)
    if "raw" not in stored:
        return Record("system", stored)
    number: Number
    if stored["raw"] is None:
        number = Missing(hint=f"{name} is {stored['text']} here, so nothing can be computed from it")
    elif isinstance(stored["raw"], int):
        number = Whole(stored["raw"])
    else:
        number = Real(stored["raw"])
    number._text = stored["text"]
    vars(number).update({key: _field(key, part) for key, part in stored.items() if key not in ("raw", "text")})
    return number


class Study(Record):
    """`read` gives the text of one of the report's files, by its name."""

    def __init__(self, name: str, quotes: Quotes, read: Callable[[str], str], templates: Path | None) -> None:
        super().__init__("study", quotes["fields"])
        self._name, self._quotes, self._read, self._templates = name, quotes, read, templates

    def finding(self, /, *names: object, **keyed: object) -> Record:
        return Record("finding", self._pick("finding", "findings", names, keyed)["fields"])

    @cached_property
    def findings(self) -> list[Record]:
        return [Record("finding", one["fields"]) for one in self._quotes["findings"] if not one["is_segment"]]

    def system(self, /, *names: object, **keyed: object) -> Record:
        return Record("system", self._pick("system", "systems", names, keyed)["fields"])

    def best(self, /, *names: object, **keyed: object) -> str:
        return Quoted(self._pick("best", "rankings", names, keyed)["best"])

    def geomean(self, /, *names: object, **keyed: object) -> Any:
        return _field("the geometric mean", self._pick("geomean", "geomeans", names, keyed)["change"])

    def table(self, /, *names: object, **keyed: object) -> Display:
        table = self._pick("table", "tables", names, keyed)
        return Display(table["markdown"], table["html"])

    @cached_property
    def tables(self) -> list[Display]:
        return [Display(table["markdown"], table["html"]) for table in self._quotes["tables"]]

    def chart(self, /, *names: object, **keyed: object) -> Display:
        stored = self._pick("chart", "charts", names, keyed)
        chart = Chart(stored["name"], stored["alt"], lambda _: None)
        # The report's own file takes the place of drawing it.
        vars(chart)["svg"] = self._read(f"{self._name}.{chart.name}.svg").strip()
        exhibit = Exhibit(charts=[chart], layout="wide" if stored["is_wide"] else "grid")
        markdown = render("quoted.md", self._templates, exhibit=exhibit, name=self._name)
        return Display(markdown, render("quoted.html", self._templates, exhibit=exhibit))

    @cached_property
    def analysis(self) -> Any:
        return json.loads(self._read(f"{self._name}.json"))

    def _pick(self, what: str, among: str, names: tuple[object, ...], keyed: Mapping[str, object]) -> Choice:
        return pick(self._name, what, self._quotes[among], names, keyed)
