"""The questions that a spec can ask. A spec is loaded, and answered, through the table here.

A **question** (`question.py`) owns its spec keys and their rules, says what it needs of the data, and turns that into
**findings**: estimates with intervals, each perhaps with a verdict on a **claim**. It gives numbers only, and the
report adds the words.

All questions share one way to judge a claim (`judging.py`), to share an error rate among a **family** of findings
(`family.py`) and to weigh lost rows (`losses.py`). The three that estimate a statistic of each system (estimate,
compare and ranking) also share `sampled/`.
"""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from howsure.columns import own_columns, timeouts
from howsure.questions import rules
from howsure.questions.categories import CountCategories
from howsure.questions.compare import Compare
from howsure.questions.curves import Curves
from howsure.questions.estimate import Estimate
from howsure.questions.factorial import Factorial
from howsure.questions.history import FindChanges
from howsure.questions.labelling import labelled
from howsure.questions.question import Question
from howsure.questions.ranking import Rank
from howsure.questions.regression import Regression
from howsure.questions.sampled import abilities
from howsure.results import Analysis
from howsure.spec import loader
from howsure.spec.fields import Folded
from howsure.spec.keys import Measure, Read, Spec
from howsure.spec.study import Breach, Study
from howsure.units import collect, collect_tidy
from howsure.units.workers import Workers

#: A spec asks the first of these that fits it.
QUESTIONS: tuple[Question, ...] = (
    Estimate(),
    Rank(),
    Compare(),
    FindChanges(),
    Curves(),
    Regression(),
    Factorial(),
    CountCategories(),
)

_DESIGNS: Any = Literal[tuple(dict.fromkeys(design for question in QUESTIONS for design in question.designs))]
_BASES: Any = (*dict.fromkeys(question.keys for question in QUESTIONS if question.keys), Spec)
#: The common keys, and each question's own.
SPEC: type[Spec] = create_model(
    "Spec",
    __base__=_BASES,
    __doc__=Spec.__doc__,
    design=(Annotated[_DESIGNS, Folded], Field(description=Spec.model_fields["design"].description)),
)


def question_of(spec: Spec) -> Question:
    return next(question for question in QUESTIONS if question.is_asked(spec))


def load(source: str | os.PathLike[str] | Mapping[str, Any], data: Any = None, is_afresh: bool = False) -> Study:
    """`data` replaces the spec's: paths or a DataFrame, or a mapping from system name to either.

    With `is_afresh`, what `run` has recorded so far is about to be set aside.
    """
    study = loader.load(source, data, loader.Grammar(SPEC, _completed, _breaches))
    return study if is_afresh else own_columns.on_the_recorded_clock(study)


def load_read(keys: Mapping[str, Any]) -> Read:
    """The `read` among these keys, which is needed before the rest of a spec can be drafted.

    Their expressions are checked too, since a draft computes them.
    """
    about_rows = {key: keys.get(key) for key in ("read", "derive", "where")}
    derived = list(keys["derive"]) if isinstance(keys.get("derive"), Mapping) else None
    return load({"design": "single", "data": "any", "measure": derived or None, **about_rows}).spec.read


def analyse(study: Study, workers: Workers | None = None) -> Analysis:
    question = question_of(study.spec)
    needs = question.needs(study.spec)
    measurements = collect_tidy(study, needs.tidy, workers) if needs.tidy else collect(study, needs, workers)
    analysis = question.broken_down(question.answer(measurements), study, partial(collect, workers=workers))
    return labelled(study.changed(compare_by=measurements.study.spec.compare_by), analysis)


def _completed(spec: Spec) -> Spec:
    if spec.run is None:
        return spec
    defaults = question_of(spec).run_defaults(spec, spec.run)
    unset = {key: value for key, value in defaults.items() if not getattr(spec, key)}
    if spec.run.is_suite:
        # The suite's own results say what its benchmarks and measures are.
        return spec.model_copy(update={key: value for key, value in unset.items() if key != "for_each"})
    measures = tuple(timeouts.with_that_of(spec.run, own_columns.timed(one)) for one in spec.measure or [Measure()])
    run = spec.run.with_time_limit(timeouts.longest_in_seconds(measures))
    return spec.model_copy(update=unset | {"measure": measures, "run": run})


def _breaches(spec: Spec, unreadable: set[str]) -> Iterator[Breach]:
    """Every broken rule, except those that rest on a key already reported as unreadable."""
    asked = question_of(spec)
    for rule in (*rules.COMMON, rules.Rule(abilities.in_other_designs), *asked.rules):
        if not unreadable.intersection(rule.rests_on):
            yield from rule.check(spec)
    for key in dict.fromkeys(key for other in QUESTIONS for key in sorted(other.own_keys - asked.own_keys)):
        if getattr(spec, key):
            designs = dict.fromkeys(one for other in QUESTIONS if key in other.own_keys for one in other.designs)
            remedy = f"Remove it. It belongs to the design {' or '.join(designs)}."
            yield Breach((key,), f"`{key}` does not apply to this {spec.design} study.", remedy)
