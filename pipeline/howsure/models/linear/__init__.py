"""Linear models: least squares, and the lines that are fitted with it."""
