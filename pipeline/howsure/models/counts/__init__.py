"""Counts of labels: whether they fit the shares expected, and whether they came independently."""
