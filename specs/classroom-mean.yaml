title: "Classroom: a mean from its summary"
description: An exercise with made-up figures, worked by the textbook's z formula.
design: single
measure: {name: processor time, unit: s}
summary: {n: 32, mean: 3.90, sd: 0.95}
method: textbook
confidence: 90%
accuracy: 5%
