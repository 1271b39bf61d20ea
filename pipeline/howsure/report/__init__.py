"""Results to words, tables, charts and pages. Nothing here computes a statistic."""
