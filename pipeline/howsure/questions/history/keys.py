"""The keys that only a history has."""

from pydantic import Field

from howsure.questions.history.dates import WAYS, Way
from howsure.spec.fields import Count, Model, Text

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


def column_and_way(order_by: str) -> tuple[str, Way | None]:
    """`date (day first)` names a column, and says how to read it."""
    for way in WAYS:
        if order_by.endswith(f" ({way})"):
            return order_by.removesuffix(f" ({way})"), way
    return order_by, None
