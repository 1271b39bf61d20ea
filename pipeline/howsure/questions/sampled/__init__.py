"""Findings about the samples of one system or two, which several questions share."""
