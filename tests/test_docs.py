"""Each page's examples run in order, in a copy of the example study. `...` stands for any output."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from helpers import ROOT
from howsure.questions import SPEC, load
from howsure.spec.keys import Measure
from howsure.spec.run import Run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.name)
def test_examples(page, cli, write, folder):
    for name in ("specs", "data"):
        shutil.copytree(ROOT / name, folder / name)
    for language, file, text in BLOCK.findall(page.read_text()):
        if file:
            write(file, text)
        if language == "yaml":
            load(file or write("specs/example.txt", text))
        elif language == "python":
            exec(text, {})
        elif language == "console":
            for command, expected in re.findall(r"^\$ howsure (.*)\n((?:[^$].*\n)*)", text, re.M):
                done = cli(*shlex.split(command))
                pattern = ".*".join(re.escape(" ".join(part.split())) for part in expected.split("..."))
                assert done.status == 0, done.err
                assert re.fullmatch(pattern, " ".join(done.out.split())), done.out


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
            anchors = [heading.lower().replace(",", "").replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {anchor}"


def test_every_key_is_documented():
    for model, page in ((SPEC, "spec"), (Measure, "spec"), (Run, "measuring")):
        first_cells = "".join(re.findall(r"^\|[^|]*", (ROOT / f"docs/{page}.md").read_text(), re.M))
        assert [key for key in model.model_fields if f"`{key}`" not in first_cells] == []


def test_the_wheel_works_outside_the_checkout(write, folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall("site")
    write("specs/s.yaml", "design: single\nsummary: {n: 9, mean: 2, sd: 1}\n")
    script = "import howsure.cli; print(howsure.__file__); howsure.cli.execute(['build', '--format=tex'])"
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "site"}, capture_output=True, text=True
    )
    assert (done.returncode, str(folder / "site") in done.stdout) == (0, True), done.stderr
    assert "<style>" in (folder / "reports/s.html").read_text()
