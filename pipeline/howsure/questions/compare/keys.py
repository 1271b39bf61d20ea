"""The keys that only a comparison has."""

from pydantic import Field

from howsure.spec.fields import Count, Model, Text
from howsure.spec.traffic import Allocation, PerDay


class CompareKeys(Model):
    folds: Count | None = Field(
        default=None, description="The pairs are folds of a cross-validation with this many parts."
    )
    segment_by: Text | None = Field(
        default=None, description="Also gives the effect for each value of this column, and tests whether it differs."
    )
    allocation: Allocation | None = Field(
        default=None,
        description="The planned split of an unpaired test: `{A: 90%, B: 10%}` or `equal`; `unplanned` if units were "
        "not assigned at random. Not with `rank`, `run` or `warmup`.",
    )
    traffic: PerDay | None = Field(
        default=None,
        description="New units over all systems of an unpaired test, such as `5000/day` or `35000/week`, so that "
        "plans give days. Not with `rank`, `run`, `warmup` or `for_each`.",
    )
