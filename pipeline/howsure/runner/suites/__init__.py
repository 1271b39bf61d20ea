"""Reading the benchmarks that one process of a suite reports."""
