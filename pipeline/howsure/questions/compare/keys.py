"""The keys that only a comparison has."""

from pydantic import Field

from howsure.spec.fields import Count, Model, Text


class CompareKeys(Model):
    folds: Count | None = Field(default=None, description="The pairs are folds of a cross-validation with this many.")
    segment_by: Text | None = Field(
        default=None, description="Also gives the effect for each value of this column, and tests whether it differs."
    )
