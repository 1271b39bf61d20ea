"""Tables that are not delimited text."""
