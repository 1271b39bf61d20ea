"""The working that a method shows must really give its result. The data is simulated."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from helpers import bounds, finding, normal
from howsure.numerics.joint import Joint, Spread

OLD, NEW = normal(0, 40), np.random.default_rng(1).lognormal(4, 1, 40)


def evaluated(step):
    text = step.formula.format_map({name: f"({value!r})" for name, value in step.numbers.items()})
    text = re.sub(r"√(\([^()]*\))", r"sqrt\1", text).replace("√", "sqrt").replace("²", "**2")
    text = text.replace("×", "*").replace("−", "-").replace(" to ", ", ")
    return eval(f"{text.replace('±', '-')}, {text.replace('±', '+')}" if "±" in text else text, {"sqrt": np.sqrt})


@pytest.mark.parametrize("design", ["single", "paired", "unpaired"])
@pytest.mark.parametrize("keys", [{}, {"sequential": True}, {"method": "textbook"}, {"hypothesis": "less"}])
def test_the_working_of_a_mean_adds_up(design, keys):
    found = finding(design, *([NEW] if design == "single" else [OLD, NEW]), **keys)
    steps = found.evidence.working()
    assert steps[-1].result == approx(bounds(found.effect))
    for step in steps:
        assert not step.formula or evaluated(step) == approx(step.result), step


def test_the_critical_value_is_scipys():
    (critical,) = [step for step in finding("single", OLD).evidence.working() if step.symbol == "t"]
    assert critical.result == approx(stats.t.ppf(0.975, 39))


@pytest.mark.parametrize("design", ["single", "paired", "unpaired"])
@pytest.mark.parametrize(
    ("statistic", "method"), [("proportion", None), ("p75", None), ("shift", None), ("mean", "bootstrap")]
)
def test_every_working_ends_with_the_interval(design, statistic, method):
    systems = [(values > 90) * 1 if statistic == "proportion" else values for values in (OLD, NEW)]
    found = finding(design, *(systems[:1] if design == "single" else systems), statistic=statistic, method=method)
    steps = found.evidence.working()
    assert steps[-1].result == approx(bounds(found.effect))
    assert all("{" not in step.formula.format_map(step.numbers) for step in steps)


def test_a_contrast_has_numpys_variance():
    spreads = [Spread(40, values.mean(), values.var(ddof=1)) for values in (OLD, NEW)]
    joint, weights = Joint.of_two(*spreads, np.corrcoef(OLD, NEW)[0, 1]), (2, -3)
    combined = 2 * OLD - 3 * NEW
    assert (joint.mean(weights), joint.variances(weights, weights)[0]) == approx(
        (combined.mean(), stats.sem(combined) ** 2)
    )
