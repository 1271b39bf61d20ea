import html
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import howsure
from helpers import LONG, ROOT, frame_of, normal, spec_for
from howsure.report import numbers
from howsure.report.charts import canvas
from howsure.report.document import compose
from howsure.report.render import render

HOSTILE = "<img src=x onerror=alert(1)> *a* _b_ [c](http://d.example) `e` | $f$ @all \\input{/x} %&#~^ \x1b[2J 字"


@pytest.fixture
def hostile_study(write):
    rows = [
        (f"{HOSTILE} {group}", system, x) for group in (1, 2) for system in ("old", HOSTILE) for x in normal(group, 4)
    ]
    write("data/d.csv", pd.DataFrame(rows, columns=["bench", "system", "x"]).to_csv(index=False))
    keys = {
        "title": HOSTILE,
        "description": f"# {HOSTILE}",
        "data": "../data/d.csv",
        "for_each": "bench",
        "hypothesis": "less",
    }
    return write(
        "specs/s 1.yaml",
        {"design": "unpaired", **LONG, **keys, "measure": {"column": "x", "name": HOSTILE, "unit": "<u>"}},
    )


def test_users_text_stays_text(hostile_study, cli):
    terminal = cli("analyze", hostile_study).out + cli("check").out + cli("build").out
    assert "\x1b" not in terminal
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pages = [Path(f"reports/{name}.html").read_text() for name in ("s 1", "index")]
    pages += [
        parser.render(text)
        for text in (
            Path("reports/s 1.md").read_text(),
            Path("reports/index.md").read_text(),
            cli("check", "--markdown").out,
        )
    ]
    for page in pages:
        assert not re.search(r'<img src=x|<u>|<em>|<code>|href="http|\x1b', page)
        assert "<img src=x onerror=alert(1)> *a* _b_ [c](http://d.example) `e` | $f$" in html.unescape(page)
    assert "@all" not in cli("check", "--markdown").out


def test_tex_compiles_and_users_text_stays_text(hostile_study, cli, write, program, monkeypatch):
    with monkeypatch.context() as patch:
        # Embedding TrueType would take most of the time, and the paper includes none of this study's many figures.
        patch.setitem(canvas._STYLE, "pdf.fonttype", 3)
        assert cli("build", "--format", "tex").status == 0
    write("specs/mean-2.yaml", "design: single\nmeasure: {unit: us}\nsummary: {n: 32, mean: 3.9, sd: 0.95}\n")
    assert cli("build", "--format", "tex", "-j1").status == 0
    macros = re.findall(r"newcommand\{(\\\w+)\}", Path("reports/s 1.macros.tex").read_text())
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs,graphicx}\input{reports/mean-2.macros.tex}\input{reports/s "
        r"1.macros.tex}"
        r"\begin{document}\typeout{VALUE \meaning\MeanTwoEffectLow}\input{reports/mean-2.tex}\input{reports/s 1.tex}"
        r"\includegraphics{reports/mean-2.effect.pdf}" + "\n\n".join(macros) + r"\end{document}",
    )
    done = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "paper.tex"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-1500:]
    # 3.9 - qt(0.975, 31) * 0.95 / sqrt(32) = 3.557
    assert "VALUE \\long macro:->3.56 " in done.stdout
    write("specs/mean-2.yaml", "design: single\nsummary: {n: 32, mean: 4.9, sd: 0.95}\n")
    cli("build")
    assert r"\MeanTwoEffectLow}{4.56}" in Path("reports/mean-2.macros.tex").read_text()


def test_no_row_of_a_long_table_runs_off_the_page(write, program):
    rows = [f"b{at},{system},{100 + at + run}" for at in range(80) for system in ("old", "new") for run in range(3)]
    write("d.csv", "bench,system,ms\n" + "\n".join(rows))
    spec = {"design": "unpaired", "data": "d.csv", "compare_by": "system", "baseline": "old", "for_each": "bench"}
    report = compose(howsure.analyze(spec | {"measure": "ms"}))
    table = render("report.tex", None, report=report, name="s", tables=report.tables)
    write(
        "paper.tex", r"\documentclass[12pt]{article}\usepackage{booktabs}\begin{document}" + table + r"\end{document}"
    )
    log = subprocess.check_output([program("pdflatex"), "-halt-on-error", "paper.tex"], text=True, errors="replace")
    assert r"Overfull \vbox" not in log
    assert len(re.findall(r"^b\d+ &", table, re.M)) == 80


def test_users_text_can_be_embedded_in_a_pdf(hostile_study):
    forest = compose(howsure.analyze(hostile_study)).charts[0]
    assert b"/FontFile2" in forest.file("pdf")


PROBE = """<body><script>
const pages = %s, found = [];
for (const page of pages) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.style = "width: 360px; height: 700px";
  const inner = frame.contentDocument;
  inner.write(page); inner.close();
  inner.querySelectorAll("details").forEach(one => one.open = true);
  const root = inner.documentElement, verdict = inner.querySelector(".verdict") ?? inner.querySelector("h1");
  found.push({
    overflow: root.scrollWidth - root.clientWidth, top: verdict.getBoundingClientRect().top, word: verdict.innerText,
    paper: getComputedStyle(inner.body).backgroundColor,
    charts: [...inner.querySelectorAll("svg")]
      .map(svg => [svg.getBoundingClientRect().height, svg.getAttribute("aria-label")]),
    external: inner.querySelectorAll("script, [src], link:not([href^='data:'])").length,
  });
  frame.style.width = "1100px";
  found.at(-1).clipped = [...inner.querySelectorAll(".scroll")].filter(box => box.scrollWidth > box.clientWidth).length;
}
document.body.textContent = JSON.stringify(found);
</script>"""


