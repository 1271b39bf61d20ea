"""A file or a mapping to a checked `Study`, with every problem reported at once."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError

from howsure.errors import HowsureError, Problem, Remedy, closest, quoted, refusal, suggestion
from howsure.files.decoding import encoding_of
from howsure.files.hashing import bytes_hash
from howsure.files.locations import relative
from howsure.spec.keys import SPEC_FORMAT, UNNAMED, Figures, Measure, Power, Read, Spec
from howsure.spec.quantities import Mistake
from howsure.spec.run import Run
from howsure.spec.study import Breach, KeyPath, Study, line_of
from howsure.spec.yaml_text import YamlDocument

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


class Grammar(NamedTuple):
    """What the questions allow a spec to say."""

    model: type[Spec]
    #: The spec with its defaults filled in.
    completed: Callable[[Spec], Spec]
    #: Given the spec and the keys that could not be read.
    breaches: Callable[[Spec, set[str]], Iterable[Breach]]


class _Origin(NamedTuple):
    path: Path | None = None
    sha256: str | None = None
    lines: Mapping[KeyPath, int] = {}

    @property
    def file(self) -> str | None:
        return str(self.path) if self.path else None

    def problem(self, key: KeyPath, cause: str, remedy: Remedy) -> Problem:
        return Problem(cause, remedy, self.file, line_of(key, self.lines))


def load(source: str | os.PathLike[str] | Mapping[str, Any], data: Any, grammar: Grammar) -> Study:
    if isinstance(source, Mapping):
        return _checked(dict(source), data, grammar, _Origin(), [])
    if not isinstance(source, str | os.PathLike):
        raise refusal("the spec is neither a path nor a mapping.", "Pass the spec first and the data second.")
    path = Path(source)
    content = _read(path)
    encoding = encoding_of(content)
    if encoding is None:
        raise refusal("this is not a text file.", "Give the path of a YAML spec.", str(path))
    # A spec copied from a web page has no-break spaces, which YAML does not take for spaces.
    document = YamlDocument(content.decode(encoding).removeprefix("\ufeff").replace("\u00a0", " "), str(path))
    if not isinstance(document.value, dict):
        cause = "this is not a spec, which is a list of `key: value`."
        if document.value is None:
            cause = "the spec is empty."
        remedy = "To analyse a data file use `howsure compare`; to start a spec, `howsure init`."
        raise refusal(cause, remedy, str(path), 1)
    origin = _Origin(path, bytes_hash(content), document.lines)
    return _checked(document.value, data, grammar, origin, document.problems)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(LARGEST_SPEC + 1)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}.", "Give the path of a YAML spec.", str(path)) from None
    if len(content) > LARGEST_SPEC:
        raise refusal("the spec is over 1 MB.", "Keep measurements in a data file and name it in `data`.", str(path))
    return content


def _checked(keys: dict[str, Any], data: Any, grammar: Grammar, origin: _Origin, problems: list[Problem]) -> Study:
    folder = origin.path.parent if origin.path else Path()
    version = str(keys.get("version") or SPEC_FORMAT)
    if version != str(SPEC_FORMAT):
        cause = f"the spec has version {quoted(version)}, and this howsure reads version {SPEC_FORMAT}."
        raise HowsureError(origin.problem(("version",), cause, "Upgrade howsure if the spec is newer."))
    frames = _replace_data(keys, data, folder) if data is not None else {}
    spec, unreadable = _validated(keys, grammar.model, origin, problems)
    if spec is not None:
        spec = grammar.completed(spec)
        breaches = {(breach.key, breach.cause): breach for breach in grammar.breaches(spec, unreadable)}
        problems += [origin.problem(*breach) for breach in breaches.values()]
    if problems or spec is None:
        raise HowsureError(*sorted(problems, key=lambda problem: problem.line or 0)[:MOST_PROBLEMS])
    return Study(spec, folder, origin.path, origin.sha256, origin.lines, frames)


def _validated(
    keys: dict[str, Any], model: type[Spec], origin: _Origin, problems: list[Problem]
) -> tuple[Spec | None, set[str]]:
    """As much of the spec as can be read, so that its rules can be checked too; and the keys that cannot."""
    try:
        return model.model_validate(keys), set()
    except ValidationError as error:
        details = error.errors()
    problems += [origin.problem(detail["loc"], *_explain(detail, model)) for detail in details[:MOST_PROBLEMS]]
    unreadable = {str(detail["loc"][0]) for detail in details}
    readable = {key: value for key, value in keys.items() if key not in unreadable and key in model.model_fields}
    spec = model.model_validate(readable) if "design" not in unreadable else None
    # A key that was misspelt must not also be reported as missing.
    meant = {closest(key, model.model_fields) or key for key in sorted(unreadable)[:MOST_PROBLEMS]}
    return spec, unreadable | meant


def _replace_data(keys: dict[str, Any], data: Any, folder: Path) -> dict[str, Any]:
    """Puts a caller's data in place of the spec's, and returns those that are frames and not paths."""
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


def _unknown_key(key: str, section: type[BaseModel], is_top_level: bool) -> tuple[str, str]:
    if is_top_level and key in Measure.model_fields:
        return f"{quoted(key)} belongs to a measure.", f"Write `measure: {{column: ..., {key}: ...}}`."
    if meant := closest(key, section.model_fields):
        return f"{quoted(key)} is not a key here.", f"Did you mean {quoted(meant)}?"
    return f"{quoted(key)} is not a key here.", suggestion(key, section.model_fields, "keys")


def _missing_key(name: str, model: type[Spec]) -> tuple[str, str]:
    cause = f"`{name}` is missing."
    if name != "design":
        return cause, "Add it."
    *designs, last = get_args(model.model_fields["design"].annotation)
    return cause, f"Add it: {', '.join(designs)} or {last}."


def _explain(detail: Any, model: type[Spec]) -> tuple[str, Remedy]:
    """The cause and the remedy for one of pydantic's errors."""
    location = [step for step in detail["loc"] if isinstance(step, str) and step != UNNAMED]
    name, kind, context = ".".join(location)[:80], detail["type"], detail.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        return f"`{name}`: {mistake.cause}", mistake.remedy
    if kind in ("extra_forbidden", "invalid_key"):
        section = _SECTIONS.get(location[0], model) if len(location) > 1 else model
        return _unknown_key(str(detail["loc"][-1]), section, section is model)
    if kind == "missing":
        return _missing_key(name, model)
    if kind == "literal_error":
        return f"`{name}` cannot be {quoted(detail['input'])}.", f"Choose {context['expected']}."
    if kind.startswith("bool"):
        return f"`{name}` cannot be {quoted(detail['input'])}.", "Write true or false."
    if kind in ("dict_type", "model_type"):
        keys = list(_SECTIONS[name].model_fields)[:2] if name in _SECTIONS else ["key"]
        example = ", ".join(f"{key}: ..." for key in keys)
        return f"`{name}` must be a mapping.", f"Write it as {{{example}}}, with a space after each colon."
    return f"`{name}`: {detail['msg']}.", "`howsure schema` prints what each key takes."
