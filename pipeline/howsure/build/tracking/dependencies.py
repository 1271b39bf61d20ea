"""The files that reports depend on, and watching them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from howsure.build.discovery import is_document, specs_beside, templates_of
from howsure.build.tracking import inputs
from howsure.build.tracking.manifest import ManifestEntry, read_manifest
from howsure.errors import HowsureError
from howsure.files.locations import relative
from howsure.files.urls import is_url

POLL_SECONDS = 0.25


def prerequisites(spec: Path, entry: ManifestEntry | None) -> list[Path]:
    patterns = [pattern for pattern in entry.patterns if not is_url(pattern)] if entry else []
    files = inputs.data_files(patterns, spec.parent)
    paths = [
        spec,
        *map(Path, files.values()),
        *inputs.side_files(spec, files).values(),
        *inputs.template_files(templates_of(spec)),
    ]
    return list(dict.fromkeys(Path(relative(path)) for path in paths))


def changes(find: Callable[[], Sequence[Path]], out: Path) -> Iterator[None]:
    """Yields at once, and then whenever a spec or something that it depends on has been saved."""

    def snapshot() -> dict[Path, tuple[int, int]]:
        try:
            specs, entries = list(find()), read_manifest(out)
            # What a document quotes is known only once it has been built, so any study may matter.
            specs += [spec for one in specs if is_document(one) for spec in specs_beside(one).values()]
        except HowsureError:
            # The build that this change sets off says what is wrong.
            return {}
        specs = list(dict.fromkeys(specs))
        paths = [path for spec in specs for path in prerequisites(spec, entries.get(spec.stem))]
        for spec in specs:
            if spec.stem not in entries or entries[spec.stem].is_outdated:
                paths += _data_of_unbuilt(spec)
        found = {}
        for path in paths:
            with suppress(OSError):
                found[path] = path.stat().st_mtime_ns, path.stat().st_size
        return found

    while True:
        seen, started = snapshot(), time.time_ns()
        yield
        # The build itself reveals new prerequisites; those count as changed only if saved since it began.
        seen = {path: state for path, state in snapshot().items() if state[0] < started} | seen
        while snapshot() == seen:
            time.sleep(POLL_SECONDS)
        time.sleep(POLL_SECONDS / 2)


def _data_of_unbuilt(spec: Path) -> list[Path]:
    from howsure.questions import load

    if is_document(spec):
        return []
    try:
        patterns = load(spec).patterns
    except HowsureError:
        return []
    return prerequisites(spec, ManifestEntry(patterns=patterns))
