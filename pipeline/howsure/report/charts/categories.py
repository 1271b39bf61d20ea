"""Each label's share with its interval, beside the share expected."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from howsure.report.blocks import Outcome, Tone
from howsure.report.charts.canvas import CLAIMED, INK, TONES, Axes, Chart, mark_of
from howsure.report.charts.layout import add_legend, name_rows
from howsure.report.escaping import one_line
from howsure.report.wording.categories import Share, has_margin


def shares_chart(name: str, title: str, shares: Sequence[Share], outcomes: Sequence[Outcome | None]) -> Chart:
    alt = f"{title}: each label's share with its interval, and a mark at the share expected."
    return Chart(name, alt, partial(_draw, title, shares, outcomes), (7.2, 0.9))


def _draw(title: str, shares: Sequence[Share], outcomes: Sequence[Outcome | None], axes: Axes) -> None:
    marks: dict[Tone, Any] = {}
    words: dict[Tone, set[str]] = {}
    for row, ((_, finding), outcome) in enumerate(zip(shares, outcomes, strict=True)):
        word, tone = outcome or Outcome("could be as expected", "unsure")
        effect, claim = finding.effect, finding.claim
        if claim and has_margin(finding):
            start, end = max(claim.low or 0.0, 0.0), min(claim.high or 1.0, 1.0)
            axes.barh(row, end - start, 0.8, start, label=None if row else "claimed", **CLAIMED)
        axes.plot([effect.low, effect.high], [row, row], color=TONES[tone], linewidth=2)
        (marks[tone],) = axes.plot(effect.value, row, clip_on=False, **mark_of(tone))
        words.setdefault(tone, set()).add(word)
    expected = [share.category.expected for share in shares]
    axes.plot(expected, range(len(shares)), "|", color=INK, markersize=11, markeredgewidth=1.3, label="expected")
    name_rows(axes, [share.category.name for share in shares])
    axes.use_sticky_edges = False
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    axes.set(title=one_line(title), xlabel="share")
    for tone, own in words.items():
        marks[tone].set_label(" or ".join(sorted(own)))
    add_legend(axes.figure, *axes.get_legend_handles_labels())
