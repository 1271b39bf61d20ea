"""The commands, with their flags."""
