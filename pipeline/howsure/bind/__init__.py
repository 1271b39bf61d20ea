"""A spec bound to its tables: columns, units, checks on rows, and the ledger of those left out."""
