"""The keys that only a study of categories has."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema

from howsure.errors import quoted
from howsure.spec.fields import Model, Text, Texts
from howsure.spec.quantities import Mistake, parse_shares

MOST_LABELS = 1000
_FORMS = "Write equal, a list of equally likely labels, or each label's share, as in {round: 3/4, wrinkled: 1/4}."

Expected = Literal["equal"] | dict[str, float]


def _expected(value: object) -> Expected:
    if isinstance(value, str) and value.strip().casefold() == "equal":
        return "equal"
    if not isinstance(value, Mapping | list | tuple):
        raise Mistake(f"{quoted(value)} does not say which shares to expect.", _FORMS)
    if not 2 <= len(value) <= MOST_LABELS:
        raise Mistake(f"this needs from 2 to {MOST_LABELS:,} labels, and has {len(value):,}.", _FORMS)
    labels: tuple[str, ...] = TypeAdapter(Texts).validate_python(list(value))
    if "" in labels:
        raise Mistake("a label is empty.", "Rows with no label are left out, so give them one in the data.")
    if not isinstance(value, Mapping):
        return dict.fromkeys(labels, 1 / len(labels))
    written = dict(zip(labels, value.values(), strict=True))
    return parse_shares(written, "label that can come up", "Leave it out. It is then an error if it comes up.")


_SCALAR = {"type": ["string", "number", "boolean"]}
_SCHEMA = {
    "anyOf": [
        {"enum": ["equal"]},
        {"type": "array", "items": _SCALAR, "minItems": 2},
        {"type": "object", "additionalProperties": {"type": ["string", "number"]}, "minProperties": 2},
    ]
}


class CategoryKeys(Model):
    expected: Annotated[Expected, PlainValidator(_expected), WithJsonSchema(_SCHEMA)] | None = Field(
        default=None, description="`equal`, a list of equally likely labels, or a mapping from label to share."
    )
    count: Text | None = Field(default=None, description="The column that says how often each row's label came up.")
