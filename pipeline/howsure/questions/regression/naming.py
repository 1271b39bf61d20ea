"""A name for the measure, where each system has a column of its own and the spec gives none."""

import re

from howsure.columns import names
from howsure.questions.regression.spec import has_system_columns
from howsure.spec.study import Study


def with_named_measure(study: Study) -> Study:
    """The words that the columns share, if they tell what kind of thing it is: "time" for old_time and new_time."""
    spec, measure = study.spec, study.spec.measure[0]
    if not has_system_columns(spec) or len(spec.measure) > 1 or measure.name or measure.column or measure.unit:
        return study
    first, *others = (re.findall(r"[^\W_]+", column) for column in (spec.baseline or "", *spec.candidate))
    name = " ".join(word for word in first if all(word in other for other in others))
    if not (name and names.likely_direction(name, None)):
        return study
    return study.changed(measure=(measure.model_copy(update={"name": name}),))
