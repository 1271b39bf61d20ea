"""A TeX macro for each number, so that a paper never holds a stale one."""

import re
import unicodedata
from collections.abc import Iterator

from howsure.report import numbers
from howsure.report.wording.labels import Labeller
from howsure.report.wording.voice import Voice
from howsure.results import Analysis

_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def _letters(text: str) -> str:
    """TeX names hold only letters: zlib-9 becomes ZlibNine."""
    words = re.findall(r"[A-Za-z]+|\d", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())
    return "".join(_DIGITS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)


def macros(name: str, analysis: Analysis) -> dict[str, str]:
    study, label = _letters(name) or "Study", Labeller(analysis.findings)
    values = {f"{study}Verdict": analysis.verdict or "none", f"{study}Confidence": numbers.level(analysis.confidence)}
    values[f"{study}Conclusion"] = analysis.conclusion
    parts = [
        (label(f) * (len(analysis.findings) > 1), dict(_of_finding(Voice(analysis, f)))) for f in analysis.findings
    ]
    for geomean in analysis.geomeans:
        scale, text = numbers.change_scale(geomean.value, geomean.low, geomean.high), label.of_geomean(geomean)
        ends = {"": geomean.value, "Low": geomean.low, "High": geomean.high}
        parts.append((text.partition(", ")[2], {f"Geomean{end}": scale(value, True) for end, value in ends.items()}))
    for text, fields in parts:
        prefix, repeat = study + _letters(text), 1
        while text and any(prefix + field in values for field in fields):
            repeat += 1
            prefix = study + _letters(f"{text} {repeat}")
        values |= {prefix + field: value for field, value in fields.items()}
    return values


def _of_finding(voice: Voice) -> Iterator[tuple[str, str]]:
    """The same names whatever the result, so that new data never breaks a paper's build."""
    finding, scales, is_signed = voice.finding, voice.numbers, not voice.is_single
    intervals = [("Effect", finding.effect, scales.effect, is_signed)]
    roles = [] if voice.is_single else list(zip(("Baseline", "Candidate"), finding.systems, strict=True))
    for name, interval, scale, signed in [
        *intervals,
        *([] if voice.is_single else [("Change", finding.relative, scales.change, True)]),
        *((role, system, scales.value, False) for role, system in roles),
    ]:
        yield name, "n/a" if interval is None or interval.value is None else scale(interval.value, signed)
        yield f"{name}Low", scale(interval.low, signed) if interval else "n/a"
        yield f"{name}High", scale(interval.high, signed) if interval else "n/a"
    yield from ((f"{role}N", f"{system.n:,}") for role, system in roles)
    yield "N", f"{finding.count:,}"
    yield "PlannedN", f"{planned:,}" if (planned := finding.plan.n or finding.plan.n_power) else "n/a"
    yield "P", "n/a" if finding.p_value is None else numbers.p_value(finding.p_value, 1 - voice.analysis.confidence)
    yield "Verdict", finding.verdict or "none"
