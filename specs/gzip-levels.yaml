title: Is gzip -1 at least 15% faster than the default?
description: Taken by howsure run, which stopped when both files reached the accuracy target.
design: paired
data: ../data/gzip.csv
baseline: default
hypothesis: {less_than: -15%}
accuracy: 2%
run:
  commands: {default: "gzip -6 -c ../data/{file}", fast: "gzip -1 -c ../data/{file}"}
  parameters: {file: [idioms.csv, sleep.csv]}
  warmup: 2
  budget: 2 min
