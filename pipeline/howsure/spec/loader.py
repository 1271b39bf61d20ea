"""A file or a mapping to a checked `Study`, with every problem reported at once."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from howsure.errors import HowsureError, Problem, closest, quoted, refusal, suggestion
from howsure.files.decoding import encoding_of
from howsure.files.hashing import bytes_hash
from howsure.files.locations import relative
from howsure.spec import rules
from howsure.spec.models import SPEC_FORMAT, UNNAMED, Figures, Measure, Power, Read, Spec
from howsure.spec.quantities import Mistake
from howsure.spec.run import BLOCK, SYSTEM, WALL_TIME, Run
from howsure.spec.study import KeyPath, Study, line_of
from howsure.spec.yaml_text import Document

LARGEST_SPEC = 1_000_000
MOST_PROBLEMS = 50
_SECTIONS: dict[str, type[BaseModel]] = {
    "measure": Measure,
    "summary": Figures,
    "assume": Figures,
    "power": Power,
    "read": Read,
    "run": Run,
}


def load(source: str | os.PathLike[str] | Mapping[str, Any], data: Any = None) -> Study:
    """`data` replaces the spec's: paths or a DataFrame, or a mapping from system name to either."""
    if isinstance(source, Mapping):
        return _checked(dict(source), data, None, None, {}, [])
    if not isinstance(source, str | os.PathLike):
        raise refusal("the spec is neither a path nor a mapping.", "Pass the spec first and the data second.")
    path = Path(source)
    content = _read(path)
    encoding = encoding_of(content)
    if encoding is None:
        raise refusal("this is not a text file.", "Give the path of a YAML spec.", str(path))
    # A spec copied from a web page has no-break spaces, which YAML does not take for spaces.
    document = Document(content.decode(encoding).removeprefix("\ufeff").replace("\u00a0", " "), str(path))
    if not isinstance(document.value, dict):
        cause = (
            "the spec is empty." if document.value is None else "this is not a spec, which is a list of `key: value`."
        )
        raise refusal(
            cause, "To analyse a data file use `howsure compare`; to start a spec, `howsure init`.", str(path), 1
        )
    return _checked(document.value, data, path, bytes_hash(content), document.lines, document.problems)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(LARGEST_SPEC + 1)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}.", "Give the path of a YAML spec.", str(path)) from None
    if len(content) > LARGEST_SPEC:
        raise refusal("the spec is over 1 MB.", "Keep measurements in a data file and name it in `data`.", str(path))
    return content


def _checked(
    keys: dict[str, Any],
    data: Any,
    path: Path | None,
    sha256: str | None,
    lines: Mapping[KeyPath, int],
    problems: list[Problem],
) -> Study:
    file, folder = (str(path), path.parent) if path else (None, Path())
    version = str(keys.get("version") or SPEC_FORMAT)
    if version != str(SPEC_FORMAT):
        cause = f"the spec has version {quoted(version)}, and this howsure reads version {SPEC_FORMAT}."
        raise refusal(cause, "Upgrade howsure if the spec is newer.", file, lines.get(("version",)))
    frames = _replace_data(keys, data, folder) if data is not None else {}
    unreadable: set[str] = set()
    try:
        spec: Spec | None = Spec.model_validate(keys)
    except ValidationError as error:
        for detail in error.errors()[:MOST_PROBLEMS]:
            problems.append(Problem(*_explain(detail), file, line_of(detail["loc"], lines)))
        for detail in error.errors():
            unreadable.add(str(detail["loc"][0]))
        readable = {key: value for key, value in keys.items() if key not in unreadable and key in Spec.model_fields}
        spec = Spec.model_validate(readable) if "design" not in unreadable else None
        unreadable |= {closest(key, Spec.model_fields) or key for key in sorted(unreadable)[:MOST_PROBLEMS]}
    if spec is not None:
        spec = _with_run_defaults(spec)
        for breach in dict.fromkeys(rules.breaches(spec, unreadable, bool(frames))):
            problems.append(Problem(breach.cause, breach.remedy, file, line_of(breach.key, lines)))
    if problems or spec is None:
        raise HowsureError(*sorted(problems, key=lambda problem: problem.line or 0)[:MOST_PROBLEMS])
    return Study(spec, folder, path, sha256, lines, frames)


