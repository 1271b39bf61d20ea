"""The keys that only a study of categories has."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema

from howsure.errors import listing, quoted
from howsure.spec.fields import Model, Text, Texts
from howsure.spec.quantities import Mistake, parse_number, parse_share

MOST_LABELS = 1000
#: Shares that were rounded may miss 100% by this much.
_ROUNDING = 0.005
_LEAST_SHARE = 1e-15
_FORMS = "Write equal, a list of equally likely labels, or each label's share, as in {round: 3/4, wrinkled: 1/4}."

Expected = Literal["equal"] | dict[str, float]


def _share(label: str, written: object) -> float:
    above, slash, below = str(written).partition("/")
    try:
        share = parse_number(above) / parse_number(below) if slash else parse_share(written)
    except (Mistake, ZeroDivisionError):
        share = math.nan
    if share == 0:
        raise Mistake(f"the share of {quoted(label)} is zero.", "Leave it out. It is then an error if it comes up.")
    if not _LEAST_SHARE <= share <= 1:
        cause = f"{quoted(written or '')}, given for {quoted(label)}, is not a share."
        raise Mistake(cause, "Write it like 0.25, 25% or 1/4. A ratio of 3 to 1 is 3/4 and 1/4.")
    return share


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
    shares = {label: _share(label, written) for label, written in zip(labels, value.values(), strict=True)}
    if abs((total := math.fsum(shares.values())) - 1) > _ROUNDING + 1e-12:
        cause = f"the shares of {listing(labels, 6)} add up to {100 * total:.4g}%, not 100%."
        raise Mistake(cause, "List every label that can come up, and write a third as 1/3.")
    return shares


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
        default=None, description="equal, a list of equally likely labels, or a mapping from label to share."
    )
    count: Text | None = Field(default=None, description="The column that says how often each row's label came up.")
