"""Keeping reports in step with their specs and data, and proving that they are."""
