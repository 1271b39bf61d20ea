"""Rules that tie a spec's keys together, whatever it asks. Each question adds its own."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from howsure.errors import Advice, Setting, quoted
from howsure.spec import expressions
from howsure.spec.keys import ROW_ORDER, UNNAMED, Measure, Spec
from howsure.spec.study import Breach
from howsure.statistics import named


class Rule(NamedTuple):
    check: Callable[[Spec], Iterator[Breach]]
    #: If one of these keys could not be read, the rule would only add confusion.
    rests_on: tuple[str, ...] = ()


def foreign_keys(spec: Spec, keys: Sequence[str], study: str) -> Iterator[Breach]:
    """Those of `keys` that the spec sets. `study` is what they do not apply to, such as "a history"."""
    for key in keys:
        if getattr(spec, key) != Spec.model_fields[key].default:
            yield Breach((key,), f"`{key}` does not apply to {study}.", Advice("Remove ", Setting(**{key: None}), "."))


def only_means(study: str, reason: str, foreign: Sequence[str]) -> Rule:
    """No measure has another statistic, or one of the `foreign` keys. `reason` continues `study`: "fits means"."""

    def check(spec: Spec) -> Iterator[Breach]:
        for position, measure in enumerate(spec.measure):
            for key in foreign:
                if getattr(measure, key) is not None:
                    yield Breach(("measure", position, key), f"`{key}` does not apply to {study}.", "Remove it.")
            if measure.statistic and not named(measure.statistic).is_a_mean:
                cause = f"{study} {reason}, so it has no {measure.statistic}."
                remedy = "Remove it, or record it in a column of its own."
                yield Breach(("measure", position, "statistic"), cause, remedy)

    return Rule(check)


def _something_to_analyse(spec: Spec) -> Iterator[Breach]:
    if not (spec.data or spec.summary or spec.assume):
        remedy = "Add `data` (a file), `summary` (figures), or `assume` (guesses to plan from)."
        yield Breach((), "the spec has nothing to analyse.", remedy)


def _distinct_measures(spec: Spec) -> Iterator[Breach]:
    labels = [(measure.label, measure.statistic) for measure in spec.measure]
    if len(set(labels)) < len(labels):
        yield Breach(
            ("measure",),
            "two measures have the same name and statistic.",
            Advice("Give each its own ", Setting(name=None), "."),
        )


def _methods(spec: Spec) -> Iterator[Breach]:
    if spec.is_sequential and spec.method:
        cause = f"`method: {spec.method}` is not valid when the data is looked at as it grows."
        yield Breach(
            ("method",), cause, Advice("Remove ", Setting(method=None), "; the default has an anytime-valid form.")
        )
    if spec.power and spec.power.target <= 0.5:
        yield Breach(("power", "target"), "a power of 50% or less plans to fail.", "Use 80% or 90%.")


def _columns(spec: Spec) -> Iterator[Breach]:
    if spec.pair_by and spec.design != "paired":
        yield Breach(
            ("pair_by",),
            f"`pair_by` joins pairs, but the design is {spec.design}.",
            Advice("Use ", Setting(design="paired"), "."),
        )
    if spec.unmatched and spec.design not in ("paired", "regression"):
        yield Breach(("unmatched",), f"`unmatched` is about pairs, but the design is {spec.design}.", "Remove it.")
    if ROW_ORDER in spec.pair_by and len(spec.pair_by) > 1:
        yield Breach(("pair_by",), f"`{ROW_ORDER}` stands alone.", "Use either columns or the rows' order.")
    for key in ("pair_by", "cluster_by", "for_each"):
        named = [name.casefold() for name in getattr(spec, key)]
        for column in (column for column in spec.compare_by if column.casefold() in named):
            remedy = Advice("Remove it from ", Setting(**{key: None}), ".")
            yield Breach((key,), f"{quoted(column)} already names the systems.", remedy)


def _one_column_of_commits(spec: Spec) -> Iterator[Breach]:
    if spec.design == "history" and len(spec.compare_by) > 1:
        remedy = Advice("Name the others in ", Setting(for_each=None), ".")
        yield Breach(("compare_by",), "in a history one column names the commit.", remedy)


def _codes_are_of_numbers(spec: Spec) -> Iterator[Breach]:
    if spec.read.missing_codes and spec.design == "categories":
        remedy = Advice("Keep only the real labels with ", Setting(where=None), ".")
        yield Breach(("read", "missing_codes"), "`missing_codes` applies to measurements, not to labels.", remedy)


def _summary_has_no_rows(spec: Spec) -> Iterator[Breach]:
    for key in ("data", "compare_by", "pair_by", "cluster_by", "for_each", "derive", "where", "warmup", "run"):
        if spec.summary and getattr(spec, key):
            yield Breach((key,), f"`{key}` cannot be combined with `summary`.", "Keep one of the two.")


def _derived_columns_are_used(spec: Spec) -> Iterator[Breach]:
    """Otherwise the report would show a formula, beside the results of some other column."""
    if not spec.derive:
        return
    formulas = [*spec.derive.values(), *expressions.conditions_in(spec.where).values()]
    read = expressions.columns_read_by(formulas)
    named = (value for key, value in spec if key not in ("derive", "title", "description"))
    used = {name.casefold() for name in chain(read, spec.where, *map(_names_in, named))}
    for name in spec.derive:
        if name.casefold() not in used:
            remedy = Advice("Name it, as in ", Setting(measure=name), ", or remove it.")
            yield Breach(("derive", name), f"nothing uses the derived column {quoted(name)}.", remedy)


def _names_in(value: object) -> list[str]:
    if isinstance(value, Measure):
        return [value.column or "", *value.further_columns.values()]
    if isinstance(value, tuple):
        return [name for item in value for name in _names_in(item)]
    return [value] if isinstance(value, str) else []


def _run_has_a_file(spec: Spec) -> Iterator[Breach]:
    paths = spec.data.get(UNNAMED, ())
    is_one_file = len(paths) == 1 and "*" not in paths[0] and "://" not in paths[0]
    if spec.run and not (is_one_file and paths[0].casefold().endswith(".csv")):
        yield Breach(("data",), "`run` records into one CSV file.", "Set `data` to a path that ends in .csv.")


COMMON = (
    Rule(_something_to_analyse, ("data", "summary", "assume")),
    Rule(_distinct_measures),
    Rule(_methods),
    Rule(_columns, ("run",)),
    Rule(_one_column_of_commits),
    Rule(_codes_are_of_numbers),
    Rule(_summary_has_no_rows),
    Rule(_derived_columns_are_used, ("measure", "where")),
    Rule(_run_has_a_file, ("data",)),
)
