"""The keys of a spec. Each question adds its own keys, and the rules that tie keys together."""

import codecs
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from howsure.errors import quoted
from howsure.results import Direction
from howsure.spec.fields import (
    Amount,
    Claimed,
    Count,
    Folded,
    Level,
    Model,
    Number,
    Prose,
    Share,
    Statistic,
    Text,
    Texts,
    Width,
    as_list,
)
from howsure.spec.quantities import Mistake, parse_level, parse_number
from howsure.spec.run import Run

SPEC_FORMAT = 1
#: The key of `data`, `summary` or `assume` when the spec gives them without system names.
UNNAMED = ""
#: `pair_by: row_order` pairs by position.
ROW_ORDER = "row_order"
#: `read.separator` for columns set apart by runs of spaces, and for a file of one column.
SPACES, NO_SEPARATOR = " ", ""
#: Where `sampled` is one of these, rows are in the order of time.
TIMED_UNITS = ("runs", "iterations", "requests", "days")

Keys = TypeVar("Keys", bound=Model)
Format = Literal[
    "csv", "tsv", "xlsx", "parquet", "jsonl",
    "hyperfine", "go", "jmh", "google-benchmark", "pytest-benchmark", "pyperf", "jmeter",
    "criterion", "benchmarkdotnet", "catch2", "vitest", "tinybench", "locust", "vegeta",
    "k6", "lm-eval", "inspect",
]  # fmt: skip


def _positive(number: float) -> float:
    if number <= 0:
        raise Mistake(f"{number:g} is not above zero.", "Write a positive number.")
    return number


def _not_negative(number: float) -> float:
    if number < 0:
        raise Mistake(f"{number:g} is negative.", "Write zero or more.")
    return number


Positive = Annotated[Number, AfterValidator(_positive)]
NotNegative = Annotated[Number, AfterValidator(_not_negative)]


def _cap(value: object) -> float | str:
    text = str(value).strip().casefold()
    if not text.startswith("p") and not text.endswith("%"):
        return parse_number(value)
    if not re.fullmatch(r"p[5-9]\d(\.\d+)?", text):
        raise Mistake(f"{quoted(value)} is not a cap.", "Write a value, or a percentile from p50 up, such as p99.")
    return text


class Measure(Model):
    column: Text | None = Field(default=None, description="The column that holds the values.")
    name: Prose | None = Field(default=None, description="What reports call it.")
    unit: Text | None = Field(default=None, description="Values with a like unit are converted to this one.")
    better: Annotated[Direction, Folded] | None = Field(default=None, description="Which way is good.")
    statistic: Statistic | None = Field(
        default=None, description="mean, proportion, median, p95 and the like, or shift."
    )
    success: Text | None = Field(default=None, description="The value that counts as a success.")
    out_of: Text | None = Field(default=None, description="The column of trials, of which this one counts successes.")
    missing: Annotated[Literal["skip", "zero"], Folded] | None = Field(
        default=None, description="What an empty cell or a dash means."
    )
    combine: Annotated[Literal["mean", "sum"], Folded] | None = Field(
        default=None, description="Turns the rows of each cluster into one value."
    )
    per: Text | None = Field(default=None, description="A ratio of totals: the column's sum over this column's sum.")
    covariate: Text | None = Field(default=None, description="A column from before the experiment, to adjust for.")
    cap: Annotated[float | str, PlainValidator(_cap, json_schema_input_type=float | str)] | None = Field(
        default=None, description="Larger values count as this value, or as a percentile such as p99."
    )
    sigma: Positive | None = Field(default=None, description="A known population standard deviation.")
    exact: bool | None = Field(default=None, description="Values that do not vary are exact, as byte counts are.")
    hypothesis: Claimed | None = Field(default=None, description="Replaces the spec's hypothesis for this measure.")
    accuracy: Width | None = Field(default=None, description="Replaces the spec's accuracy for this measure.")

    @property
    def label(self) -> str:
        column = self.column or "value"
        return self.name or (f"{column} per {self.per}" if self.per else column)

    @property
    def metric_keys(self) -> list[str]:
        return [key for key in ("per", "covariate", "cap") if getattr(self, key) is not None]

    @property
    def companion(self) -> str | None:
        """A second column that is read beside the values."""
        return self.per or self.covariate

    @property
    def cap_value(self) -> float | None:
        return None if isinstance(self.cap, str) else self.cap

    @property
    def cap_quantile(self) -> float | None:
        return float(f"{self.cap[1:]}e-2") if isinstance(self.cap, str) else None

    @property
    def quantile(self) -> float | None:
        if self.statistic == "median":
            return 0.5
        is_percentile = self.statistic and self.statistic[1].isdigit()
        return float(f"{self.statistic[1:]}e-2") if self.statistic and is_percentile else None

    @property
    def family(self) -> str | None:
        """mean, proportion, percentile or shift; None while only the data can tell."""
        if self.statistic:
            return self.statistic if self.quantile is None else "percentile"
        if self.metric_keys:
            return "mean"
        if self.out_of or (self.success is not None and not self.combine):
            return "proportion"
        return "mean" if self.unit or self.exact or self.sigma or self.combine else None


