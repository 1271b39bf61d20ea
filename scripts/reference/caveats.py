"""Every caveat."""

from collections.abc import Iterator


def blocks() -> Iterator[str]:
    yield "## Caveats"
