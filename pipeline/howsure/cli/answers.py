"""How `compare` and `bench` give their answer, and save the spec that they drafted."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from howsure.cli import output
from howsure.cli.spec_flags import Keys
from howsure.errors import refusal

if TYPE_CHECKING:
    from howsure.results import Analysis


@dataclass(frozen=True)
class Answering:
    is_gate: bool
    strict: bool
    as_json: bool
    markdown: bool
    #: Why the gate cannot pass, whatever was measured.
    obstacle: str | None = None

    def __post_init__(self) -> None:
        if self.strict and not self.is_gate:
            raise refusal(
                "--strict makes a gate stricter, and no claim is given.", "Add one, such as --no-worse-than 3%."
            )
        if self.as_json and self.markdown:
            raise refusal("--json and --markdown are both given.", "Keep one.")

    def show(self, analysis: "Analysis") -> None:
        self.show_as(analysis, self._judged(analysis)[1])

    def show_as(self, analysis: "Analysis", status: str) -> None:
        """`status` heads a summary in Markdown."""
        if not self.markdown:
            output.show(analysis, self.as_json)
            return
        from howsure.report.summary import pull_request_summary

        notes = [f"assumed {'; '.join(analysis.implied)}."] if analysis.implied else []
        print(pull_request_summary([analysis], status, notes=notes))

    def close(self, analysis: "Analysis") -> int:
        """Says how the gate went, if there is one, and gives the exit status."""
        status, summary = self._judged(analysis)
        if summary:
            output.note(f"gate {summary}")
        return status

    def _judged(self, analysis: "Analysis") -> tuple[int, str]:
        from howsure.build.gate import PASSED, REFUTED, UNDECIDED, gate

        if not self.is_gate:
            return PASSED, ""
        status, reason = gate(analysis, self.strict)
        if self.obstacle and status != REFUTED:
            status, reason = UNDECIDED, self.obstacle
        elif status:
            from howsure.report.wording.headline import why_stopped

            reason = why_stopped(analysis, reason)
        return status, f"{'failed' if status else 'passed'} ({reason})"


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise refusal(
            "the file exists, and --save overwrites nothing.", "Choose another name, or remove it.", str(path)
        )


def save_spec(path: Path, keys: Keys) -> None:
    import yaml

    from howsure.files.atomic import write_atomically

    write_atomically(path, yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode())
