title: From what size does merge sort beat insertion sort?
description: Two sorts written in Python, timed by howsure run on random numbers.
design: regression
data: ../data/sorts.csv
measure: {column: sort_us, name: time, unit: us, better: lower}
against: n
fit: power
predict: [2000]
run:
  commands: {insertion: "python3 -S ../data/sorts.py insertion {n}", merge: "python3 -S ../data/sorts.py merge {n}"}
  parameters: {n: [16, 24, 32, 48, 64, 96, 128, 192, 256, 512]}
  budget: 5
