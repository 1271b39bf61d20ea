"""Medians and other percentiles."""
