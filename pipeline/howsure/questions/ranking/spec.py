"""A ranking's own key, and its rules: it has no baseline and no claim, and all its intervals must hold together."""

from collections.abc import Iterator

from pydantic import Field

from howsure.errors import Advice, Phrase, Setting, quoted
from howsure.questions.compare.keys import CompareKeys
from howsure.questions.compare.rules import OF_ANY_SYSTEMS
from howsure.questions.rules import Rule
from howsure.questions.sampled.rules import hypothesis_key
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach


class RankKeys(CompareKeys):
    rank: bool = Field(
        default=False, description="`true` compares every pair of systems and ranks them, with no baseline."
    )


RANK = Phrase(for_flags="--rank", for_spec="`rank`")


def _no_baseline_or_claim(spec: Spec) -> Iterator[Breach]:
    if spec.baseline is not None:
        remedy = Advice("Remove ", Setting(baseline=None), " or ", RANK, ".")
        yield Breach(("baseline",), "a ranking compares every pair, so it has no baseline.", remedy)
    measures = enumerate(spec.measure or [Measure()])
    for key in dict.fromkeys(hypothesis_key(one, at) for at, one in measures if one.hypothesis or spec.hypothesis):
        remedy = Advice("Remove the claim. To gate on one system, put ", Setting(baseline=None), " in place of ", RANK)
        yield Breach(key, "a claim is about a baseline, and a ranking has none.", Advice(remedy, "."))
    if len(set(spec.candidate)) == 1:
        remedy = Advice("Name two or more in ", Setting(candidate=None), ", or none to rank them all.")
        yield Breach(("candidate",), f"{quoted(spec.candidate[0])} cannot be ranked alone.", remedy)


def _ranks_hold_together(spec: Spec) -> Iterator[Breach]:
    is_the_books = spec.is_textbook and spec.multiplicity == "none"
    if spec.multiplicity != "bonferroni" and not is_the_books:
        cause = f"a rank rests on many pairs at once, and with `multiplicity: {spec.multiplicity}` some may be wrong."
        yield Breach(("multiplicity",), cause, Advice("Remove ", Setting(multiplicity=None), "."))


def _needs_measurements(spec: Spec) -> Iterator[Breach]:
    if spec.assume:
        remedy = "Measure a pilot; its plan says how many more would separate the leaders."
        yield Breach(("assume",), "a ranking cannot be planned from guesses.", remedy)
    if spec.power:
        remedy = "Remove it. The plan says how many more would separate the leaders."
        yield Breach(("power",), "`power` needs a claim, and a ranking has none.", remedy)
    if spec.summary and spec.design == "paired":
        yield Breach(("summary",), "a paired `summary` describes only one pair.", "Give the measurements as `data`.")


def _no_segments(spec: Spec) -> Iterator[Breach]:
    if spec.own(CompareKeys).segment_by:
        remedy = Advice("Use ", Setting(for_each=None), " for a ranking in each.")
        yield Breach(("segment_by",), "a ranking has no one effect to split into segments.", remedy)


def _no_split(spec: Spec) -> Iterator[Breach]:
    for key in ("allocation", "traffic"):
        if getattr(spec, key):
            remedy = Advice("Remove it, or put ", Setting(baseline=None), " in place of ", RANK, ".")
            yield Breach((key,), f"`{key}` does not apply to a ranking.", remedy)


RULES = (
    *OF_ANY_SYSTEMS,
    Rule(_no_baseline_or_claim),
    Rule(_ranks_hold_together),
    Rule(_needs_measurements),
    Rule(_no_segments),
    Rule(_no_split),
)