def page_of_long_names():
    frame = pd.concat(frame_of(normal(0, 6), normal(1, 6)).assign(bench=letter * 90) for letter in "ab")
    result = howsure.analyze(spec_for("unpaired", for_each="bench", measure={"column": "x", "name": "m" * 90}), frame)
    return render("report.html", report=compose(result, with_charts=False), name="")


@pytest.mark.parametrize(
    ("scheme", "paper"), [(1, "rgb(255, 255, 255)"), (0, "rgb(18, 22, 28)")], ids=["light", "dark"]
)
def test_the_examples_in_a_browser_at_a_phones_width_and_a_laptops(write, folder, program, scheme, paper):
    pages = [path.read_text() for path in sorted((ROOT / "reports").glob("*.html"))]
    pages.append(page_of_long_names())
    assert not any(re.search(r"url\((?!#)|@import|https?://", page) for page in pages)
    write("probe.html", PROBE % json.dumps(pages).replace("</", "<\\/").replace("<!--", "<\\!--"))
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    words = [
        program("chromium"),
        "--headless",
        *quiet,
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={folder}/profile",
    ]
    words += [f"--blink-settings=preferredColorScheme={scheme}", "--dump-dom", (folder / "probe.html").as_uri()]
    dom = subprocess.run(words, capture_output=True, text=True, timeout=120).stdout
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
    assert len(found) == len(pages) > 5
    for page in found:
        assert (page["overflow"], page["clipped"], page["external"], page["paper"]) == (0, 0, 0, paper)
        assert page["top"] < 250 and re.search("[A-Za-z]{4}", page["word"])
        assert all(height > 80 and alt for height, alt in page["charts"])


def test_a_million_rows_and_a_thousand_findings_stay_under_2_mb():
    many_rows = howsure.analyze(spec_for("paired"), frame_of(normal(0, 500_000), normal(1, 500_000)))
    frame = frame_of(normal(0, 6000), normal(1, 6000)).assign(bench=lambda rows: rows.id // 5)
    many_findings = howsure.analyze(spec_for("unpaired", for_each="bench"), frame)
    assert len(many_findings.findings) == 1200
    assert max(len(result.to_html().encode()) for result in (many_rows, many_findings)) < 2_000_000
    assert "200 findings with the least bad news" in many_findings.to_markdown()


def test_a_suite_puts_the_worst_news_first_and_each_caveat_once():
    parts = [
        frame_of(np.append(normal(0, 8, sd=1), np.nan), normal(1, 8, mean, sd=1)).assign(bench=name)
        for name, mean in (("gain", 80), ("same", 100), ("loss", 110), ("disaster", 150))
    ]
    spec = spec_for("unpaired", for_each="bench", measure={"column": "x", "better": "lower"})
    table = howsure.analyze(spec, pd.concat(parts)).to_markdown().partition("## Each finding")[0]
    assert re.findall(r"^\| (\w+) \|.*[✓✗?] (\w+)", table, re.M) == [
        ("disaster", "worse"),
        ("loss", "worse"),
        ("same", "inconclusive"),
        ("gain", "better"),
    ]
    assert table.count("empty or NA") == 1


def test_digits():
    assert [numbers.level(level) for level in (0.975, 0.95, 0.999983333, 0.0001)] == [
        "97.5%",
        "95%",
        "99.998333%",
        "0.01%",
    ]
    assert [numbers.rounded(2e-7, 2), numbers.rounded(4.996, 1, [5]), numbers.rounded(-0.004, 1)] == [
        "2e-7",
        "4.996",
        "-0.004",
    ]
    assert numbers.p_value(0.04996, 0.05) == "p = 0.04996"


def test_a_significance_label_never_contradicts_the_verdict():
    spec = {"design": "single", "summary": {"n": 100, "mean": 2.2, "sd": 10}, "hypothesis": "different"}
    assert "(significant)" in howsure.analyze(spec).to_markdown()
    strict = howsure.analyze(spec | {"confidence": "99%"})
    assert (strict.verdict, strict.findings[0].significance, "significant" in strict.to_markdown()) == (
        "inconclusive",
        "significant",
        False,
    )


def test_plain_numbers_as_data():
    assert (
        howsure.analyze({"design": "unpaired", "seed": np.int64(1)}, {"a": [1, 2, 3], "b": np.array([3, 4, 8])})
        .findings[0]
        .effect.value
        == 3
    )


@pytest.mark.usefixtures("blank_charts")
def test_results_in_a_notebook():
    single = howsure.plan({"design": "single", "assume": {"mean": 20, "sd": 5}, "accuracy": "5%"})
    paired = howsure.analyze(spec_for("paired"), frame_of(normal(0, 6), normal(1, 6)))
    assert single.to_frame().dtypes.equals(paired.to_frame().dtypes)
    documented = re.findall(
        r"`(\w+)`", (ROOT / "docs/reports.md").read_text().partition("always has these columns")[2].partition("\n#")[0]
    )
    assert list(single.to_frame()) == documented
    assert (single.to_frame().plan_n[0], paired.to_frame().low[0]) == (99, paired.findings[0].effect.low)
    assert html.escape(paired.to_html()) in paired._repr_html_()


def test_money_has_its_sign_in_front_and_a_list_its_lines():
    figures = {"old": {"n": 50, "mean": 20, "sd": 1}, "new": {"n": 50, "mean": 15, "sd": 1}}
    spec = {"design": "unpaired", "summary": figures, "measure": {"unit": "$"}, "description": "Two\nthings:\n- a\n- b"}
    result = howsure.analyze(spec)
    assert "-$5.40 to -$4.60" in repr(result)
    assert "<p>Two things:</p>\n<p>- a</p>\n<p>- b</p>" in result.to_html()
