"""Keeps pandas out of a process that has no use for it.

Only the Python API meets DataFrames. But Arrow imports pandas on first use if it is installed, which would be a fifth
of a short run. Arrow works the same where it is not.
"""

import sys


class _Absent:
    """An import hook."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("howsure's commands run without pandas", name=name)


def hide_pandas() -> None:
    sys.meta_path.insert(0, _Absent())
