# `source` is the R code that gave the expected values; in it `d` is the case's data.csv. The data is simulated,
# or one of R's own data sets.

- name: blocks-and-an-aliased-term
  spec: |
    design: factorial
    measure: yield
    factors: [N, P, K]
    block_by: block
    data: data.csv
  files:
    data.csv: |
      block,N,P,K,yield
      1,0,1,1,49.5
      1,1,1,0,62.8
      1,0,0,0,46.8
      1,1,0,1,57
      2,1,0,0,59.8
      2,1,1,1,58.5
      2,0,0,1,55.5
      2,0,1,0,56
      3,0,1,0,62.8
      3,1,1,1,55.8
      3,1,0,0,69.5
      3,0,0,1,55
      4,1,0,0,62
      4,1,1,1,48.8
      4,0,0,1,45.5
      4,0,1,0,44.2
      5,1,1,0,52
      5,0,0,0,51.5
      5,1,0,1,49.8
      5,0,1,1,48.8
      6,1,0,1,57.2
      6,1,1,0,59
      6,0,1,1,53.2
      6,0,0,0,56
  source: d$block <- factor(d$block); a <- anova(lm(yield ~ block + N * P * K, d)); c(`models.0.terms.name=N.p_value` = a['N',
    5], `models.0.terms.name=N.share` = a['N', 2] / sum(a[, 2]), `models.0.terms.name=K.p_value` = a['K', 5], `models.0.terms.name=K.share`
    = a['K', 2] / sum(a[, 2]), `models.0.terms.name=N:P.p_value` = a['N:P', 5], `models.0.terms.name=N:P.share` = a['N:P',
    2] / sum(a[, 2]))
  expect:
    models.0.terms.name=N.p_value: 0.004371811826
    models.0.terms.name=N.share: 0.2159849682
    models.0.terms.name=K.p_value: 0.0287950535
    models.0.terms.name=K.share: 0.1086324382
    models.0.terms.name=N:P.p_value: 0.2631652829
    models.0.terms.name=N:P.share: 0.02428402169
    findings.*.name:
      lacks: N:P:K

- name: two-by-two-with-replicates
  spec: |
    design: factorial
    measure: mips
    factors: [cache, cores]
    multiplicity: none
    data: data.csv
  files:
    data.csv: |
      cache,cores,mips
      8,1,51.609
      8,1,54.504
      8,1,56.546
      8,4,80.175
      8,4,81.892
      8,4,79.547
      2,1,39.842
      2,1,39.86
      2,1,39.265
      2,4,61.403
      2,4,57.009
      2,4,61.9
  source: f <- lm(mips ~ I(sign(cache - 5) / 2) * I(sign(cores - 2) / 2), d); c(ci(confint(f)[2, ], 'findings.name=cache.effect'),
    `findings.name=cache:cores.effect.value` = coef(f)[[4]] / 2)
  expect:
    findings.name=cache.effect.low: 14.9218167
    findings.name=cache.effect.high: 20.0761833
    findings.name=cache:cores.effect.value: 2.935

- name: no-replicates-no-certainty
  spec: |
    design: factorial
    measure: mips
    factors: [a, b]
    data: data.csv
  files:
    data.csv: |
      a,b,mips
      0,0,12
      1,0,40
      0,1,21
      1,1,70
  source: a <- suppressWarnings(anova(lm(mips ~ a * b, d))); c(`models.0.terms.name=a.share` = a['a', 2] / sum(a[, 2]))
  expect:
    models.0.terms.name=a.share: 0.7513623115
    findings.*.verdict:
      lacks: supported
