"""Each statistic and each question, from a clean CSV."""

from collections.abc import Callable, Mapping
from functools import partial

import pyarrow as pa
from numpy.random import Generator

from matrix.inputs import tables
from matrix.workloads import rivals
from matrix.workloads.formats import TWO_SYSTEMS
from matrix.workloads.rivals import for_each, once, read_csv, with_scipy, with_statsmodels, with_tea_tasting
from matrix.workloads.workload import Rival, Target, Workload, table_in

_TWO_COLUMNS, _GROUPED = read_csv("system", "x"), read_csv("bench", "system", "x")
_CLUSTER_MEANS = "d = d.groupby(['system', 'user'], as_index=False).x.mean()\n"
_DERIVED = "d = d[d.load > 100]\nd = d.assign(x=d.load / d.x)\n"
_PAR_2 = "d['x'] = d.x.where(d.x < 140, 280)\nprint((d.x < 140).groupby(d.system).sum())\n"
_SEGMENTS = f"{once(rivals.WELCH)}\noverall = effects\n{for_each('region', rivals.WELCH)}\neffects += overall"
_ESTIMATE = "print(stats.ttest_1samp(d.x, 0).confidence_interval())\neffects = [d.x.mean()]"
_RANKING = """
from itertools import combinations
scores = d.pivot(index='id', columns='system', values='x')
means, pairs = scores.mean().sort_values(), list(combinations(scores, 2))
print(means, stats.friedmanchisquare(*scores.to_numpy().T))
for a, b in pairs:
    print(a, b, stats.ttest_rel(scores[a], scores[b]).confidence_interval(1 - 0.05 / len(pairs)))
effects = [means[a] - means[b] for a, b in pairs]
"""
#: With levels of -1 and 1, a coefficient is half an effect.
_FACTORIAL = """
from statsmodels.stats.anova import anova_lm
coded = d.assign(**{name: np.where(d[name] == 'level-1', 1, -1) for name in 'abcd'})
fit = smf.ols('x ~ a * b * c * d', coded).fit()
print(anova_lm(fit, typ=2), fit.conf_int())
effects = list(2 * fit.params.iloc[1:])
"""
_REGRESSION = """
fit = smf.ols('np.log(x) ~ np.log(n)', d).fit(cov_type='HC3')
print(fit.params, fit.conf_int())
effects = [fit.params.iloc[1]]
"""
_CATEGORIES = """
counts = d.face.value_counts()
print(stats.chisquare(counts))
for face, count in counts.items():
    print(face, stats.binomtest(count, len(d)).proportion_ci(1 - 0.05 / len(counts)))
effects = list(counts / len(d))
"""


def _on_csv(
    name: str,
    size: str,
    simulate: Callable[[int, Generator], pa.Table],
    spec: Mapping[str, object],
    rival: Rival,
    **options,
) -> Workload:
    """`size` is a number and what it counts, as in "1,000 rows"."""
    number, _, counts = size.partition(" ")
    write, spec = table_in("data.csv", simulate), {"data": "data.csv", **spec}
    frame = "d = pd.read_csv('data.csv')"
    return Workload(name, int(number.replace(",", "")), counts, write, spec, rival, load_frame=frame, **options)


def _measuring(**keys: str) -> dict[str, object]:
    return TWO_SYSTEMS | {"measure": {"column": "x", **keys}}


def _outcomes(rows: int, random: Generator) -> pa.Table:
    return tables.as_outcomes(tables.runs(rows, random), random)


def _suite_of_outcomes(groups: int, random: Generator) -> pa.Table:
    return tables.as_outcomes(tables.suite(groups, random, rows_each=200), random)


def _plain(test: str) -> Rival:
    return with_scipy(_TWO_COLUMNS, once(test))


def _looped(test: str) -> Rival:
    return with_scipy(_GROUPED, f"groups = d.bench.nunique()\n{for_each('bench', test)}")


_EACH, _BOOTSTRAP = {"for_each": "bench"}, {"method": "bootstrap"}
_PAIRED = TWO_SYSTEMS | {"design": "paired", "pair_by": "id"}
_RANKED = {"design": "paired", "measure": {"column": "x", "better": "lower"}, "compare_by": "system"}
_RANKED |= {"pair_by": "id", "rank": True}
_RANKER = with_scipy(read_csv("id", "system", "x"), _RANKING)
_SUITE_OF_40 = partial(tables.suite, rows_each=40)

