"""Models of more than one or two samples: lines, factorials, change points, counts of labels, ranks and suites."""
