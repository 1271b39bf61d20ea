title: Are Python's idioms faster than plain loops?
description: >
  Eight small tasks, each written as a loop and as the usual idiom. Each version ran in ten fresh
  processes of twelve iterations. Iterations of one process are not independent, so a process counts once.
design: unpaired
data: ../data/idioms.csv
measure: {column: time_us, better: lower}
compare_by: style
baseline: loop
for_each: task
cluster_by: process
warmup: 2
accuracy: 5%
