"""A number that a spec spells in one way and the data in another, as 2.0 and 2.

Labels are text first, since 1.1 and 1.10 may be two versions. Only once every row has been seen is it known that no
label has the spec's own spelling. The data is then read again with the spelling that it has.
"""

from collections.abc import Collection, Mapping, Sequence

from howsure.errors import listing, quoted
from howsure.read.cells import plain_number
from howsure.read.headers import holds_versions
from howsure.spec.study import Study


class SpeltOtherwise(Exception):
    """The data must be read again, with these keys of the spec."""

    def __init__(self, keys: Mapping[str, object], said: Sequence[str]) -> None:
        super().__init__(*said)
        self.keys, self.said = keys, said


def check_where(study: Study, column: str, labels: Collection[str]) -> None:
    accepted = study.spec.where[column]
    if holds_versions(column):
        labels = _without_fractions(labels, accepted)
    if spelt := _spellings(study, ("where", column), accepted, labels):
        where = study.spec.where | {column: tuple(spelt.get(value, value) for value in accepted)}
        raise SpeltOtherwise({"where": where}, _in_words(f"where {column}", spelt))


def check_systems(study: Study, labels: Collection[str]) -> None:
    spec = study.spec
    named = [name for name in (spec.baseline, *spec.candidate) if name]
    if spelt := _spellings(study, ("compare_by",), named, _without_fractions(labels, named)):
        baseline = spec.baseline and spelt.get(spec.baseline, spec.baseline)
        keys = {"baseline": baseline, "candidate": tuple(spelt.get(name, name) for name in spec.candidate)}
        raise SpeltOtherwise({key: value for key, value in keys.items() if value}, _in_words("system", spelt))


def _without_fractions(labels: Collection[str], named: Sequence[str]) -> list[str]:
    """A gate on version 1.10, which was never measured, must not judge 1.1 instead."""
    return [label for label in labels if label in named or _is_whole(label)]


def _is_whole(label: str) -> bool:
    value = plain_number(label)
    return value is not None and value == value.to_integral_value()


def _spellings(study: Study, key: tuple[str, ...], named: Sequence[str], labels: Collection[str]) -> dict[str, str]:
    """For each name that is no label, the label of the same value. No label stands for two names."""
    spelt: dict[str, str] = {}
    for name in named:
        if name in labels or (value := plain_number(name)) is None:
            continue
        equal = sorted(label for label in labels if plain_number(label) == value)
        if len(equal) > 1:
            cause = f"no row has {quoted(name)}, and it could mean any of {listing(equal)}."
            raise study.error(key, cause, "Write the ones that you mean as the data does.")
        if equal and equal[0] not in (*named, *spelt.values()):
            spelt[name] = equal[0]
    return spelt


def _in_words(subject: str, spelt: Mapping[str, str]) -> list[str]:
    return [f"{subject}: {label} (the same number as {name}, which no row has)" for name, label in spelt.items()]
