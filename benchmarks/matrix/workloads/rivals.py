"""The rivals' analyses. Each starts from a DataFrame `d`, and leaves its estimates in `effects`."""

from textwrap import indent

from matrix.workloads.workload import Rival


def with_scipy(load: str, analysis: str) -> Rival:
    return Rival("SciPy", "import glob, json, re, numpy as np, pandas as pd\nfrom scipy import stats", load, analysis)


def with_statsmodels(load: str, analysis: str) -> Rival:
    imports = "import numpy as np, pandas as pd, statsmodels.formula.api as smf"
    return Rival("statsmodels", imports, load, analysis)


def with_tea_tasting(metric: str) -> Rival:
    analysis = f"""
result = tt.Experiment(x=tt.{metric}, variant='system').analyze(d, control='old')
print(result)
effects = [result['x'].effect_size]
"""
    return Rival("tea-tasting", "import polars as pl, tea_tasting as tt", "d = pl.scan_csv('data.csv')", analysis)


def with_scikit_learn(metric: str, column: str) -> Rival:
    """The two estimates alone, with no interval."""
    analysis = f"""
scores = {{name: {metric}(rows.label, rows.{column}) for name, rows in d.groupby('system')}}
print(scores)
effects = [scores['new'] - scores['old']]
"""
    imports = f"import pandas as pd\nfrom sklearn.metrics import {metric}"
    return Rival("scikit-learn", imports, read_csv("system", "label", column), analysis)


def read_csv(*columns: str) -> str:
    return f"d = pd.read_csv('data.csv', usecols={list(columns)})"


def once(test: str) -> str:
    return f"effects = []\nold, new = d.x[d.system == 'old'], d.x[d.system == 'new']\n{test}"


def for_each(column: str, test: str) -> str:
    body = f"print(name)\nold, new = g.x[g.system == 'old'], g.x[g.system == 'new']\n{test}"
    return f"effects = []\nfor name, g in d.groupby('{column}'):\n{indent(body, '    ')}"


# These tests of `old` against `new` go inside `once` or `for_each`.
WELCH = """
print(stats.ttest_ind(new, old, equal_var=False))
effects.append(new.mean() - old.mean())
"""
CHI_SQUARE = """
counts = [[own.sum(), len(own) - own.sum()] for own in (old, new)]
print(stats.chi2_contingency(counts).pvalue)
effects.append(counts[1][0] / len(new) - counts[0][0] / len(old))
"""
RANK_SUM = """
print(stats.mannwhitneyu(new, old))
"""
MEDIANS = f"""{RANK_SUM}
effects.append(new.median() - old.median())
"""
#: As many resamples as howsure takes for that many groups.
BOOTSTRAP = """
resamples = min(max(4999, 1000 * groups), 199_999)
difference = lambda a, b, axis: a.mean(axis) - b.mean(axis)
found = stats.bootstrap((new, old), difference, n_resamples=resamples, method='percentile', batch=2**21 // len(new))
print(found.confidence_interval)
effects.append(new.mean() - old.mean())
"""


def percentile(share: float) -> str:
    return f"""
for own in (old, new):
    print(stats.quantile_test(own, p={share}).confidence_interval())
effects.append(new.quantile({share}) - old.quantile({share}))
"""


PAIRED = """
pairs = d[d.system == 'old'].merge(d[d.system == 'new'], on='id')
print(stats.ttest_rel(pairs.x_y, pairs.x_x))
effects = [pairs.x_y.mean() - pairs.x_x.mean()]
"""
#: Binary segmentation: cut where the t statistic is largest, if it is large enough, and search both halves.
CHANGE_POINTS = """
def changes(x, start=0):
    n = len(x)
    if n < 10:
        return []
    k = np.arange(3, n - 2)
    gaps = np.abs(np.cumsum(x - x.mean())[k - 1]) * np.sqrt(n / (k * (n - k)))
    cut = k[gaps.argmax()]
    if stats.ttest_ind(x[:cut], x[cut:]).pvalue > 0.05 / n / series.ngroups:
        return []
    return [*changes(x[:cut], start), start + cut, *changes(x[cut:], start + cut)]

series, effects = d.groupby('bench'), []
for name, g in series:
    x = g.x.to_numpy()
    cuts = changes(np.log(x))
    steps = np.diff([level.mean() for level in np.split(x, cuts)])
    print(name, g.commit.iloc[cuts].tolist(), steps)
    effects.extend(steps)
"""
