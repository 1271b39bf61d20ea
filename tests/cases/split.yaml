# `source` is the R code that gave the expected values. The figures are invented.

- name: a-broken-split-withholds-the-verdict
  spec: |
    design: unpaired
    hypothesis: greater
    summary: {A: {n: 10000, successes: 1000}, B: {n: 9000, successes: 1150}}
    allocation: {A: 50%, B: 50%}
  expect:
    verdict: inconclusive
    findings.0.caveats.*.code:
      has: sample_ratio

- name: and-fails-the-gate
  command: check
  spec: |
    design: unpaired
    hypothesis: greater
    summary: {A: {n: 10000, successes: 1000}, B: {n: 9000, successes: 1150}}
    allocation: {A: 50%, B: 50%}
  exit: 3

- name: a-planned-uneven-split-is-fine
  spec: |
    design: unpaired
    hypothesis: greater
    summary: {A: {n: 18030, successes: 1800}, B: {n: 1970, successes: 300}}
    allocation: {A: 90%, B: 10%}
  expect:
    verdict: supported
    findings.0.caveats.*.code:
      lacks: sample_ratio

- name: how-many-days
  command: plan --json
  spec: |
    design: unpaired
    assume: {A: {proportion: 0.1}, B: {proportion: 0.1}}
    power: {effect: 1pp, target: 80%}
    traffic: 2000/day
  source: c(findings.0.plan.days = ceiling(2 * power.prop.test(p1 = 0.1, p2 = 0.1 + .01, power = .8)$n / 2000))
  expect:
    findings.0.plan.days: 15.0
  tolerance: 0.04
