"""How an experiment's units arrive, and how they are shared among its systems."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import PlainValidator, TypeAdapter, WithJsonSchema

from howsure.errors import quoted
from howsure.spec.fields import Texts
from howsure.spec.quantities import Mistake, parse_shares

_DAYS = {"day": 1, "week": 7}
_RATE = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)\s*(k?)(?:\s+[a-z]+)??\s*(?:/|\sper\s|\sa\s)\s*(day|week)")
_MOST_PER_DAY = 1e12


def _allocation(value: object) -> str | dict[str, float]:
    if isinstance(value, str) and (word := value.strip().casefold()) in ("equal", "unplanned"):
        return word
    if not isinstance(value, Mapping) or len(value) < 2:
        remedy = "Give each system's share, as in {A: 90%, B: 10%}, or write equal or unplanned."
        raise Mistake(f"{quoted(value)} does not say how the systems share the units.", remedy)
    names: tuple[str, ...] = TypeAdapter(Texts).validate_python(list(value))
    shares = parse_shares(dict(zip(names, value.values(), strict=True)), "system", "Leave that system out.")
    return {name: share / math.fsum(shares.values()) for name, share in sorted(shares.items())}


def _per_day(value: object) -> float:
    rate = _RATE.fullmatch(str(value).strip().casefold())
    if rate is None:
        raise Mistake(f"{quoted(value)} is not a count for a day or a week.", "Write it like 5000/day or 35000/week.")
    per_day = float(rate[1].replace(",", "")) * (1000 if rate[2] else 1) / _DAYS[rate[3]]
    if not 1 / _MOST_PER_DAY < per_day < _MOST_PER_DAY:
        raise Mistake(f"{quoted(value)} is no traffic to plan with.", "Write how many enter, as in 5000/day.")
    return per_day


_SHARES = {"type": "object", "additionalProperties": {"type": ["string", "number"]}, "minProperties": 2}
Allocation = Annotated[
    Literal["equal", "unplanned"] | dict[str, float],
    PlainValidator(_allocation),
    WithJsonSchema({"anyOf": [{"enum": ["equal", "unplanned"]}, _SHARES]}),
]
PerDay = Annotated[float, PlainValidator(_per_day), WithJsonSchema({"type": "string", "examples": ["5000/day"]})]
