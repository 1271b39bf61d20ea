title: Does Python start as fast in isolated mode?
description: Twenty-five launches with -I and twenty-five without, in random order.
design: unpaired
data: ../data/startup.csv
measure: {column: time_ms, better: lower}
compare_by: flags
baseline: default
hypothesis: {within: 5%}
accuracy: 1%
