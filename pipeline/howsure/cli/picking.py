"""Letting a person at a terminal pick a reading by its number, in place of pasting its command."""

import os
import sys
from collections.abc import Sequence


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI"))


def pick(question: str, choices: Sequence[str]) -> int | None:
    """The position of the choice, or None if the person made none."""
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    print(
        question,
        *(f"  {one}. {choice}" for one, choice in zip(numbers, choices, strict=True)),
        sep="\n",
        file=sys.stderr,
    )
    while True:
        print("Type a number, or nothing to stop: ", end="", file=sys.stderr, flush=True)
        typed = sys.stdin.readline().strip()
        if not typed or typed in numbers:
            return numbers.index(typed) if typed else None
