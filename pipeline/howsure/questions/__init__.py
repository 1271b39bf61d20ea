"""The questions that a spec can ask."""

from howsure.bind.needs import Needs
from howsure.questions import suite
from howsure.reduce import collect
from howsure.reduce.workers import Workers
from howsure.results import Analysis
from howsure.spec.loader import load
from howsure.spec.study import Study

__all__ = ["analyse", "load"]


def analyse(study: Study, workers: Workers | None = None) -> Analysis:
    spec = study.spec
    needs = Needs(
        has_systems=spec.design != "single",
        is_paired=spec.design == "paired",
        cases=lambda names: [(names[0], name) for name in names[1:]] or [(names[0],)],
        keeps_rows=lambda measure: measure.family in ("percentile", "shift") or spec.method == "bootstrap",
    )
    return suite.analyse(collect(study, needs, workers))
