"""`derive`, and expressions in `where`. Expected values come from Python's own arithmetic and from pandas."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howsure
from helpers import codes, refusal

ROWS = [(7.5, 2, "ok"), (0.5, 4, "slow"), (12.0, 3, "ok"), (3.25, 8, "")]
TABLE = "t,n,note\n" + "".join(f"{t},{n},{note}\n" for t, n, note in ROWS)
FUNCTIONS = {"log": math.log, "exp": math.exp, "sqrt": math.sqrt}


def of(path, **keys):
    return howsure.analyze(
        {"design": "single", "measure": {"column": "x", "statistic": "mean"}, **keys}, path
    ).findings[0]


@pytest.mark.parametrize(
    "formula",
    [
        "t / (n / 1000) - -1",
        "t // n + t % n + n ** 2",
        "abs(n - t) + min(t, n, 3) + max(t, n)",
        "log(t) + log(n, 2) + exp(1 / n) + sqrt(t) + round(t / n, 1)",
        "t if note == 'ok' else 600",
        "1 < n <= 4",
        "not (note in ['ok', 'slow'] and t > 1) or n == 3",
        "n not in (2, 3)",
        "t / (n - 2) if n != 2 else 0",
    ],
)
def test_a_formula_gives_what_python_does(write, formula):
    expected = [eval(formula, FUNCTIONS | {"t": t, "n": n, "note": note}) for t, n, note in ROWS]
    assert of(write("d.csv", TABLE), derive={"x": formula}).effect.value == pytest.approx(np.mean(expected))


def test_derived_columns_name_systems_and_rest_on_one_another(write):
    derive = {"size": "'large' if n > 3 else 'small'", "rate": "n / col('t')", "x": "2 * rate"}
    spec = {"design": "unpaired", "derive": derive, "compare_by": "size", "baseline": "small", "measure": "x"}
    (found,) = howsure.analyze(spec, write("d.csv", TABLE)).findings
    assert [one.value for one in found.systems] == pytest.approx([2 / 7.5 + 3 / 12, 4 / 0.5 + 8 / 3.25])


@pytest.mark.parametrize("where", ["n != 2", "n != 2 and x > -100", {"n": [3, 4, 8]}])
def test_a_filter_guards_a_formula(write, where):
    found = of(write("d.csv", TABLE), derive={"x": "t / (n - 2)"}, where=where)
    assert found.effect.value == pytest.approx(np.mean([0.5 / 2, 12, 3.25 / 6]))


def test_a_filter_does_not_hide_the_runs_that_have_no_value(write):
    found = of(write("d.csv", "x,id\n1.5,a\n,b\n2.5,c\n900,d\n"), where="x < 100")
    assert (found.effect.value, "missing" in codes(found)) == (2, True)


@pytest.mark.parametrize(
    "files",
    [
        ["t;n\n1,5;2\n2,5;4\n"],
        ["t,n\n1.5 s,2\n2500 ms,4\n"],
        ["t_s,n\n1.5,2\n", "n,t_ms\n4,2500\n"],
        ['{"t": 1.5, "n": 2}\n{"t": 2.5, "n": 4}\n'],
    ],
)
def test_numbers_are_read_as_a_measures_would_be(write, files):
    paths = [write(f"{at}.txt", text) for at, text in enumerate(files)]
    assert of(paths, derive={"x": "t * n"}).effect.value == pytest.approx((1.5 * 2 + 2.5 * 4) / 2)


def test_a_file_of_many_blocks_gives_what_pandas_does(folder):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"t": random.uniform(1, 2, 400_000), "n": random.integers(0, 9, 400_000)})
    frame.to_csv("d.csv", index=False)
    found = of("d.csv", derive={"x": "t / n"}, where="n > 0", check_dependence=False)
    assert found.effect.value == pytest.approx(frame.query("n > 0").eval("t / n").mean())


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"derive": {"x": "t / (n - 4)"}}, "line 3: 't / (n - 4)' divides by zero"),
        ({"derive": {"x": "sqrt(t - 1)"}}, "line 3: 'sqrt(t - 1)' is not a finite number"),
        ({"derive": {"x": "note * 2"}}, "line 2: 'ok' in column 'note'"),
        ({"derive": {"x": "t + 'n'"}}, "is text"),
        ({"derive": {"x": "noet"}}, "Did you mean 'note'?"),
        ({"derive": {"x": "y", "y": "x"}}, "has no column 'y'"),
        ({"derive": {"t": "2 * n", "x": "t"}}, "has a column 't' already"),
        ({"derive": {"x": "t", "rate": "n / t"}}, "nothing uses the derived column 'rate'"),
        ({"derive": {"x": "t +* 2"}}, "at character 4"),
        ({"derive": {"x": "t + open('d.csv')"}}, "'open', at character 5, is no function"),
        ({"derive": {"x": "9 ** 9 ** 9 ** 9"}}, "is not a finite number"),
        ({"derive": {"x": "-" * 4000 + "t"}}, "Use columns"),
        ({"derive": {"x": "t"}, "where": "n = 2"}, "write =="),
        ({"derive": {"x": "t"}, "where": "note == 'OK'"}, "is true of no row"),
    ],
)
def test_a_bad_expression_names_its_cause(write, keys, words):
    assert words in refusal({"design": "single", "measure": "x", **keys}, write("d.csv", TABLE))


LEAVES = [
    "t",
    "n",
    "note",
    "file",
    "x",
    "0",
    "-1.5",
    "1e99",
    "'ok'",
    "''",
    "True",
    "None",
    "[]",
    "col('n')",
    "b'a'",
    "1j",
]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ["+", "/", "%", "**", "<", "==", "and", "or", "in", "is", "@", ","]),
    *(
        "min({}, {})",
        "round({}, {})",
        "log({}, {})",
        "({} in [{}, 2])",
        "(not {} if n > 2 else {})",
        "{}[{}]",
        "{}.real{}",
    ),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(LEAVES), lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts), max_leaves=6
)


@given(st.one_of(EXPRESSIONS, st.text(max_size=20)), st.booleans())
def test_any_expression_gives_a_result_or_a_refusal(expression, is_a_filter):
    keys = {"derive": {"x": "t"}, "where": expression} if is_a_filter else {"derive": {"x": expression}}
    try:
        found = of(pd.DataFrame(ROWS, columns=["t", "n", "note"]), **keys)
    except howsure.HowsureError as error:
        assert str(error)
    else:
        assert math.isfinite(found.effect.value)


def test_a_gate_can_leave_out_a_benchmark_and_save_that(write, cli):
    def go(slow):
        return "".join(
            f"Benchmark{name} 100 {ns + at} ns/op\n"
            for name, ns in (("Parse", 900), ("Flaky", slow))
            for at in range(6)
        )

    gate = ["compare", write("old.txt", go(900)), write("new.txt", go(2700)), "--no-worse-than", "10%"]
    assert cli(*gate).status == 1
    done = cli(*gate, "--where", "benchmark != 'Flaky'", "--save", "s.yaml")
    assert (done.status, "only rows where benchmark != 'Flaky'" in done.out) == (0, True), done.out + done.err
    assert len(cli("analyze", "s.yaml", "--json").json["findings"]) == 1


def test_flags_derive_and_mix_both_kinds_of_filter(write, cli):
    flags = ["--derive", "x = t * n", "--measure", "x", "--where", "note=ok", "--where", "n >= 3"]
    assert cli("compare", write("d.csv", TABLE), "--json", *flags).json["findings"][0]["effect"]["value"] == 36


def test_a_changed_expression_departs_from_the_registration(write, cli, folder):
    write("d.csv", TABLE)
    spec = {"design": "single", "data": "../d.csv", "derive": {"x": "t * n"}, "where": "n > 1", "measure": "x"}
    assert cli("register", write("specs/s.yaml", spec)).status == 0
    write("specs/s.yaml", spec | {"derive": {"x": "t / n"}, "where": "n > 2"})
    said = " ".join(cli("analyze", "specs/s.yaml").out.split())
    assert "derive: registered x = t * n, now x = t / n" in said
    assert "where: registered n > 1, now n > 2" in said
