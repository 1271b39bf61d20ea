"""A study and its samples to findings."""

from howsure.analyzer.suite import analyse

__all__ = ["analyse"]
