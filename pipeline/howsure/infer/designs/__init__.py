"""The roles of a table's columns, for each question that is not a plain estimate or comparison.

Each file adds the steps for its question's own keys, such as a regression's `against` or a history's commit.
`guessing.py` runs them among the shared steps of `roles/`.

These questions are never guessed at. The user asks for one, or `offers.py` suggests it.
"""
