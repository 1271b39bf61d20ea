title: When did it get slower? (simulated)
description: >
  Simulated timings of six benchmarks at 120 made-up commits, with a few steps and spikes put in.
  The claim is that none of the last 10 commits made a benchmark more than 5% slower.
design: history
data: ../data/history.csv
measure: {column: time_ms, better: lower}
compare_by: commit
for_each: benchmark
hypothesis: {no_worse_than: 5%}
