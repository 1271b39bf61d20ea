"""A file for each role that a column can have, with the clues that speak for and against it."""