class Figures(Model):
    """The numbers of a `summary` or an `assume`."""

    n: Annotated[Count, AfterValidator(_positive)] | None = None
    mean: Number | None = None
    sd: NotNegative | None = None
    baseline_mean: Number | None = None
    successes: Count | None = None
    proportion: Share | None = None
    both: NotNegative | None = None
    neither: NotNegative | None = None
    baseline_only: NotNegative | None = None
    candidate_only: NotNegative | None = None

    @property
    def is_proportion(self) -> bool:
        return any(value is not None for value in (self.successes, self.proportion, self.both))


class Stakes(Model):
    loss: Positive = Field(description="What a wrong conclusion costs.")
    gain: Positive = Field(description="What a right conclusion earns.")


class Power(Model):
    effect: Amount = Field(description="The true effect to plan for.")
    target: Level = Field(default=0.8, description="The chance of supporting the claim at that effect.")


def _noun(noun: str) -> str:
    if not noun:
        raise Mistake("this is empty.", "Write a plural noun, such as runs or users.")
    return f"{noun}s" if f"{noun}s" in TIMED_UNITS else noun


def _separator(value: object) -> str:
    names = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": SPACES, "spaces": SPACES}
    separator = (names | {"none": NO_SEPARATOR}).get(str(value).casefold(), str(value))
    if len(separator.encode()) > 1 or separator in ('"', "\n", "\r", "\0"):
        raise Mistake(
            f"{quoted(value)} is not a separator.", 'Write one character such as ";", or tab, spaces or none.'
        )
    return separator


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise Mistake(f"{quoted(name)} is not an encoding.", "Try utf-8, utf-16 or windows-1252.") from None
    return codecs.lookup(name).name


