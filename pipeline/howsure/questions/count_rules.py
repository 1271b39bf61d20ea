"""What `out_of` goes with."""

from collections.abc import Iterator

from howsure.read.table import folded
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Breach, KeyPath

_FOREIGN_KEYS = ("summary", "run", "cluster_by", "warmup", "between_runs", "segment_by")
_OWN_KEYS = {"column", "name", "out_of", "better", "statistic", "missing", "hypothesis", "accuracy"}


def breaches(spec: Spec) -> Iterator[Breach]:
    counted = [position for position, measure in enumerate(spec.measure) if measure.out_of]
    if not counted:
        return
    key = ("measure", counted[0], "out_of")
    if spec.design not in ("single", "unpaired"):
        remedy = "Use a single or unpaired design. A column such as day or date lines up the systems' rows by itself."
        yield Breach(key, f"`out_of` does not apply to a {spec.design} study.", remedy)
        return
    yield from _of_the_study(spec, key)
    if len(counted) < len(spec.measure):
        yield Breach(key, "only some measures have `out_of`.", "Put the others in a spec of their own.")
    for position in counted:
        yield from _of_a_measure(spec, spec.measure[position], ("measure", position))


def _of_the_study(spec: Spec, key: KeyPath) -> Iterator[Breach]:
    for other in _FOREIGN_KEYS:
        if getattr(spec, other, None):
            yield Breach((other,), f"`{other}` cannot be combined with `out_of`.", "Keep one of the two.")
    if not spec.data:
        yield Breach(key, "`out_of` names a column, and there is no `data`.", "Name the file, even if it is to come.")
    if spec.sampled in ("days", "weeks"):
        cause = f"with `out_of`, n counts trials, not {spec.sampled}."
        yield Breach(("sampled",), cause, "Name what a trial is, such as visitors.")


def _of_a_measure(spec: Spec, measure: Measure, own: KeyPath) -> Iterator[Breach]:
    is_wide = spec.design == "unpaired" and not (spec.compare_by or spec.has_named_data)
    if not (measure.column or is_wide) or folded(measure.column or "") == folded(measure.out_of or ""):
        cause = "`out_of` needs another column, which counts the successes."
        yield Breach((*own, "out_of"), cause, "Write {column: conversions, out_of: visitors}.")
    if measure.statistic not in (None, "proportion"):
        yield Breach((*own, "statistic"), "`out_of` makes a proportion.", "Remove `statistic`.")
    for other, value in measure:
        if value is not None and other not in _OWN_KEYS:
            yield Breach((*own, other), f"`{other}` cannot be combined with `out_of`.", "Keep one of the two.")
