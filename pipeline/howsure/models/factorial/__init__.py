"""Factorial experiments: their terms, the fit, and its uncertainty."""
