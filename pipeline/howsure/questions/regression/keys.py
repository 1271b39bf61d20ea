"""The keys that only a regression has."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from howsure.spec.fields import Folded, Model, Number, Text, as_list

Numbers = Annotated[tuple[Number, ...], BeforeValidator(as_list, json_schema_input_type=Number | list[Number])]


class RegressionKeys(Model):
    against: Text | None = Field(default=None, description="The column of numbers that the measure depends on.")
    fit: Annotated[Literal["line", "power"], Folded] | None = Field(
        default=None,
        description="`line` (the default), or `power`: a line through the logarithms, whose slope is the exponent.",
    )
    predict: Numbers = Field(
        default=(),
        description="Up to 100 values of `against`, in its unit. Each gets the fitted mean, or under `power` the "
        "geometric mean.",
    )

    @property
    def is_power(self) -> bool:
        return self.fit == "power"
