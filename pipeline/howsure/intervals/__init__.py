"""Each way of turning samples into an interval."""
