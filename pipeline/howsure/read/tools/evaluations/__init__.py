"""Tools that score language models on questions."""
