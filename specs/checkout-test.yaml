title: Should the redesigned checkout ship?
description: The data is simulated, by data/simulate_checkout.py.
design: unpaired
data: ../data/checkout.csv
compare_by: variant
baseline: current
sampled: users
measure:
  - {column: conversion, better: higher, hypothesis: better}
  - {column: load_ms, name: load time, unit: ms, better: lower, hypothesis: {no_worse_than: 3%}}
  - {column: complaint, better: lower, hypothesis: {no_worse_than: 0.5pp}}
allocation: equal
traffic: 1200/day
segment_by: device
