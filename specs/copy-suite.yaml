title: Does a round trip through pickle copy in under half the time of deepcopy?
description: A suite of three benchmarks, run a process at a time and by turns, until each had a verdict.
design: paired
data: ../data/copy-suite.csv
hypothesis: {less_than: -50%}
run:
  commands:
    deepcopy: python3 ../data/copy_suite.py deepcopy {results}
    pickle: python3 ../data/copy_suite.py pickle {results}
  until: verdict
  warmup: 1
  budget: 1 min
