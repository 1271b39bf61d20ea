"""The result JSON: the fields of each dataclass that it is made of, and the `#:` comments above them."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import groupby, pairwise
from typing import Any, Literal, get_args, get_origin, get_type_hints

from howsure import results
from howsure.caveats import Caveat
from howsure.questions import QUESTIONS
from howsure.results.bisection import Bisection
from howsure.results.models import ModelTest
from reference.markdown import names, one_line

INTRODUCTION = """\
`--json` prints what `NAME.json` holds. It is strict JSON, with `null` for what does not apply. Later versions may add
fields. Each caveat has its `code`, `message` and `details`."""


def blocks() -> Iterator[str]:
    # Each kind of model is a subclass, which is known only once its module is imported.
    for module in pkgutil.iter_modules(results.__path__):
        import_module(f"{results.__name__}.{module.name}")
    seen: set[type] = set()
    yield "## The JSON"
    yield INTRODUCTION
    yield from _described(results.Analysis, "", seen)
    for model in sorted(ModelTest.__subclasses__(), key=lambda model: model.__name__):
        yield from _described(model, "models[]", seen, f"`models[]` of {_topic(model)}")
    yield from _described(Bisection, "bisection", seen)


def _topic(model: type) -> str:
    return model.__module__.rpartition(".")[2]


def _described(kind: Any, path: str, seen: set[type], title: str | None = None) -> Iterator[str]:
    """The fields of one dataclass, and then those of each that it holds and that is not yet described."""
    seen.add(kind)
    hints = get_type_hints(kind)
    own = [field.name for field in fields(kind) if field.compare and field.name in inspect.get_annotations(kind)]
    if path:
        yield f"**{title or f'`{path}`'}** {_summary(kind)}".strip()
    yield "\n".join(_bullets(kind, own, hints))
    for name in own:
        for inner in _dataclasses_in(hints[name]):
            if inner not in seen:
                suffix = "[]" if get_origin(hints[name]) is tuple else ""
                yield from _described(inner, f"{path}.{name}{suffix}".lstrip("."), seen)


def _summary(kind: type) -> str:
    """A dataclass with no docstring is given its signature as one."""
    text = one_line(kind.__doc__)
    return "" if text.startswith(f"{kind.__name__}(") else _in_json(text)


def _bullets(kind: type, own: list[str], hints: dict[str, Any]) -> Iterator[str]:
    """A line for each field that is explained, and one for each run of fields whose names say enough."""
    notes = comments(kind)
    texts = {name: f"{notes.get(name, '')} {_choices(kind, name, hints[name])}".strip() for name in own}
    # A comment may explain the next field too, by naming it.
    covered = {name for before, name in pairwise(own) if not texts[name] and f"`{name}`" in texts[before]}
    for text, run in groupby((name for name in own if name not in covered), texts.__getitem__):
        explanation = f": {_in_json(text)}" if text else ""
        yield f"- {names(run)}{explanation}"


def comments(kind: type) -> dict[str, str]:
    """The `#:` comment above each field that has one."""
    found = re.findall(r"((?:^    #: .*\n)+)    (\w+):", inspect.getsource(kind), re.M)
    return {name: one_line(comment.replace("#:", "")) for comment, name in found}


def _choices(kind: type, name: str, hint: Any) -> str:
    if kind is results.Analysis and name == "question":
        return f"One of {names(question.name for question in QUESTIONS)}, or `bisect`."
    values = [value for part in (hint, *get_args(hint)) if get_origin(part) is Literal for value in get_args(part)]
    is_given_elsewhere = name == "better" or (name.startswith("verdict") and kind is not results.Analysis)
    return f"One of {names(values)}." if values and not is_given_elsewhere else ""


def _dataclasses_in(hint: Any) -> Iterator[type]:
    if isinstance(hint, type) and is_dataclass(hint) and not issubclass(hint, Caveat):
        yield hint
    for part in get_args(hint):
        yield from _dataclasses_in(part)


def _in_json(text: str) -> str:
    return re.sub(r"(^|\. )null\b", r"\1Null", re.sub(r"\bNone\b", "null", text))
