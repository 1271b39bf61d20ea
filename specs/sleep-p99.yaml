title: Is a 1 ms sleep less than 1 ms late, 99 times in 100?
design: single
data: ../data/sleep.csv
measure: {column: late_us, name: lateness, statistic: p99}
hypothesis: {less_than: 1 ms}
