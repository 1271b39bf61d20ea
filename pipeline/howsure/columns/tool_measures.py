"""Which of a tool's measures a spec means, with the spec's own keys laid over what the tool says."""

from collections.abc import Sequence

from howsure.columns import names, per_process
from howsure.errors import Advice, HowsureError, Setting, listing, quoted, suggestion
from howsure.read.table import Convention, folded
from howsure.spec import dimensions
from howsure.spec.keys import Measure
from howsure.spec.study import Study

#: A measure with one of these is about a single column, even if it does not say which.
_KEYS_OF_ONE = ("name", "hypothesis", "accuracy", "sigma", "success")


def tool_measures(study: Study, conventions: Sequence[Convention]) -> tuple[tuple[Measure, ...], list[str]]:
    """The measures, and anything to be said of them."""
    known: dict[str | None, Measure] = {}
    defaults: dict[str | None, Measure] = {}
    for convention in conventions:
        for at, measure in enumerate(convention.measures):
            known.setdefault(measure.column, measure)
            if at < convention.default_measures:
                defaults[measure.column] = known[measure.column]
    measures = []
    for at, stated in enumerate(study.spec.measure):
        if recorded := _named(list(known.values()), stated):
            measures.append(_overridden(recorded, stated, conventions))
        elif stated.column is None:
            measures += _each_default(study, list(defaults.values()), stated, conventions)
        elif conventions[0].has_other_measures:
            measures.append(stated)
        else:
            remedy = suggestion(stated.column, [one.label for one in known.values()], "measures")
            raise study.error(("measure", at), f"{conventions[0].tool} recorded no {quoted(stated.column)}.", remedy)
    chosen = tuple(measures or defaults.values())
    return (
        (chosen, []) if conventions[0].within_processes is None else per_process.measures(study, chosen, conventions[0])
    )


def _named(known: list[Measure], stated: Measure) -> Measure | None:
    name = folded(stated.column or stated.name or "")
    return next((one for one in known if name in (folded(one.label), folded(one.column or ""))), None)


def _each_default(
    study: Study, defaults: list[Measure], stated: Measure, conventions: Sequence[Convention]
) -> list[Measure]:
    """Keys that name no column apply to all that would have been judged without them."""
    if len(defaults) == 1 or any(getattr(stated, key) is not None for key in _KEYS_OF_ONE):
        return [_overridden(defaults[0], stated, conventions)]
    directions = {one.label: one.better or names.likely_direction(one.label, one.unit) for one in defaults}
    if stated.better and set(directions.values()) != {stated.better}:
        each = (Advice(" ", Setting("measure", column=name, better=way or "...")) for name, way in directions.items())
        cause = f"`better: {stated.better}` may not suit all of {listing(directions, 6)}."
        raise study.error("measure", cause, Advice("Name the measures, each with its own:", *each))
    in_that_unit = [one for one in defaults if dimensions.conversion(one.unit or "", stated.unit or "")] or defaults
    without_unit = stated.model_copy(update={"unit": None})
    return [_overridden(one, stated if one in in_that_unit else without_unit, conventions) for one in defaults]


def _overridden(recorded: Measure, stated: Measure, conventions: Sequence[Convention]) -> Measure:
    for convention in conventions:
        if problem := convention.unusable.get(recorded.column or ""):
            raise HowsureError(problem)
    return recorded.model_copy(update={key: value for key, value in stated if value is not None and key != "column"})
