"""Judging specs as a gate, for `check` and `run --check`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from howsure.build import gate
from howsure.cli import output
from howsure.errors import HowsureError
from howsure.report.escaping import one_line
from howsure.report.wording.missed import largest_missed

if TYPE_CHECKING:
    from howsure.results import Analysis
    from howsure.spec.study import Study

_MEASURE_AGAIN = "Measure again with `howsure run --fresh`."


class Judged(NamedTuple):
    spec: Path
    analysis: "Analysis"
    status: int
    reason: str


def _size_missed(analysis: "Analysis") -> float:
    missed = largest_missed(analysis)
    return missed.size if missed else 0.0


@dataclass
class Checks:
    strict: bool
    judged: list[Judged] = field(default_factory=list)
    #: Why each out-of-date spec is so. Its data is about other code, so it gets no verdict either way.
    stale: dict[Path, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    failures: list[HowsureError] = field(default_factory=list)

    def is_current(self, spec: Path, study: "Study") -> bool:
        from howsure.runner.fingerprints.staleness import staleness_of

        staleness = staleness_of(study)
        self.doubts += [doubt for doubt in staleness.doubts if doubt not in self.doubts]
        if staleness.reasons:
            self.stale[spec] = "; ".join(staleness.reasons)
        return not staleness.reasons

    def judge(self, spec: Path, analysis: "Analysis") -> None:
        self.judged.append(Judged(spec, analysis, *gate.gate(analysis, self.strict)))
        self.judged.sort(key=lambda one: (gate.REFUTED, gate.UNDECIDED, gate.PASSED).index(one.status))

    @property
    def status(self) -> int:
        statuses = [one.status for one in self.judged]
        return gate.worst(statuses + [gate.UNDECIDED for _ in self.stale] + [gate.BAD_INPUT for _ in self.failures])

    @property
    def summary(self) -> str:
        return f"{'failed' if self.status else 'passed'} ({self._reason()})"

    def _reason(self) -> str:
        status = self.status
        if self.failures:
            return "a spec could not be analysed"
        if self.stale and status == gate.UNDECIDED:
            return "the data is out of date"
        deciding = [
            one for one in self.judged if one.status == status and (status or one.analysis.verdict != "supported")
        ]
        if status == gate.PASSED:
            deciding.sort(key=lambda one: -_size_missed(one.analysis))
            return (deciding or self.judged)[0].reason
        from howsure.report.wording.headline import why_stopped

        return why_stopped(deciding[0].analysis, deciding[0].reason)

    def as_text(self) -> str:
        from howsure.report.terminal import gate_text

        blocks = [gate_text(str(one.spec), one.analysis, output.paint) for one in self.judged]
        for spec, reason in self.stale.items():
            heading = f"{output.paint('OUT OF DATE', 'unsure')} {one_line(str(spec))}"
            blocks.append(f"{heading}\n  {one_line(reason)}.\n  {_MEASURE_AGAIN}")
        blocks += [one_line(f"note: {doubt}.") for doubt in self.doubts]
        return "\n\n".join([*blocks, one_line(f"check {self.summary}")])

    def as_markdown(self) -> str:
        from howsure.report.summary import pull_request_summary

        stale = [f"{spec}: {reason}. {_MEASURE_AGAIN}" for spec, reason in self.stale.items()]
        failures = [*stale, *map(str, self.failures)]
        notes = [f"{doubt}." for doubt in self.doubts]
        return pull_request_summary([one.analysis for one in self.judged], self.summary, failures, notes)
