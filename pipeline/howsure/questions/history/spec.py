"""What the spec of a history may say: its own keys, and its rules for those and the rest."""

from collections.abc import Iterator

from pydantic import Field

from howsure.models.change_points.evidence import FEWEST_AT_LEVEL
from howsure.questions.history.dates import DATE_STYLES, DateStyle
from howsure.questions.rules import Rule, foreign_keys, only_means
from howsure.questions.sampled.rules import hypothesis_key
from howsure.spec.fields import Count, Model, Text
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach

USUAL_RECENT = 10


class HistoryKeys(Model):
    order_by: Text | None = Field(
        default=None,
        description="A column of numbers, dates or versions that orders the commits; or `file`, or `row_order`.",
    )
    recent: Count | None = Field(
        default=None, description=f"The hypothesis is about this many of the newest commits. Default {USUAL_RECENT}."
    )
    block_by: Text | None = Field(
        default=None, description="A column, such as the day or machine, whose own effect is taken out."
    )


def column_and_way(order_by: str) -> tuple[str, DateStyle | None]:
    """`date (day first)` names a column, and says how to read it."""
    for way in DATE_STYLES:
        if order_by.endswith(f" ({way})"):
            return order_by.removesuffix(f" ({way})"), way
    return order_by, None


_FOREIGN_KEYS = (
    "summary", "assume", "baseline", "candidate", "cluster_by", "sampled", "between_runs", "accuracy", "power",
    "method", "seed", "check_dependence", "sequential", "run",
)  # fmt: skip
_FOREIGN_MEASURE_KEYS = ("success", "combine", "sigma", "accuracy")
#: The hypotheses that hold while nothing changes.
_MARGINS = ("no_worse_than", "within")


def _only_its_keys(spec: Spec) -> Iterator[Breach]:
    yield from foreign_keys(spec, _FOREIGN_KEYS, "a history")
    if spec.multiplicity == "fdr":
        yield Breach(("multiplicity",), "`multiplicity: fdr` does not apply to a history.", "Use bonferroni or none.")


def _margin(spec: Spec) -> Iterator[Breach]:
    for position, measure in enumerate(spec.measure or [Measure()]):
        hypothesis = measure.hypothesis or spec.hypothesis
        if hypothesis and hypothesis.kind not in _MARGINS:
            cause = f"a history's hypothesis limits the size of a change, which `{hypothesis.kind}` does not."
            yield Breach(hypothesis_key(measure, position), cause, "Write {no_worse_than: 5%} or {within: 5%}.")


def _enough_recent(spec: Spec) -> Iterator[Breach]:
    recent = spec.own(HistoryKeys).recent
    if recent is not None and recent < FEWEST_AT_LEVEL:
        cause = f"it takes {FEWEST_AT_LEVEL} commits to tell a change from a spike, so none would ever be recent."
        yield Breach(("recent",), cause, f"Use {FEWEST_AT_LEVEL} or more.")


RULES = (
    Rule(_only_its_keys),
    only_means("a history", "averages each commit's rows", _FOREIGN_MEASURE_KEYS),
    Rule(_margin),
    Rule(_enough_recent),
)
