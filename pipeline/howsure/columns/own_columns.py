"""What is known of the columns that `howsure run` records for a timed command."""

from pathlib import Path

from howsure.read.table import folded
from howsure.spec.dimensions import possible_stem
from howsure.spec.keys import UNNAMED, Measure
from howsure.spec.run import INSTRUCTIONS, OWN_TIME, RECORDED, WALL_TIME
from howsure.spec.study import Study

_OWN_TIME = {"column": OWN_TIME, "name": "own time"}
_WALL_TIME = {"column": WALL_TIME, "name": "wall time"}
_COSTS = {spelling for name in (*RECORDED[:-1], INSTRUCTIONS) for spelling in (name, possible_stem(name))}


def timed(measure: Measure) -> Measure:
    """A measure that names no column is the command's own time."""
    if measure.column or measure.name:
        return measure
    return measure.model_copy(update=_OWN_TIME | {"better": measure.better or "lower"})


def on_the_recorded_clock(study: Study) -> Study:
    """The study with wall time as its default measure, if its data is so old that it has no own time."""
    measures = study.spec.measure
    if study.spec.run is None or not any(map(_is_by_default, measures)) or not _has_only_wall_time(study):
        return study
    return study.changed(
        measure=tuple(one.model_copy(update=_WALL_TIME) if _is_by_default(one) else one for one in measures)
    )


def _is_by_default(measure: Measure) -> bool:
    return {"column": measure.column, "name": measure.name} == _OWN_TIME


def _has_only_wall_time(study: Study) -> bool:
    if UNNAMED in study.frames:
        return OWN_TIME not in study.frames[UNNAMED].columns
    try:
        with (study.folder / Path(study.spec.data[UNNAMED][0]).expanduser()).open(errors="replace") as file:
            header = file.readline()
    except OSError:
        return False
    return WALL_TIME in header and OWN_TIME not in header


def is_a_cost(measure: Measure) -> bool:
    return folded(measure.column or measure.label) in _COSTS


def described(measure: Measure) -> Measure:
    """Less of each is better, and a count of instructions that does not vary is exact."""
    if not is_a_cost(measure):
        return measure
    keys: dict[str, object] = {"better": measure.better or "lower"}
    if folded(measure.column or measure.label) == INSTRUCTIONS and measure.exact is None:
        keys["exact"] = True
    return measure.model_copy(update=keys)
