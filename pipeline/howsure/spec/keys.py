"""The keys of a spec. Each question adds its own keys, and the rules that tie keys together."""

import codecs
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, PrivateAttr, model_validator

from howsure import statistics
from howsure.errors import quoted
from howsure.results import Direction
from howsure.spec import expressions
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
    StatisticName,
    Text,
    Texts,
    Width,
    as_list,
    prose,
)
from howsure.spec.quantities import Mistake, Quantity, parse_level, parse_number
from howsure.spec.run import Run
from howsure.statistics import Statistic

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


def _time_limit(limit: Quantity) -> Quantity:
    if limit.form not in ("plain", "unit") or not 0 < limit.number < 1e50:
        raise Mistake(f"{quoted(limit)} is not a time limit.", "Write it like 300, in the measure's unit, or 5 min.")
    return limit


def _penalty(factor: float) -> float:
    if not 1 <= factor <= 1000:
        raise Mistake(f"{factor:g} is not from 1 to 1,000.", "Write 2 for PAR-2, or 10 for PAR-10.")
    return factor


class Measure(Model):
    column: Text | None = Field(
        default=None,
        description="The column of values. Case and spacing do not matter, and `time` finds `time (ms)` or `time_ms`.",
    )
    name: Prose | None = Field(default=None, description="What reports call it.")
    unit: Text | None = Field(
        default=None,
        description="Values in a like unit are converted to it. Default: the unit in the header or the cells.",
    )
    better: Annotated[Direction, Folded] | None = Field(
        default=None, description="Which way is good: `lower` or `higher`."
    )
    statistic: StatisticName | None = Field(
        default=None,
        description="What to estimate, such as `median`, `p95` or `f1`. Default: `mean`, or `proportion` for a column "
        "of only 0 and 1, or true and false, that has no unit, `sigma` or `exact`.",
    )
    success: Text | None = Field(
        default=None,
        description="The value that counts as a success, such as `pass`, or with `truth` the positive label. Every "
        "other value is a failure.",
    )
    truth: Text | None = Field(
        default=None, description="The column of true labels, where this one holds a classifier's labels or scores."
    )
    out_of: Text | None = Field(
        default=None,
        description="The column of trials, where this one counts successes. With a column for each system, `visitors` "
        "finds `A_visitors` for `A_orders`.",
    )
    sd: Text | None = Field(
        default=None, description="The column of standard deviations, where each row is the mean of `n` runs."
    )
    plus_minus: Annotated[Literal["sd", "se"], Folded] | None = Field(
        default=None,
        description="What follows the ± in cells such as `12.3 ± 0.4`: the `sd` of `n` runs, or their mean's `se`.",
    )
    n: Text | None = Field(
        default=None,
        description="With `sd` or `plus_minus`: the column of counts, or a number. With `timeout`: how many runs each "
        "system had, where those that did not finish have no row.",
    )
    missing: Annotated[Literal["skip", "zero"], Folded] | None = Field(
        default=None,
        description="What an empty cell or a dash means: `skip` or `zero`. Either accepts the loss. Unset, it is "
        "skipped unless that is in doubt.",
    )
    combine: Annotated[Literal["mean", "sum"], Folded] | None = Field(
        default=None,
        description="`mean` or `sum` turns each cluster into one value, as for revenue per user. Needs `cluster_by`.",
    )
    per: Text | None = Field(
        default=None,
        description="A column to divide by. The measure is the ratio of the totals, such as revenue per order.",
    )
    covariate: Text | None = Field(
        default=None, description="A column measured before the experiment, to adjust for (CUPED)."
    )
    cap: Annotated[float | str, PlainValidator(_cap, json_schema_input_type=float | str)] | None = Field(
        default=None,
        description="Larger values count as this: a number in the measure's unit, or a percentile such as `p99`.",
    )
    timeout: Annotated[Amount, AfterValidator(_time_limit)] | None = Field(
        default=None,
        description="The time limit, as in `300` or `5 min`. A run that failed or reached it counts as `penalty` times "
        "it.",
    )
    penalty: Annotated[Number, AfterValidator(_penalty)] | None = Field(
        default=None, description="With `timeout`, or `run.timeout`. Default: 2, for the PAR-2 score."
    )
    sigma: Positive | None = Field(
        default=None, description="A known standard deviation; in a paired design, that of the differences."
    )
    exact: bool | None = Field(
        default=None,
        description="`true` if values that do not vary are exact, as byte counts are. Otherwise they get no interval.",
    )
    hypothesis: Claimed | None = Field(default=None, description="Replaces the spec's hypothesis for this measure.")
    accuracy: Width | None = Field(default=None, description="Replaces the spec's accuracy for this measure.")

    @model_validator(mode="before")
    @classmethod
    def _with_direction_of_statistic(cls, keys: Any) -> Any:
        """A higher F1 is better, and a lower sd or PAR-2, whatever a tool or a unit says of the values themselves."""
        if not isinstance(keys, Mapping) or keys.get("better") is not None:
            return keys
        if keys.get("timeout") is not None or keys.get("penalty") is not None:
            return {**keys, "better": "lower"}
        statistic = statistics.find(str(keys.get("statistic")).strip().casefold())
        return {**keys, "better": statistic.better} if statistic and statistic.better else keys

    @property
    def label(self) -> str:
        column = self.column or "value"
        return self.name or (f"{column} per {self.per}" if self.per else column)

    @property
    def further_columns(self) -> dict[str, str]:
        """Those read beside the values, by the key that names each."""
        named = {"per": self.per, "out_of": self.out_of, "truth": self.truth, "covariate": self.covariate}
        named |= {"sd": self.sd, "n": None if self.stated_n else self.n}
        return {key: column for key, column in named.items() if column}

    @property
    def has_summaries(self) -> bool:
        """Each row is the mean and the spread of several runs."""
        return self.sd is not None or self.plus_minus is not None

    @property
    def stated_n(self) -> int | None:
        """Where `n` is a number, and names no column."""
        return int(self.n) if self.n and self.n.isdecimal() else None

    @property
    def is_adjusted(self) -> bool:
        """Its values are capped, or adjusted for a covariate."""
        return self.cap is not None or self.covariate is not None

    @property
    def penalty_factor(self) -> float:
        return self.penalty or 2.0

    @property
    def cap_quantile(self) -> float | None:
        return statistics.named(self.cap).quantile if isinstance(self.cap, str) else None

    @property
    def known_statistic(self) -> Statistic | None:
        """None while only the data can tell a mean from a proportion."""
        statistic = statistics.named(self.statistic) if self.statistic else self._implied_statistic()
        if statistic and (self.per or self.out_of):
            return statistics.reading(statistic, "per" if self.per else "out_of") or statistic
        return statistic

    def _implied_statistic(self) -> Statistic | None:
        if self.out_of or (self.success is not None and not (self.combine or self.per)):
            return statistics.PROPORTION
        of_amounts = (self.per, self.unit, self.exact, self.sigma, self.combine, self.timeout)
        return statistics.MEAN if self.has_summaries or self.is_adjusted or any(of_amounts) else None

    @property
    def likely_statistic(self) -> Statistic:
        """Once the data has been read, this is certain."""
        return self.known_statistic or statistics.MEAN

    @property
    def is_share(self) -> bool:
        return self.likely_statistic.is_share

    @property
    def is_plain_mean(self) -> bool:
        return self.likely_statistic.is_a_mean and not self.needs_pseudo_values

    @property
    def needs_pseudo_values(self) -> bool:
        """False where the values themselves serve, as for a plain mean or a percentile."""
        statistic = self.likely_statistic
        return self.is_adjusted or not (statistic.streams or statistic.is_by_order)


