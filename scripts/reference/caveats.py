"""Every caveat: its code, what it means, what it does to the verdict and the gate, and its details."""

from collections.abc import Iterator
from itertools import groupby

from howsure.caveats.reference import Entry, all_caveats
from reference.markdown import names, one_line

INTRODUCTION = """\
A caveat is a warning on a finding. In a report it gives the figures, and any remedy. "Stops the gate" means exit
status 3 where the finding has a stated claim. The keys of its `details` in the JSON are in brackets. A history's
series has [doubts](history.md#the-gate) instead."""


def blocks() -> Iterator[str]:
    yield "## Caveats"
    yield INTRODUCTION
    for theme, entries in groupby(all_caveats(), lambda entry: entry.theme):
        yield f"### {theme}"
        yield "\n".join(map(_bullet, entries))


def _bullet(entry: Entry) -> str:
    effect = f"**{entry.effect}**" if entry.effect else ""
    details = f"[{names(entry.details)}]" if entry.details else ""
    return one_line(f"- `{entry.code}`: {entry.meaning} {effect} {details}")
