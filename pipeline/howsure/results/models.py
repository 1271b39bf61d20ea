"""Overall tests. A question adds its own fields in a subclass."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ModelTest:
    """About one measure of one group as a whole."""

    kind: str
    measure: str
    group: Mapping[str, str]
    #: Not adjusted for the study's other tests. None where the data cannot give one.
    p_value: float | None
    method: str
