"""Hypotheses as a spec states them, and the region that each one claims."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from howsure.errors import Advice, Setting, quoted, refusal, suggestion
from howsure.results import Claim, Direction
from howsure.spec.quantities import Mistake, Quantity, parse_quantity, parse_width

WORDS = ("less", "greater", "different", "better")
WITH_THRESHOLD = ("less_than", "greater_than", "differs_from", "between", "within", "no_worse_than")


def with_margins(keys: dict[str, Any], margins: Mapping[str, Any]) -> dict[str, Any]:
    """A spec's keys, with a margin that was given beside them, such as `no_worse_than`, as their hypothesis."""
    if not margins:
        return keys
    if len(margins) > 1 or "hypothesis" in keys:
        raise refusal("more than one claim is given.", "Keep one.")
    return keys | {"hypothesis": margins}


@dataclass(frozen=True)
class Hypothesis:
    kind: str
    thresholds: tuple[Quantity, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.kind.replace("_", " "), " and ".join(map(str, self.thresholds))]).strip()

    @property
    def is_one_sided(self) -> bool:
        return self.kind not in ("different", "differs_from")

    @property
    def needs_direction(self) -> bool:
        return self.kind in ("better", "no_worse_than")

    def claim(self, unit: str | None, is_proportion: bool, is_single: bool, better: Direction | None) -> Claim:
        numbers, relative = self._resolved(unit, is_proportion, is_single)
        first = numbers[0]
        match self.kind:
            case "less" | "less_than":
                return Claim(None, first, relative=relative)
            case "greater" | "greater_than":
                return Claim(first, None, relative=relative)
            case "different" | "differs_from":
                return Claim(first, first, excludes_point=True, relative=relative)
            case "within":
                return Claim(-first, first, includes_ends=True, relative=relative)
            case "between":
                if first >= numbers[1]:
                    raise Mistake("the first end of `between` is not below the second.", "Write [low, high].")
                return Claim(first, numbers[1], includes_ends=True, relative=relative)
        return self._directed(first, relative, better)

    def _resolved(self, unit: str | None, is_proportion: bool, is_single: bool) -> tuple[list[float], bool]:
        """The thresholds as numbers, and whether they are shares of the baseline. Zero is on either scale."""
        resolved = [threshold.resolve(unit, is_proportion, is_single) for threshold in self.thresholds]
        scales = {is_relative for number, is_relative in resolved if number} or {any(r for _, r in resolved)}
        if len(scales) > 1:
            raise Mistake("`between` mixes a relative end with an absolute one.", "Write both ends the same way.")
        return [number for number, _ in resolved] or [0.0], scales.pop()

    def _directed(self, first: float, relative: bool, better: Direction | None) -> Claim:
        if better is None:
            raise Mistake(
                f"`{self.kind}` needs to know which way is better.",
                Advice(
                    "Add ",
                    Setting(better="lower"),
                    " or ",
                    Setting(better="higher"),
                    " to the measure, as in {column: time, better: lower}.",
                ),
            )
        is_margin = self.kind == "no_worse_than"
        if better == "lower":
            return Claim(None, first, includes_ends=is_margin, relative=relative)
        return Claim(0.0 - first, None, includes_ends=is_margin, relative=relative)


def parse_hypothesis(value: object) -> Hypothesis:
    if isinstance(value, Hypothesis):
        return value
    if isinstance(value, str) and value.strip().casefold() in WORDS:
        return Hypothesis(value.strip().casefold())
    if not isinstance(value, Mapping) or len(value) != 1:
        word = value if isinstance(value, str) else ""
        raise Mistake(
            f"{quoted(value)} is not a hypothesis.",
            suggestion(word, WORDS, "plain ones") + " Others take one threshold, as in {less_than: 5%}: "
            f"{', '.join(WITH_THRESHOLD)}.",
        )
    ((kind, threshold),) = value.items()
    if kind not in WITH_THRESHOLD:
        raise Mistake(f"{quoted(kind)} takes no threshold.", suggestion(str(kind), WITH_THRESHOLD, "ones that do"))
    if kind == "between":
        if not isinstance(threshold, list | tuple) or len(threshold) != 2:
            raise Mistake("`between` needs two ends.", "Write {between: [low, high]}.")
        return Hypothesis(kind, tuple(map(parse_quantity, threshold)))
    quantity = parse_width(threshold) if kind == "within" else parse_quantity(threshold)
    if kind == "no_worse_than" and quantity.number < 0:
        raise Mistake("the margin of `no_worse_than` is negative.", "Write its size alone; `better` gives the side.")
    return Hypothesis(kind, (quantity,))
