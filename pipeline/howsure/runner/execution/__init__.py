"""Starting a command and measuring it."""
