"""Brings the rows of each pair or cluster together, in bounded memory."""
