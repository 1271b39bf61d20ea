"""A TeX macro for each number, so that a paper never holds a stale one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from howsure.report import numbers
from howsure.report.presenter import FindingPresenter, ScaledInterval
from howsure.report.presenters import present
from howsure.report.presenters.study import StudyPresenter
from howsure.results import Analysis, System

MISSING = "n/a"
#: A label, and the values by the ending of their names.
_Part = tuple[str, dict[str, str]]
_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def _letters(text: str) -> str:
    """TeX names hold only letters: zlib-9 becomes ZlibNine."""
    words = re.findall(r"[A-Za-z]+|\d", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())
    return "".join(_DIGITS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)


def macros(name: str, analysis: Analysis) -> dict[str, str]:
    """Each macro's text by its name, which joins the study's name, the finding's label and the field: SortChangeLow."""
    stem = _letters(name) or "Study"
    values = {f"{stem}Verdict": analysis.verdict or "none", f"{stem}Confidence": numbers.level(analysis.confidence)}
    values[f"{stem}Conclusion"] = analysis.conclusion
    for label, fields in _named_parts(analysis):
        prefix, repeat = stem + _letters(label), 1
        while label and any(prefix + field in values for field in fields):
            repeat += 1
            prefix = stem + _letters(f"{label} {repeat}")
        values |= {prefix + field: value for field, value in fields.items()}
    return values


def _named_parts(analysis: Analysis) -> list[_Part]:
    """The names are the data's own, and the values are as reports show them."""
    named = present(replace(analysis, labels=None))
    shown = present(analysis) if analysis.labels else named
    own = _renamed(named.own_macros(), shown.own_macros())
    # By name, so that new data cannot swap two names that TeX spells alike.
    return sorted(own, key=lambda part: part[0]) + _renamed(_parts(named), _parts(shown))


def _renamed(named: Iterable[_Part], shown: Iterable[_Part]) -> list[_Part]:
    return [(label, fields) for (label, _), (_, fields) in zip(named, shown, strict=True)]


def _parts(study: StudyPresenter) -> Iterator[_Part]:
    for presenter in study.findings_with_macros():
        label = study.label(presenter.finding) if len(study.findings) > 1 else ""
        yield label, _of_finding(presenter)
    for total in study.totals(study.analysis.findings, study.label):
        yield total.of, _of_interval(total.macro, ScaledInterval(total.interval, total.scale, True))


def _of_interval(name: str, scaled: ScaledInterval) -> dict[str, str]:
    value, low, high = interval_texts(scaled)
    return {name: value, f"{name}Low": low, f"{name}High": high}


def _of_finding(presenter: FindingPresenter) -> dict[str, str]:
    intervals = presenter.macro_intervals()
    fields: dict[str, str] = {}
    for name, scaled in intervals.items():
        fields |= _of_interval(name, scaled)
    fields |= {f"{name}N": f"{one.n:,}" for name, (one, _, _) in intervals.items() if isinstance(one, System)}
    return fields | finding_texts(presenter)


def interval_texts(scaled: ScaledInterval) -> tuple[str, str, str]:
    """The estimate, its low end and its high end."""
    interval, scale, signed = scaled
    if interval is None:
        return MISSING, MISSING, MISSING
    value = MISSING if interval.value is None else scale(interval.value, signed)
    return value, scale(interval.low, signed), scale(interval.high, signed)


def finding_texts(presenter: FindingPresenter) -> dict[str, str]:
    """What a finding has beside its intervals."""
    finding = presenter.finding
    planned, alpha = finding.plan.n or finding.plan.n_power, 1 - presenter.analysis.confidence
    return {
        "N": f"{finding.count:,}",
        "PlannedN": f"{planned:,}" if planned else MISSING,
        "P": MISSING if finding.p_value is None else numbers.p_value(finding.p_value, alpha),
        "Verdict": finding.verdict or "none",
    }
