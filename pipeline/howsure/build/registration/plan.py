"""The keys that decide an analysis, spelled as a registration stores them. A new spelling would be a departure."""

import math
from collections.abc import Mapping

from pydantic import BaseModel

from howsure.files.locations import portable
from howsure.questions.sampled.planned_size import is_tuned_by_guesses
from howsure.spec.expressions import conditions_in
from howsure.spec.hypothesis import Hypothesis
from howsure.spec.keys import UNNAMED, Measure
from howsure.spec.quantities import Quantity
from howsure.spec.study import Study

#: These cannot change a number or a verdict. `summary` is the data itself.
_NOT_DECISIVE = ("version", "title", "description", "labels", "summary")
_UNSET = "none"


def plan_of(study: Study) -> dict[str, str]:
    spec = study.spec
    keys = {key: value for key, value in spec if key not in _NOT_DECISIVE}
    keys["data"] = {
        name: [portable(pattern, study.folder) for pattern in patterns] for name, patterns in spec.data.items()
    }
    conditions = conditions_in(spec.where)
    keys["where"] = [conditions.get(column, {column: sorted(values)}) for column, values in sorted(spec.where.items())]
    keys["confidence"] = _level(spec.level)
    # Guesses decide nothing, unless sequential intervals are tuned to their plan.
    keys["assume"] = spec.assume if is_tuned_by_guesses(spec) else None
    # The first system of a mapping is the baseline, so reordering one is a departure too.
    keys["baseline"] = spec.baseline or next((name for name in spec.data or spec.summary or spec.assume if name), None)
    if spec.is_textbook:
        # There a key that is stated differs from the same value by default.
        keys["beyond the book"] = spec.beyond_the_book
    return {key: _spelled(value) for key, value in keys.items()}


def changed_keys(registered: Mapping[str, str], study: Study) -> list[str]:
    """A registration lacks the keys that howsure gained after it was made. Those depart from it only once set."""
    plan, fields = plan_of(study), type(study.spec).model_fields
    is_set = {key: value != fields[key].get_default(call_default_factory=True) for key, value in study.spec}
    # Earlier registrations left `assume` out even where it was set.
    gained = {key: _UNSET for key in plan if key not in registered and is_set.get(key) and key != "assume"}
    return [
        f"{key}: registered {was}, now {plan.get(key, _UNSET)}"
        for key, was in {**registered, **gained}.items()
        if was != plan.get(key, _UNSET)
    ]


def _level(share: float) -> str:
    """With four digits of the distance from 0% or 100%."""
    places = 3 - math.floor(math.log10(100 * min(share, 1 - share)))
    return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%"


def _spelled(value: object) -> str:
    """One spelling for each meaning, so that 5% and 5.0 % are no departure."""
    if isinstance(value, Quantity):
        suffix = {"plain": "", "percent": "%", "relative": "% relative", "points": "pp", "unit": f" {value.unit}"}
        scale = 1 if value.form in ("plain", "unit") else 100
        return f"{value.number * scale:.12g}{suffix[value.form]}"
    if isinstance(value, Hypothesis):
        return " ".join([value.kind, " and ".join(map(_spelled, value.thresholds))]).strip()
    if isinstance(value, BaseModel):
        return _section(value)
    if isinstance(value, Mapping):
        value = [item if key == UNNAMED else f"{key} = {_spelled(item)}" for key, item in value.items()]
    if isinstance(value, tuple | list):
        return ", ".join(map(_spelled, value)) or _UNSET
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, bool):
        return str(value).lower()
    return _UNSET if value is None else str(value)


def _section(section: BaseModel) -> str:
    keys = {key: item for key, item in section if item is not None}
    if not isinstance(section, Measure):
        return _spelled(keys)
    column, name = keys.pop("column", None), keys.pop("name", None)
    return (column or name or "value") + (f" ({_spelled(keys)})" if keys else "")
