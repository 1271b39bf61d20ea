"""Each way of turning samples into an interval.

A **method** (`method.py`) is bound to its samples, and gives an `Estimator` for the effect and another for the relative
change. An estimator gives bounds at any error rate, and p-values that agree with them exactly. So an interval, a
p-value and a verdict can never contradict each other. A `Plannable` method can also say what it would give with another
number of units, which is all that the planner needs.

| For | Files |
|---|---|
| Means, and pseudo-values | `means.py`, on the pivots in `pivots.py`; `on_logs.py` for the same on logarithms |
| Proportions and other shares | `proportions.py`, `scores.py`, `binomial.py`; `shares.py` for an F1 or an AUC |
| Percentiles and the shift | `percentiles/`, `shift.py` |
| Resampling | `bootstrap.py` |
| Values that do not vary | `exact.py` |

`adjusted.py` and `between_runs.py` widen another method's interval. `questions/sampled/methods.py` chooses among all.
"""
