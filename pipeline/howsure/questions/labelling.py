"""A spec's `labels`, matched with the names in its answer. One that names nothing there is refused."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from howsure.caveats import TimedOut
from howsure.errors import quoted, suggestion
from howsure.read.table import folded, folded_stem
from howsure.results import Analysis
from howsure.results.labels import SYSTEMS, Labels, relabelled
from howsure.spec.study import Study
from howsure.statistics import MEAN


class _NamesShown:
    """Relabels nothing, and notes every name that it is asked about."""

    def __init__(self, analysis: Analysis) -> None:
        self.columns: dict[str, None] = {}
        self.values: dict[str, dict[str, None]] = defaultdict(dict)
        relabelled(analysis, self)

    def column(self, name: str) -> str:
        self.columns[name] = None
        return name

    def value(self, column: str, name: str) -> str:
        self.values[column][name] = None
        return name


def labelled(study: Study, analysis: Analysis) -> Analysis:
    if not study.spec.labels and not any(measure.timeout for measure in study.spec.measure):
        return analysis
    matcher = _Matcher(study, analysis)
    for key, label in study.spec.labels.items():
        matcher.add(key, label)
    return replace(analysis, labels=matcher.labels())


class _Matcher:
    def __init__(self, study: Study, analysis: Analysis) -> None:
        self._study, self._shown = study, _NamesShown(analysis)
        #: Systems that have a file or a column each are labelled under `system`.
        self._naming = study.spec.compare_by or ("system",)
        self._scores, self._heading = _scores(analysis), Labels.heading
        self._columns: dict[str, str] = {}
        self._values: dict[str, dict[str, str]] = defaultdict(dict)
        #: For each column that names the systems, the labels of its values.
        self._parts: list[dict[str, str]] = [{} for _ in self._naming]
        spec, shown = study.spec, self._shown.values[SYSTEMS]
        has_systems = spec.compare_by or spec.has_named_data or spec.design in ("paired", "unpaired") or spec.candidate
        #: Where no system is named, each measure stands in for one.
        self._systems = [name for name in shown if has_systems or name not in self._shown.columns]

    def add(self, key: str, label: str | Mapping[str, str]) -> None:
        column, naming = _match(key, self._shown.columns), _match(key, self._naming)
        if isinstance(label, str) and column:
            self._columns[column] = label
            if column in self._shown.values[SYSTEMS] and column not in self._systems:
                self._values[SYSTEMS][column] = label
        elif isinstance(label, str) and key in self._systems:
            self._values[SYSTEMS][key] = label
        elif naming and not (column and self._shown.values.get(column)):
            self._add_systems(key, self._naming.index(naming), {key: label} if isinstance(label, str) else label)
        elif column and not isinstance(label, str):
            self._add_values(key, column, label)
        else:
            known = [*self._shown.columns, *self._naming, *(self._systems if isinstance(label, str) else ())]
            cause = f"the report shows no column {quoted(key)}."
            raise self._study.error(("labels", key), cause, suggestion(key, known, "names"))

    def _add_values(self, key: str, column: str, labels: Mapping[str, str]) -> None:
        shown = self._shown.values[column]
        if key in labels and key not in shown:
            self._columns[column] = labels[key]
        self._values[column] |= self._checked(key, labels, shown)

    def _add_systems(self, key: str, position: int, labels: Mapping[str, str]) -> None:
        parts = {name: self._split(name) for name in self._systems}
        shown = [own[position] for own in parts.values() if position < len(own)]
        if key in labels and key not in shown:
            self._heading = labels[key]
        self._parts[position] = self._checked(key, labels, shown)
        for name, own in parts.items():
            each = (self._parts[at].get(part, part) for at, part in enumerate(own))
            if (label := " ".join(each)) != name:
                self._values[SYSTEMS][name] = label

    def _split(self, system: str) -> list[str]:
        """Where several columns name a system, their values are joined by spaces. Labels tell which hold one too."""
        known = [name for own in self._study.spec.labels.values() if isinstance(own, Mapping) for name in own]
        parts, rest = [], system
        for _ in self._naming[1:]:
            starts = [name for name in known if f"{rest} ".startswith(f"{name} ")]
            parts.append(max(starts, key=len, default=rest.partition(" ")[0]))
            rest = rest[len(parts[-1]) + 1 :]
        return list(filter(None, [*parts, rest]))

    def _checked(self, key: str, labels: Mapping[str, str], shown: Collection[str]) -> dict[str, str]:
        """A label for a value that is filtered out does no harm, unless it may have been meant for one that is left."""
        unlabelled = [name for name in shown if name not in labels]
        for name in labels:
            if unlabelled and name not in shown and name != key:
                cause = f"the report shows no {quoted(name)} in {quoted(key)}."
                raise self._study.error(("labels", key, name), cause, suggestion(name, unlabelled, "values"))
        return {name: label for name, label in labels.items() if name in shown}

    def labels(self) -> Labels:
        values = {column: own for column, own in self._values.items() if own and column != SYSTEMS}
        columns = dict(self._columns)
        for measure, score in self._scores.items():
            if "PAR" not in (label := columns.get(measure, measure)):
                columns[measure] = f"{score} {label}"
        found = Labels(columns, self._values[SYSTEMS], values, self._heading)
        self._refuse_twins([found.column(name) for name in self._shown.columns])
        for column, names in self._shown.values.items():
            self._refuse_twins([found.value(column, name) for name in names])
        return found

    def _refuse_twins(self, labels: list[str]) -> None:
        for label, count in Counter(labels).items():
            if count > 1:
                remedy = "Give each its own label. To pool values, recode them with `derive`."
                raise self._study.error("labels", f"{count} things would be called {quoted(label)}.", remedy)


def _match(key: str, columns: Collection[str]) -> str | None:
    """As a spec finds a column: in any case, and with or without its unit."""
    for spelling in (folded, folded_stem):
        for column in columns:
            if spelling(column) == spelling(key):
                return column
    return None


def _scores(analysis: Analysis) -> dict[str, str]:
    """A mean that includes penalties is no mean time, so it is called by the name of its score."""
    penalised = ((one, one.caveat(TimedOut)) for one in analysis.findings if one.statistic == MEAN.name)
    return {one.measure: f"PAR-{note.penalty:g}" for one, note in penalised if note}
