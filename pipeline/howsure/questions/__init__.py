"""A study and its samples to findings."""

from howsure.questions.suite import analyse

__all__ = ["analyse"]
