title: A simulated suite, registered and built by howsure 0.1.0
design: unpaired
data: ../data/suite.csv
measure:
  - {column: time_ms, better: lower, accuracy: 2%}
  - {column: time_ms, better: lower, statistic: shift}
  - {column: cached, better: higher, accuracy: 20pp}
compare_by: system
baseline: old
for_each: [bench, size]
confidence: 97.5%
