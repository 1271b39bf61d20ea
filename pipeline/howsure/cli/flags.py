"""What every command does with its flags: it lists them under headings, and loses none that was typed."""

from collections import Counter
from enum import StrEnum
from typing import Any

from typer.core import TyperCommand

from howsure.errors import refusal

#: Under this key, a command's context has its arguments as they were typed.
TYPED = "howsure.typed"


class Heading(StrEnum):
    """The sections of `--help` that follow the common options, in this order."""

    RUNNING = "Running the commands"
    CLAIMS = "Other claims and goals"
    MEASURES = "What a measure means"
    LAYOUT = "Systems and rows"
    AB_TESTS = "A/B tests"
    HISTORIES = "When did it change?"
    SCALING = "How does it scale?"
    FACTORS = "Which factor matters?"
    CATEGORIES = "Are the shares as expected?"
    METHODS = "Statistical methods"
    READING = "Reading files"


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

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Typer heeds a flag's heading only when it draws with Rich, which is slow to import."""
        parameters = self.get_params(ctx)
        has_headings = any(map(_heading_of, parameters))
        common = "Common options" if has_headings else "Options"
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Arguments", common, *Heading)}
        for parameter in parameters:
            if line := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else _heading_of(parameter) or common].append(line)
        for title, lines in sections.items():
            if lines:
                formatter.write_paragraph()
                formatter.write_text(title if title.endswith("?") else f"{title}:")
                with formatter.indentation():
                    formatter.write_dl(lines)


def _heading_of(parameter: object) -> str | None:
    heading = getattr(parameter, "rich_help_panel", None)
    return heading if isinstance(heading, Heading) else None
