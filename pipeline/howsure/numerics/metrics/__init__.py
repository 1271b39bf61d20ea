"""Ratios of totals, and means adjusted for a covariate."""
