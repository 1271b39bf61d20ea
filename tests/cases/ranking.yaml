- name: which-is-fastest
  spec: |
    design: unpaired
    measure: {column: ms, better: lower}
    compare_by: system
    rank: true
    data: data.csv
  files:
    data.csv: |
      system,ms
      gcc,98.5
      gcc,100
      gcc,101.5
      gcc,99.6
      gcc,100.1
      gcc,100.9
      gcc,100.4
      gcc,99
      clang,100.3
      clang,98.7
      clang,99.2
      clang,101.7
      clang,100.2
      clang,99.8
      clang,101.1
      clang,100.6
      icx,112.4
      icx,112.9
      icx,111.6
      icx,111
      icx,110.5
      icx,112
      icx,112.1
      icx,113.5
      tcc,188.5
      tcc,189
      tcc,190
      tcc,190.1
      tcc,189.6
      tcc,191.5
      tcc,190.4
      tcc,190.9
  expect:
    rankings.0.best:
    - gcc
    - clang
    rankings.0.systems.*.rank_low:
    - 1
    - 1
    - 3
    - 4
    rankings.0.systems.*.rank_high:
    - 2
    - 2
    - 3
    - 4
    findings.#: 6

- name: and-without-a-spec
  command: compare --json data.csv --rank --better lower
  files:
    data.csv: |
      system,ms
      gcc,98.5
      gcc,100
      gcc,101.5
      gcc,99.6
      gcc,100.1
      gcc,100.9
      gcc,100.4
      gcc,99
      clang,100.3
      clang,98.7
      clang,99.2
      clang,101.7
      clang,100.2
      clang,99.8
      clang,101.1
      clang,100.6
      icx,112.4
      icx,112.9
      icx,111.6
      icx,111
      icx,110.5
      icx,112
      icx,112.1
      icx,113.5
      tcc,188.5
      tcc,189
      tcc,190
      tcc,190.1
      tcc,189.6
      tcc,191.5
      tcc,190.4
      tcc,190.9
  expect:
    rankings.0.best:
    - gcc
    - clang
    rankings.0.systems.*.rank_low:
    - 1
    - 1
    - 3
    - 4
    rankings.0.systems.*.rank_high:
    - 2
    - 2
    - 3
    - 4
    findings.#: 6

- name: one-way-analysis-of-variance
  spec: |
    design: unpaired
    measure: {column: weight, better: higher}
    compare_by: group
    rank: true
    data: data.csv
  files:
    data.csv: |
      weight,group
      4.17,ctrl
      5.58,ctrl
      5.18,ctrl
      6.11,ctrl
      4.5,ctrl
      4.61,ctrl
      5.17,ctrl
      4.53,ctrl
      5.33,ctrl
      5.14,ctrl
      4.81,trt1
      4.17,trt1
      4.41,trt1
      3.59,trt1
      5.87,trt1
      3.83,trt1
      6.03,trt1
      4.89,trt1
      4.32,trt1
      4.69,trt1
      6.31,trt2
      5.12,trt2
      5.54,trt2
      5.5,trt2
      5.37,trt2
      5.29,trt2
      4.92,trt2
      6.15,trt2
      5.8,trt2
      5.26,trt2
  source: c(models.0.p_value = oneway.test(weight ~ group, d)$p.value)
  expect:
    models.0.p_value: 0.01739282149

- name: many-models-on-many-tasks
  spec: |
    design: paired
    measure: {column: score, better: higher}
    compare_by: model
    pair_by: task
    rank: true
    data: data.csv
  files:
    data.csv: |
      task,model,score
      t0,m0,78.25
      t0,m1,73.92
      t0,m2,83.895
      t0,m3,81.74
      t1,m0,86.784
      t1,m1,88.135
      t1,m2,88.487
      t1,m3,85.483
      t2,m0,75.623
      t2,m1,75.613
      t2,m2,80.073
      t2,m3,76.501
      t3,m0,69.761
      t3,m1,69.624
      t3,m2,74.392
      t3,m3,76.351
      t4,m0,85.035
      t4,m1,86.655
      t4,m2,89.479
      t4,m3,86.639
      t5,m0,56.238
      t5,m1,53.528
      t5,m2,61.568
      t5,m3,55.666
      t6,m0,74.72
      t6,m1,70.392
      t6,m2,78.591
      t6,m3,75.379
      t7,m0,64.79
      t7,m1,57.211
      t7,m2,65.33
      t7,m3,61.179
      t8,m0,59.593
      t8,m1,59.84
      t8,m2,64.272
      t8,m3,60.576
      t9,m0,59.942
      t9,m1,63.388
      t9,m2,62.321
      t9,m3,61.008
      t10,m0,71.372
      t10,m1,73.522
      t10,m2,74.92
      t10,m3,72.31
      t11,m0,65.198
      t11,m1,67.09
      t11,m2,68.36
      t11,m3,66.739
      t12,m0,62.159
      t12,m1,61.883
      t12,m2,71.607
      t12,m3,63.149
      t13,m0,63.698
      t13,m1,65.579
      t13,m2,68.778
      t13,m3,65.046
  source: m <- tapply(d$score, d[c('task', 'model')], mean); c(models.0.p_value = friedman.test(m)$p.value, `rankings.0.systems.0.mean_rank`
    = mean(apply(-m, 1, rank)['m2', ]))
  expect:
    models.0.p_value: 4.445073647e-05
    rankings.0.systems.0.mean_rank: 1.142857143
  tolerance: 0.0001
