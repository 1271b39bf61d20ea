"""`howsure bench`: from commands and flags to a spec, and from that to an answer."""
