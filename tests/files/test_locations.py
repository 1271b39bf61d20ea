from pathlib import Path

from howsure.files.locations import expand


def test_a_bundle_has_its_own_files_in_natural_order_and_no_hidden_ones(folder):
    runs = ["out [x]/sort/10/new", "out [x]/sort/2/new", "out [x]/.trash/new"]
    for run in runs:
        (folder / run).mkdir(parents=True)
        for name in ("sample.json", "benchmark.json", "estimates.json"):
            (folder / run / name).touch()
    (folder / runs[0] / "raw.csv").mkdir()

    assert expand("out [x]", Path()) == [
        "out [x]/sort/2/new/sample.json",
        "out [x]/sort/10/new/sample.json",
        "out [x]/sort/2/new/benchmark.json",
        "out [x]/sort/10/new/benchmark.json",
    ]


def test_a_bundle_may_be_the_current_folder(write):
    write("sample.json", "")
    write("benchmark.json", "")
    assert expand(".", Path()) == ["sample.json", "benchmark.json"]
