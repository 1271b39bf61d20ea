"""Writes docs/reference.md from the code, so that the two cannot disagree. `make reference` runs it.

Each module gives one part of the page:

    keys       the descriptions of the spec's pydantic fields, and the flag that stands for each
    commands   the help of each command and of its own options, and the exit statuses
    together   which statistics, options and questions go together, found by loading small specs
    caveats    each caveat's code, meaning, details and effect
    result     the fields of the result's dataclasses, and their `#:` comments

To change a sentence on the page, change it at that source. A test fails while the page is out of date.
"""

from pathlib import Path

from reference import caveats, commands, keys, result, together

PAGE = Path(__file__).parents[2] / "docs/reference.md"
OPENING = """\
<!-- Written by `make reference` from the code. Edit the source, not this page. -->
# Reference

[Keys](#keys) · [Commands](#commands) · [Exit statuses](#exit-statuses) · [What goes together](#what-goes-together) ·
[Caveats](#caveats) · [The JSON](#the-json)"""


def page() -> str:
    parts = [OPENING]
    for module in (keys, commands, together, caveats, result):
        parts += module.blocks()
    return "\n\n".join(parts) + "\n"
