"""Checking out git revisions, to measure each in a folder of its own."""
