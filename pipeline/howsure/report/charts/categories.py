"""Each label's share with its interval, beside the share expected."""

from collections.abc import Sequence
from functools import partial

from howsure.report.blocks import Tone
from howsure.report.charts.canvas import GREEN, INK, MARKERS, TONES, Axes, Chart
from howsure.report.names import short
from howsure.report.wording.categories import Share, has_margin


def shares_chart(name: str, title: str, shares: Sequence[Share], tones: Sequence[Tone]) -> Chart:
    alt = f"{title}: each label's share with its interval, and a mark at the share expected."
    return Chart(name, alt, partial(_draw, title, shares, tones), (7.2, 1.2 + 0.26 * len(shares)))


def _draw(title: str, shares: Sequence[Share], tones: Sequence[Tone], axes: Axes) -> None:
    for row, ((_, finding), tone) in enumerate(zip(shares, tones, strict=True)):
        effect, claim = finding.effect, finding.claim
        if claim and has_margin(finding):
            start, end = max(claim.low or 0.0, 0.0), min(claim.high or 1.0, 1.0)
            axes.barh(row, end - start, 0.8, start, color=GREEN, alpha=0.14, label=None if row else "claimed")
        axes.plot([effect.low, effect.high], [row, row], color=TONES[tone], linewidth=2)
        axes.plot(effect.value, row, color=TONES[tone], marker=MARKERS[tone], clip_on=False)
    expected = [share.category.expected for share in shares]
    axes.plot(expected, range(len(shares)), "|", color=INK, markersize=14, markeredgewidth=1.3, label="expected")
    axes.set_yticks(range(len(shares)), [short(share.category.name, 28) for share in shares])
    axes.use_sticky_edges = False
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    axes.set(title=short(title, 48), xlabel="share", ylim=(len(shares) - 0.4, -0.6))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