class Read(Model):
    separator: Annotated[str, PlainValidator(_separator, json_schema_input_type=str)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    header_row: Count | None = Field(default=None, description="The line that holds the header; 0 if there is none.")
    sheet: Text | None = None
    hidden_rows: Annotated[Literal["keep", "skip"], Folded] | None = Field(
        default=None, description="Whether a sheet's hidden and filtered-out rows count."
    )
    missing_codes: Texts | None = Field(default=None, description="What stands for no value, such as -999.")
    format: Annotated[Format, Folded] | None = None


def _measures(value: object) -> object:
    items: Any = as_list(value)
    return [item if isinstance(item, Mapping | Measure) else {"column": item} for item in items]


def _paths_by_system(value: object) -> object:
    return value if isinstance(value, Mapping) else {UNNAMED: value}


def _figures_by_system(value: object) -> object:
    is_named = isinstance(value, Mapping) and any(isinstance(item, Mapping) for item in value.values())
    return value if is_named else {UNNAMED: value}


def _confidence(value: object) -> float | Stakes:
    if not isinstance(value, Mapping):
        level = parse_level(value)
        if level == 0.05 or (level <= 0.1 and "%" not in str(value)):
            raise Mistake(f"{quoted(value)} looks like an error rate.", f"Did you mean {100 - 100 * level:g}%?")
        return level
    if set(value) != {"loss", "gain"}:
        raise Mistake("stakes are a loss and a gain.", "Write {loss: 99, gain: 1}.")
    loss, gain = (_positive(parse_number(value[key])) for key in ("loss", "gain"))
    parse_level(loss / (loss + gain))
    return Stakes(loss=loss, gain=gain)


Measures = Annotated[
    tuple[Measure, ...], BeforeValidator(_measures, json_schema_input_type=Text | Measure | list[Text | Measure])
]
Paths = Annotated[dict[Text, Texts], BeforeValidator(_paths_by_system, json_schema_input_type=Texts | dict[str, Texts])]
FiguresBySystem = Annotated[
    dict[Text, Figures], BeforeValidator(_figures_by_system, json_schema_input_type=Figures | dict[str, Figures])
]
Confidence = Annotated[float | Stakes, PlainValidator(_confidence, json_schema_input_type=Level | Stakes)]


class Spec(Model):
    """A howsure study: what was measured, what is claimed, and how sure the answer must be."""

    version: Count = Field(default=SPEC_FORMAT, description="The spec format.")
    title: Prose | None = Field(default=None, description="The report's title; the file's name by default.")
    description: Prose | None = Field(default=None, description="Text for the report.")
    design: str = Field(description="One system, two measured in pairs or separately, or a history of commits.")
    data: Paths = Field(default={}, description="A path, glob or list, relative to the spec; or those by system name.")
    read: Read = Field(default_factory=Read, description="Settles what a file leaves ambiguous.")
    summary: FiguresBySystem = Field(default={}, description="Summary figures, in place of data.")
    assume: FiguresBySystem = Field(default={}, description="Guesses for planning before data exists.")
    measure: Measures = Field(default=(), description="A column, a mapping, or a list of either.")
    compare_by: Text | None = Field(default=None, description="The column that names the system.")
    baseline: Text | None = Field(default=None, description="The system that others are compared with.")
    candidate: Texts = Field(default=(), description="The systems to compare; every other one by default.")
    pair_by: Texts = Field(default=(), description="The columns that join pairs, or row_order.")
    cluster_by: Texts = Field(default=(), description="Columns whose rows are not independent.")
    sampled: Annotated[Text, Folded, AfterValidator(_noun)] | None = Field(
        default=None, description="The independent unit, as a plural noun: runs, users, questions."
    )
    between_runs: Share | None = Field(
        default=None,
        description="How much one run differs from the next, beyond what the data can show.",
    )
    for_each: Texts = Field(default=(), description="Columns that split the data into separate findings.")
    where: dict[Text, Texts] = Field(default={}, description="Keeps rows whose column has one of these values.")
    failed: Annotated[Literal["skip", "keep"], Folded] | None = Field(
        default=None, description="Failed runs are harmless and left out, or their values are used."
    )
    unmatched: Annotated[Literal["skip"], Folded] | None = Field(
        default=None, description="Keys that one system lacks are harmless."
    )
    warmup: Count = Field(default=0, description="Rows to drop at the start of each system, group and cluster.")
    hypothesis: Claimed | None = Field(default=None, description="What is claimed about the effect.")
    confidence: Confidence = Field(default=0.95, description="95%, 0.95, 95, or {loss, gain}.")
    accuracy: Width | None = Field(default=None, description="Target half-width of the two-sided interval.")
    power: Power | None = Field(default=None, description="Also plan for supporting the claim at a given effect.")
    method: Annotated[Literal["t", "textbook", "wilson", "bootstrap"], Folded] | None = Field(
        default=None, description="In place of the default method."
    )
    seed: Count = Field(default=0, description="Fixes the bootstrap and the order of runs.")
    multiplicity: Annotated[Literal["bonferroni", "none", "fdr"], Folded] = Field(
        default="bonferroni", description="How several findings share the error rate."
    )
    check_dependence: bool = Field(
        default=True,
        description="Widen intervals when neighbouring rows are correlated. Off if `sampled` is not timed.",
    )
    sequential: bool = Field(default=False, description="Anytime-valid intervals, for data looked at while it grows.")
    run: Run | None = Field(default=None, description="Commands that produce the data, for `howsure run`.")

    @model_validator(mode="before")
    @classmethod
    def _skip_unset(cls, keys: Any) -> Any:
        return {key: value for key, value in keys.items() if value is not None or key not in cls.model_fields}

    def own(self, keys: type[Keys]) -> Keys:
        """The same spec, seen as one question's keys."""
        assert isinstance(self, keys)
        return self

    @property
    def level(self) -> float:
        if isinstance(self.confidence, Stakes):
            return self.confidence.loss / (self.confidence.loss + self.confidence.gain)
        return self.confidence

    @property
    def is_sequential(self) -> bool:
        return self.sequential or (self.run is not None and self.run.until == "verdict")

    @property
    def is_ordered(self) -> bool:
        """Whether the order of the rows is time."""
        return self.sampled is None or self.sampled in TIMED_UNITS

    @property
    def has_counts(self) -> bool:
        """Whether each row counts successes out of trials."""
        return any(measure.out_of for measure in self.measure)

    @property
    def has_named_data(self) -> bool:
        return bool(self.data) and UNNAMED not in self.data

    @property
    def states_hypothesis(self) -> bool:
        return self.hypothesis is not None or any(measure.hypothesis for measure in self.measure)
