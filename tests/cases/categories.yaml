- name: is-the-die-fair
  spec: |
    design: categories
    measure: face
    count: times
    expected: equal
    data: data.csv
  files:
    data.csv: |
      face,times
      1,92
      2,97
      3,104
      4,88
      5,86
      6,133
  source: t <- chisq.test(d$times); c(models.0.statistic = t$statistic[[1]], models.0.p_value = t$p.value, `findings.name=6.systems.0.value`
    = d$times[6] / sum(d$times))
  expect:
    models.0.statistic: 15.18
    models.0.p_value: 0.009620287299
    findings.5.systems.0.value: 0.2216666667
    verdict: supported

- name: shares-as-fractions
  spec: |
    design: categories
    measure: shape
    expected: {round: 3/4, wrinkled: 1/4}
    data: data.csv
  files:
    data.csv: |
      shape
      round
      round
      round
      round
      wrinkled
      round
      wrinkled
      wrinkled
      round
      round
      round
      wrinkled
      wrinkled
      wrinkled
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      wrinkled
      wrinkled
      round
      round
      round
      round
      round
      wrinkled
      wrinkled
      wrinkled
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      wrinkled
      round
      round
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      wrinkled
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      wrinkled
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      wrinkled
      round
      wrinkled
      wrinkled
      round
      round
      round
      round
      round
      wrinkled
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      round
      wrinkled
      round
      wrinkled
      round
      wrinkled
      round
      wrinkled
      round
      round
      round
      round
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      round
      wrinkled
      round
      round
      round
      round
      round
      round
      wrinkled
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      wrinkled
      round
      round
      round
      round
      round
      round
      wrinkled
      wrinkled
      round
      round
      round
      round
      round
      wrinkled
      round
      wrinkled
      round
      round
      wrinkled
      round
      round
      wrinkled
      round
      round
      round
      wrinkled
      round
      wrinkled
  source: c(models.0.statistic = chisq.test(table(d$shape), p = c(.75, .25))$statistic[[1]])
  expect:
    models.0.statistic: 2.16
