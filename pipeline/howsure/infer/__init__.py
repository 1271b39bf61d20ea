"""A spec for files that came without one. Every choice is reported, and rows are never paired by guesswork."""

from howsure.infer.drafting import Draft, draft

__all__ = ["Draft", "draft"]
