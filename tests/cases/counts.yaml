- name: daily-totals
  spec: |
    design: unpaired
    compare_by: variant
    baseline: A
    sampled: users
    measure: {column: conversions, out_of: visitors}
    data: data.csv
  files:
    data.csv: |
      day,variant,visitors,conversions
      1,A,968,98
      1,B,1071,143
      2,A,1049,102
      2,B,1154,150
      3,A,1149,113
      3,B,1024,133
      4,A,1085,107
      4,B,994,129
      5,A,818,82
      5,B,937,121
      6,A,913,90
      6,B,886,115
      7,A,1193,121
      7,B,856,111
  source: s <- aggregate(cbind(conversions, visitors) ~ variant, d, sum); ci(prop.test(rev(s$conversions), rev(s$visitors),
    correct = FALSE)$conf.int)
  expect:
    findings.0.effect.low: 0.02040970346
    findings.0.effect.high: 0.04146297035
  tolerance: 0.01

- name: daily-totals-without-a-spec
  command: compare --json data.csv
  files:
    data.csv: |
      day,variant,visitors,conversions
      1,A,968,98
      1,B,1071,143
      2,A,1049,102
      2,B,1154,150
      3,A,1149,113
      3,B,1024,133
      4,A,1085,107
      4,B,994,129
      5,A,818,82
      5,B,937,121
      6,A,913,90
      6,B,886,115
      7,A,1193,121
      7,B,856,111
  source: s <- aggregate(cbind(conversions, visitors) ~ variant, d, sum); ci(prop.test(rev(s$conversions), rev(s$visitors),
    correct = FALSE)$conf.int)
  expect:
    findings.0.effect.low: 0.02040970346
    findings.0.effect.high: 0.04146297035
  tolerance: 0.01
