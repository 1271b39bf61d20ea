version: 1
title: A study stored in format 1
design: paired
data: ../data/stored.csv
measure: [{column: wall_s, better: lower}, {column: wall_s, statistic: median, better: lower}]
hypothesis: {no_worse_than: 50%}
confidence: 90%
run:
  commands: {short: "sleep 0.001", long: "sleep {seconds}"}
  parameters: {seconds: [0.003]}
  budget: 12
