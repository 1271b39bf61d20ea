title: Which branching rule solves random 3-SAT fastest?
description: Three rules in one small solver, on 120 formulas with a limit of one second each.
design: paired
data: "../data/sat/{rule}/*.log"
read:
  pattern: ['reading (?P<formula>[\w-]+)', 'after (?P<time_s>[\d.]+) s']
compare_by: rule
pair_by: formula
sampled: formulas
rank: true
measure: {column: time_s, timeout: 1 s}
labels:
  rule: {rule: Rule, first: First literal, frequent: Most frequent, weighted: Jeroslow–Wang}
