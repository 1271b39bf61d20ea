title: Does zlib level 1 halve compression time?
description: >
  Thirty source files, each compressed at the default level 6 and at level 1.
  The files differ far more than the levels do, so each is compared with itself.
design: paired
data: ../data/zlib.csv
measure: {column: time_ms, better: lower}
compare_by: level
baseline: level 6
pair_by: file
hypothesis: {less_than: -50%}
accuracy: 10%
