"""A comparison's rules: it must know its systems, its baseline and its pairs."""

from collections.abc import Iterator, Mapping

from howsure.errors import Advice, Setting, quoted, suggestion
from howsure.questions.compare.keys import CompareKeys
from howsure.questions.compare.split import name_breaches
from howsure.questions.rules import Rule
from howsure.questions.sampled import rules as sampled
from howsure.spec import baselines
from howsure.spec.keys import Spec
from howsure.spec.study import Breach


def _systems(spec: Spec) -> Iterator[Breach]:
    if spec.baseline is not None and spec.baseline in spec.candidate:
        yield Breach(("candidate",), f"{quoted(spec.baseline)} is both baseline and candidate.", "Name two systems.")
    if spec.compare_by and spec.has_named_data:
        remedy = Advice("Remove ", Setting(compare_by=None), ", or list the files.")
        yield Breach(("compare_by",), "`data` already names the systems.", remedy)
    for key, systems in sampled.named_systems(spec).items():
        yield from _unknown(spec, systems, f"`{key}` has no system", "systems")
    if spec.run:
        kind = "revision" if spec.run.revisions else "command"
        yield from _unknown(spec, spec.run.systems, f"`run` has no {kind}", f"{kind}s")


def _unknown(spec: Spec, known: Mapping[str, object], cause: str, what: str) -> Iterator[Breach]:
    for role, name in [("baseline", spec.baseline), *(("candidate", name) for name in spec.candidate)]:
        if name and name not in known:
            yield Breach((role,), f"{cause} {quoted(name)}.", suggestion(name, known, what))


def doubted_baseline(spec: Spec) -> tuple[str, str] | None:
    """The first system and a likelier one. That the old is no worse than the new is hardly ever what is meant."""
    hypotheses = [spec.hypothesis, *(measure.hypothesis for measure in spec.measure)]
    if spec.baseline or not any(one and one.needs_direction for one in hypotheses):
        return None
    systems = spec.run.systems if spec.run else spec.data or spec.summary or spec.assume
    names = [name for name in systems if name not in spec.candidate]
    likelier = baselines.plainly_earlier_than_first(names)
    return (names[0], likelier) if likelier else None


def _baseline(spec: Spec) -> Iterator[Breach]:
    for key, systems in sampled.named_systems(spec).items():
        if spec.baseline is None and next(iter(systems)) in spec.candidate:
            remedy = Advice("Add ", Setting(baseline=None), ".")
            yield Breach(("candidate",), f"the first system of `{key}` is the baseline by default.", remedy)
    if doubted := doubted_baseline(spec):
        yield Breach(("run",) if spec.run else ("data",), *baselines.doubt(*doubted))


def _folds(spec: Spec) -> Iterator[Breach]:
    folds = spec.own(CompareKeys).folds
    if folds is None:
        return
    if folds < 2:
        yield Breach(
            ("folds",), "a cross-validation has at least 2 folds.", "Write how many parts the data was cut into."
        )
    if spec.design != "paired":
        remedy = Advice("Name the columns of repeats and folds in ", Setting(pair_by=None), ", with a paired design.")
        yield Breach(("folds",), "`folds` compares two systems on the same folds.", remedy)
    if any(measure.sigma for measure in spec.measure) or spec.method not in (None, "t") or spec.is_sequential:
        yield Breach(
            ("folds",), "`folds` corrects only the t interval of a mean.", "Compare the mean of each fold's score."
        )


def _segments(spec: Spec) -> Iterator[Breach]:
    column, key = spec.own(CompareKeys).segment_by, ("segment_by",)
    if column is None:
        return
    if not spec.data or spec.run or spec.own(CompareKeys).folds:
        cause = "`segment_by` splits the rows of `data`, and does not go with `summary`, `run` or `folds`."
        yield Breach(key, cause, Advice("Remove it, or use ", Setting(for_each=None), "."))
    elif not (spec.measure and (spec.compare_by or spec.has_named_data)):
        remedy = Advice("Name the columns in ", Setting(measure=None), " and ", Setting(compare_by=None), ".")
        yield Breach(key, "`segment_by` needs a named measure, and rows that each belong to one system.", remedy)
    else:
        yield from _segment_column(spec, column)


def _segment_column(spec: Spec, column: str) -> Iterator[Breach]:
    taken = [*spec.compare_by, *spec.for_each, *(measure.column for measure in spec.measure)]
    if column.casefold() in [name.casefold() for name in taken if name]:
        cause = f"{quoted(column)} already gives the systems, the groups or a measure."
        yield Breach(("segment_by",), cause, "Segment by something known beforehand, such as a device or a country.")


def _split(spec: Spec) -> Iterator[Breach]:
    keys = spec.own(CompareKeys)
    for key in (key for key in ("allocation", "traffic") if getattr(keys, key)):
        remove = Advice("Remove ", Setting(**{key: None}), ".")
        if spec.design == "paired":
            yield Breach((key,), f"`{key}` is about units that each get one system, and pairs get both.", remove)
        for other in ("run", "warmup", "for_each") if key == "traffic" else ("run", "warmup"):
            if getattr(spec, other):
                yield Breach((key,), f"`{key}` cannot be combined with `{other}`.", remove)


def _shares(spec: Spec) -> Iterator[Breach]:
    allocation = spec.own(CompareKeys).allocation
    for systems in list(sampled.named_systems(spec).values())[:1]:
        yield from name_breaches(spec, list(systems))
    is_uneven = isinstance(allocation, dict) and len(set(allocation.values())) > 1
    is_of_order = any(measure.likely_statistic.is_by_order for measure in spec.measure)
    if is_uneven and spec.assume and (is_of_order or spec.method == "bootstrap"):
        cause = "an unequal split can be planned from guesses only for a mean or a proportion, without the bootstrap."
        yield Breach(("allocation",), cause, "Plan from a pilot's `data` in place of `assume`.")


#: These hold with or without a baseline.
OF_ANY_SYSTEMS = (*sampled.RULES, Rule(_systems, ("baseline",)), Rule(_folds))
RULES = (
    *OF_ANY_SYSTEMS,
    Rule(_baseline, ("baseline", "candidate")),
    Rule(_segments, ("data", "measure")),
    Rule(_split),
    Rule(_shares, ("candidate",)),
)
