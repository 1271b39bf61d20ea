"""Dependence that a plain check would miss."""

import numpy as np

from helpers import benchmark, codes, finding

simulation = benchmark("coverage")


def test_inputs_in_order_of_size_do_not_hide_dependence():
    sizes, wander = 100 + 10.0 * np.arange(200), simulation.autocorrelated(0.8)(np.random.default_rng(0), (1, 200))[0]
    assert "dependent" in codes(finding("paired", sizes, sizes + wander))


def test_a_wandering_baseline_widens_the_relative_change():
    def less_thirty(fresh, baseline):
        return baseline - 30 + np.random.default_rng(1).normal(0, 1, baseline.shape)

    scenario = simulation.Scenario(
        "", simulation.autocorrelated(0.8), 200, -0.3, "paired", is_relative=True, candidate=less_thirty
    )
    assert simulation.coverage(scenario, 300)["covers"] >= 0.9