class Figures(Model):
    """The numbers of a `summary` or an `assume`."""

    n: Annotated[Count, AfterValidator(_positive)] | None = Field(default=None, description="How many units, or pairs.")
    mean: Number | None = Field(default=None, description="The mean; in a paired design, of the differences.")
    sd: NotNegative | None = Field(
        default=None,
        description="The standard deviation; in a paired design, of the differences. Not needed with `sigma`.",
    )
    baseline_mean: Number | None = Field(
        default=None, description="Lets a paired mean be claimed as a percentage. It is taken as exact."
    )
    successes: Count | None = Field(default=None, description="How many of the `n` succeeded.")
    proportion: Share | None = Field(default=None, description="The guessed share of successes.")
    both: NotNegative | None = Field(default=None, description="Pairs in which both systems succeeded.")
    neither: NotNegative | None = Field(default=None, description="Pairs in which neither succeeded.")
    baseline_only: NotNegative | None = Field(default=None, description="Pairs in which only the baseline succeeded.")
    candidate_only: NotNegative | None = Field(default=None, description="Pairs in which only the candidate succeeded.")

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
    separator: Annotated[str, PlainValidator(_separator, json_schema_input_type=str)] | None = Field(
        default=None, description="One character, or `tab`, `spaces` or `none`."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark: `.` or `,`.")
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        default=None, description="The text encoding, such as `windows-1252`."
    )
    header_row: Count | None = Field(default=None, description="The line that holds the header; 0 if there is none.")
    sheet: Texts | None = Field(
        default=None, description="The workbook's sheet. Several are told apart by the column `sheet`."
    )
    hidden_rows: Annotated[Literal["keep", "skip"], Folded] | None = Field(
        default=None, description="`keep` or `skip` a sheet's hidden and filtered-out rows."
    )
    pattern: Annotated[tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])] | None = (
        Field(
            default=None,
            description="For a log: a regular expression, whose named groups are the columns. A record that spans "
            "lines takes a list, in the log's order.",
        )
    )
    transpose: bool | None = Field(
        default=None, description="`true` if each row is a system, with its runs or sizes along the row."
    )
    split: dict[Text, str] | None = Field(
        default=None,
        description="`{name: /}` turns a column of cells such as `quick/sorted` into `name 1` and `name 2`.",
    )
    missing_codes: Texts | None = Field(default=None, description="What stands for no value, such as -999.")
    format: Annotated[Format, Folded] | None = Field(
        default=None, description="The kind of file, or the tool that wrote it."
    )

    def __hash__(self) -> int:
        """Open tables are looked up by how they were read, and `split` has no hash of its own."""
        return hash(self.model_dump_json())


