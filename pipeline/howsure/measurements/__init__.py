"""Files to checked blocks of rows to samples."""
