"""Formats that hold many commits: each has one file here, and fills a `Timeline`."""
