"""The ways into howsure, each with the code that its rival runs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from matrix.workloads.workload import Workload

SPEC = "study.yaml"
ROUTES = ("analyze", "compare", "stale-build", "fresh-build", "verify", "python", "dataframe")
BUILD = ("-m", "howsure", "build", SPEC)

#: A report has a chart, so the rival of a build draws one too.
_CHART = """
from matplotlib.figure import Figure
figure = Figure()
figure.subplots().plot(effects, range(len(effects)), 'o')
figure.savefig('rival.svg')
"""
_TOTAL = "\nimport json\nprint(json.dumps({'total': float(sum(map(abs, effects)))}))"
#: The first call pays for any imports, as in a notebook that is already in use.
_TIMED_INSIDE = """
import json, time
{imports}
{load}
code = compile({analysis!r}, 'analysis', 'exec')
exec(code, {{**globals()}})
wall, cpu = time.perf_counter(), time.process_time()
exec(code, {{**globals()}})
print(json.dumps({{'wall': time.perf_counter() - wall, 'cpu': time.process_time() - cpu}}))
"""


class Route(NamedTuple):
    #: Python's arguments.
    howsure: tuple[str, ...]
    rival: str | None
    #: `--json` makes it print its estimates.
    has_json: bool = False
    needs_report: bool = False
    needs_change: bool = False


def routes_of(workload: Workload) -> dict[str, Route]:
    script = workload.rival and workload.rival.script + _TOTAL
    charting = workload.rival and workload.rival.script + _CHART
    routes = {
        "analyze": Route(("-m", "howsure", "analyze", SPEC), script, has_json=True),
        "compare": Route(("-m", "howsure", "compare", *compare_arguments(workload.spec)), script, has_json=True),
        "stale-build": Route(BUILD, charting, needs_report=True, needs_change=True),
        "fresh-build": Route(BUILD, script, needs_report=True),
        "verify": Route(("-m", "howsure", "verify", SPEC), script, needs_report=True),
        "python": Route(("-c", f"import howsure; print(howsure.analyze({SPEC!r}).conclusion)"), script),
    }
    if workload.rival and workload.load_frame:
        routes["dataframe"] = _on_a_frame(workload)
    return routes


def _on_a_frame(workload: Workload) -> Route:
    def timed(imports: str, analysis: str) -> str:
        imports = f"import glob, pandas as pd\n{imports}"
        return _TIMED_INSIDE.format(imports=imports, load=workload.load_frame, analysis=analysis)

    spec = {key: value for key, value in workload.spec.items() if key != "data"}
    ours = timed("import howsure", f"print(howsure.analyze({spec}, d).conclusion)")
    return Route(("-c", ours), timed(workload.rival.imports, workload.rival.analysis))


def compare_arguments(spec: Mapping[str, object]) -> Iterator[str]:
    """The files and the flags that say what the spec does."""
    for key, value in spec.items():
        match key, value:
            case "data", dict():
                yield from (f"{system}={path}" for system, path in value.items())
            case "data", _:
                yield value
            case ("design", "history") | ("rank", True):
                yield "--history" if key == "design" else "--rank"
            case "design", "factorial" | "regression" | "categories":
                pass  # These follow from their own flags.
            case "measure", dict():
                yield from compare_arguments(value)
            case "column", _:
                yield f"--measure={value}"
            case "factors", _:
                yield from (f"--factor={factor}" for factor in value)
            case _:
                yield f"--{key.replace('_', '-')}={value}"
