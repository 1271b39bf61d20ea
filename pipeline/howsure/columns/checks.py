"""What a measure's columns must hold for its statistic to mean anything. The first row that does not is named."""

from collections.abc import Iterator, Mapping

import numpy as np

from howsure.columns.counts import check_counts
from howsure.columns.layout import Values
from howsure.errors import Advice, Remedy, Setting, quoted, refusal
from howsure.numerics.samples import COVARIATE, VALUE, Columns
from howsure.numerics.series import Integers
from howsure.read.arrays import Flags
from howsure.spec.keys import Measure

_ZERO, _SKIP = Setting(missing="zero"), Setting(missing="skip")


def check(measure: Measure, columns: Columns, sources: Mapping[str, Values], lines: Integers) -> None:
    for name, is_wrong, cause, remedy in _faults(measure, columns):
        source = sources.get(name, sources[VALUE])
        if is_wrong.any() and source.style:
            raise refusal(cause.format(quoted(source.name)), remedy, source.style.file, int(lines[is_wrong.argmax()]))
    if "out_of" in columns:
        of_successes, of_trials = sources[VALUE].style, sources["out_of"].style
        assert of_successes and of_trials
        check_counts(columns[VALUE], columns["out_of"], lines, of_successes, of_trials)


def _faults(measure: Measure, columns: Columns) -> Iterator[tuple[str, Flags, str, Remedy]]:
    """Each check: a column, its rows that fail, the cause with braces for the column's name, and the remedy."""

    def blanks(name: str) -> Flags:
        return np.asarray(np.isnan(columns[name]) & ~np.isnan(columns[VALUE]))

    is_blank, may_skip = "{} is blank in a row that has a value.", measure.missing == "skip"
    if measure.likely_statistic.needs_positive_values:
        cause = f"{{}} is zero or negative here, and `statistic: {measure.statistic}` needs values above zero."
        yield VALUE, columns[VALUE] <= 0, cause, Advice("Use another, such as ", Setting(statistic="iqm"), ".")
    if "per" in columns:
        if not may_skip:
            remedy = Advice("Count blanks as 0 with ", _ZERO, ", or leave such rows out with ", _SKIP, ".")
            yield "per", blanks("per"), is_blank, remedy
        remedy = Advice("Check that ", Setting(per=None), " names a count or an amount.")
        yield "per", columns["per"] < 0, "the denominator {} is negative.", remedy
    if COVARIATE in columns:
        # Those who lack a covariate, such as new users, may be the very ones that a change harms.
        remedy = Advice("Keep those rows, and give every blank one constant, as ", _ZERO, " does.")
        yield COVARIATE, blanks(COVARIATE), is_blank, remedy
    if measure.has_summaries:
        is_no_count = ((columns["n"] < 1) | (columns["n"] % 1 > 0)) & ~np.isnan(columns[VALUE])
        yield "n", is_no_count, "{} is no count of runs here.", Advice("Check ", Setting(n=None), ".")
        if not may_skip:
            yield "sd", blanks("sd"), "{} has no spread in this row.", Advice("Leave such rows out with ", _SKIP, ".")
        yield "sd", columns["sd"] < 0, "the spread in {} is negative.", "Check that it is a standard deviation."
