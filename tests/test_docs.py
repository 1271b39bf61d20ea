"""Each page's examples run in order, in a copy of the example study. `...` stands for any output."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

import reference
from helpers import ROOT
from howsure.caveats.reference import all_doubts
from howsure.questions import load

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.name)
@pytest.mark.usefixtures("blank_charts")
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
    for page in [*PAGES, ROOT / "CHANGELOG.md", *(ROOT / "benchmarks").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {anchor}"


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make reference`"


def test_the_history_guide_explains_every_doubt():
    guide = (ROOT / "docs/history.md").read_text()
    assert [doubt.code for doubt in all_doubts() if f"| `{doubt.code}` |" not in guide] == []


def test_every_page_is_listed_in_the_readme():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_pages_that_the_code_names_exist():
    for folder in ("pipeline", "benchmarks", "scripts"):
        for source in (ROOT / folder).rglob("*.py"):
            for page in re.findall(r"docs/[\w-]+\.md", source.read_text(encoding="utf-8")):
                assert (ROOT / page).exists(), f"{source.name}: {page}"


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
