"""Change points: where a series of commits moved to a new level, and stayed. `search.find_steps` is the way in."""
