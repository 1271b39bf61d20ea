"""What a table's rows show. Nothing here chooses a role."""
