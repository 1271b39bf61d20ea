"""Expected values come from statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from howsure.models.linear.least_squares import LeastSquares

RANDOM = np.random.default_rng(1)
DESIGN = np.column_stack([np.ones(40), RANDOM.normal(size=(40, 2))])
VALUES = DESIGN @ [1, 2, 3] + RANDOM.normal(size=40) * np.exp(DESIGN[:, 1])


@pytest.mark.parametrize("weights", [None, RANDOM.uniform(1, 5, 40)])
def test_the_fit_and_its_covariances(weights):
    fit, expected = (
        LeastSquares(DESIGN, VALUES, weights),
        sm.WLS(VALUES, DESIGN, 1 if weights is None else weights).fit(),
    )
    assert fit.coefficients == pytest.approx(expected.params)
    assert fit.classical_covariance() == pytest.approx(expected.cov_params())
    assert fit.hc3_covariance() == pytest.approx(expected.cov_HC3)


def test_the_cluster_covariance_is_that_of_leaving_each_cluster_out():
    clusters, whole = np.arange(40) % 7, sm.OLS(VALUES, DESIGN).fit().params
    moves = np.array([whole - sm.OLS(VALUES[clusters != c], DESIGN[clusters != c]).fit().params for c in range(7)])
    assert LeastSquares(DESIGN, VALUES).cluster_covariance(clusters) == pytest.approx(moves.T @ moves)


def test_a_unit_that_decides_a_coefficient_alone_leaves_no_robust_covariance():
    fit = LeastSquares(np.column_stack([np.ones(4), [0, 0, 0, 1]]), np.array([1.0, 2, 3, 9]))
    assert fit.hc3_covariance() is None
    assert fit.cluster_covariance(np.array([0, 0, 1, 1])) is None
    assert LeastSquares(np.eye(2), np.ones(2)).classical_covariance() is None
