"""The report's side of a caveat's words: the nouns and number formats that its sentences ask for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from howsure.caveats import Caveat
from howsure.caveats.wording import LineWording, Role
from howsure.report import numbers
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.words import listed, several, system_name
from howsure.results.findings import Finding
from howsure.results.regression import FittedLine
from howsure.spec.dimensions import split_header

#: The level at which a split counts as broken. Rounding must not move a p-value across it.
_SPLIT_LEVEL = 0.001


def message(presenter: FindingPresenter, caveat: Caveat) -> str:
    return caveat.sentence(FindingWording(presenter))


def in_general(kind: type[Caveat], findings: Iterable[Finding]) -> str:
    """One note for all these findings, without advice that the measure of any of them would refuse."""
    return kind.in_general(all(finding.evidence.allows_shift for finding in findings))


def line_wording(model: FittedLine) -> LineWording:
    against = split_header(model.against)[0]
    return LineWording(model.system, against, model.against_unit, model.settings, model.fit == "power")


class FindingWording:
    """A presenter as the `Wording` that caveats know, where each member is explained."""

    def __init__(self, presenter: FindingPresenter) -> None:
        self._presenter, self._finding = presenter, presenter.finding
        self.is_change = presenter.is_change
        self.is_paired = presenter.analysis.design == "paired"
        self.allows_shift = self._finding.evidence.allows_shift
        self.measure = self._finding.measure
        self.quantity = presenter.quantity
        self.unit = self._finding.unit
        self.sampled = presenter.sampled
        self.several_sampled = several(presenter.sampled)

    @property
    def candidate(self) -> str:
        return system_name(self._finding.systems[-1].name)

    @cached_property
    def line(self) -> LineWording | None:
        for model in self._presenter.analysis.models_of(self._finding):
            if isinstance(model, FittedLine) and model.system == self._finding.systems[0].name:
                return line_wording(model)
        return None

    @property
    def observation(self) -> str:
        return "" if self._finding.effect.value is None else self._presenter.observation

    @property
    def missing_bound(self) -> str:
        effect = self._finding.effect
        if effect.low is None and effect.high is None:
            return "an interval"
        return "a lower bound" if effect.low is None else "an upper bound"

    @property
    def confidence(self) -> str:
        return numbers.level(self._finding.effect.confidence)

    def has(self, kind: type[Caveat]) -> bool:
        return self._finding.caveat(kind) is not None

    def name(self, system: str) -> str:
        return system_name(system)

    def listed(self, names: Sequence[str], most: int) -> str:
        return listed(names, most)

    def count(self, n: int) -> str:
        return self._presenter.count(n)

    def number(self, value: float, digits: int) -> str:
        return numbers.plain(value, digits)

    def p_value(self, p: float) -> str:
        return numbers.p_value(p, _SPLIT_LEVEL)

    def amount(self, value: float, role: Role, digits: int | None = None) -> str:
        scales, of_claim = self._presenter.scales, self._presenter.claim_scale
        scale = {"value": scales.value, "effect": scales.effect, "width": scales.width, "claim": of_claim}[role]
        return scale.rough(value, digits) if digits else scale(value)

    def interval(self, low: float | None, high: float | None) -> str:
        return self._presenter.scales.effect.span(low, high, self.is_change)
