"""The words of a regression."""

from collections.abc import Sequence

from howsure.caveats import Bends, Caveat, Extrapolated, NoVariation, PoorFit, StopsShort, TooFew
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.words import several, system_name
from howsure.results import Finding
from howsure.results.regression import FittedLine
from howsure.spec.dimensions import split_header

PERFECT_FIT = (
    "Every value lies exactly on the line, so their uncertainty is unknown. If they are exact counts, give the measure "
    "exact: true. If they were rounded, measure more finely."
)


def bare_name(column: str) -> str:
    return split_header(column)[0]


def setting(model: FittedLine, value: float) -> str:
    """A value of `against`, as it was measured or asked for."""
    return numbers.plain(value, 12) + (f" {model.against_unit}" if model.against_unit else "")


def shape(model: FittedLine) -> str:
    return "a power law" if model.fit == "power" else "a straight line"


def slope_name(model: FittedLine) -> str:
    return "exponent" if model.fit == "power" else "slope"


def top_end(presenter: FindingPresenter, model: FittedLine, bend: Bends) -> str:
    """As in: from n = 4096 up the exponent is 1.9."""
    slope = presenter.scales.effect(bend.slope)
    return f"from {bare_name(model.against)} = {setting(model, bend.start)} up the {slope_name(model)} is {slope}"


def shortfall(model: FittedLine, short: StopsShort) -> str:
    """As in: new stops at n = 512, while old reaches 2048."""
    system, baseline = system_name(model.system), system_name(short.baseline)
    if short.largest is None:
        return f"{system} has no measurements here, while {baseline} has"
    return (
        f"{system} stops at {bare_name(model.against)} = {setting(model, short.largest)}, "
        f"while {baseline} reaches {setting(model, short.baseline_largest)}"
    )


def message(presenter: FindingPresenter, model: FittedLine, caveat: Caveat) -> str | None:
    """None for a caveat that reads as it does for any question."""
    against = bare_name(model.against)
    match caveat:
        case Bends():
            return (
                f"The claim is in doubt at the largest settings: {top_end(presenter, model, caveat)} "
                f"({presenter.scales.effect.span(caveat.low, caveat.high)}). Measure more there and beyond."
            )
        case PoorFit():
            return (
                f"The replicates show that {shape(model)} does not fit, so the {caveat.settings:,} settings' means are "
                "the units. The line only sums up the measured range, and a true value may lie outside its interval. "
                + ("A fixed cost, such as start-up, is a common cause." if model.fit == "power" else "Try fit: power.")
            )
        case Extrapolated():
            return (
                f"This reaches outside what was measured ({against} from {setting(model, caveat.smallest)} to "
                f"{setting(model, caveat.largest)}), so it holds only if the curve keeps its shape."
                if caveat.smallest <= caveat.largest
                else f"The systems were measured over separate ranges of {against}, so this rests on their shapes."
            )
        case TooFew():
            return too_few(presenter, model)
        case NoVariation():
            return PERFECT_FIT
    return None


def too_few(presenter: FindingPresenter, model: FittedLine) -> str:
    against = bare_name(model.against)
    if model.settings < 2:
        return f"A slope needs two values of {against}, and there {'is one' if model.settings else 'are none'}."
    return (
        f"An interval needs three or more {several(presenter.sampled)}, and two values of {against} left when any one "
        "of them, or any stretch of dependent rows, is set aside. Measure more, at more settings, in turns."
    )


def doubt(finding: Finding, model: FittedLine) -> str:
    """A clause for the end of a conclusion's sentence."""
    return f", though {shape(model)} fits poorly" if finding.caveat(PoorFit) else ""


def method_sentences(findings: Sequence[Finding], model: FittedLine) -> list[str]:
    methods = dict.fromkeys(one.effect.method for one in findings if one.effect.method != "none")
    sentences = [f"Method: {'; '.join(methods)}."] if methods else []
    if model.fit == "power":
        sentences.append("The line goes through the logarithms of both columns.")
    if any(finding.kind == "prediction" for finding in findings):
        mean = "geometric mean" if model.fit == "power" else "mean"
        sentences.append(f"A prediction is of the {mean}; single measurements vary more.")
    return sentences
