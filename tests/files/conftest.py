"""A web server and an S3 store on loopback. Both serve the files that `publish` is given."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SIGNATURE = "key=a%2Fb%3A&mail=me@x&sig=hunter2"


class Handler(SimpleHTTPRequestHandler):
    """Python's own server, which ignores Range, with the habits that a test gives it."""

    def send_header(self, keyword, value):
        if not ("no length" in self.server.habits and keyword in ("Content-Length", "Last-Modified")):
            super().send_header(keyword, value)

    def send_head(self):
        if "signed" in self.server.habits and (self.command != "GET" or not self.path.endswith(f"?{SIGNATURE}")):
            return self.send_error(403)
        if "lost folder" in self.server.habits and self.path.endswith("/lost/"):
            return self.send_error(404)
        return super().send_head()

    def copyfile(self, source, outputfile):
        content = source.read()
        outputfile.write(content[: content.rindex(b"new")] if "cut short" in self.server.habits else content)

    def log_message(self, *_):
        pass


class Web:
    def __init__(self, root, server):
        self.root, self.habits, self.url = Path(root), server.habits, f"http://127.0.0.1:{server.server_port}"

    def publish(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)
        return f"{self.url}/{name}" + (f"?{SIGNATURE}" if "signed" in self.habits else "")


@pytest.fixture
def web(tmp_path_factory):
    root = tmp_path_factory.mktemp("web")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        server.habits = set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Web(root, server)
        server.shutdown()


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


class Bucket:
    def __init__(self, client, name):
        self.client, self.name, self.url = client, name, f"s3://{name}"
        client.create_bucket(Bucket=name)

    def publish(self, name, content):
        self.client.put_object(Bucket=self.name, Key=name, Body=content)
        return f"{self.url}/{name}"

    def presigned(self, name):
        return self.client.generate_presigned_url("get_object", {"Bucket": self.name, "Key": name})


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    import boto3
    import fsspec

    # No client may find real credentials, or ask any other host for them.
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setitem(fsspec.config.conf, "s3", {"key": "dummy", "secret": "hunter2", "endpoint_url": s3_endpoint})
    client = boto3.client("s3", endpoint_url=s3_endpoint, aws_access_key_id="dummy", aws_secret_access_key="hunter2")
    return Bucket(client, f"runs{len(client.list_buckets()['Buckets'])}")
