"""An answer as Python sees it: attributes, tables and a report."""

import html
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from howsure.errors import listing, quoted, refusal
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

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]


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


def _row(finding: Finding) -> dict[str, Any]:
    """By the names in `_COLUMNS`."""
    baseline = finding.systems[0] if finding.kind in WITH_BASELINE else None
    candidate = finding.systems[-1]
    effect, relative = finding.effect, finding.relative
    return {
        "measure": finding.measure,
        "statistic": finding.statistic,
        "unit": finding.unit,
        "group": group_label(finding.group),
        "baseline": baseline and baseline.name,
        "candidate": candidate.name,
        "baseline_n": baseline and baseline.n,
        "candidate_n": candidate.n,
        "baseline_value": baseline and baseline.value,
        "candidate_value": candidate.value,
        "effect": effect.value,
        "low": effect.low,
        "high": effect.high,
        "confidence": effect.confidence,
        "relative": relative and relative.value,
        "relative_low": relative and relative.low,
        "relative_high": relative and relative.high,
        "p_value": finding.p_value,
        "verdict": finding.verdict,
        "method": effect.method,
        "plan_n": finding.plan.n,
        "plan_more": finding.plan.more,
        "caveats": ", ".join(caveat.code for caveat in finding.caveats),
        "conclusion": finding.conclusion,
        "at": finding.at,
        "earliest": finding.earliest,
        "latest": finding.latest,
    }


def _members(owners: list[Record], key: str) -> list[Record]:
    """Each with the measure and the group of its owner."""
    return [
        {"measure": owner["measure"], "group": owner["group"]} | one for owner in owners for one in owner.get(key, ())
    ]


_TABLES: dict[str, Callable[[Record], Iterable[Record]]] = {
    "rankings": lambda result: _members(result["rankings"], "systems"),
    "terms": lambda result: _members(result["models"], "terms"),
    "settings": lambda result: _members(result["models"], "settings"),
    "models": lambda result: result["models"],
    "geomeans": lambda result: result["geomeans"],
    "series": lambda result: result["history"]["series"] if result["history"] else [],
}


def other_table(analysis: Analysis, name: str) -> "pd.DataFrame":
    """One of the result's lists, other than its findings. Its columns are the JSON's fields."""
    import pandas as pd

    if name not in _TABLES:
        raise refusal(f"there is no table {quoted(name)}.", f"Choose from {listing(['findings', *_TABLES])}.")
    records = _TABLES[name](replace(analysis, findings=()).to_dict())
    return pd.json_normalize(list(map(_flat_row, records)), sep="_")


def _flat_row(record: Record) -> Record:
    cells = {key: value for key, value in record.items() if not isinstance(value, list)}
    return cells | {"group": group_label(record["group"])} if "group" in record else cells
