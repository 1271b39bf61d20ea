"""Moving a study's data aside, to start again."""

import itertools
from pathlib import Path

from howsure.errors import refusing_os_errors
from howsure.files.locations import run_record_of

#: Hidden, so that no `*` or `**` in a spec's `data` reaches into it.
ARCHIVE = ".earlier-runs"


def move_aside(data: Path) -> Path | None:
    """The data's new path, or None if there was none. Its record goes with it, and nothing is replaced."""
    present = [path for path in (data, run_record_of(data)) if path.is_file()]
    if not present:
        return None
    folders = (data.parent / ARCHIVE / f"{data.stem}-{number}" for number in itertools.count(1))
    with refusing_os_errors("cannot be moved aside", "Check the folder.", data):
        folder = next(one for one in folders if not one.exists())
        folder.mkdir(parents=True)
        # The data goes first: a record left alone by a kill is harmless, where data without one is refused.
        for path in present:
            path.rename(folder / path.name)
    return folder / data.name if data in present else None
