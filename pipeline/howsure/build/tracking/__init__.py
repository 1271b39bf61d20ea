"""What each report was built from, and whether that has changed."""
