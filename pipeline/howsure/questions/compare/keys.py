"""The keys that only a comparison has."""

from pydantic import Field

from howsure.spec.fields import Count, Model


class CompareKeys(Model):
    folds: Count | None = Field(default=None, description="The pairs are folds of a cross-validation with this many.")
