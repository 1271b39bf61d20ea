title: Do nine in ten 1 ms sleeps end on time?
description: A sleep is on time if it ends less than 150 µs late.
design: single
data: ../data/sleep.csv
measure: {column: on_time, name: on-time}
hypothesis: {greater_than: 90%}
accuracy: 1pp
