"""Ranks from comparisons in pairs, and overall tests of many systems."""
