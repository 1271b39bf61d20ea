"""The keys that only a factorial experiment has."""

from typing import Annotated, Literal

from pydantic import Field

from howsure.spec.fields import Count, Folded, Model, Text, Texts


class FactorialKeys(Model):
    factors: Texts = Field(default=(), description="The columns that a factorial experiment varied.")
    block_by: Text | None = Field(
        default=None, description="A column, such as the day or machine, whose own effect is taken out."
    )
    scale: Annotated[Literal["linear", "log"], Folded] | None = Field(
        default=None,
        description="`linear` (the default), or `log` where factors multiply the measure. Effects are then "
        "percentages.",
    )
    interactions: Count | None = Field(
        default=None,
        description="The most factors in an interaction; larger ones count as noise. Default: as many as keep the "
        "model within 128 terms.",
    )
