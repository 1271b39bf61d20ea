"""Tying data to the files that were measured, and noticing when those change."""