def _replace_data(keys: dict[str, Any], data: Any, folder: Path) -> dict[str, Any]:
    by_system = {str(name): item for name, item in data.items()} if isinstance(data, Mapping) else {UNNAMED: data}
    frames = {name: item for name, item in by_system.items() if hasattr(item, "columns")}
    keys.pop("summary", None)
    keys["data"] = {
        name: ["DataFrame.csv"] if name in frames else _rebased(item, folder) for name, item in by_system.items()
    }
    if UNNAMED not in by_system:
        keys.pop("compare_by", None)
    return frames


def _rebased(paths: Any, folder: Path) -> list[str]:
    """Paths given by a caller are relative to the working folder, where a spec's are relative to the spec."""
    listed = paths if isinstance(paths, list | tuple) else [paths]
    if not all(isinstance(item, str | os.PathLike) for item in listed):
        raise refusal("`data` is neither paths nor a DataFrame.", "Pass a path, a list of paths or a pandas DataFrame.")
    return [str(item) if "://" in str(item) else relative(os.path.realpath(item), folder.resolve()) for item in listed]


def _with_run_defaults(spec: Spec) -> Spec:
    if spec.run is None:
        return spec
    wall_time = {"column": WALL_TIME, "name": "wall time", "better": "lower"}
    measures = [
        measure
        if measure.column or measure.name
        else measure.model_copy(update={key: getattr(measure, key) or value for key, value in wall_time.items()})
        for measure in spec.measure or [Measure()]
    ]
    defaults: dict[str, Any] = {"for_each": tuple(spec.run.parameters)}
    if spec.design != "single":
        defaults["compare_by"] = SYSTEM
        if not rules.doubted_baseline(spec):
            defaults["baseline"] = next((name for name in spec.run.commands if name not in spec.candidate), None)
    if spec.design == "paired":
        defaults["pair_by"] = (BLOCK,)
    unset = {key: value for key, value in defaults.items() if not getattr(spec, key)}
    return spec.model_copy(update=unset | {"measure": tuple(measures)})


def _explain(detail: Any) -> tuple[str, str]:
    location = [step for step in detail["loc"] if isinstance(step, str) and step != UNNAMED]
    name, kind, context = ".".join(location)[:80], detail["type"], detail.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        return f"`{name}`: {mistake.cause}", mistake.remedy
    if kind in ("extra_forbidden", "invalid_key"):
        key = str(detail["loc"][-1])
        section = _SECTIONS.get(location[0], Spec) if len(location) > 1 else Spec
        if section is Spec and key in Measure.model_fields:
            return f"{quoted(key)} belongs to a measure.", f"Write `measure: {{column: ..., {key}: ...}}`."
        if meant := closest(key, section.model_fields):
            return f"{quoted(key)} is not a key here.", f"Did you mean {quoted(meant)}?"
        return f"{quoted(key)} is not a key here.", suggestion(key, section.model_fields, "keys")
    if kind == "missing":
        choices = ": single, paired or unpaired" if name == "design" else ""
        return f"`{name}` is missing.", f"Add it{choices}."
    if kind == "literal_error":
        return f"`{name}` cannot be {quoted(detail['input'])}.", f"Choose {context['expected']}."
    if kind.startswith("bool"):
        return f"`{name}` cannot be {quoted(detail['input'])}.", "Write true or false."
    if kind in ("dict_type", "model_type"):
        keys = list(_SECTIONS[name].model_fields)[:2] if name in _SECTIONS else ["key"]
        example = ", ".join(f"{key}: ..." for key in keys)
        return f"`{name}` must be a mapping.", f"Write it as {{{example}}}, with a space after each colon."
    return f"`{name}`: {detail['msg']}.", "`howsure schema` prints what each key takes."
