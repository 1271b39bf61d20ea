"""Brings the rows of each pair or cluster together, in bounded memory.

`by_key.py` deals the rows into **partitions** by a hash of their key, so that all the rows of a key land in one.
Partitions wait in a **spill** (`spill.py`), which moves to a temporary file when memory runs short. `joining.py` then
turns each partition into units: it matches pairs, combines clusters and notes what has no partner. Every unit carries
its **place**, which is its file and line, so that the units can be put back in file order for the checks on drift.
"""
