# `source` is the R code that gave the expected values; in it `d` is the case's data.csv. The data is simulated,
# or one of R's own data sets.

- name: a-derived-column
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    derive: {par2: "runtime if status == 'ok' else 2 * 300"}
    measure: par2
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  source: p <- ifelse(d$status == "ok", d$runtime, 600); x <- p[d$solver == "base"]; y <- p[d$solver == "ours"]; c(findings.0.systems.0.value
    = mean(x), ci(t.test(y, x, paired = TRUE)$conf.int))
  expect:
    findings.0.systems.0.value: 95.66006
    findings.0.effect.low: -29.85827537
    findings.0.effect.high: -13.51717129

- name: a-filter
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    measure: runtime
    failed: keep
    where: "warm > 0 and instance not in ['i1', 'i2']"
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  source: d <- d[d$warm > 0 & !d$instance %in% c("i1", "i2"), ]; p <- d$runtime; x <- p[d$solver == "base"]; y <- p[d$solver
    == "ours"]; c(findings.0.systems.0.value = mean(x), ci(t.test(y, x, paired = TRUE)$conf.int))
  expect:
    findings.0.systems.0.value: 83.95980909
    findings.0.effect.low: -31.62274613
    findings.0.effect.high: -11.29628115

- name: an-expression-runs-no-code
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    derive: {x: "runtime.__class__"}
    measure: x
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  error:
  - derive
  - __class__

- name: a-misspelt-column
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    derive: {x: runtme / 2}
    measure: x
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  error:
  - runtme
  - runtime

- name: dividing-by-zero
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    derive: {x: runtime / warm}
    measure: x
    failed: keep
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  error:
  - line 2
  - zero

- name: columns-from-paths
  spec: |
    design: unpaired
    data: 'runs/{system}/t{threads}.csv'
    measure: ms
    compare_by: system
    baseline: old
    for_each: threads
  files:
    runs/old/t1.csv: |
      ms
      101.95
      99.717
      101.26
      100.62
      100.46
    runs/old/t4.csv: |
      ms
      24.989
      25.101
      25.558
      24.91
      24.732
    runs/new/t1.csv: |
      ms
      50.416
      50.501
      49.89
      49.771
      51.029
    runs/new/t4.csv: |
      ms
      12.464
      12.444
      12.339
      12.604
      12.451
  expect:
    findings.*.group.threads:
    - '1'
    - '4'
    findings.1.relative.value:
      between:
      - -0.53
      - -0.47

- name: columns-from-a-log
  spec: |
    design: unpaired
    data: run.log
    read: {pattern: '(?P<system>\w+) finished in (?P<ms>[\d.]+) ms'}
    measure: ms
    compare_by: system
    baseline: old
  files:
    run.log: |
      starting
      [info] old finished in 78.6 ms
      [debug] cache 7 of 9
      [info] new finished in 59.4 ms
      [debug] cache 7 of 9
      [info] old finished in 80.3 ms
      [debug] cache 7 of 9
      [info] new finished in 61.1 ms
      [debug] cache 7 of 9
      [info] old finished in 78.7 ms
      [debug] cache 7 of 9
      [info] new finished in 60.4 ms
      [debug] cache 7 of 9
      [info] old finished in 79.2 ms
      [debug] cache 7 of 9
      [info] new finished in 59.8 ms
      [debug] cache 7 of 9
      [info] old finished in 79.4 ms
      [debug] cache 7 of 9
      [info] new finished in 59.4 ms
      [debug] cache 7 of 9
      [info] old finished in 80.4 ms
      [debug] cache 7 of 9
      [info] new finished in 61.1 ms
      [debug] cache 7 of 9
  expect:
    findings.0.systems.*.n:
    - 6
    - 6
    findings.0.relative.value:
      between:
      - -0.28
      - -0.22

- name: time-outs-are-counted
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    measure: {column: runtime, timeout: 300, better: lower}
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  source: p <- ifelse(d$status == "ok", d$runtime, 600); x <- p[d$solver == "base"]; y <- p[d$solver == "ours"]; c(findings.0.systems.0.value
    = mean(x), ci(t.test(y, x, paired = TRUE)$conf.int))
  expect:
    findings.0.systems.0.value: 95.66006
    findings.0.effect.low: -29.85827537
    findings.0.effect.high: -13.51717129
    findings.0.caveats.*.code:
      lacks: lost_rows