# A row to a workload reads better than a line to an argument.
# fmt: off
STATISTICS = [
    _on_csv("mean", "200,000 rows", tables.runs, TWO_SYSTEMS, _plain(rivals.WELCH)),
    _on_csv("proportion", "200,000 rows", _outcomes, TWO_SYSTEMS, _plain(rivals.CHI_SQUARE)),
    _on_csv("median", "100,000 rows", tables.runs, _measuring(statistic="median"), _plain(rivals.percentile(0.5))),
    # There are several ways to interpolate a percentile.
    _on_csv("p99", "100,000 rows", tables.runs, _measuring(statistic="p99"), _plain(rivals.percentile(0.99)),
            tolerance=0.05),
    _on_csv("shift", "50,000 rows", tables.runs, _measuring(statistic="shift"), _plain(rivals.RANK_SUM),
            target=Target(1.5), tolerance=None),
    _on_csv("bootstrap", "2,000 rows", tables.runs, TWO_SYSTEMS | _BOOTSTRAP,
            _plain(f"groups = 1\n{rivals.BOOTSTRAP}")),
    _on_csv("paired", "200,000 shuffled pairs", tables.shuffled_pairs, _PAIRED,
            with_scipy(read_csv("id", "system", "x"), rivals.PAIRED)),
    _on_csv("clustered", "200,000 rows, 10 a cluster", tables.clusters, TWO_SYSTEMS | {"cluster_by": "user"},
            with_scipy(read_csv("user", "system", "x"), _CLUSTER_MEANS + once(rivals.WELCH))),
    _on_csv("derived", "1,000,000 rows", tables.runs,
            TWO_SYSTEMS | {"derive": {"rate": "load / x"}, "where": "load > 100", "measure": "rate"},
            with_scipy(read_csv("load", "system", "x"), _DERIVED + once(rivals.WELCH))),
    _on_csv("timeouts", "100,000 shuffled pairs", tables.shuffled_pairs,
            _PAIRED | {"measure": {"column": "x", "timeout": 140}},
            with_scipy(read_csv("id", "system", "x"), _PAR_2 + rivals.PAIRED)),
    _on_csv("ratio", "300,000 rows", tables.users, _measuring(per="orders"),
            with_tea_tasting("RatioOfMeans('x', 'orders')")),
    # The slope on the covariate can be pooled in several ways.
    _on_csv("covariate", "300,000 rows", tables.users, _measuring(covariate="earlier"),
            with_tea_tasting("Mean('x', 'earlier')"), tolerance=1e-3),
    _on_csv("f1", "1,000,000 rows", tables.classified, _measuring(statistic="f1", truth="label"),
            rivals.with_scikit_learn("f1_score", "x")),
    _on_csv("auc", "100,000 rows", tables.classified, _measuring(column="score", statistic="auc", truth="label"),
            rivals.with_scikit_learn("roc_auc_score", "score")),
    _on_csv("segments", "200,000 rows", tables.users, TWO_SYSTEMS | {"segment_by": "region"},
            with_scipy(read_csv("region", "system", "x"), _SEGMENTS)),
    _on_csv("suite", "200 groups of 20 rows", tables.suite, TWO_SYSTEMS | _EACH, _looped(rivals.WELCH)),
    _on_csv("medians", "100 groups of 40 rows", _SUITE_OF_40, _measuring(statistic="median") | _EACH,
            _looped(rivals.MEDIANS)),
    _on_csv("proportions", "100 groups of 200 rows", _suite_of_outcomes, TWO_SYSTEMS | _EACH,
            _looped(rivals.CHI_SQUARE)),
    # Ten times the groups take five times the resamples each, so the work grows fifty times.
    _on_csv("bootstraps", "40 groups of 40 rows", _SUITE_OF_40, TWO_SYSTEMS | _EACH | _BOOTSTRAP,
            _looped(rivals.BOOTSTRAP), target=Target(megabytes=400, growth=60)),
]

QUESTIONS = [
    _on_csv("estimate", "200,000 rows", tables.runs, {"design": "single", "measure": "x"},
            with_scipy(read_csv("x"), _ESTIMATE)),
    _on_csv("ranking", "10,000 questions, 5 systems", partial(tables.contest, 5), _RANKED, _RANKER),
    _on_csv("ranking-50", "500 questions, 50 systems", partial(tables.contest, 50), _RANKED, _RANKER),
    _on_csv("factorial", "16,000 rows", tables.factors,
            {"design": "factorial", "measure": "x", "factors": list("abcd")},
            with_statsmodels(read_csv(*"abcdx"), _FACTORIAL)),
    _on_csv("regression", "100,000 rows", tables.scaling,
            {"design": "regression", "measure": "x", "against": "n", "fit": "power"},
            with_statsmodels(read_csv("n", "x"), _REGRESSION)),
    _on_csv("categories", "500,000 rows", tables.throws,
            {"design": "categories", "measure": "face", "expected": "equal"},
            with_scipy(read_csv("face"), _CATEGORIES)),
    _on_csv("history", f"100 series of {tables.COMMITS} commits", tables.history,
            {"design": "history", "measure": "x", "compare_by": "commit"} | _EACH,
            with_scipy(read_csv("commit", "bench", "x"), rivals.CHANGE_POINTS), tolerance=None),
]
# fmt: on
