"""An answer as Python sees it: attributes, tables and a report."""

import html
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from howsure.api.tables import other_table
from howsure.report.document import compose
from howsure.report.render import render
from howsure.report.terminal import findings_text
from howsure.report.wording.words import group_label
from howsure.results import WITH_BASELINE, Analysis, Finding

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {
    "measure": "str", "statistic": "str", "unit": "str", "group": "str", "baseline": "str", "candidate": "str",
    "baseline_n": "Int64", "candidate_n": "Int64", "baseline_value": "float", "candidate_value": "float",
    "effect": "float", "low": "float", "high": "float", "confidence": "float",
    "relative": "float", "relative_low": "float", "relative_high": "float",
    "p_value": "float", "verdict": "str", "method": "str", "plan_n": "Int64", "plan_more": "Int64",
    "caveats": "str", "conclusion": "str", "at": "str", "earliest": "str", "latest": "str",
}  # fmt: skip


class Result(Analysis):
    """The result JSON's fields as attributes. In a notebook it displays as its report."""

    @staticmethod
    def of(analysis: Analysis) -> "Result":
        return Result(**{member.name: getattr(analysis, member.name) for member in fields(analysis)})

    def to_frame(self, table: str = "findings") -> "pd.DataFrame":
        """A row for each finding, with the same columns whatever the design. A single system is the candidate.

        The other tables are `rankings`, `terms`, `settings`, `models`, `geomeans` and `series`.
        """
        import pandas as pd

        if table != "findings":
            return other_table(self, table)
        return pd.DataFrame(list(map(_row, self.findings)), columns=list(_COLUMNS)).astype(_COLUMNS)

    def to_markdown(self) -> str:
        """Without charts, which Markdown can only link to."""
        return render("report.md", report=compose(self, with_charts=False), name="")

    def to_html(self) -> str:
        return render("report.html", report=compose(self), name="")

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles from restyling the notebook.
        page, title = html.escape(self.to_html()), html.escape(self.title)
        return (
            f'<div><iframe sandbox title="{title}" srcdoc="{page}" '
            'style="width:100%;height:46rem;border:0"></iframe></div>'
        )

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __repr__(self) -> str:
        return findings_text(self, lambda text, _: text)


def _row(finding: Finding) -> tuple[Any, ...]:
    baseline, candidate = finding.systems[0] if finding.kind in WITH_BASELINE else None, finding.systems[-1]
    effect, relative = finding.effect, finding.relative
    return (
        *(finding.measure, finding.statistic, finding.unit, group_label(finding.group)),
        *(baseline and baseline.name, candidate.name, baseline and baseline.n, candidate.n),
        *(baseline and baseline.value, candidate.value, effect.value, effect.low, effect.high, effect.confidence),
        *((relative.value, relative.low, relative.high) if relative else (None, None, None)),
        *(finding.p_value, finding.verdict, effect.method, finding.plan.n, finding.plan.more),
        *(", ".join(caveat.code for caveat in finding.caveats), finding.conclusion),
        *(finding.at, finding.earliest, finding.latest),
    )
