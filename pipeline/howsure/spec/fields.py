"""The value types of a spec: how each is parsed, and how the JSON Schema describes it."""

import os
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, PlainValidator, WithJsonSchema

from howsure import statistics
from howsure.errors import quoted
from howsure.spec import quantities
from howsure.spec.hypothesis import WITH_THRESHOLD, WORDS, Hypothesis, parse_hypothesis
from howsure.spec.quantities import Mistake, Quantity


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _text(value: object, wanted: str, remedy: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Mapping | list | tuple):
        shape = "mapping" if isinstance(value, Mapping) else "list"
        raise Mistake(f"a {shape} is not supported here, only {wanted}.", remedy)
    if not isinstance(value, str | Real):
        raise Mistake(f"this must be {wanted}.", remedy)
    return str(value).strip()


def _one_text(value: object) -> str:
    return _text(value, "one name or value", "Give just one.")


def prose(value: object) -> str:
    """YAML takes a colon or a bracket in a sentence or a command for the start of a mapping or a list."""
    return _text(value, "one piece of text", "Put quotes around text that holds : { } [ ] or commas.")


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _texts(value: object) -> tuple[str, ...]:
    listed: Any = as_list(value)
    items = tuple(_text(item, "a name or value, or a list of them", "Write each out, as in [a, b].") for item in listed)
    if not items:
        raise Mistake("the list is empty.", "Name at least one, or remove the key.")
    if len(set(items)) < len(items):
        raise Mistake("the list names the same thing twice.", "Name each once.")
    return items


def _statistic(value: object) -> str:
    name = _one_text(value).casefold()
    if statistics.find(name) is None:
        names = ", ".join(statistic.name for statistic in statistics.STATISTICS)
        raise Mistake(f"{quoted(value)} is not a statistic.", f"Choose {names}, or a percentile such as p95 or p99.9.")
    return name


_SCALAR: dict[str, Any] = {"type": ["string", "number", "boolean"]}
_AMOUNT: dict[str, Any] = {"type": ["string", "number"]}
_HYPOTHESIS: dict[str, Any] = {
    "anyOf": [
        {"enum": list(WORDS)},
        {
            "type": "object",
            "properties": dict.fromkeys(WITH_THRESHOLD, _AMOUNT)
            | {"between": {"type": "array", "items": _AMOUNT, "minItems": 2, "maxItems": 2}},
            "additionalProperties": False,
            "minProperties": 1,
            "maxProperties": 1,
        },
    ]
}
_AS_TEXT = PlainSerializer(str)

Folded = BeforeValidator(lambda value: value.strip().casefold() if isinstance(value, str) else value)
Text = Annotated[str, PlainValidator(_one_text), WithJsonSchema(_SCALAR)]
Prose = Annotated[str, PlainValidator(prose), WithJsonSchema(_SCALAR)]
Texts = Annotated[
    tuple[str, ...],
    PlainValidator(_texts),
    PlainSerializer(list),
    WithJsonSchema({"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}),
]
StatisticName = Annotated[
    str, PlainValidator(_statistic), WithJsonSchema({"type": "string", "examples": ["mean", "p99"]})
]
Number = Annotated[float, PlainValidator(quantities.parse_number), WithJsonSchema(_AMOUNT)]
Count = Annotated[int, PlainValidator(quantities.parse_count), WithJsonSchema(_AMOUNT)]
Share = Annotated[float, PlainValidator(quantities.parse_share), WithJsonSchema(_AMOUNT)]
Level = Annotated[float, PlainValidator(quantities.parse_level), WithJsonSchema(_AMOUNT)]
Seconds = Annotated[float, PlainValidator(quantities.parse_seconds), WithJsonSchema({"type": "string"})]
Amount = Annotated[Quantity, PlainValidator(quantities.parse_quantity), _AS_TEXT, WithJsonSchema(_AMOUNT)]
Width = Annotated[Quantity, PlainValidator(quantities.parse_width), _AS_TEXT, WithJsonSchema(_AMOUNT)]
Claimed = Annotated[Hypothesis, PlainValidator(parse_hypothesis), _AS_TEXT, WithJsonSchema(_HYPOTHESIS)]
