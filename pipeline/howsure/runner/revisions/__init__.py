"""Checking out git revisions, to measure each in a folder of its own.

`revision.py` finds the code that a revision's name stands for now, and `checkouts.py` puts it in a temporary folder.
The user's own **working tree** is never changed. `ancestry.py` lists commits in order, for histories and `bisect`.

The danger is a command that reaches back into the working tree, by an absolute path, a link or an editable install.
Every revision would then run the same code, and no regression would show. `isolation.py` prevents that, in three ways:

- `relocation.py` rewrites such paths to the checkout. `working_tree.py` tells it code from data that all may share.
- `sitecustomize.py` does the same for Python's import path.
- `leaks.py` refuses what cannot be rewritten.
"""
