"""A file for each role that a column can have, with the clues that speak for and against it.

The steps run in this order: `kinds` (is it measured, a label, an id or a time?), `systems` and `wide`, `groups`,
`clusters` and `pairs`. Each takes a reading and returns the ways in which it could go on, as scored `Option`s. Once one
reading is left, `baseline`, `measures` and `sampled` finish it.

A private function such as `_as_clusters` gives a column's score for that role. Above zero is for the role, and within
`weighing.CLOSE` of zero is too close to call.
"""
