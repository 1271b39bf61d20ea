"""What a measure's columns must hold for its statistic to mean anything. The first row that does not is named."""

from collections.abc import Mapping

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
    def refuse(name: str, is_wrong: Flags, cause: str, remedy: Remedy) -> None:
        """`cause` has braces for the column's name."""
        if is_wrong.any() and (style := sources[name].style):
            raise refusal(cause.format(quoted(sources[name].name)), remedy, style.file, int(lines[is_wrong.argmax()]))

    def refuse_blanks(name: str, remedy: Remedy) -> None:
        refuse(
            name, np.isnan(columns[name]) & ~np.isnan(columns[VALUE]), "{} is blank in a row that has a value.", remedy
        )

    if measure.likely_statistic.needs_positive_values:
        cause = f"{{}} is zero or negative here, and `statistic: {measure.statistic}` needs values above zero."
        refuse(
            VALUE, columns[VALUE] <= 0, cause, Advice("Use another statistic, such as ", Setting(statistic="iqm"), ".")
        )
    if "per" in columns:
        if measure.missing != "skip":
            ways = Advice("Fill it in, count blanks as 0 with ", _ZERO, ", or leave such rows out with ", _SKIP, ".")
            refuse_blanks("per", ways)
        remedy = Advice("Check that ", Setting(per=None), " names a count or an amount.")
        refuse("per", columns["per"] < 0, "the denominator {} is negative.", remedy)
    if COVARIATE in columns:
        # Those who lack a covariate, such as new users, may be the very ones that a change harms.
        refuse_blanks(COVARIATE, "Fill every blank in it with one constant, such as 0 or its mean. Keep those rows.")
    if "out_of" in columns:
        of_successes, of_trials = sources[VALUE].style, sources["out_of"].style
        assert of_successes and of_trials
        check_counts(columns[VALUE], columns["out_of"], lines, of_successes, of_trials)
