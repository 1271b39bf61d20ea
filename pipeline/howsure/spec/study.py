"""A loaded spec, with where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from howsure.errors import HowsureError, Remedy, refusal
from howsure.spec.keys import Spec

KeyPath = tuple[str | int, ...]


class Breach(NamedTuple):
    """A broken rule, and the key that the message points to."""

    key: KeyPath
    cause: str
    remedy: Remedy


@dataclass(frozen=True)
class Study:
    spec: Spec
    #: Data paths are relative to this.
    folder: Path = Path()
    path: Path | None = None
    sha256: str | None = None
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    #: A caller's tables (`Frame`) by system name, in place of the spec's data.
    frames: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.spec.title or (self.path.stem if self.path else "Analysis")

    @property
    def patterns(self) -> list[str]:
        """The paths, globs and URLs of its data."""
        return [pattern for name, patterns in self.spec.data.items() if name not in self.frames for pattern in patterns]

    def changed(self, **keys: Any) -> "Study":
        return replace(self, spec=self.spec.model_copy(update=keys))

    def error(self, key: str | KeyPath, cause: str, remedy: Remedy) -> HowsureError:
        line = line_of((key,) if isinstance(key, str) else key, self.lines)
        return refusal(cause, remedy, str(self.path) if self.path else None, line)


def line_of(path: KeyPath, lines: Mapping[KeyPath, int]) -> int | None:
    """The line of the deepest part of `path` that the file has. A lone value stands for a list of one."""
    found: KeyPath = ()
    for step in path:
        if (*found, step) in lines:
            found = (*found, step)
    return lines.get(found)