def _measures(value: object) -> object:
    items: Any = as_list(value)
    return [item if isinstance(item, Mapping | Measure) else {"column": item} for item in items]


def _paths_by_system(value: object) -> object:
    return value if isinstance(value, Mapping) else {UNNAMED: value}


def _figures_by_system(value: object) -> object:
    is_named = isinstance(value, Mapping) and any(isinstance(item, Mapping) for item in value.values())
    return value if is_named else {UNNAMED: value}


def _filters(value: object) -> object:
    filters: Any = {expressions.CONDITION + value: "true"} if isinstance(value, str) else value
    if isinstance(filters, Mapping):
        for condition in expressions.conditions_in(map(str, filters)).values():
            expressions.parse(condition)
    return filters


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


def _label(value: object) -> str | dict[str, str]:
    """A column's own, or one for each of its values."""
    if isinstance(value, Mapping):
        return {prose(name): _one_label(label) for name, label in value.items()}
    return _one_label(value)


def _one_label(value: object) -> str:
    if value is None or not prose(value):
        raise Mistake("this label is empty.", "Write what reports should call it. Put quotes around text with commas.")
    return prose(value)


Label = Annotated[str | dict[str, str], PlainValidator(_label, json_schema_input_type=Text | dict[str, Text])]
Measures = Annotated[
    tuple[Measure, ...], BeforeValidator(_measures, json_schema_input_type=Text | Measure | list[Text | Measure])
]
Paths = Annotated[dict[Text, Texts], BeforeValidator(_paths_by_system, json_schema_input_type=Texts | dict[str, Texts])]
FiguresBySystem = Annotated[
    dict[Text, Figures], BeforeValidator(_figures_by_system, json_schema_input_type=Figures | dict[str, Figures])
]
Filters = Annotated[dict[Text, Texts], BeforeValidator(_filters, json_schema_input_type=str | dict[str, Texts])]
Confidence = Annotated[float | Stakes, PlainValidator(_confidence, json_schema_input_type=Level | Stakes)]


