"""`howsure bench`: from commands and flags to a spec, and from that to an answer.

`typed_commands.py` names the commands as they were typed, and `drafting.py` makes of them the spec that a user would
have written for `howsure run`. `session.py` runs that spec on a temporary data file. So `--save` has only to keep the
two.
"""
