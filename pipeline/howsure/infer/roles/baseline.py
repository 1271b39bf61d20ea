"""Which system the others are compared with. Only names can tell."""

from howsure.columns import names
from howsure.errors import Advice, Setting, listing
from howsure.infer.reading import TableReading
from howsure.spec import baselines


def settle(reading: TableReading) -> None:
    keys = reading.keys
    systems = reading.system_names()
    if systems and "baseline" not in keys and not keys.get("rank"):
        _choose(reading, systems)
    if reading.wide and (others := [name for name in reading.wide if name not in reading.chosen("baseline")]):
        keys.setdefault("candidate", others)


def likeliest(systems: list[str]) -> list[str]:
    highest = max(map(names.baseline_rank, systems))
    return [name for name in systems if names.baseline_rank(name) == highest]


def _choose(reading: TableReading, systems: list[str]) -> None:
    eligible = [name for name in systems if name not in reading.keys.get("candidate", ())] or systems
    best, *as_likely = likeliest(eligible)
    if reading.has_claim and (as_likely or _is_in_doubt(best, [name for name in eligible if name != best])):
        cause = "a claim depends on which system is the baseline, and the names do not tell."
        raise reading.refusal(cause, Advice("Say which with ", Setting(baseline=None), f": {listing(systems)}."))
    plainest = [name for name in eligible if names.has_word(names.PLAINEST, name)]
    if is_plainest := not reading.has_claim and not names.baseline_rank(best) and 0 < len(plainest) < len(eligible):
        best = plainest[0]
    reading.assume("baseline", best, "by its name" if is_plainest or names.baseline_rank(best) else "the first")


def _is_in_doubt(baseline: str, others: list[str]) -> bool:
    """v1 is the baseline of v2, but not of v0.9."""
    is_later_version = baseline.casefold() == "v1" and any(name.casefold().startswith("v0") for name in others)
    return is_later_version or baselines.likelier_than_first([baseline, *others]) is not None
