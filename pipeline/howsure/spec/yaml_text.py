"""YAML to plain values that are all still text, with the line of every key.

The schema types the values, so `no`, `1.10` and `1e-6` mean what their key needs. No object is ever constructed.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from howsure.errors import Problem, quoted, refusal
from howsure.spec.study import KeyPath

MOST_VALUES = 50_000
MOST_CHARACTERS = 2_000_000
DEEPEST = 20
_HARMLESS_TAGS = {None, "!"} | {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "map", "seq")}
# Under these keys a bare `null` is somebody's name.
_NAMING_KEYS = {"baseline", "candidate", "success", "where", "parameters", "expected"}


class YamlDocument:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.lines: dict[KeyPath, int] = {}
        self.problems: list[Problem] = []
        self.value: Any = None
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0
        try:
            self._read(iter(yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))))
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None

    def _read(self, events: Iterator[Any]) -> None:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                start = _line(event)
                value = self._node(event, events, ())
                if value is not None and self.value is not None:
                    raise refusal("a second document starts here.", "Keep one spec in each file.", self.file, start)
                if value is not None:
                    self.value, self.lines[()] = value, start

    def _node(self, event: Any, events: Iterator[Any], path: KeyPath) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"*{event.anchor} is an alias of nothing."
                raise refusal(cause, "Put quotes around text that starts with *.", self.file, _line(event))
            value, values, characters = self._anchors[str(event.anchor)]
            self._spend(values, characters, event)
            return value
        if event.tag not in _HARMLESS_TAGS:
            raise refusal(f"the tag {quoted(event.tag)} is not allowed.", "Remove it.", self.file, _line(event))
        if len(path) > DEEPEST:
            raise refusal(f"nested over {DEEPEST} levels deep.", "No spec needs that.", self.file, _line(event))
        before = self._values, self._characters
        self._spend(1, len(getattr(event, "value", "")), event)
        if isinstance(event, yaml.ScalarEvent):
            nulls = ("",) if _NAMING_KEYS.intersection(path) else ("", "~", "null")
            value = None if not event.style and event.value in nulls else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                self.lines[(*path, len(value))] = _line(item)
                value.append(self._node(item, events, (*path, len(value))))
        else:
            value = self._mapping(events, path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before[0], self._characters - before[1]
        return value

    def _mapping(self, events: Iterator[Any], path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                remedy = "Put quotes around text that holds braces or brackets."
                raise refusal("a key must be plain text.", remedy, self.file, _line(event))
            key = event.value
            if key in own:
                cause = f"{quoted(key)} is given twice; it is also on line {self.lines[(*path, key)]}."
                self.problems.append(Problem(cause, "Keep one of them.", self.file, _line(event)))
            self.lines[(*path, key)] = _line(event)
            value = self._node(next(events), events, (*path, key))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value
        return merged | own

    def _spend(self, values: int, characters: int, event: Any) -> None:
        self._values += values
        self._characters += characters
        if self._values > MOST_VALUES or self._characters > MOST_CHARACTERS:
            cause = f"with its aliases expanded the spec is too large (over {MOST_VALUES:,} values or 2 MB)."
            raise refusal(cause, "Keep measurements in a data file, and use fewer aliases.", self.file, _line(event))

    def _syntax_error(self, error: yaml.YAMLError, text: str) -> Exception:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line + 1, len(text.splitlines())) if mark else None
        remedy = "Check the indentation and brackets, and put quotes around text that holds : # { or [."
        if line and "\t" in text.splitlines()[line - 1]:
            remedy = "Use spaces, not tabs."
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        return refusal(f"this is not valid YAML: {problem}.", remedy, self.file, line)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
