"""The keys that only a comparison has."""

from pydantic import Field

from howsure.spec.fields import Count, Model, Text
from howsure.spec.traffic import Allocation, PerDay


class CompareKeys(Model):
    folds: Count | None = Field(default=None, description="The pairs are folds of a cross-validation with this many.")
    segment_by: Text | None = Field(
        default=None, description="Also gives the effect for each value of this column, and tests whether it differs."
    )
    allocation: Allocation | None = Field(
        default=None, description="The planned split, as in {A: 90%, B: 10%}; or equal, or unplanned."
    )
    traffic: PerDay | None = Field(default=None, description="New units over all systems, as in 5000/day.")
