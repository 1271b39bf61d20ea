"""`segment_by`, and the decision of a product experiment. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.oneway import anova_generic

import howsure
from helpers import LONG, refusal
from howsure.build.gate import gate
from howsure.models.heterogeneity import Estimate, p_of_one_value

SPEC = {"design": "unpaired", **LONG, "sampled": "users", "segment_by": "device"}


def users(effects, levels=(100, 100, 100), n=200):
    generator = np.random.default_rng(1)
    parts = [
        pd.DataFrame({"system": system, "device": device, "x": generator.normal(level + shift, 5, n)})
        for device, level, effect in zip(("phone", "web", "shop"), levels, effects, strict=True)
        for system, shift in (("old", 0), ("new", effect))
    ]
    return pd.concat(parts, ignore_index=True)


def test_the_test_is_welchs():
    means, variances, counts = np.array([1.0, 2.5, 1.7]), np.array([2.0, 5.0, 1.0]), np.array([12, 30, 9])
    estimates = list(map(Estimate, means, variances / counts, counts - 1))
    assert p_of_one_value(estimates) == pytest.approx(anova_generic(means, variances, counts).pvalue)


def test_segments_change_nothing_overall():
    frame = users((9, 9, -6))
    frame.loc[::7, "device"] = ""
    spec = SPEC | {"hypothesis": "greater"}
    result, plain = howsure.analyze(spec, frame), howsure.analyze(spec | {"segment_by": None}, frame)
    assert (result.findings[0], result.conclusion) == (plain.findings[0], plain.conclusion)
    assert [one.group for one in result.findings[1:]] == [{"device": name} for name in ("phone", "web", "shop")]
    assert result.findings[3].effect.high < 0
    assert result.findings[3].effect.confidence == pytest.approx(1 - 0.05 / 3)
    assert (result.verdict, gate(result, strict=True)[0]) == ("supported", 0)
    for text in (repr(result), result.to_markdown(), result.to_html(), result.to_json()):
        assert "The effect really differs by device" in text


@pytest.mark.parametrize(
    ("effects", "levels", "words"),
    [
        ((3, 3, 3), (100, 100, 100), "does not show that the effect differs"),
        ((5, 10, 20), (50, 100, 200), "could be the same percentage"),
        ((10, 10, 10), (50, 100, 200), "could be the same amount"),
    ],
)
def test_one_effect_does_not_differ(effects, levels, words):
    (test,) = howsure.analyze(SPEC, users(effects, levels)).models
    assert not test.differs
    assert words in test.conclusion


@pytest.mark.parametrize(
    ("keys", "n", "obstacle"),
    [({"sequential": True}, 30, "sequential"), ({"cluster_by": "id"}, 30, "overlapping"), ({}, 5, "too_few")],
)
def test_no_test_where_it_would_be_unsound(keys, n, obstacle):
    frame = users((0, 0, 20), n=n)
    frame["id"] = frame.system + (frame.index % n).astype(str)
    (test,) = howsure.analyze(SPEC | keys, frame).models
    assert (test.obstacle, test.p_value, test.differs) == (obstacle, None, None)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"rank": True, "baseline": None}, "no one effect"),
        ({"design": "single", "baseline": None, "compare_by": None}, "does not apply"),
        ({"segment_by": "system"}, "already gives"),
        ({"measure": None}, "needs a named measure"),
        ({"design": "paired", "pair_by": "id", "folds": 5}, "does not go with"),
        ({"segment_by": "id"}, "has over 100 values"),
        ({"segment_by": "blank"}, "has 0 values"),
    ],
)
def test_refusals(keys, words):
    frame = users((0, 0, 0), n=20).assign(id=range(120), blank="")
    assert words in refusal(SPEC | keys, frame)
