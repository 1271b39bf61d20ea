"""Taking measurements. This is the only part of howsure that executes anything."""
