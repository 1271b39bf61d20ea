"""Each statistic against an independent source, and all of them in every design. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, refusal
from howsure.build.gate import gate
from howsure.statistics import STATISTICS

SYSTEMS = ("old", "new", "alt")
UNPAIRED = {"design": "unpaired", "compare_by": "system", "baseline": "old", "candidate": "new", "sampled": "items"}
PAIRED = UNPAIRED | {"design": "paired", "pair_by": "item"}
SINGLE = {"design": "single", "where": {"system": "old"}, "sampled": "items"}
RANKED = {"baseline": None, "candidate": None, "rank": True}


def rows(n=200, seed=0):
    random = np.random.default_rng(seed)
    luck, is_spam = random.normal(size=n), random.random(n) < 0.35
    shared = {"item": range(n), "doc": np.arange(n) // 4, "half": np.arange(n) // 4 % 2, "before": luck}
    parts = []
    for gain, system in enumerate(SYSTEMS):
        noise = 0.8 * luck + 0.6 * random.normal(size=n)
        score, trials = (1 + 0.5 * gain) * is_spam + noise, random.integers(1, 9, n)
        own = {"x": np.exp(3 + 0.4 * noise + 0.2 * gain), "score": score, "said": np.where(score > 0.7, "spam", "ham")}
        own |= {"tries": trials, "wins": random.binomial(trials, stats.norm.cdf(0.4 * luck + 0.2 * gain))}
        parts.append(pd.DataFrame({"system": system, "label": np.where(is_spam, "spam", "ham")} | shared | own))
    return pd.concat(parts, ignore_index=True)


ROWS = rows()
OLD, NEW = (ROWS[ROWS.system == name] for name in ("old", "new"))


def measure_for(statistic):
    keys = {"statistic": statistic.name, "better": statistic.better or "higher"}
    if "truth" in statistic.reads:
        keys |= {"column": "score", "truth": "label", "success": "spam"}
    if statistic.reads_outcomes:
        keys |= {"column": "said", "success": "spam"}
    return {"column": "x"} | keys


MEASURES = {one.name: measure_for(one) for one in STATISTICS} | {
    "per": {"column": "x", "per": "tries", "better": "higher"},
    "out_of": {"column": "wins", "out_of": "tries", "better": "higher"},
    "cap": {"column": "x", "cap": 40, "better": "higher"},
    "per, cap and covariate": {"column": "x", "per": "tries", "cap": 40, "covariate": "before", "better": "higher"},
    "out_of and covariate": {"column": "wins", "out_of": "tries", "covariate": "before", "better": "higher"},
}
MEASURES["f1 and covariate"] = MEASURES["f1"] | {"covariate": "before"}


def found(design, name, frame=ROWS, **keys):
    return howsure.analyze(design | {"measure": MEASURES[name]} | keys, frame).findings[0]


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("design", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
@pytest.mark.parametrize("keys", [{}, {"cluster_by": "doc"}], ids=["rows", "clusters"])
def test_it_has_an_interval_a_plan_and_segments(name, design, keys):
    spec = design | keys | {"measure": MEASURES[name], "accuracy": "1% relative", "segment_by": "half"}
    analysis = howsure.analyze(spec, ROWS)
    whole, *segments = analysis.findings
    assert whole.effect.low < whole.effect.value < whole.effect.high
    assert whole.plan.n > whole.count
    # A segment is what the same rows would give alone.
    alone = found(design, name, ROWS[ROWS.half == 0], **keys)
    assert segments[0].effect.value == approx(alone.effect.value)
    assert whole.conclusion.split(".")[0][:25] in " ".join(analysis.to_markdown().replace("\\", "").split())


@pytest.mark.parametrize("name", [name for name in MEASURES if name != "shift"])
@pytest.mark.parametrize("design", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_a_rankings_pairs_are_its_comparisons(name, design):
    ranked = howsure.analyze(design | RANKED | {"measure": MEASURES[name]}, ROWS)
    pair = found(design, name, confidence=1 - 0.05 / 3)
    assert bounds(ranked.findings[0].effect) == approx(bounds(pair.effect), rel=0.02)
    assert len(ranked.rankings[0].systems) == 3
    assert "alt" in ranked.to_markdown()


@pytest.mark.parametrize("name", MEASURES)
def test_the_order_of_the_rows_does_not_matter(name):
    shuffled = ROWS.sample(frac=1, random_state=0)
    keys = {"cluster_by": "doc"}
    assert bounds(found(PAIRED, name, shuffled, **keys).effect) == approx(bounds(found(PAIRED, name, **keys).effect))


def test_an_iqm_has_yuens_interval():
    yuen = stats.ttest_ind(NEW.x, OLD.x, equal_var=False, trim=0.25).confidence_interval()
    normal = ROWS.assign(x=np.log(ROWS.x))
    effect = found(UNPAIRED, "iqm").effect
    assert effect.value == approx(stats.trim_mean(NEW.x, 0.25) - stats.trim_mean(OLD.x, 0.25))
    assert bounds(effect) == approx(tuple(yuen), abs=0.05 * (yuen.high - yuen.low))
    yuen = stats.ttest_ind(np.log(NEW.x), np.log(OLD.x), equal_var=False, trim=0.25).confidence_interval()
    assert bounds(found(UNPAIRED, "iqm", normal).effect) == approx(tuple(yuen), abs=1e-3)


@pytest.mark.parametrize("design", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_a_geomeans_ratio_is_the_t_interval_of_the_logarithms(design):
    logarithms = np.log(NEW.x.to_numpy()), np.log(OLD.x.to_numpy())
    test = stats.ttest_rel(*logarithms) if design is PAIRED else stats.ttest_ind(*logarithms, equal_var=False)
    finding = found(design, "geomean")
    assert bounds(finding.relative) == approx(tuple(np.expm1(test.confidence_interval())))
    assert finding.p_value == approx(test.pvalue)
    assert finding.effect.value == approx(stats.gmean(NEW.x) - stats.gmean(OLD.x))


def test_an_sd_has_the_jackknifes_standard_error():
    values = OLD.score.to_numpy()
    without_each = [np.log(np.delete(values, at).std(ddof=1)) for at in range(len(values))]
    jackknife = np.sqrt((len(values) - 1) * np.var(without_each))
    effect = howsure.analyze(SINGLE | {"measure": {"column": "score", "statistic": "sd"}}, ROWS).findings[0].effect
    assert effect.value == approx(values.std(ddof=1))
    assert effect.inputs["se"] == approx(jackknife * effect.value)


def placements(frame):
    """DeLong, DeLong and Clarke-Pearson's structural components, from every pair of a positive and a negative."""
    scores = frame.score.round(1).to_numpy()
    wins = np.sign(scores[frame.label == "spam", None] - scores[frame.label == "ham"]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def delong(positives, negatives):
    se = np.sqrt(positives.var(ddof=1) / len(positives) + negatives.var(ddof=1) / len(negatives))
    return stats.norm.interval(0.95, positives.mean(), se)


def test_an_auc_with_ties_is_close_to_delongs_interval():
    frame = rows(2000)
    old, new = (placements(frame[frame.system == name]) for name in ("old", "new"))
    frame["score"] = frame.score.round(1)
    finding = found(PAIRED, "auc", frame)
    assert finding.systems[0].value == approx(old[0].mean())
    assert bounds(finding.systems[0]) == approx(delong(*old), abs=0.0015)
    assert bounds(finding.effect) == approx(delong(new[0] - old[0], new[1] - old[1]), abs=0.0015)


@pytest.mark.parametrize(("name", "among", "counted"), [("precision", "said", "label"), ("recall", "label", "said")])
def test_precision_and_recall_are_close_to_the_exact_binomial_interval(name, among, counted):
    hits = OLD[OLD[among] == "spam"][counted] == "spam"
    exact = stats.binomtest(hits.sum(), len(hits))
    effect = found(SINGLE, name).effect
    assert effect.value == approx(exact.statistic)
    # The jackknife counts about one trial fewer.
    assert bounds(effect) == approx(tuple(exact.proportion_ci()), abs=0.003)


def test_a_perfect_recall_is_still_uncertain():
    frame = ROWS.assign(said=ROWS.label)
    positives = int((OLD.label == "spam").sum())
    assert bounds(found(SINGLE, "recall", frame).effect) == approx(
        tuple(stats.binomtest(positives, positives).proportion_ci())
    )
    # Tango's (1998) interval where no pair disagrees.
    reach = stats.chi2.ppf(0.95, 1) / (positives + stats.chi2.ppf(0.95, 1))
    assert bounds(found(PAIRED, "recall", frame).effect) == approx((-reach, reach))


def test_a_column_for_each_model_shares_one_column_of_labels():
    wide = pd.DataFrame({"label": OLD.label.to_numpy(), "old": OLD.said.to_numpy(), "new": NEW.said.to_numpy()})
    measure = {"statistic": "f1", "truth": "label", "success": "spam"}
    finding = howsure.analyze({"design": "paired", "baseline": "old", "measure": measure}, wide).findings[0]
    assert bounds(finding.effect) == approx(bounds(found(PAIRED, "f1").effect))


def test_rows_sorted_by_label_are_not_taken_for_drift():
    keys = {"design": "single", "where": {"system": "old"}}
    assert bounds(found(keys, "precision", ROWS.sort_values("label")).effect) == approx(
        bounds(found(keys, "precision").effect)
    )


def test_a_covariate_in_pairs_agrees_with_statsmodels():
    frame = ROWS.assign(heat=ROWS.score + np.random.default_rng(2).normal(size=len(ROWS)))
    steps = (
        frame[frame.system == "new"][["x", "heat"]].to_numpy() - frame[frame.system == "old"][["x", "heat"]].to_numpy()
    )
    fit = smf.ols("x ~ heat", pd.DataFrame(steps, columns=["x", "heat"])).fit()
    spec = PAIRED | {"measure": {"column": "x", "covariate": "heat"}, "method": "t"}
    effect = howsure.analyze(spec, frame).findings[0].effect
    assert (effect.value, effect.inputs["se"]) == approx((fit.params.Intercept, fit.bse.Intercept))


def test_a_model_that_predicts_no_positive_does_not_pass_a_gate():
    frame = ROWS.assign(said=ROWS.said.where(ROWS.system != "new", "ham"))
    analysis = howsure.analyze(
        PAIRED | {"measure": MEASURES["precision"], "hypothesis": {"no_worse_than": "2pp"}}, frame
    )
    assert codes(analysis.findings[0]) == ["not_defined"]
    assert "no row is predicted positive" in analysis.findings[0].conclusion
    assert gate(analysis, strict=False)[0] == 3
    assert "no row is predicted positive" in analysis.to_html()


def test_a_larger_sd_is_worse_and_not_slower():
    frame = ROWS.rename(columns={"x": "time_ms"})
    spec = UNPAIRED | {"candidate": "alt", "measure": {"column": "time_ms", "statistic": "sd"}, "hypothesis": "better"}
    finding = howsure.analyze(spec, frame).findings[0]
    assert finding.verdict == "refuted"
    assert "standard deviation of time is" in finding.conclusion
    assert "slower" not in finding.conclusion


@pytest.mark.parametrize(
    ("measure", "keys", "words"),
    [
        (MEASURES["recall"] | {"success": "junk"}, {}, "no row is truly positive"),
        (MEASURES["f1"] | {"truth": None}, {}, "needs the true labels"),
        (MEASURES["f1"] | {"success": None}, {}, "`success`"),
        (MEASURES["f1"] | {"better": "lower"}, {}, "a higher f1 is better"),
        ({"column": "said", "truth": "label"}, {}, "`truth` needs a classifier's statistic"),
        ({"column": "score", "statistic": "geomean"}, {}, "needs values above zero"),
        (MEASURES["iqm"], {"method": "bootstrap"}, "does not apply to the iqm"),
        (MEASURES["iqm"], {"assume": {"old": {"sd": 1}, "new": {"sd": 1}}}, "plan from a pilot"),
    ],
)
def test_refusals(measure, keys, words):
    assert words in refusal(UNPAIRED | {"measure": measure} | keys, ROWS)


@pytest.mark.parametrize(
    ("name", "columns", "flags"),
    [
        ("f1", ["item", "system", "label", "said", "score"], ["--baseline", "old"]),
        ("auc", ["item", "system", "label", "said", "score"], ["--baseline", "old"]),
        ("f1", "said", []),
        ("auc", "score", ["--baseline", "old"]),
    ],
)
def test_compare_finds_the_predictions(cli, write, name, columns, flags):
    both = pd.concat([OLD, NEW])
    if isinstance(columns, str):
        table = both.pivot(index=["item", "label"], columns="system", values=columns).reset_index()
    else:
        table = both[columns]
    path = write("mail.csv", table.to_csv(index=False))
    done = cli("compare", path, "--statistic", name, "--truth", "label", "--success", "spam", "--json", *flags)
    (finding,) = done.json["findings"]
    assert (finding["effect"]["low"], finding["effect"]["high"]) == approx(bounds(found(PAIRED, name).effect))


def test_a_column_of_right_and_wrong_is_no_model(cli, write):
    truth, said = (OLD.label == "spam") * 1, (OLD.said == "spam") * 1
    table = pd.DataFrame({"y_true": truth, "y_pred": said, "correct": (truth == said) * 1})
    done = cli("compare", write("p.csv", table.to_csv(index=False)), "--statistic", "f1", "--truth", "y_true", "--json")
    (finding,) = done.json["findings"]
    assert finding["effect"]["value"] == approx(found(SINGLE, "f1").effect.value)


def gated(measure, frame, margin="2pp", **keys):
    analysis = howsure.analyze(PAIRED | {"measure": measure, "hypothesis": {"no_worse_than": margin}} | keys, frame)
    return analysis.findings[0], gate(analysis, strict=False)[0]


@pytest.mark.parametrize("name", ["f1", "per", "out_of"])
def test_repeating_some_keys_for_one_system_changes_nothing(name):
    easy = NEW[NEW.said == NEW.label]
    repeated = pd.concat([ROWS, easy, easy, easy])
    once, again = (found(PAIRED, name, frame, cluster_by="item") for frame in (ROWS, repeated))
    assert again.effect.value == approx(once.effect.value)


@pytest.mark.parametrize(
    "said",
    [
        (ROWS.said == "spam") * 1,
        ROWS.said.where(ROWS.system != "old", "x"),
        ROWS.said.mask((ROWS.said == "spam") & (ROWS.item < 20), "spam."),
    ],
    ids=["all", "one system", "a stray full stop"],
)
def test_predictions_in_other_labels_are_refused(said):
    assert "must use the same labels" in refusal(PAIRED | {"measure": MEASURES["f1"]}, ROWS.assign(said=said))


def test_a_few_stray_predictions_are_remarked_on():
    frame = ROWS.assign(said=ROWS.said.mask(ROWS.item < 3, "unsure"))
    assert "6 predictions are no true label" in " ".join(
        howsure.analyze(PAIRED | {"measure": MEASURES["f1"]}, frame).implied
    )


@pytest.mark.parametrize("keys", [{}, {"cluster_by": "item"}])
def test_pairs_with_different_true_labels_are_refused(keys):
    frame = ROWS.assign(label=ROWS.label.where(ROWS.system != "new", ROWS.said))
    wrong = int((NEW.said != NEW.label).sum())
    assert f"other true labels for {wrong} of" in refusal(PAIRED | {"measure": MEASURES["f1"]} | keys, frame)


def test_a_group_with_no_positive_row_has_no_f1():
    frame = ROWS.assign(label=ROWS.label.where(ROWS.half == 1, "ham"))
    finding, status = gated(MEASURES["f1"], frame, "90pp", for_each="half")
    assert (codes(finding), status) == (["not_defined"], 3)


def test_scores_that_run_backwards_pass_no_gate():
    finding, status = gated(MEASURES["auc"] | {"success": "ham"}, ROWS, baseline="alt", candidate="old")
    assert finding.effect.low > 0
    assert ("worse_than_chance" in codes(finding), finding.verdict, status) == (True, "inconclusive", 3)


def test_runs_that_collapse_just_beyond_the_cut_leave_an_iqm_open():
    steady = np.random.default_rng(0).normal(100, 2, (2, 10))
    steady[1, :2] = 20
    frame = pd.DataFrame({"system": np.repeat(["old", "new"], 10), "x": steady.ravel()})
    spec = UNPAIRED | {"measure": MEASURES["iqm"], "hypothesis": {"no_worse_than": "10%"}}
    assert howsure.analyze(spec, frame).verdict == "inconclusive"


def test_a_share_with_a_covariate_may_have_no_successes():
    frame = ROWS.assign(said=ROWS.said.where(ROWS.system != "old", "ham"))
    spec = UNPAIRED | {"measure": MEASURES["proportion"] | {"covariate": "before"}}
    effect = howsure.analyze(spec, frame).findings[0].effect
    assert 0 < effect.low < (NEW.said == "spam").mean() < effect.high


def test_a_few_rounded_values_do_not_fix_their_sd():
    spec = {"design": "single", "sampled": "items", "measure": {"column": "x", "statistic": "sd"}}
    effect = howsure.analyze(spec, pd.DataFrame({"x": [10, 11] * 6})).findings[0].effect
    # For normal values, the chi-square interval reaches from 0.71 to 1.70 times the sd.
    assert effect.low < 0.71 * effect.value < 1.5 * effect.value < effect.high
