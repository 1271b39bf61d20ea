"""Pure numerics: summaries of samples, and the methods that turn them into intervals."""