class Spec(Model):
    """A howsure study: what was measured, what is claimed, and how sure the answer must be."""

    version: Count = Field(default=SPEC_FORMAT, description="The spec format. A newer one is refused.")
    title: Prose | None = Field(default=None, description="The report's title; the file's name by default.")
    description: Prose | None = Field(default=None, description="Text for the report.")
    labels: dict[Text, Label] = Field(
        default={},
        description="What reports call columns and values: `{ms: Time, solver: {v0: Baseline}}`. The JSON and the "
        "other keys keep the data's names.",
    )
    design: str = Field(description="How the systems were measured, which decides the question.")
    data: Paths = Field(
        default={},
        description="A path, a glob or a list of them, relative to the spec; or a mapping from each system's name to "
        "those.",
    )
    read: Read = Field(default_factory=Read, description="How to read a file, where howsure cannot tell.")
    summary: FiguresBySystem = Field(default={}, description="Figures such as n and the mean, in place of `data`.")
    assume: FiguresBySystem = Field(default={}, description="Guessed figures to plan from while there is no data.")
    measure: Measures = Field(
        default=(),
        description="What to analyse: a column, a mapping, or a list of either. Optional where a file has one column "
        "of measurements, or comes from a tool. A mapping with no column applies to each of a tool's "
        "default measures.",
    )
    compare_by: Texts = Field(
        default=(),
        description="The column that names the system, or in a history the commit. Several columns' values are joined "
        "by a space. Without it, `baseline` and `candidate` name columns.",
    )
    baseline: Text | None = Field(
        default=None,
        description="The system that the others are compared with. Default: the first key of `data`, `summary` or "
        "`assume`. If the names suggest another, a claim of `better` or `no_worse_than` needs it stated.",
    )
    candidate: Texts = Field(
        default=(), description="The systems to compare with the baseline. Default: all the others."
    )
    pair_by: Texts = Field(
        default=(),
        description="The columns whose value, the key, joins two rows into a pair; or `row_order`. Keys are text, so "
        "`01` is not `1`. A repeated key is an error.",
    )
    cluster_by: Texts = Field(
        default=(), description="Columns that mark rows which belong together, such as the iterations of one process."
    )
    sampled: Annotated[Text, Folded, AfterValidator(_noun)] | None = Field(
        default=None,
        description="What the independent units are, as a plural noun: `runs` (the default), `users`, `questions`.",
    )
    between_runs: Share | None = Field(
        default=None,
        description="The spread to assume between runs, beyond what the data shows. The default depends on the data.",
    )
    for_each: Texts = Field(
        default=(),
        description="Columns that split the data into groups, such as benchmarks. Each group gets its own finding.",
    )
    derive: dict[Text, Annotated[Text, AfterValidator(expressions.checked)]] = Field(
        default={},
        max_length=200,
        description="Further columns, each from an expression: `{rate: solved / (ms / 1000)}`.",
    )
    where: Filters = Field(
        default={},
        description="Keeps rows: `{column: value}`, `{column: [values]}`, or an expression such as `n > 10`. A value "
        "that no row has is an error.",
    )
    failed: Annotated[Literal["skip", "keep"], Folded] | None = Field(
        default=None, description="`skip` accepts that failed runs are left out; `keep` uses their values."
    )
    unmatched: Annotated[Literal["skip"], Folded] | None = Field(
        default=None, description="`skip` accepts that one system lacks some of the other's keys."
    )
    warmup: Count = Field(
        default=0,
        description="Drops the first N rows of each system in each group and cluster. Nothing is ever dropped as an "
        "outlier.",
    )
    hypothesis: Claimed | None = Field(
        default=None,
        description="The claim about the effect. A comparison defaults to `different`, and `single` to a plain "
        "estimate.",
    )
    confidence: Confidence = Field(
        default=0.95,
        description="`95%`, `0.95` or `95`; `0.05` and `5%` look like error rates, and are refused. Or the stakes, "
        "`{loss: L, gain: G}`, of a wrong and a right conclusion, which give L / (L + G).",
    )
    accuracy: Width | None = Field(
        default=None,
        description="The ± to aim for in the two-sided interval: `0.5`, `2 ms` or `5%`. A percentage is the ± of the "
        "relative change, or in `single` a share of the value.",
    )
    power: Power | None = Field(
        default=None,
        description="`{effect: 5%, target: 80%}` plans for an 80% chance of supporting the claim if the true effect "
        "is 5%.",
    )
    method: Annotated[Literal["t", "textbook", "wilson", "bootstrap"], Folded] | None = Field(
        default=None,
        description="`t`, `textbook`, `wilson` or `bootstrap`, in place of the default. `textbook` adjusts and widens "
        "nothing, unless you state `multiplicity`, `between_runs` or `check_dependence`.",
    )
    seed: Count = Field(default=0, description="Fixes the bootstrap and the order of runs.")
    multiplicity: Annotated[Literal["bonferroni", "none", "fdr"], Folded] = Field(
        default="bonferroni",
        description="How to limit false alarms among many findings: `bonferroni`, `fdr` or `none`.",
    )
    check_dependence: bool = Field(
        default=True,
        description="Widens intervals when neighbouring rows are correlated. Set `false` if the rows are not in the "
        "order of measurement. Off if `sampled` is not timed.",
    )
    sequential: bool = Field(
        default=False, description="`true` gives anytime-valid intervals, which allow looking while the data grows."
    )
    run: Run | None = Field(default=None, description="Commands that produce the data, for `howsure run`.")

    #: Reading the data fills in `check_dependence`, after which `model_fields_set` cannot tell who set it.
    _states_check_dependence: bool = PrivateAttr(default=False)

    def model_post_init(self, context: Any) -> None:
        self._states_check_dependence = "check_dependence" in self.model_fields_set

    @property
    def is_textbook(self) -> bool:
        return self.method == "textbook"

    @property
    def multiplicity_in_force(self) -> str:
        """Analyses read this. The key keeps its default, which registrations have stored."""
        is_unadjusted = self.is_textbook and "multiplicity" not in self.model_fields_set
        return "none" if is_unadjusted else self.multiplicity

    @property
    def widens_for_dependence(self) -> bool:
        """Unless it is asked to, the book does not. The rows are still checked, so that a report can warn."""
        return self.check_dependence and (self._states_check_dependence or not self.is_textbook)

    @property
    def beyond_the_book(self) -> tuple[str, ...]:
        """The keys by which a textbook study asks for an adjustment all the same."""
        asked = {
            "multiplicity": self.multiplicity_in_force != "none",
            "between_runs": bool(self.between_runs),
            "check_dependence": self.widens_for_dependence,
        }
        return tuple(key for key, is_asked in asked.items() if is_asked and self.is_textbook)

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
    def counts_trials(self) -> bool:
        """Whether rows count successes out of trials, and each trial is a unit. In pairs or clusters, those are."""
        if self.design == "paired" or self.cluster_by:
            return False
        return any(measure.out_of and not measure.covariate for measure in self.measure)

    @property
    def has_named_data(self) -> bool:
        return bool(self.data) and UNNAMED not in self.data

    @property
    def states_hypothesis(self) -> bool:
        return self.hypothesis is not None or any(measure.hypothesis for measure in self.measure)
