"""Tools that time a function or a command many times.

Their files are small, so each reader parses one whole and fills a `Recorder`. The main thing to get right is what is
independent. Iterations in one process share that process's luck, so a reader that knows of several processes makes them
clusters, and one that knows of only one leaves a note that says so.

Some tools keep only a count, a mean and a standard deviation. Those benchmarks have a `ToolSummary` and no rows.
"""