- name: labels-leave-the-json-alone
  spec: |
    design: paired
    compare_by: solver
    baseline: base
    pair_by: instance
    sampled: instances
    method: t
    measure: runtime
    failed: keep
    labels: {solver: {base: Baseline, ours: Splitter}}
    data: data.csv
  files:
    data.csv: |
      instance,solver,status,runtime,warm
      i0,base,ok,45.728,0
      i0,ours,ok,25.526,0
      i1,base,ok,44.416,1
      i1,ours,ok,27.194,1
      i2,base,ok,23.196,1
      i2,ours,ok,12.959,1
      i3,base,timeout,300,1
      i3,ours,timeout,300,1
      i4,base,ok,243.91,1
      i4,ours,ok,162.27,1
      i5,base,ok,102.91,0
      i5,ours,ok,49.108,0
      i6,base,ok,30.703,1
      i6,ours,ok,16.072,1
      i7,base,ok,12.732,1
      i7,ours,ok,8.071,1
      i8,base,ok,14.862,1
      i8,ours,ok,10.033,1
      i9,base,ok,4.0128,1
      i9,ours,ok,2.0937,1
      i10,base,ok,141.09,0
      i10,ours,ok,87.291,0
      i11,base,ok,100.08,1
      i11,ours,ok,61.936,1
      i12,base,ok,36.589,1
      i12,ours,ok,21.609,1
      i13,base,ok,155.82,1
      i13,ours,ok,91.884,1
      i14,base,timeout,300,1
      i14,ours,timeout,300,1
      i15,base,ok,32.487,0
      i15,ours,ok,19.918,0
      i16,base,ok,28.96,1
      i16,ours,ok,14.165,1
      i17,base,ok,11.864,1
      i17,ours,ok,7.285,1
      i18,base,ok,58.534,1
      i18,ours,ok,42.131,1
      i19,base,ok,184.4,1
      i19,ours,ok,122.78,1
      i20,base,ok,26.077,0
      i20,ours,ok,17.867,0
      i21,base,ok,51.907,1
      i21,ours,ok,35.713,1
      i22,base,ok,29.793,1
      i22,ours,ok,20.079,1
      i23,base,ok,110.47,1
      i23,ours,ok,67.726,1
      i24,base,ok,72.434,1
      i24,ours,ok,36.341,1
      i25,base,ok,6.782,0
      i25,ours,ok,4.3006,0
      i26,base,ok,41.846,1
      i26,ours,ok,20.377,1
      i27,base,ok,13.846,1
      i27,ours,ok,8.5219,1
      i28,base,ok,28.244,1
      i28,ours,ok,15.954,1
      i29,base,ok,16.109,1
      i29,ours,ok,9.9649,1
  expect:
    findings.0.systems.*.name:
    - base
    - ours
    conclusion:
      has: Splitter

- name: the-book-adjusts-nothing
  spec: |
    design: regression
    measure: dist
    against: speed
    predict: [5]
    method: textbook
    data: data.csv
  files:
    data.csv: |
      speed,dist
      4,2
      4,10
      7,4
      7,22
      8,16
      9,10
      10,18
      10,26
      10,34
      11,17
      11,28
      12,14
      12,20
      12,24
      12,28
      13,26
      13,34
      13,34
      13,46
      14,26
      14,36
      14,60
      14,80
      15,20
      15,26
      15,54
      16,32
      16,40
      17,32
      17,40
      17,50
      18,42
      18,56
      18,76
      18,84
      19,36
      19,46
      19,68
      20,32
      20,48
      20,52
      20,56
      20,64
      22,66
      23,54
      24,70
      24,92
      24,93
      24,120
      25,85
  source: ci(confint(lm(dist ~ speed, d))[2, ])
  expect:
    findings.0.effect.low: 3.096964328
    findings.0.effect.high: 4.76785319
