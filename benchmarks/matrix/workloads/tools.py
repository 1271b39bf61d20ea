"""Each tool's output. The rival picks the numbers out of it, and then tests them as it would a table's."""

from collections.abc import Callable
from pathlib import Path
from textwrap import indent

import numpy as np
from numpy.random import Generator

from matrix.inputs import evaluations, histories, load_tests, microbenchmarks, tables
from matrix.inputs.microbenchmarks import Timings
from matrix.workloads import rivals
from matrix.workloads.workload import Workload

Save = Callable[[Path, np.ndarray], None]
_SLOWDOWNS = {"old": 1.0, "new": 1.02}
_EACH_BENCHMARK = rivals.for_each("bench", rivals.WELCH)


def _paths(suffix: str) -> dict[str, str]:
    return {system: system + suffix for system in tables.SYSTEMS}


def _loading(suffix: str, read: str) -> str:
    """`read` makes the DataFrame `part` from one system's `path`."""
    loop = f"parts = []\nfor system, path in {_paths(suffix)}.items():\n{indent(read, '    ')}"
    return f"{loop}\n    parts.append(part.assign(system=system))\nd = pd.concat(parts, ignore_index=True)"


def _suite(
    name: str,
    suffix: str,
    save: Callable[[Path, Timings], None],
    shape: tuple[int, int],
    rows: str,
    measure: str = "time",
    analysis: str = _EACH_BENCHMARK,
) -> Workload:
    """`shape` counts processes and the iterations in each. `rows` is code that yields each benchmark and time."""

    def write(folder: Path, benchmarks: int, random: Generator) -> None:
        levels = {f"Sort{at}Items": level for at, level in enumerate(random.uniform(10, 500, benchmarks))}
        for system, path in _paths(suffix).items():
            noise = random.lognormal(0, 0.05, (benchmarks, *shape)) * _SLOWDOWNS[system]
            save(folder / path, {bench: levels[bench] * own for bench, own in zip(levels, noise, strict=True)})

    load = _loading(suffix, f"def rows():{indent(rows, '    ')}\npart = pd.DataFrame(rows(), columns=['bench', 'x'])")
    spec = {"design": "unpaired", "data": _paths(suffix), "measure": measure}
    return Workload(name, 100, "benchmarks", write, spec, rivals.with_scipy(load, analysis))


