"""Benchmarks of which a tool kept only the count, the mean and the spread."""

from collections.abc import Sequence

from howsure.bind.census import Census
from howsure.errors import refusal
from howsure.read import columns
from howsure.read.table import Table, folded
from howsure.reduce.accumulator import Key
from howsure.spec import units
from howsure.spec.models import Measure
from howsure.spec.study import Study
from howsure.stats.series import Moments


def tool_summaries(
    study: Study, measures: Sequence[Measure], tables: Sequence[Table], census: Census, keeps_rows: Sequence[bool]
) -> dict[Key, Moments]:
    spec, found = study.spec, dict[Key, Moments]()
    for index, table in enumerate(tables):
        convention = table.convention
        if convention and any(measure.family == "percentile" for measure in measures) and convention.is_averaged:
            cause = (
                f"{convention.tool} sampled these times into histograms, which howsure reads only as a mean per fork."
            )
            raise refusal(cause, "Use the mean, or export the individual times as CSV.", table.source.shown)
        for summary in convention.summaries if convention else ():
            labels = {folded(name): text for name, text in summary.labels.items()} | {columns.FILE: table.source.name}
            for name, seen in zip(spec.where, census.where, strict=True):
                seen.setdefault(labels.get(folded(name), ""), (index, None))
            system = labels.get(folded(spec.compare_by), "") if spec.compare_by else table.source.system
            if any(labels.get(folded(name), "") not in accepted for name, accepted in spec.where.items()):
                continue
            group = tuple(labels.get(folded(name), "") for name in spec.for_each)
            census.systems.setdefault(system, (index, None))
            census.id_of((group, system))
            for at, measure in enumerate(measures):
                if measure.column != summary.column:
                    continue
                assert convention
                if keeps_rows[at] or spec.warmup or spec.cluster_by or spec.design == "paired":
                    cause = (
                        "the file has only each benchmark's mean and spread, which allow no percentile, shift, "
                        "bootstrap, pairing, clusters or warm-up."
                    )
                    raise refusal(
                        cause,
                        f"Have {convention.tool} save every measurement, or analyse the mean.",
                        table.source.shown,
                    )
                own_unit = next(known.unit for known in convention.measures if known.column == summary.column)
                factor = float(units.conversion(own_unit or "", measure.unit or "") or 1)
                moments = Moments(summary.moments.n, summary.moments.mean * factor, summary.moments.m2 * factor**2)
                key = Key(at, group, (system,))
                found[key] = found[key].pooled(moments) if key in found else moments
    return found
