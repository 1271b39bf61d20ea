"""Tables, composed once for every format, and those of one finding."""

from collections.abc import Sequence
from dataclasses import dataclass

from howsure.report import numbers
from howsure.report.wording.voice import Outcome, Voice
from howsure.results import Finding

NO_VALUE = "–"


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    outcome: Outcome | None = None
    notes: tuple[int, ...] = ()
    is_total: bool = False


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are text, and the rest numbers. A row's outcome and notes follow its cells."""

    headings: tuple[str, ...]
    rows: Sequence[Row]
    labels: int = 1

    @property
    def has_outcomes(self) -> bool:
        return any(row.outcome for row in self.rows)

    @property
    def has_notes(self) -> bool:
        return any(row.notes for row in self.rows)


def interval_heading(finding: Finding, confidence: float | None = None) -> str:
    return (
        f"{numbers.level(confidence or finding.effect.confidence)} "
        f"{'interval' if finding.effect.sides == 2 else 'bounds'}"
    )


def estimates_table(voice: Voice) -> Table:
    """One finding: each system, then the difference and the relative change."""
    finding, scales, effect = voice.finding, voice.numbers, voice.finding.effect

    def count(n: int, rows: int) -> str:
        return f"{n:,}" if n == rows else f"{n:,} ({rows:,} rows)"

    def bounds(scale: numbers.Scale, low: float | None, high: float | None) -> tuple[str, str]:
        if effect.sides == 2 or low == high:
            return scale.span(
                low, high, not voice.is_single
            ), f"{numbers.level(effect.confidence)}" if low != high else NO_VALUE
        ends = [
            f"{word} {scale(end, not voice.is_single)}"
            for word, end in (("at least", low), ("at most", high))
            if end is not None
        ]
        return ", ".join(ends), f"{numbers.level(effect.confidence)} each"

    rows = [
        Row((
            system.name,
            count(system.n, system.rows),
            NO_VALUE if system.value is None else scales.value(system.value),
            scales.value.span(system.low, system.high),
            voice.confidence if system.low != system.high else NO_VALUE,
        ))
        for system in finding.systems
    ]  # fmt: skip
    if voice.is_single and effect.value is not None:
        rows = [Row((*rows[0].cells[:3], *bounds(scales.effect, effect.low, effect.high)))]
    elif effect.value is not None:
        rows.append(
            Row(
                ("difference", "", scales.effect(effect.value, True), *bounds(scales.effect, effect.low, effect.high)),
                is_total=True,
            )
        )
        if change := finding.relative:
            rows.append(
                Row(
                    (
                        "relative change",
                        "",
                        scales.change(change.value, True),
                        *bounds(scales.change, change.low, change.high),
                    ),
                    is_total=True,
                )
            )
    return Table(("", "n", voice.quantity, "interval", "confidence"), rows)


def inputs_table(finding: Finding) -> Table | None:
    rows = [Row((name, numbers.plain(value, 7))) for name, value in finding.effect.inputs.items()]
    return Table(("input", "value"), rows) if rows else None


def plan_table(voice: Voice) -> Table | None:
    plan = voice.finding.plan
    counts = {
        "meet the accuracy target": plan.n,
        "meet it nine times in ten": plan.n_assured,
        "meet it by the z formula": plan.n_textbook,
        "reach the power asked for": plan.n_power,
        "settle the claim, if the estimate holds": plan.n_decide,
        "separate the systems' own intervals": plan.n_non_overlap if voice.finding.overlap != "apart" else None,
    }
    rows = [Row((goal, f"{count:,}")) for goal, count in counts.items() if count]
    return Table(("to", voice.counted), rows) if rows else None