def _load_test(name: str, requests: int, suffix: str, save: Save, read: str) -> Workload:
    def write(folder: Path, size: int, random: Generator) -> None:
        for system, path in _paths(suffix).items():
            save(folder / path, (random.lognormal(4, 0.5, size // 2) * _SLOWDOWNS[system]).round(3))

    rival = rivals.with_scipy(_loading(suffix, read), _EACH_BENCHMARK)
    return Workload(name, requests, "requests", write, {"design": "unpaired", "data": _paths(suffix)}, rival)


def _evaluation(name: str, suffix: str, save: Save, read: str) -> Workload:
    def write(folder: Path, questions: int, random: Generator) -> None:
        ease = random.random(questions)
        for system, path in _paths(suffix).items():
            save(folder / path, random.random(questions) < ease * _SLOWDOWNS[system])

    rival = rivals.with_scipy(_loading(suffix, read), rivals.PAIRED)
    return Workload(name, 3_000, "questions", write, {"design": "paired", "data": _paths(suffix)}, rival)


def _history(name: str, path: str, save: Save, rows: str) -> Workload:
    def write(folder: Path, benchmarks: int, random: Generator) -> None:
        save(folder / path, tables.series(benchmarks, random))

    load = f"{rows}\nd = pd.DataFrame(rows, columns=['commit', 'bench', 'x'])"
    rival, spec = rivals.with_scipy(load, rivals.CHANGE_POINTS), {"design": "history", "data": path}
    return Workload(name, 50, f"series of {tables.COMMITS} commits", write, spec, rival, tolerance=None)


_HYPERFINE = """
for result in json.load(open(path))['results']:
    yield from ((result['parameters']['input'], time) for time in result['times'])
"""
_GO = """
for words in (line.split() for line in open(path) if line.startswith('Benchmark')):
    yield words[0], float(words[2])
"""
_JMH = """
for entry in json.load(open(path)):
    yield from ((entry['benchmark'], sum(fork) / len(fork)) for fork in entry['primaryMetric']['rawData'])
"""
_GOOGLE = """
for entry in json.load(open(path))['benchmarks']:
    if entry['run_type'] == 'iteration':
        yield entry['name'], entry['real_time']
"""
_PYTEST = """
for entry in json.load(open(path))['benchmarks']:
    yield from ((entry['fullname'], time) for time in entry['stats']['data'])
"""
_PYPERF = """
for entry in json.load(open(path))['benchmarks']:
    yield from ((entry['metadata']['name'], sum(run['values']) / len(run['values'])) for run in entry['runs'])
"""
_CRITERION = """
for run in glob.glob(path + '/*/new'):
    name, sample = json.load(open(run + '/benchmark.json'))['group_id'], json.load(open(run + '/sample.json'))
    yield from ((name, total / count) for total, count in zip(sample['times'], sample['iters']))
"""
_DOTNET = """
for entry in json.load(open(path))['Benchmarks']:
    launches = {}
    for one in entry['Measurements']:
        if one['IterationStage'] == 'Result':
            launches.setdefault(one['LaunchIndex'], []).append(one['Nanoseconds'] / one['Operations'])
    yield from ((entry['Method'], sum(times) / len(times)) for times in launches.values())
"""
_CATCH2 = """
from xml.etree import ElementTree
for case in ElementTree.parse(path).iter('TestCase'):
    for result in case.iter('BenchmarkResults'):
        mean, sd = (float(result.find(tag).get('value')) for tag in ('mean', 'standardDeviation'))
        yield case.get('name'), (mean, sd, int(result.get('samples')))
"""
_FROM_SUMMARIES = """
effects = []
for name, new, old in d.pivot(index='bench', columns='system', values='x')[['new', 'old']].itertuples():
    print(name, stats.ttest_ind_from_stats(*new, *old, equal_var=False))
    effects.append(new[0] - old[0])
"""
_JMETER = """
part = pd.read_csv(path, usecols=['label', 'elapsed', 'success'])
part = part[part.success].rename(columns={'label': 'bench', 'elapsed': 'x'})
"""
_LOCUST = """
part = pd.read_csv(path, usecols=['name', 'response_time_ms', 'exception'])
part = part[part.exception.isna()].rename(columns={'name': 'bench', 'response_time_ms': 'x'})
"""
_VEGETA = """
part = pd.read_csv(path, header=None, usecols=[2, 5], names=['x', 'error'])
part = part[part.error.isna()].assign(bench=0)
"""
_K6 = """
lines = (json.loads(line) for line in open(path) if '"http_req_duration"' in line)
points = (line['data'] for line in lines if line['type'] == 'Point')
rows = [(one['tags']['name'], one['value']) for one in points if one['tags']['expected_response'] == 'true']
part = pd.DataFrame(rows, columns=['bench', 'x'])
"""
_LM_EVAL = """
part = pd.DataFrame([(one['doc_id'], one['acc']) for one in map(json.loads, open(path))], columns=['id', 'x'])
"""
_INSPECT = """
samples = json.load(open(path))['samples']
rows = [(one['id'], float(one['scores']['match']['value'] == 'C')) for one in samples]
part = pd.DataFrame(rows, columns=['id', 'x'])
"""
_ASV = """
runs = sorted((json.load(open(path)) for path in glob.glob('results/ci/*.json')), key=lambda run: run['date'])
rows = [(run['commit_hash'], name, cells[0][0]) for run in runs for name, cells in run['results'].items()]
"""
_DATA_JS = """
runs = json.loads(open('data.js').read().partition('=')[2])['entries']['Benchmark']
rows = [(run['commit']['id'], one['name'], one['value']) for run in runs for one in run['benches']]
"""

TOOLS = [
    _suite("hyperfine", ".json", microbenchmarks.hyperfine, (30, 1), _HYPERFINE),
    _suite("go", ".txt", microbenchmarks.go, (1, 10), _GO),
    _suite("jmh", ".json", microbenchmarks.jmh, (5, 5), _JMH),
    _suite("google-benchmark", ".json", microbenchmarks.google_benchmark, (1, 10), _GOOGLE, measure="real_time"),
    _suite("pytest-benchmark", ".json", microbenchmarks.pytest_benchmark, (1, 200), _PYTEST),
    _suite("pyperf", ".json", microbenchmarks.pyperf, (20, 3), _PYPERF),
    _suite("criterion", "", microbenchmarks.criterion, (1, 100), _CRITERION),
    _suite("benchmarkdotnet", ".json", microbenchmarks.benchmark_dotnet, (3, 15), _DOTNET),
    _suite("catch2", ".xml", microbenchmarks.catch2, (1, 100), _CATCH2, analysis=_FROM_SUMMARIES),
    _load_test("jmeter", 100_000, ".csv", load_tests.jmeter, _JMETER),
    _load_test("k6", 10_000, ".json", load_tests.k6, _K6),
    _load_test("vegeta", 100_000, ".csv", load_tests.vegeta, _VEGETA),
    _load_test("locust", 100_000, ".csv", load_tests.locust, _LOCUST),
    _evaluation("lm-eval", ".jsonl", evaluations.lm_eval, _LM_EVAL),
    _evaluation("inspect", ".json", evaluations.inspect, _INSPECT),
    _history("asv", "results", histories.asv, _ASV),
    _history("data.js", "data.js", histories.data_js, _DATA_JS),
]
