"""The error that puts several readings of a table to the user."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from howsure.errors import Advice, HowsureError, Problem, listing, quoted
from howsure.infer.reading import Offer, TableReading
from howsure.infer.roles import baseline, measures

_MOST_SHOWN = 6
#: From a reading and the keys that were given, a variant of it to offer too.
SaferWay = Callable[[TableReading, Collection[str]], Offer | None]
#: The keys that tell two readings apart, each with how it is said.
_CLAUSES = {
    "against": "against {}",
    "factors": "by the factors {}",
    "order_by": "in the order of {}",
    "for_each": "separately for each {}",
    "pair_by": "in pairs by {}",
    "cluster_by": "counting each {} once",
}


class UnclearTable(HowsureError):
    """No one spec could be drafted. Each of `ways` is something that the user may mean."""

    def __init__(self, problems: Sequence[Problem], ways: Sequence[Offer], has_readings: bool = False) -> None:
        self.causes, self.ways, self.has_readings = tuple(problems), tuple(ways), has_readings
        super().__init__(*self.worded([way.settings for way in ways]))

    def worded(self, commands: Sequence[str | Advice]) -> list[Problem]:
        """With a line for each way, on which is its command."""
        *others, last = self.causes
        opening = "To" if self.has_readings else "Or, to"
        lines = []
        for way, command in zip(self.ways, commands, strict=True):
            lines.append(Advice(f"\n  {opening} {way.purpose}:\n    ", command))
            opening = "Or, to"
        return [*others, last._replace(remedy=Advice(last.remedy, *lines))]


def the_only(
    readings: Sequence[TableReading], given: Mapping[str, Any], safer: SaferWay = lambda *_: None
) -> TableReading:
    """The best reading, unless another would give a different answer."""
    distinct: list[tuple[dict[str, Any], TableReading]] = []
    for reading in readings:
        keys = _deciding_keys(reading)
        if all(keys != known for known, _ in distinct):
            distinct.append((keys, reading))
    if len(distinct) == 1:
        return readings[0]
    have_same_measures = all(keys.get("measure") == distinct[0][0].get("measure") for keys, _ in distinct)
    # A way lists only the keys that the user has yet to give, and that tell it from the others.
    unsaid = set(given)
    if have_same_measures:
        unsaid.add("measure")
    ways: list[Offer] = []
    for keys, reading in distinct[:_MOST_SHOWN]:
        way, other = _way(keys, reading, unsaid), safer(reading, given)
        if other:
            ways.append(other._replace(purpose=f"{_main_clause(keys, reading)}, and {other.purpose}"))
        ways.append(way)
    # Two readings may be made safe in the same way.
    ways = list({way.settings.worded(): way for way in ways}.values())
    cause = "this table can be read in several ways, which give different answers."
    problem = Problem(cause, "Choose the one that you mean.", readings[0].profile.table.source.shown)
    raise UnclearTable([problem], ways, has_readings=True)


def as_a_way(reading: TableReading, given: Collection[str]) -> Offer:
    """What to add to the keys that were given, to get this reading and no questions."""
    return _way(_deciding_keys(reading), reading, set(given))


def _deciding_keys(reading: TableReading) -> dict[str, Any]:
    keys = {key: reading.keys[key] for key in ("compare_by", *_CLAUSES) if key in reading.keys}
    if reading.wide and reading.keys.get("rank"):
        return {"candidate": reading.wide} | keys
    if reading.wide:
        first = next(iter(reading.chosen("baseline")), baseline.likeliest(reading.wide)[0])
        return {"baseline": first, "candidate": [name for name in reading.wide if name != first]} | keys
    design = {} if reading.is_comparison else {"design": reading.keys.get("design", "single")}
    return design | {"measure": reading.chosen("measure") or measures.candidates(reading)} | keys


def _way(keys: Mapping[str, Any], reading: TableReading, unsaid: set[str]) -> Offer:
    clauses = [words.format(_names(keys[key])) for key, words in _CLAUSES.items() if key in keys]
    purpose = ", ".join([_main_clause(keys, reading), *(clauses or ["with all rows together"])])
    own = {key: value for key, value in keys.items() if key not in unsaid and value}
    return Offer("reading", purpose, own, {}, is_complete=reading.may_split)


def _main_clause(keys: Mapping[str, Any], reading: TableReading) -> str:
    if reading.wide:
        return f"compare the columns {listing(reading.wide, 4)}"
    measured = listing(keys["measure"], 4)
    if "compare_by" in keys:
        return f"compare {measured} between the values of {_names(keys['compare_by'])}"
    return f"compare {measured} between the files" if reading.is_comparison else f"estimate {measured}"


def _names(value: str | Sequence[str]) -> str:
    return quoted(value) if isinstance(value, str) else " and ".join(map(quoted, value))
