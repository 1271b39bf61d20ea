title: "Classroom: do the bags hold more than 500 g?"
description: An exercise with made-up figures. The filling machine's standard deviation is known.
design: single
measure: {name: weight, unit: g, sigma: 4}
summary: {n: 16, mean: 497.5}
hypothesis: {greater_than: 500 g}
