"""What the spec of a regression may say: its own keys, and its rules for those and the rest."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from howsure.errors import Advice, Setting, listing, quoted
from howsure.questions.rules import Rule, foreign_keys, only_means
from howsure.questions.sampled.rules import hypothesis_key
from howsure.spec.fields import Folded, Model, Number, Text, as_list
from howsure.spec.hypothesis import Hypothesis
from howsure.spec.keys import Measure, Spec
from howsure.spec.quantities import Mistake, parse_number
from howsure.spec.study import Breach

Numbers = Annotated[tuple[Number, ...], BeforeValidator(as_list, json_schema_input_type=Number | list[Number])]


class RegressionKeys(Model):
    against: Text | None = Field(default=None, description="The column of numbers that the measure depends on.")
    fit: Annotated[Literal["line", "power", "none"], Folded] | None = Field(
        default=None,
        description="`line` (the default); `power`, a line through the logarithms, whose slope is the exponent; or "
        "`none`, for each system's statistic at each setting.",
    )
    predict: Numbers = Field(
        default=(),
        description="Up to 100 values of `against`, in its unit. Each gets the fitted mean, or under `power` the "
        "geometric mean.",
    )

    @property
    def is_power(self) -> bool:
        return self.fit == "power"


MOST_PREDICTIONS = 100
_FOREIGN_KEYS = ("summary", "assume", "power", "sequential")
_FOREIGN_MEASURE_KEYS = ("success", "combine", "sigma")


def has_system_columns(spec: Spec) -> bool:
    """Whether `baseline` and `candidate` name columns, as they must if nothing else says which system a row is of."""
    return bool(spec.baseline or spec.candidate) and not (spec.compare_by or spec.has_named_data)


def has_systems(spec: Spec) -> bool:
    return bool(spec.compare_by or spec.baseline or spec.candidate) or (spec.has_named_data and len(spec.data) > 1)


def _only_its_keys(spec: Spec) -> Iterator[Breach]:
    yield from foreign_keys(spec, _FOREIGN_KEYS, "a regression")
    if spec.baseline in spec.candidate:
        yield Breach(("candidate",), f"{quoted(spec.baseline)} is both baseline and candidate.", "Name two systems.")
    if spec.run and has_system_columns(spec):
        key = "baseline" if spec.baseline else "candidate"
        yield Breach((key,), f"there is a {key}, but only one system.", "Remove it, or give `run` several commands.")


def _of_a_line(spec: Spec) -> Iterator[Breach]:
    if spec.method not in (None, "textbook"):
        yield Breach(("method",), f"`method: {spec.method}` does not apply to a regression.", "Remove it.")
    if spec.is_textbook and spec.cluster_by:
        yield Breach(("method",), "classical errors cannot allow for clusters.", "Keep one of the two.")
    keys = spec.own(RegressionKeys)
    if spec.between_runs and keys.is_power and not (keys.predict or has_systems(spec)):
        cause = "`between_runs` scales the whole curve, which leaves its exponent as it is."
        yield Breach(("between_runs",), cause, Advice("Remove it, or add ", Setting(predict=None), "."))


def _against(spec: Spec) -> Iterator[Breach]:
    against = spec.own(RegressionKeys).against
    if not against:
        remedy = Advice("Add ", Setting(against=None), " with a column of numbers, such as the input's size.")
        yield Breach(("design",), "the spec does not say what the measure depends on.", remedy)
        return
    roles = {
        "measure": [measure.column for measure in spec.measure],
        "compare_by": spec.compare_by,
        "for_each": spec.for_each,
    }
    if has_system_columns(spec):
        roles |= {"baseline": [spec.baseline], "candidate": spec.candidate}
    for key, names in roles.items():
        if against.casefold() in [name.casefold() for name in names if name]:
            yield Breach((key,), f"{quoted(against)} is both `against` and in `{key}`.", "Give it one role.")


def _predictions(spec: Spec) -> Iterator[Breach]:
    keys = spec.own(RegressionKeys)
    if len(keys.predict) > MOST_PREDICTIONS:
        yield Breach(("predict",), f"there are over {MOST_PREDICTIONS} values to predict at.", "List fewer.")
    if len(set(keys.predict)) < len(keys.predict):
        yield Breach(("predict",), "the list has the same value twice.", "Give each once.")
    if keys.is_power and min(keys.predict, default=1) <= 0:
        yield Breach(("predict",), f"{min(keys.predict):g} has no logarithm.", "Predict at values above zero.")


def _claims(spec: Spec) -> Iterator[Breach]:
    for position, measure in enumerate(spec.measure or [Measure()]):
        hypothesis = measure.hypothesis or spec.hypothesis
        if hypothesis:
            yield from _limits(spec, hypothesis, hypothesis_key(measure, position))
        accuracy = measure.accuracy or spec.accuracy
        if accuracy and accuracy.form == "unit" and spec.own(RegressionKeys).is_power:
            yield Breach(("accuracy",), "the accuracy is about the exponent, which has no unit.", "Write it like 0.05.")


def _limits(spec: Spec, hypothesis: Hypothesis, key: tuple[str | int, ...]) -> Iterator[Breach]:
    is_power = spec.own(RegressionKeys).is_power
    what, forms = ("exponent", ["plain"]) if is_power else ("slope", ["plain", "unit"])
    for limit in hypothesis.thresholds:
        if limit.form not in forms:
            cause = f"the claim is about the {what}, and {quoted(limit)} is not one."
            yield Breach(key, cause, "Write the limit as a bare number, such as 1.2.")


def _run(spec: Spec) -> Iterator[Breach]:
    run, against = spec.run, spec.own(RegressionKeys).against
    if run is None:
        return
    if run.until == "verdict":
        cause = "a regression's interval is not valid if the run stops at the first verdict."
        yield Breach(("run", "until"), cause, "Remove it, and give a `budget` or an `accuracy`.")
    for name, values in run.parameters.items():
        if name.casefold() == (against or "").casefold():
            yield from _settings(name, values, spec.own(RegressionKeys).is_power)


def _settings(name: str, values: tuple[str, ...], is_power: bool) -> Iterator[Breach]:
    """Checked now, so that nothing is measured in vain."""
    key = ("run", "parameters", name)
    try:
        numbers = set(map(parse_number, values))
    except Mistake:
        yield Breach(key, f"{quoted(name)} is `against`, but has {listing(values, 4)}.", "List only bare numbers.")
        return
    if len(numbers) < 2:
        yield Breach(key, f"{quoted(name)} has one value, and a slope needs two.", "List five or more, far apart.")
    if is_power and min(numbers) <= 0:
        yield Breach(key, f"{min(numbers):g} has no logarithm.", "List values above zero, or use `fit: line`.")


#: These hold with or without a line.
COMMON_RULES = (Rule(_only_its_keys), Rule(_against, ("against", "run")), Rule(_run))
RULES = (
    *COMMON_RULES,
    Rule(_of_a_line),
    only_means("a regression", "fits means", _FOREIGN_MEASURE_KEYS),
    Rule(_predictions),
    Rule(_claims),
)
