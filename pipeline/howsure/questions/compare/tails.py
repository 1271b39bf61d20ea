"""Where a suite's processes count by their medians, their means are still tested, so that a slow tail cannot hide."""

from collections.abc import Sequence

from howsure.caveats import LikelyWorse
from howsure.columns.per_process import WithTail
from howsure.questions import sampled
from howsure.questions.sampled.finding import Draft
from howsure.results import Finding
from howsure.spec.keys import Spec


def set_apart(spec: Spec, drafts: Sequence[Draft]) -> tuple[list[Draft], list[Draft]]:
    """Those to report, and those by the means. Where a coarse clock leaves the medians constant, the means step in."""

    def place(draft: Draft) -> tuple[str, ...]:
        measure = spec.measure[draft.case.measure]
        name = measure.label.removesuffix(WithTail.SUFFIX)
        return name, *draft.case.group.values(), *(system.name for system in draft.case.samples.systems)

    by_means = {place(draft): draft for draft in drafts if isinstance(spec.measure[draft.case.measure], WithTail)}
    if not by_means:
        return list(drafts), []
    others = [draft for draft in drafts if not isinstance(spec.measure[draft.case.measure], WithTail)]
    reported = [by_means.pop(place(draft), draft) if draft.method.is_constant else draft for draft in others]
    return reported, list(by_means.values())


def that_break_a_claim(spec: Spec, by_means: Sequence[Draft], reported: Sequence[Finding]) -> list[Finding]:
    """Where the medians do not already."""
    known = {(finding.id.group, finding.id.systems) for finding in reported if _is_bad(finding)}
    found = filter(_is_bad, sampled.findings(spec, by_means))
    return [finding for finding in found if (finding.id.group, finding.id.systems) not in known]


def _is_bad(finding: Finding) -> bool:
    return finding.verdict == "refuted" or finding.caveat(LikelyWorse) is not None
