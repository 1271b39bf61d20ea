"""What reports call the data's columns and values. The JSON keeps the data's own names.

A presenter knows nothing of labels. It is given a copy of the analysis in which every name has been replaced
(`relabelled`), and the sentences that it writes are then copied back (`with_words_of`).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar, cast

from howsure.results.anova import AnovaRow
from howsure.results.factorial import ModelTerm
from howsure.results.findings import Finding
from howsure.results.segments import SegmentTest

Part = TypeVar("Part")
#: Stands for the column of systems, however the spec names them.
SYSTEMS = ""


class Naming(Protocol):
    def column(self, name: str) -> str: ...

    def value(self, column: str, name: str) -> str: ...


@dataclass(frozen=True)
class Labels:
    """Each by the data's own name."""

    #: Measures, and the columns of groups, factors and settings.
    columns: Mapping[str, str] = field(default_factory=dict)
    systems: Mapping[str, str] = field(default_factory=dict)
    #: By column, the labels of its values.
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: What stands over the systems' names in a table.
    heading: str = "system"

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def value(self, column: str, name: str) -> str:
        return (self.systems if column == SYSTEMS else self.values.get(column, {})).get(name, name)


#: The fields that hold names, in any result or caveat. Each may hold one name or several.
_OF_COLUMNS = {"measure", "against", "block_by", "factors", "between"}
_OF_SYSTEMS = {"name", "system", "baseline", "candidate", "best", "order", "could_lead", "on_keys_of"}
_OF_TERMS = {"aliased", "terms"}
#: Mappings from a column to its value or values, and from a system to a number.
_BY_COLUMN = {"group", "left_out", "parts", "levels"}
_BY_SYSTEM = {"shares", "n_by_system"}
#: These hold no names, or only some that a reader may have to type.
_LEFT_ALONE = {"labels", "provenance", "effect", "claim", "relative", "differences", "coefficients"}
_LEFT_ALONE |= {"first", "positions", "values", "names"}


def relabelled(part: Part, naming: Naming) -> Part:
    found: Part = _Renamer(naming, SYSTEMS).copy_of(part)
    return found


@dataclass(frozen=True)
class _Renamer:
    naming: Naming
    #: The column whose values stand where systems do: a factor for its effects, and the measure for categories.
    source: str

    def copy_of(self, part: Any) -> Any:
        if isinstance(part, tuple | list) and not hasattr(part, "_fields"):
            return tuple(map(self.copy_of, part))
        if isinstance(part, Mapping) and "name" in part:
            return {**part, "name": self._system(part["name"])}
        if not is_dataclass(part) or isinstance(part, type):
            return part
        special = self._special_fields(part)
        plain = (member.name for member in fields(part) if member.name not in special)
        own = self._within(part)
        return replace(part, **special, **{name: own._field(name, getattr(part, name)) for name in plain})

    def _within(self, part: Any) -> "_Renamer":
        kind = getattr(part, "kind", None)
        if kind in ("share", "goodness_of_fit"):
            return replace(self, source=part.measure)
        return replace(self, source=_factor_of(part)) if kind in ("term", "level") else self

    def _field(self, name: str, held: Any) -> Any:
        if held is None or name in _LEFT_ALONE:
            return held
        if name in _OF_COLUMNS:
            return _each(self.naming.column, held)
        if name in _OF_SYSTEMS:
            return _each(self._system, held)
        if name in _OF_TERMS:
            return self.copy_of(_each(self._term, held))
        if name in _BY_COLUMN:
            return self._by_column(held) if isinstance(held, Mapping) else tuple(map(self._by_column, held))
        if name in _BY_SYSTEM:
            return {self._system(system): number for system, number in held.items()}
        return self.copy_of(held)

    def _special_fields(self, part: Any) -> dict[str, Any]:
        """Those whose meaning depends on what holds them."""
        if isinstance(part, Finding) and part.kind in ("term", "level"):
            factor = _factor_of(part)
            level = f"={self.naming.value(factor, part.systems[-1].name)}" if part.kind == "level" else ""
            return {"name": self._term(factor) + level}
        if isinstance(part, ModelTerm):
            means = (replace(one, levels=tuple(map(self.naming.value, part.factors, one.levels))) for one in part.means)
            return {"name": self._term(part.name), "means": tuple(means)}
        if isinstance(part, AnovaRow):
            return {"name": self._term(part.name) if part.kind in ("term", "blocks") else part.name}
        if isinstance(part, SegmentTest):
            left_out = tuple(self.naming.value(part.column, name) for name in part.left_out)
            return {"column": self.naming.column(part.column), "left_out": left_out}
        return {}

    def _system(self, name: str) -> str:
        return self.naming.value(self.source, name)

    def _term(self, name: str) -> str:
        """An interaction joins its factors with colons."""
        return ":".join(map(self.naming.column, name.split(":")))

    def _by_column(self, held: Mapping[str, Any]) -> dict[str, Any]:
        return {self.naming.column(key): _each(partial(self.naming.value, key), own) for key, own in held.items()}


def _factor_of(effect: Finding) -> str:
    name = effect.name or ""
    return name.removesuffix(f"={effect.systems[-1].name}") if effect.kind == "level" else name


def _each(rename: Callable[[str], str], held: Any) -> Any:
    if isinstance(held, tuple | list):
        return tuple(_each(rename, one) for one in held)
    return rename(held) if isinstance(held, str) else held


def with_words_of(worded: Any, part: Part) -> Part:
    """`part` with the conclusions and messages of `worded`, which is a relabelled copy of it."""
    found: Any = part
    if isinstance(part, tuple | list) and not hasattr(part, "_fields"):
        found = type(part)(map(with_words_of, worded, part))
    elif is_dataclass(part) and not isinstance(part, type):
        names = [member.name for member in fields(part) if member.compare and member.name not in _LEFT_ALONE]
        inner = {name: with_words_of(getattr(worded, name), getattr(part, name)) for name in names}
        words = {name: getattr(worded, name) for name in names if name in ("conclusion", "message")}
        found = replace(part, **inner | words)
    return cast(Part, found)
