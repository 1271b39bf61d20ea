"""Keeps a measured Python to the code of its own checkout. It runs there, at start-up, in any version of Python 3.

An editable install puts the user's working tree on the path, so every revision would import the same code.
"""

import atexit
import os
import sys

TREE, CHECKOUT, NOTES = (os.environ.get("HOWSURE_" + name, "") for name in ("WORKING_TREE", "CHECKOUT", "IMPORTS"))


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def in_checkout(entry: str) -> str:
    """The checkout's counterpart of a folder in the working tree. A virtual environment has none."""
    real = os.path.realpath(entry)
    if not os.path.isabs(entry) or not is_inside(real, TREE):
        return entry
    counterpart = CHECKOUT + real[len(TREE) :]
    return counterpart if os.path.exists(counterpart) else entry


def note_imports() -> None:
    """For howsure to check once the clock has stopped."""
    lines = []
    for name, module in list(sys.modules.items()):
        # Not by getattr, which would load a lazy module.
        file = (
            object.__getattribute__(module, "__dict__").get("__file__") if issubclass(type(module), type(sys)) else None
        )
        if isinstance(file, str) and name not in ("__main__", "__mp_main__", __name__):
            lines.append(name + "\t" + file + "\n")
    with open(NOTES, "ab") as notes:
        notes.write(os.fsencode("".join(lines)))


def hand_over() -> None:
    """To the sitecustomize that this one hides, if there is one."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize" and NOTES:
    sys.path[:] = map(in_checkout, sys.path)
    atexit.register(note_imports)
    hand_over()
