"""Finding the commit at which a noisy measure changed. Nothing here runs anything.

Commits are numbered from 0, the good end. A **block** is one run each of two or three commits, taken by turns, and
only runs of one block are ever compared, so a machine that drifts affects them alike.

`pairs` compares two commits. `ends` decides whether there is a change to look for, and in which benchmark.
`position` turns the blocks into the chance that each commit brought the change, and picks the next to measure.
`search` ties these together, and confirms the likeliest commit against its parent with fresh blocks.
"""
