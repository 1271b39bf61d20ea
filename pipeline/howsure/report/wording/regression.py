"""The words of a regression."""

from collections.abc import Sequence

from howsure.caveats import PoorFit, TooFew, ZerosLeftOut
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.caveats import FindingWording, line_wording
from howsure.results import Finding
from howsure.results.regression import FittedLine
from howsure.spec.dimensions import is_time, split_header


def bare_name(column: str) -> str:
    return split_header(column)[0]


def measure_name(measure: str, unit: str | None) -> str:
    """Where each system has a column of its own, the measure may have no name."""
    return "time" if measure == "value" and is_time(unit) else bare_name(measure)


def setting(model: FittedLine, value: float) -> str:
    """A value of `against`, as it was measured or asked for."""
    return numbers.plain(value, 12) + (f" {model.against_unit}" if model.against_unit else "")


def shape(model: FittedLine) -> str:
    return line_wording(model).shape


def slope_name(model: FittedLine) -> str:
    return line_wording(model).slope


def intercept_name(model: FittedLine) -> str:
    return "intercept (ln)" if model.fit == "power" else "intercept"


def too_few(presenter: FindingPresenter, model: FittedLine) -> str:
    return TooFew.for_a_line(FindingWording(presenter), line_wording(model))


def doubt(finding: Finding, model: FittedLine) -> str:
    """A clause for the end of a conclusion's sentence."""
    return f", though {shape(model)} fits poorly" if finding.caveat(PoorFit) else ""


def zeros_left_out(model: FittedLine, slopes: Sequence[Finding]) -> list[str]:
    ends = [caveat.largest if (caveat := one.caveat(ZerosLeftOut)) else None for one in slopes]
    if len(set(ends)) > 1:
        count = sum(end is not None for end in ends)
        which = "every line" if count == len(ends) else f"{count:,} of the {len(ends):,} lines"
        return [f"In {which} the smallest settings have zeros, and are left out."]
    if ends[0] is None:
        return []
    return [f"The settings up to {bare_name(model.against)} = {setting(model, ends[0])} have zeros, and are left out."]


def method_sentences(findings: Sequence[Finding], model: FittedLine) -> list[str]:
    methods = dict.fromkeys(one.effect.method for one in findings if one.effect.method != "none")
    sentences = [f"Method: {'; '.join(methods)}."] if methods else []
    if model.fit == "power":
        sentences.append("The line goes through the logarithms of both columns.")
    if any(finding.kind == "prediction" for finding in findings) and not model.new_values:
        mean = "geometric mean" if model.fit == "power" else "mean"
        sentences.append(f"A prediction is of the {mean}; single measurements vary more.")
    return sentences
