"""What the spec of a study of categories may say: its own keys, and its rules for those and the rest."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema

from howsure.errors import Advice, Phrase, Setting, quoted
from howsure.questions.rules import Rule, foreign_keys
from howsure.read.table import folded
from howsure.spec.fields import Model, Text, Texts
from howsure.spec.keys import Spec
from howsure.spec.quantities import Mistake, parse_shares
from howsure.spec.study import Breach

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


_FOREIGN_KEYS = (
    "summary", "assume", "compare_by", "baseline", "candidate", "cluster_by", "between_runs", "failed", "warmup",
    "power", "sequential", "run",
)  # fmt: skip
_MEASURE_KEYS = ("column", "name", "missing")
LIST_THE_LABELS = Phrase(for_flags="--expected A,B,C", for_spec="`expected: [A, B, C]`")


def _only_its_keys(spec: Spec) -> Iterator[Breach]:
    yield from foreign_keys(spec, _FOREIGN_KEYS, "categories")
    if spec.multiplicity == "fdr":
        yield Breach(("multiplicity",), "`multiplicity: fdr` does not apply to categories.", "Use bonferroni or none.")
    if spec.method not in (None, "textbook"):
        yield Breach(("method",), f"`method: {spec.method}` does not apply to categories.", "Use textbook, or none.")
    if spec.has_named_data:
        remedy = Advice("List the files with no names. To test each on its own, add ", Setting(for_each="file"), ".")
        yield Breach(("data",), "categories have no systems to name.", remedy)


def _one_column_of_labels(spec: Spec) -> Iterator[Breach]:
    if len(spec.measure) != 1 or not spec.measure[0].column:
        yield Breach(
            ("measure",), "categories need one column of labels.", Advice("Name it with ", Setting(measure=None), ".")
        )
        return
    (measure,) = spec.measure
    for key, value in measure:
        if value is not None and key not in _MEASURE_KEYS:
            yield Breach(("measure", 0, key), f"a column of labels has no `{key}`.", "Remove it from the measure.")
    if measure.missing == "zero":
        yield Breach(("measure", 0, "missing"), "a missing label cannot be zero.", "Use skip, or fill it in.")
    others = filter(None, [spec.own(CategoryKeys).count, *spec.for_each])
    if folded(measure.column or "") in map(folded, others):
        cause = f"{quoted(measure.column)} holds the labels, so it cannot also count or split them."
        yield Breach(("measure",), cause, "Name a different column for each.")


def _something_expected(spec: Spec) -> Iterator[Breach]:
    if spec.own(CategoryKeys).expected is None:
        remedy = Advice("Add ", Setting(expected="equal"), ", or each label's share.")
        yield Breach(("design",), "the spec does not say which shares to expect.", remedy)


def _claim(spec: Spec) -> Iterator[Breach]:
    kind = spec.hypothesis.kind if spec.hypothesis else None
    if kind not in (None, "different", "within"):
        cause = f"shares can differ from those expected or be near them, but `{kind}` says neither."
        yield Breach(("hypothesis",), cause, "Write different, or {within: 2pp}.")
    if kind == "within" and spec.own(CategoryKeys).expected == "equal":
        cause = "`equal` cannot know of a label that never came up, so it cannot show that every share is near."
        yield Breach(("expected",), cause, Advice("List the labels, as in ", LIST_THE_LABELS, "."))


def _accuracy(spec: Spec) -> Iterator[Breach]:
    try:
        if spec.accuracy and spec.accuracy.resolve(None, is_proportion=True)[1]:
            yield Breach(("accuracy",), "the accuracy of shares is in points.", "Write it like 2pp.")
    except Mistake:
        yield Breach(("accuracy",), "the accuracy of shares is in points, below 100.", "Write it like 2pp.")


RULES = (
    Rule(_only_its_keys),
    Rule(_one_column_of_labels, ("measure",)),
    Rule(_something_expected, ("expected",)),
    Rule(_claim),
    Rule(_accuracy),
)
