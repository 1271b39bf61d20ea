"""What it takes to be a question."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from howsure import verdict
from howsure.columns.needs import Needs
from howsure.questions.rules import Rule
from howsure.results import Analysis, Finding
from howsure.spec.fields import Model
from howsure.spec.keys import Spec, Stakes
from howsure.spec.run import Run
from howsure.spec.study import Study
from howsure.units.cases import Measurements

#: Reads a study's data as a question needs it.
Collect = Callable[[Study, Needs], Measurements]


class Question(ABC):
    """It owns its spec keys and their rules, says what it needs of the data, and turns that into findings."""

    name: ClassVar[str]
    designs: ClassVar[tuple[str, ...]]
    #: The keys that only this question has. They become keys of the spec.
    keys: ClassVar[type[Model] | None] = None
    rules: ClassVar[Sequence[Rule]] = ()
    #: It compares the settings of `run.parameters` with each other, so they must be measured in random order.
    compares_settings: ClassVar[bool] = False
    #: What `until: verdict` waits for, in words.
    verdict_goal: ClassVar[str] = "every finding has a verdict"

    @property
    def own_keys(self) -> set[str]:
        return set(self.keys.model_fields) if self.keys else set()

    def is_asked(self, spec: Spec) -> bool:
        return spec.design in self.designs

    def run_defaults(self, spec: Spec, run: Run) -> dict[str, Any]:
        """The keys that tie it to the file that `howsure run` writes."""
        return {"for_each": tuple(run.parameters)}

    @abstractmethod
    def needs(self, spec: Spec) -> Needs: ...

    @abstractmethod
    def answer(self, measurements: Measurements) -> Analysis:
        """The numbers only; the report layer adds the words.

        Every run loads every question for its keys, so the modules that only one needs are imported here.
        """

    def broken_down(self, analysis: Analysis, study: Study, collect: Collect) -> Analysis:
        """The answer with any findings that take another reading of the data."""
        return analysis

    def awaited(self, analysis: Analysis) -> list[Finding]:
        """The findings that `until: verdict` waits for."""
        claimed = [finding for finding in analysis.findings if finding.claim]
        return [finding for finding in claimed if finding.has_stated_claim] or claimed

    def analysis(self, measurements: Measurements, findings: Sequence[Finding]) -> Analysis:
        """With what every question's answer holds."""
        spec = measurements.study.spec
        # Beside a stated claim, the `different` that other measures get by default is no claim of the study's.
        deciding = [finding for finding in findings if finding.has_stated_claim] or findings
        return Analysis(
            title=measurements.study.title,
            verdict=verdict.overall((finding.verdict, finding.verdict_alone) for finding in deciding),
            findings=tuple(findings),
            geomeans=(),
            design=spec.design,
            confidence=spec.level,
            multiplicity=spec.multiplicity_in_force,
            sequential=spec.is_sequential,
            basis=measurements.basis,
            cluster_by=spec.cluster_by,
            description=spec.description,
            stakes=spec.confidence.model_dump() if isinstance(spec.confidence, Stakes) else None,
            implied=measurements.implied,
            rows=measurements.rows,
            question=self.name,
            sampled=spec.sampled,
            method=spec.method,
            beyond_the_book=spec.beyond_the_book,
        )
