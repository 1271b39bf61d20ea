"""The model of a factorial experiment."""

from collections.abc import Mapping
from dataclasses import dataclass

from howsure.caveats import Caveat
from howsure.results.anova import AnovaRow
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
    #: For a pair of factors, or one that is not nested. Under `scale: log` they are geometric means.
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
    #: The column of the blocks: that of `block_by`, of clusters that span settings, or of a nested factor.
    block_by: str | None
    #: The blocks are samples, such as subjects, and each effect is judged by how it varies among them.
    has_plots: bool
    #: The factors that never change within a block.
    between: tuple[str, ...]
    #: Each factor's, from low to high.
    levels: Mapping[str, tuple[str, ...]]
    #: The most factors in an interaction that was fitted.
    interactions: int
    terms: tuple[ModelTerm, ...]
    #: The terms that are missing from `terms`, because the data cannot tell them from others or from the blocks.
    aliased: tuple[str, ...]
    #: With `residual_share`, the rest of the variation. With unequal cells the shares need not add up to 1.
    block_share: float
    residual_share: float
    residual_df: int
    #: With `method: textbook`. The blocks are taken out first, and the terms have type II sums of squares.
    anova: tuple[AnovaRow, ...]
    #: Best first, where the measure says which way is better.
    settings: tuple[SettingMean, ...]
    caveats: tuple[Caveat, ...]
