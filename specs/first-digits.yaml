title: Do file sizes follow Benford's law?
description: >
  The first digit of the size of each module of Python's standard library.
  Benford's law gives the digit d a share of log10(1 + 1/d).
design: categories
data: ../data/file-sizes.csv
measure: {column: first_digit, name: first digit}
sampled: files
expected:
  1: 30.103%
  2: 17.609%
  3: 12.494%
  4: 9.691%
  5: 7.918%
  6: 6.695%
  7: 5.799%
  8: 5.115%
  9: 4.576%
