"""Starting a command and measuring it.

`commands.py` fills a spec's template in, which gives a `Command`. An `Executor` runs it, which gives an `Execution`.
The real executor passes each command to `launcher.py`, a small process of its own, since a command that we started
ourselves would be charged for our memory.

**Own time** is wall time less the time spent waiting for a core that another program held. `waiting.py` works that out.
`instructions.py` counts instructions, where they are the measure.
"""
