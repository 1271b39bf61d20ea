"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster
from test_streaming import SPECS, messy_rows

from helpers import ROOT, assert_same
from howsure.build.evaluation import evaluate
from howsure.questions import load
from howsure.units.dask_workers import connected
from howsure.units.join import by_key


@pytest.fixture(scope="module")
def cluster():
    with (
        LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"dashboard": False}
        ) as scheduler,
        Client(scheduler, set_as_default=False) as client,
    ):
        words = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, "--host=127.0.0.1"]
        workers = [
            subprocess.Popen([*words, "--no-nanny", "--no-dashboard", "--nthreads=1"], stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=90)
            yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_local_result_also_when_a_worker_dies(cluster, cli, write, folder, monkeypatch):
    rows, address = messy_rows(), cluster.scheduler.address
    for part in range(12):
        chunk = rows[part * 1000 : (part + 1) * 1000]
        chunk.to_parquet(f"part{part}.dat", index=False) if part % 2 else chunk.to_csv(f"part{part}.dat", index=False)
    monkeypatch.setattr(by_key, "BYTES_PER_PARTITION", 150_000)
    derived = {"design": "single", "derive": {"twice": "2 * x"}, "where": "x > 1", "measure": "twice"}
    for name, keys in (SPECS | {"derived": derived}).items():
        spec = write("s.yaml", keys | {"data": f"file://{folder}/part*.dat" if name == "paired" else "part*.dat"})
        local, remote = (cli("analyze", spec, "--json", *more).json for more in ([], ["--scheduler", address]))
        assert_same(remote, local, 1e-12)
        assert remote["provenance"] == local["provenance"]

    logs = [
        cli("analyze", ROOT / "specs/sat-families.yaml", "--json", *more).json
        for more in ([], ["--scheduler", address])
    ]
    assert_same(*logs, 1e-12)

    write("bad.csv", "x\n" + "1.5\n" * 100_000 + "oops\n")
    done = cli("analyze", write("bad.yaml", {"design": "single", "data": "bad.csv"}), "--scheduler", address)
    assert (done.status, "line 100002" in done.err) == (2, True)

    killed = []

    def kill_a_busy_worker(done, total):
        if done > total / 2 and not killed:
            busiest = max(cluster.has_what().items(), key=lambda item: len(item[1]))[0]
            killed.append(cluster.run(os.getpid, workers=[busiest])[busiest])
            os.kill(killed[0], signal.SIGKILL)

    study = load(SPECS["paired"] | {"data": "part*.dat"})
    with connected(address, kill_a_busy_worker) as workers:
        survived = evaluate(study, workers)
    assert len(killed) == len(cluster.nthreads()) == 1
    assert_same(survived.to_dict(), evaluate(study).to_dict(), 1e-12)


def test_an_unreachable_scheduler(cli, write, monkeypatch):
    monkeypatch.setattr("howsure.units.dask_workers.CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        spec = write("s.yaml", {"design": "single", "data": str(write("d.csv", "1\n2\n"))})
        done = cli("analyze", spec, "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (done.status, "no Dask scheduler answered" in done.err) == (2, True)


def test_no_credential_reaches_a_report_or_a_message(cli, write, folder):
    import fsspec

    with fsspec.open("memory://me:hunter2@store/d1.csv", "w") as stream:
        stream.write("run,x\n1,1\n2,\n3,4\n")
    write("specs/s.yaml", {"design": "single", "data": "memory://me:hunter2@store/d*.csv"})
    write("specs/t.yaml", {"design": "single", "data": "memory://me:hunter2@store/absent.csv?token=hunter2"})
    done = [cli("register", "specs/s.yaml"), cli("build", "-j1")]
    written = [path.read_text() for path in folder.rglob("*") if path.is_file() and path.suffix != ".yaml"]
    assert "memory://store/d1.csv" in (folder / "reports/s.html").read_text()
    assert "memory://store/absent.csv" in done[1].err
    assert "hunter2" not in "".join(written + [one.out + one.err for one in done])
