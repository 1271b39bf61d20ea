"""The keys that only a history has."""

from pydantic import Field

from howsure.spec.fields import Count, Model, Text

USUAL_RECENT = 10


class HistoryKeys(Model):
    order_by: Text | None = Field(
        default=None, description="A column of numbers, dates or versions that puts the commits in order."
    )
    recent: Count | None = Field(
        default=None, description=f"The hypothesis is about this many of the newest commits. Default {USUAL_RECENT}."
    )
