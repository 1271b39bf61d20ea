"""Tools that score language models on questions.

A file holds one model's answers, with a row for each question. Every model gets the same questions, so a comparison
pairs their rows by question. The convention's `Evaluation` says which columns identify one, and
`columns/evaluations.py` makes the spec's keys from it.

Only a score that is averaged over questions can be a measure. Others, such as a whole corpus's BLEU, are not analysed.
"""
