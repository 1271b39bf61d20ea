"""Simulated output of microbenchmark tools. Each function writes one system's results."""

from pathlib import Path

import numpy as np

from matrix.inputs.files import write_json, write_lines

#: By benchmark: a row for each process, and a column for each iteration in it.
Timings = dict[str, np.ndarray]


def hyperfine(path: Path, timings: Timings) -> None:
    results = [
        {
            "command": f"./{path.stem} {name}",
            "mean": times.mean(),
            "stddev": times.std(ddof=1),
            "times": times.ravel().tolist(),
            "exit_codes": [0] * times.size,
            "parameters": {"input": name},
        }
        for name, times in timings.items()
    ]
    write_json(path, {"results": results})


def go(path: Path, timings: Timings) -> None:
    lines = [
        f"Benchmark{name}-8   \t 1000000\t {time:10.2f} ns/op\t      64 B/op\t       2 allocs/op"
        for name, times in timings.items()
        for time in times.flat
    ]
    write_lines(path, ["goos: linux", "goarch: amd64", "pkg: example.com/sorting", *lines, "PASS"])


def jmh(path: Path, timings: Timings) -> None:
    entries = [
        {
            "benchmark": f"org.example.Sorting.{name}",
            "mode": "avgt",
            "threads": 1,
            "forks": len(times),
            "measurementIterations": times.shape[1],
            "primaryMetric": {"score": times.mean(), "scoreUnit": "ns/op", "rawData": times.tolist()},
            "secondaryMetrics": {},
        }
        for name, times in timings.items()
    ]
    write_json(path, entries)


def google_benchmark(path: Path, timings: Timings) -> None:
    entries = [
        {"name": name, "run_name": name, "run_type": "iteration", "repetition_index": at, "iterations": 100_000}
        | {"threads": 1, "real_time": time, "cpu_time": 0.99 * time, "time_unit": "ns"}
        for name, times in timings.items()
        for at, time in enumerate(times.flat)
    ]
    write_json(path, {"context": {"num_cpus": 8}, "benchmarks": entries})


def pytest_benchmark(path: Path, timings: Timings) -> None:
    entries = [
        {
            "name": name,
            "fullname": f"test_sorting.py::test_{name}",
            "stats": {"rounds": times.size, "mean": times.mean(), "data": times.ravel().tolist()},
        }
        for name, times in timings.items()
    ]
    write_json(path, {"machine_info": {}, "benchmarks": entries})


def pyperf(path: Path, timings: Timings) -> None:
    entries = [
        {"metadata": {"name": name}, "runs": [{"warmups": [[8, own[0]]], "values": own} for own in times.tolist()]}
        for name, times in timings.items()
    ]
    write_json(path, {"version": "1.0", "metadata": {"unit": "second"}, "benchmarks": entries})


def criterion(folder: Path, timings: Timings) -> None:
    for name, times in timings.items():
        run, iterations = folder / name / "new", 100.0 * np.arange(1, times.size + 1)
        write_json(run / "benchmark.json", {"group_id": name, "function_id": None, "value_str": None})
        totals = (times.ravel() * iterations).tolist()
        write_json(run / "sample.json", {"sampling_mode": "Linear", "iters": iterations.tolist(), "times": totals})


def benchmark_dotnet(path: Path, timings: Timings) -> None:
    entries = [
        {
            "DisplayInfo": f"Sorting.{name}: DefaultJob",
            "Type": "Sorting",
            "Method": name,
            "Statistics": {"N": times.size, "Mean": times.mean()},
            "Measurements": [
                {"IterationMode": "Workload", "IterationStage": stage, "LaunchIndex": launch + 1}
                | {"IterationIndex": iteration + 1, "Operations": 1024, "Nanoseconds": 1024 * time}
                for stage in ("Actual", "Result")
                for (launch, iteration), time in np.ndenumerate(times)
            ],
        }
        for name, times in timings.items()
    ]
    write_json(path, {"HostEnvironmentInfo": {}, "Benchmarks": entries})


def catch2(path: Path, timings: Timings) -> None:
    cases = [
        f'<TestCase name="{name}"><BenchmarkResults name="sort" samples="{times.size}" iterations="100">'
        f'<mean value="{times.mean()}" ci="0.95"/><standardDeviation value="{times.std()}" ci="0.95"/>'
        '</BenchmarkResults><OverallResult success="true"/></TestCase>'
        for name, times in timings.items()
    ]
    write_lines(path, ['<?xml version="1.0"?>', '<Catch2TestRun name="tests">', *cases, "</Catch2TestRun>"])
