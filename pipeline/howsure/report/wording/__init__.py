"""The sentences that findings of every kind share."""
