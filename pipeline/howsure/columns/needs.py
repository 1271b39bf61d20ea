"""What a question needs of the data. The stages below the question go by this, and never by a design's name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from howsure.spec.keys import Measure
from howsure.statistics import MEAN, PROPORTION, Interval


@dataclass(frozen=True)
class TidyNeeds:
    """Every row with its labels, for a question that fits a model. Its group, system and cluster always come too."""

    #: Labels that the experimenter set. Each combination of them has its own warm-up.
    factors: tuple[str, ...] = ()
    #: Any other columns of labels.
    labels: tuple[str, ...] = ()
    #: Columns of numbers besides the measures.
    numbers: tuple[str, ...] = ()
    #: False where the spec's `measure` is not a column of numbers.
    has_measures: bool = True
    #: The systems are commits. A tool's files then say which commit each row is of, and in what order they came.
    #: A column in `labels` is taken to give that order instead.
    is_history: bool = False
    #: Each system may have a column of its own.
    has_systems: bool = False
    #: False where the spec need not name a baseline among those columns.
    has_baseline: bool = True
    #: Set where rows of one label are only counted. From some labels, what each counts as, if anything.
    counted_as: Callable[[Sequence[str]], dict[str, str]] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.factors, *self.labels, *self.numbers)


@dataclass(frozen=True)
class Needs:
    #: The rows belong to several named systems.
    has_systems: bool
    #: The systems of a case are matched up, unit by unit.
    is_paired: bool
    #: From the systems' names, baseline first: those that each case is about.
    cases: Callable[[Sequence[str]], list[tuple[str, ...]]]
    #: Whether a measure's method needs every value, and not only their moments.
    keeps_rows: Callable[[Measure], bool]
    #: Set where the rows are wanted as they are, and not as samples.
    tidy: TidyNeeds | None = None
    #: False where no system is set apart from the others, so the spec need not name one.
    has_baseline: bool = True
    #: Paired systems are also ranked among themselves, on each key that all of them have.
    ranks_within_blocks: bool = False
    #: Is shown each block's groups before any work is spent on them, and may refuse them.
    check_groups: Callable[[Iterable[tuple[str, ...]]], None] | None = None
    #: A column of settings, which splits every group further. It becomes the last of `for_each`.
    against: str | None = None

    @staticmethod
    def of_rows(tidy: TidyNeeds) -> "Needs":
        return Needs(
            tidy.has_systems,
            is_paired=False,
            cases=lambda _: [],
            keeps_rows=lambda _: True,
            tidy=tidy,
            has_baseline=tidy.has_baseline,
        )

    @property
    def is_history(self) -> bool:
        return self.tidy is not None and self.tidy.is_history

    @property
    def has_measures(self) -> bool:
        return self.tidy is None or self.tidy.has_measures

    def is_outcome(self, measure: Measure) -> bool:
        """Whether each value must be a success or a failure."""
        return measure.likely_statistic.reads_outcomes

    def needs_raw_values(self, measure: Measure) -> bool:
        """Whether a tool's averages of the values would answer another question."""
        statistic = measure.likely_statistic
        return bool(measure.timeout) or (not statistic.streams and statistic.interval is not Interval.SHIFT)

    def settled(self, measure: Measure, is_binary: bool) -> Measure:
        """The measure with its statistic, once it is known whether its values are successes and failures."""
        statistic = measure.known_statistic or (PROPORTION if is_binary else MEAN)
        return measure.model_copy(
            update={"statistic": statistic.name, "unit": measure.unit if statistic.has_unit else None}
        )
