"""Files to tables, whose blocks of rows know their file and line."""
