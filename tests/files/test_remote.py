"""Files at URLs. The means of TIMES, worked by hand, are 10.075 and 9.05."""

import gzip
import io
import socket
import tempfile

import fsspec
import pandas as pd
import pytest
from pytest import approx

from helpers import LONG, TIMES
from howsure.files.locations import table_names
from howsure.files.urls import without_credentials
from howsure.read import streams

FRAME = pd.read_csv(io.StringIO(TIMES))
MEANS = approx([10.075, 9.05])


def workbook():
    FRAME.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


FILES = {
    "d.csv": TIMES.encode(),
    "utf16.csv": TIMES.encode("utf-16"),
    "d.csv.gz": gzip.compress(TIMES.encode()),
    "d.json": FRAME.to_json(orient="records").encode(),
    "d.jsonl": FRAME.to_json(orient="records", lines=True).encode(),
    "d.parquet": FRAME.to_parquet(),
    "d.xlsx": workbook(),
}


def means(done):
    return [system["value"] for system in done.json["findings"][0]["systems"]]


@pytest.fixture(params=["web", "bucket"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("habit", ["no ranges", "no length", "signed"])
def test_every_format_is_read_from_the_web(cli, web, habit):
    web.habits.add(habit)
    for name, content in FILES.items():
        assert means(cli("compare", web.publish(name, content), "--json")) == MEANS, name


def test_every_format_is_read_from_s3_and_by_a_presigned_url(cli, bucket):
    for name, content in FILES.items():
        for url in (bucket.publish(name, content), bucket.presigned(name)):
            assert means(cli("compare", url, "--json")) == MEANS, url


def test_a_file_of_many_blocks_is_read_whole(cli, store, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1 << 16)
    url = store.publish("d.csv", (TIMES + TIMES.partition("\n")[2] * 4999).encode())
    assert [one["rows"] for one in cli("compare", url, "--json").json["findings"][0]["systems"]] == [20_000] * 2


@pytest.mark.usefixtures("blank_charts")
def test_verify_and_build_see_a_change(cli, write, folder, store):
    write("specs/s.yaml", {"design": "unpaired", "data": store.publish("d.csv", FILES["d.csv"]), **LONG})
    assert [cli("build", "-j1").status, cli("verify").status] == [0, 0]
    store.publish("d.csv", TIMES.replace("9.0", "5.0").encode())
    assert [cli("verify").status, cli("build", "-j1").status, cli("verify").status] == [1, 0, 0]
    assert "8.05" in (folder / "reports/s.md").read_text()


def test_patterns_match_as_on_a_disk(store, folder):
    for name in ("r/run1.csv", "r/run2.csv", "r/run10.csv", "r/deep/run3.csv"):
        store.publish(name, FILES["d.csv"])
    expected = {"r/run[12].csv": "run1 run2", "r/*.csv": "run1 run2 run10", "r/**/*.csv": "deep/run3 run1 run2 run10"}
    expected["r/*/*.csv"] = "deep/run3"
    if store.url.startswith("s3"):
        expected["r/run?.csv"] = "run1 run2"
    for pattern, names in (expected | {"r/*.tsv": ""}).items():
        assert table_names(f"{store.url}/{pattern}", folder) == [f"{store.url}/r/{name}.csv" for name in names.split()]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(cli, web):
    for name in ("r/kept/d.csv", "r/lost/d.csv"):
        web.publish(name, FILES["d.csv"])
    web.habits.add("lost folder")
    done = cli("compare", f"{web.url}/r/*/d.csv")
    assert (done.status, "cannot be read" in done.err) == (2, True)


def test_a_pattern_keeps_its_password_and_query(web, folder):
    base = web.publish("run1.csv", FILES["d.csv"]).replace("://", "://me:p*ss@").removesuffix("/run1.csv")
    assert table_names(f"{base}/run*.csv?sig=[x]", folder) == [f"{base}/run1.csv?sig=[x]"]


def test_folder_keys_are_columns(cli, store):
    for name, rows in FRAME.groupby("system"):
        store.publish(f"runs/system={name}/part-0.parquet", rows[["x"]].to_parquet(index=False))
    assert means(cli("compare", f"{store.url}/runs/**/*.parquet", "--json")) == MEANS


def test_each_failure_is_named_and_leaves_nothing_behind(cli, web, bucket, folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))

    def refused(url):
        done = cli("compare", url)
        assert (done.status, done.out, "hunter2" in done.err) == (2, "", False)
        return done.err

    url = web.publish("d.csv", FILES["d.csv"])
    assert "no such file" in refused(f"{web.url}/absent.csv?sig=hunter2")
    assert "no such file" in refused(f"{bucket.url}/absent.csv")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no server answers" in refused(f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/d.csv")
    web.habits.add("cut short")
    assert "cut short" in refused(url)
    web.habits.add("signed")
    assert "403 Forbidden" in refused(f"{url}?sig=hunter2")
    assert not list(folder.iterdir())


def test_no_credential_is_written_or_printed(cli, write, folder, web):
    web.habits.add("signed")
    url = web.publish("d.csv", FILES["d.csv"]).replace("://", "://me:hunter2@")
    write("specs/s.yaml", {"design": "unpaired", "data": url, **LONG})
    commands = [("register", "specs/s.yaml"), ("build", "-j1"), ("verify",), ("analyze", "specs/s.yaml")]
    commands += [("compare", url, "--markdown", "--save", "saved.yaml"), ("init", url)]
    done = [cli(*command) for command in commands]
    assert [one.status for one in done] == [0] * len(commands)
    written = [path.read_text() for path in folder.rglob("*") if path.is_file() and path.name != "s.yaml"]
    assert "hunter2" not in "".join(written + [one.out + one.err for one in done])


def test_urls_that_differ_only_in_their_queries_are_each_hashed(cli, web):
    url = web.publish("d.csv", b"x\n1.5\n2.5\n4.5\n")
    assert len(cli("compare", f"old={url}?id=1", f"new={url}?id=2", "--json").json["provenance"]["data"]) == 2


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:a/b?c@host/d.csv?sig=x#y", "https://host/d.csv"),
        ("https://host:8000/d.csv?mail=me@x&sig=y", "https://host:8000/d.csv"),
        ("https://host/package@1.0/d.csv?token", "https://host/package@1.0/d.csv"),
        ("s3://bucket/run?/day=1/d.csv?versionId=x", "s3://bucket/run?/day=1/d.csv"),
    ],
)
def test_only_what_may_be_secret_is_hidden(url, shown):
    assert without_credentials(url) == shown


@pytest.mark.parametrize(("habit", "cause"), [("cut short", "cut short"), ("signed", "access is denied")])
def test_an_s3_store_that_fails_gives_no_answer(cli, web, bucket, habit, cause):
    # moto neither checks credentials nor drops connections, so the web server stands in for the store.
    fsspec.config.conf["s3"] |= {"endpoint_url": web.url}
    web.publish("runs/d.csv", FILES["d.csv"])
    web.habits.add(habit)
    done = cli("compare", "s3://runs/d.csv")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
