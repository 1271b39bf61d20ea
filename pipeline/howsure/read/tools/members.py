"""The files of a bundle, as its reader is given them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from howsure.read.streams import TextFile
from howsure.read.table import Source


class Members(NamedTuple):
    #: The bundle as a whole.
    source: Source
    files: list[Source]
    text: Callable[[Source], TextFile]
    #: A file's JSON. An error in using it names that file.
    document: Callable[[Source], AbstractContextManager[Any]]
