"""The files that reports depend on, for make and for watching."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from howsure.build import inputs
from howsure.build.discovery import registration_of, templates_folder, templates_of
from howsure.build.manifest import Entry, read_manifest
from howsure.errors import HowsureError, refusal
from howsure.files.atomic import write_atomically
from howsure.files.locations import is_url
from howsure.version import SIGNATURE

POLL_SECONDS = 0.25
_HEADING = f"# {SIGNATURE}"
_UNQUOTABLE = re.compile(r"[\n\r\t;=\\()]")


def prerequisites(spec: Path, entry: Entry | None) -> list[Path]:
    patterns = [pattern for pattern in entry.patterns if not is_url(pattern)] if entry else []
    files = inputs.data_files(patterns, spec.parent)
    # A folder's time changes when a file joins a glob.
    folders = (
        [Path(location).parent for location in files.values()] if any("*" in pattern for pattern in patterns) else []
    )
    paths = [
        spec,
        *map(Path, files.values()),
        *folders,
        *inputs.side_files(spec, files).values(),
        *inputs.template_files(templates_of(spec)),
    ]
    return list(dict.fromkeys(Path(os.path.relpath(path)) for path in paths))


def _for_make(path: Path) -> str:
    return re.sub(r"([ #:;*?\[\]|%])", r"\\\1", path.as_posix()).replace("$", "$$")


def check_depfile(depfile: Path) -> None:
    if depfile.is_dir() or (
        depfile.exists() and depfile.stat().st_size and not depfile.read_bytes().startswith(_HEADING.encode())
    ):
        raise refusal(
            "howsure did not write this file, and will not overwrite it.", "Give --depfile another name.", str(depfile)
        )


def write_depfile(depfile: Path, specs: Sequence[Path], out: Path) -> None:
    entries, rules, sources = read_manifest(out), [], dict[str, None]()
    for spec in specs:
        entry = entries.get(spec.stem)
        if entry is None or entry.is_outdated:
            continue
        # make cannot quote these at all, and would read what follows them as its own syntax.
        needs = [_for_make(path) for path in prerequisites(spec, entry) if not _UNQUOTABLE.search(str(path))]
        targets = [out / name for name in entry.outputs if not _UNQUOTABLE.search(str(out / name))]
        # These matter as soon as they exist.
        expected = [Path(os.path.relpath(path)) for path in (registration_of(spec), templates_folder(spec))]
        later = [f"$(wildcard {_for_make(path)})" for path in expected if re.fullmatch(r"[\w./-]+", path.as_posix())]
        rules += [f"{' '.join(map(_for_make, targets))}: {' '.join(needs + later)}\n"] * bool(targets)
        sources.update(dict.fromkeys(needs))
        for target in targets:
            # make goes by time, so a report found fresh by content must look fresh too.
            target.touch()
    # An empty rule for each source keeps make going when one is deleted.
    write_atomically(depfile, "".join([_HEADING + "\n", *rules, *(f"{source}:\n" for source in sources)]).encode())


def changes(find: Callable[[], Sequence[Path]], out: Path) -> Iterator[None]:
    """Yields at once, and then whenever a spec or something that it depends on has been saved."""

    def snapshot() -> dict[Path, tuple[int, int]]:
        try:
            specs, entries = find(), read_manifest(out)
        except HowsureError:
            # The build that this change sets off says what is wrong.
            return {}
        paths = [path for spec in specs for path in prerequisites(spec, entries.get(spec.stem))]
        for spec in specs:
            if spec.stem not in entries or entries[spec.stem].is_outdated:
                paths += _data_of_unbuilt(spec)
        found = {}
        for path in paths:
            try:
                found[path] = path.stat().st_mtime_ns, path.stat().st_size
            except OSError:
                continue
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
    from howsure.spec.loader import load

    try:
        patterns = load(spec).patterns
    except HowsureError:
        return []
    return prerequisites(spec, Entry(patterns=patterns))
