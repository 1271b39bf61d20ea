title: "Classroom: do 26 heads in 40 show a biased coin?"
description: An exercise with made-up figures. A false accusation costs 99 times what a true one gains.
design: single
measure: heads
summary: {n: 40, successes: 26}
hypothesis: {differs_from: 50%}
confidence: {loss: 99, gain: 1}
