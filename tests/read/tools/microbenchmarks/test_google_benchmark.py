"""Small made-up files in Google Benchmark's format."""

from helpers import alone, bounds, codes, t_interval


def test_google_benchmark_skips_aggregates_and_failures(write):
    def entry(time, unit="ns", **more):
        return {
            "name": "BM_a",
            "run_name": "BM_a",
            "run_type": "iteration",
            "iterations": 5000,
            "real_time": time,
            "cpu_time": time,
            "time_unit": unit,
        } | more

    aggregates = [
        entry(time, name=f"BM_a_{kind}", run_type="aggregate", aggregate_name=kind, iterations=3)
        for kind, time in (("mean", 12), ("stddev", 2))
    ]
    rows = [entry(10), entry(0.012, "us"), entry(0, error_occurred=True), entry(14), *aggregates]
    (found,) = alone(write("g.json", {"context": {}, "benchmarks": rows}))
    assert (bounds(found.effect), codes(found)) == (t_interval([10, 12, 14]), ["failed_runs", "one_process"])
    assert bounds(alone(write("only.json", {"context": {}, "benchmarks": aggregates}))[0].effect) == t_interval(
        [10, 12, 14]
    )


def test_google_benchmark_csv(write):
    text = (
        "Running ./b\nLoad Average: 0.1, 0.2, 0.3\nname,iterations,real_time,cpu_time,time_unit,label,error_occurred\n"
    )
    text += (
        '"BM_a",9,10,10,ns,,\n"BM_a",9,14,14,ns,,\n"BM_a_mean",2,12,12,ns,,\n"BM_a_stddev",2,2.8,2.8,ns,,\n'
        '"BM_a_BigO",,1,1,N^3,,\n'
    )
    (found,) = alone(write("g.csv", text))
    assert bounds(found.effect) == t_interval([10, 14])


def test_arguments_are_columns(write, cli):
    entries = [
        {"name": f"BM_{name}/{n}/size:8/real_time", "real_time": slope * n + noise, "cpu_time": 1, "size": 3}
        for name, slope in (("Copy", 2), ("Sort", 5))
        for n in (8, 64, 512, 1024)
        for noise in (-1, 1)
    ]
    path = write("g.json", {"context": {}, "benchmarks": entries})
    found = cli("compare", path, "--against", "arg", "--json").json["findings"]
    assert [(one["group"], round(one["effect"]["value"], 9)) for one in found] == [
        ({"family": "BM_Copy/real_time"}, 2),
        ({"family": "BM_Sort/real_time"}, 5),
    ]
    assert alone(path, where={"param size": 8})[0].group == {"benchmark": "BM_Copy/8/size:8/real_time"}
