# In `source`, test() takes an R test's interval and p-value, bounds() an interval, and fieller() solves
# t.test(candidate, r * baseline)$p.value = 1 - level for r. One-sided 95% bounds are the ends of a 90% interval.

- name: semicolons-and-decimal-commas
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: "region;x\r\nNA;0,250\r\nEU;1,125\r\nAP;2,5\r\n"
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983

- name: title-comments-and-blank-rows
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: "Latency test, March\n\n# host: a\nrun,X \n1,0.25\n,\n2,1.125\n3,2.5\n"
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983

- name: mixed-time-units
  spec: |
    design: single
    measure: {column: x, unit: ms}
    data: data.csv
  files:
    data.csv: |
      run,x
      1,250 us
      2,1.125 ms
      3,0.0025 s
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983

- name: unlike-units
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: |
      run,x
      1,250 ms
      2,12 MB
      3,300 ms
  error:
  - MB

- name: comma-could-be-either
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: |
      run,x
      1,"1,250"
      2,"1,125"
      3,"2,500"
  error:
  - decimal

- name: an-average-row-is-not-a-measurement
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: |
      run,x
      1,0.25
      2,1.125
      3,2.5
      Average,1.2917
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983
    findings.0.caveats.*.code:
      has: summary_row

- name: excel-unicode-text
  spec: |
    design: single
    measure: x

    data: data.csv
  files:
    data.csv: "größe\tx\r\nä\t0.25\r\nö\t1.125\r\nü\t2.5\r\n"
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983
  encodings:
    data.csv: utf-16

- name: a-bare-list-of-numbers
  spec: |
    design: single
    data: data.csv
  files:
    data.csv: |
      0.25
      1.125
      2.5
  source: bounds(t.test(c(0.25, 1.125, 2.5))$conf.int)
  expect:
    findings.0.effect.low: -1.52589565
    findings.0.effect.high: 4.109228983

- name: columns-of-different-length
  spec: |
    design: unpaired
    baseline: old
    candidate: new
    data: data.csv
  files:
    data.csv: |
      old,new
      1,5
      2,6
      4,9
      3,
  source: test(t.test(c(5,6,9), c(1,2,4,3)))
  expect:
    findings.0.effect.low: -0.06329133576
    findings.0.effect.high: 8.396624669
    findings.0.p_value: 0.0519234336

- name: hyperfine-failed-run
  spec: |
    design: single
    data: h.json
  files:
    h.json: '{"results": [{"command": "app", "mean": 3.8, "times": [5.0, 5.1, 0.01, 5.3], "exit_codes": [0, 0, 1, 0]}]}'
  source: bounds(t.test(c(5,5.1,5.3))$conf.int)
  expect:
    findings.0.effect.low: 4.75387503
    findings.0.effect.high: 5.512791637
    findings.0.caveats.*.code:
      has: failed_runs
