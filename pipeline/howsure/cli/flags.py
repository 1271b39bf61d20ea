"""Checks on the command line as typed, so that no part of a request is lost."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from howsure.errors import refusal

#: Under this key, a command's context has its arguments as they were typed.
TYPED = "howsure.typed"


class CarefulCommand(TyperCommand):
    """Typer keeps only the last of a repeated flag, and an unset shell variable leaves a flag empty."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[TYPED] = list(args)
        values, _, in_order = self.make_parser(ctx).parse_args(args=list(args))
        for parameter, count in Counter(in_order).items():
            flag, value = parameter.opts[0], values.get(parameter.name or "")
            if not flag.startswith("-"):
                continue
            if count > 1 and isinstance(value, str):
                raise refusal(f"{flag} is given {count} times, and takes one value.", "Keep one.")
            if count > 1 and isinstance(value, tuple):
                raise refusal(f"{flag} is given {count} times.", "Keep one.")
            if "" in (value if isinstance(value, list | tuple) else [value]):
                raise refusal(
                    f"{flag} is empty.", "Give it a value. If that is a shell variable, check that it is set."
                )
        return super().parse_args(ctx, args)
