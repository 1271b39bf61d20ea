"""The roles of a table's columns, for each question that is not a plain estimate or comparison."""
