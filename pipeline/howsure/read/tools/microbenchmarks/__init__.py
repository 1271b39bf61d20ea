"""Tools that time a function or a command many times."""
