title: Is the same rule best in each family of formulas?
design: paired
data: "../data/sat/{rule}/{family}.log"
read:
  pattern: ['reading (?P<formula>[\w-]+)', 'after (?P<time_s>[\d.]+) s']
compare_by: rule
pair_by: formula
sampled: formulas
for_each: family
rank: true
measure: {column: time_s, timeout: 1 s}
labels:
  rule: {rule: Rule, first: First literal, frequent: Most frequent, weighted: Jeroslow–Wang}
  family: {loose: Loose, critical: Critical, tight: Tight}
