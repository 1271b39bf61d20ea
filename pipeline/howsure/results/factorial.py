"""The model of a factorial experiment."""

from collections.abc import Mapping
from dataclasses import dataclass

from howsure.caveats import Caveat
from howsure.results.findings import Direction
from howsure.results.models import ModelTest


@dataclass(frozen=True, slots=True)
class LevelMean:
    #: One for each of the term's factors.
    levels: tuple[str, ...]
    value: float


@dataclass(frozen=True, slots=True)
class ModelTerm:
    name: str
    factors: tuple[str, ...]
    df: int
    #: Its type II sum of squares, over the total.
    share: float
    #: Of that sum of squares, unadjusted.
    p_value: float | None
    #: That it has no effect, adjusted for the other terms. Where the term is a finding, this is from its interval.
    p_adjusted: float | None
    matters: bool
    #: The terms whose effects are mixed into this one's.
    aliased: tuple[str, ...]
    #: For a factor, or a pair of factors. Under `scale: log` they are geometric means.
    means: tuple[LevelMean, ...]


@dataclass(frozen=True, slots=True)
class SettingMean:
    levels: Mapping[str, str]
    n: int
    #: Fitted, so the blocks' effects are taken out.
    value: float
    #: None unless the measure says which way is better.
    could_be_best: bool | None


@dataclass(frozen=True, kw_only=True)
class FactorialModel(ModelTest):
    unit: str | None
    better: Direction | None
    scale: str
    block_by: str | None
    #: Each factor's, from low to high.
    levels: Mapping[str, tuple[str, ...]]
    #: The most factors in an interaction that was fitted.
    interactions: int
    terms: tuple[ModelTerm, ...]
    #: The terms that are missing from `terms`, because the data cannot tell them from others or from the blocks.
    aliased: tuple[str, ...]
    block_share: float
    residual_share: float
    residual_df: int
    #: Best first, where the measure says which way is better.
    settings: tuple[SettingMean, ...]
    caveats: tuple[Caveat, ...]
