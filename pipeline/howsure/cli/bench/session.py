"""One use of `bench`: measure afresh, answer, and keep only what --save asks for."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from howsure.cli import measuring, output
from howsure.cli.answers import Answering, refuse_to_overwrite, save_spec
from howsure.cli.bench.drafting import draft
from howsure.cli.commands.analyzing import evaluated
from howsure.cli.exiting import INTERRUPTED
from howsure.cli.spec_flags import Given, Keys
from howsure.errors import refusal
from howsure.files.locations import run_record_of
from howsure.questions import load
from howsure.report.wording.words import plural
from howsure.runner.loop import Ending, Loop, data_path
from howsure.runner.stopping import FEWEST_BLOCKS
from howsure.spec.study import Study


def bench(typed: Sequence[str], names: Sequence[str], given: Given, answering: Answering, save: Path | None) -> int:
    """The exit status."""
    with measuring.interruptible(), _data_file(save) as data:
        keys = draft(typed, names, given, str(data))
        study = load(keys)
        try:
            # A budget that the user did not choose must not leave slow commands with no answer.
            fewest_blocks = 1 if "budget" in given.keys.get("run", {}) else FEWEST_BLOCKS
            stops_early = answering.is_gate and "until" not in given.keys.get("run", {})
            loop, ending = measuring.take_blocks(study, False, fewest_blocks, stops_early)
        except KeyboardInterrupt:
            _show_what_is_known(study, answering)
            return INTERRUPTED
        finally:
            if save and data.exists():
                _save(save, keys, data)
        analysis = evaluated(study, None, answering.as_json)
    if ending == "crashed":
        answering = replace(answering, obstacle="a benchmark crashes")
    answering.show(analysis)
    measuring.show_crash(loop)
    for remark in (*measuring.remarks(study, loop), _why_it_stopped(study, loop, ending)):
        output.note(remark)
    return answering.close(analysis)


@contextmanager
def _data_file(save: Path | None) -> Iterator[Path]:
    if save is None:
        with tempfile.TemporaryDirectory(prefix="howsure-") as scratch:
            yield Path(scratch, "bench.csv")
        return
    if save.suffix.casefold() not in (".yaml", ".yml"):
        raise refusal("--save names the spec, which is YAML.", "End the name in .yaml. The data goes beside it.")
    data = save.with_suffix(".csv")
    for path in (save, data, run_record_of(data)):
        refuse_to_overwrite(path)
    yield data


def _save(spec: Path, keys: Keys, data: Path) -> None:
    save_spec(spec, keys | {"data": data.name})
    output.note(f"saved {spec}, and its data in {os.path.normpath(data)}")
    if spec.parent.resolve() != Path.cwd() and "revisions" not in keys["run"]:
        output.note(f"`run` and `check` will look for the commands' files from {spec.parent}, so mend relative paths")


def _show_what_is_known(study: Study, answering: Answering) -> None:
    if not data_path(study).exists():
        output.note("interrupted before anything was measured")
        return
    answering.show_as(evaluated(study, None, answering.as_json), "interrupted")
    output.note("interrupted; these results are from the blocks that were finished")


def _why_it_stopped(study: Study, loop: Loop, ending: Ending) -> str:
    hint = " Raise --budget for a surer answer." if ending == "budget" else ""
    return f"Took {plural(loop.taken, 'block')}. {measuring.why_it_stopped(study, ending)}{hint}"
