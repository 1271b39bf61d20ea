"""The data file that runs are added to, and the record beside it."""
