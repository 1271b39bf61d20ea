"""The keys of a spec, each with its description and its flag."""

import inspect
from collections.abc import Iterable, Iterator
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from howsure.cli.spec_flags import BENCH_FLAGS, COMPARE_FLAGS
from howsure.questions import QUESTIONS, SPEC
from howsure.spec.keys import Figures, Format, Measure, Read, Spec
from howsure.spec.run import Run
from reference.markdown import names, table

INTRODUCTION = """\
[Writing a spec](spec.md) shows how the keys fit together. A flag beside a key says the same to `compare`, or for a key
of `run` to `bench`. Their `--help` lists the flags by topic."""
#: By a `Flag.section` and a key.
FLAGS = {(flag.section, flag.key): flag.name for flag in (*COMPARE_FLAGS, *BENCH_FLAGS)}
#: Keys whose values are too many to keep in a description.
CHOICES = {"design": get_args(SPEC.model_fields["design"].annotation), "format": get_args(Format)}


def blocks() -> Iterator[str]:
    yield "## Keys"
    yield INTRODUCTION
    yield table(["Key", "Meaning"], _rows(Spec))
    yield "### Keys of some questions"
    yield table(["Key", "Question", "Meaning"], _own_rows())
    yield "### Keys of a measure"
    yield table(["Key", "Meaning"], _rows(Measure, "each_measure"))
    yield "### Keys of `read`"
    yield table(["Key", "Meaning"], _rows(Read, "read"))
    yield "### Keys of `run`"
    yield table(["Key", "Meaning"], _rows(Run, "run"))
    yield "### Keys of `summary` and `assume`"
    yield table(["Key", "Meaning"], _rows(Figures, "figures"))


def _rows(model: type[BaseModel], section: str | None = None) -> Iterable[list[str]]:
    return [[_name(key, section), _meaning(key, field)] for key, field in model.model_fields.items()]


def _own_rows() -> Iterator[list[str]]:
    owners: dict[str, list[str]] = {}
    for question in QUESTIONS:
        for key in inspect.get_annotations(question.keys) if question.keys else ():
            owners.setdefault(key, []).append(question.name)
    for key, questions in owners.items():
        yield [_name(key, None), ", ".join(questions), _meaning(key, SPEC.model_fields[key])]


def _name(key: str, section: str | None) -> str:
    flag = FLAGS.get((section, key))
    return f"`{key}`<br>`{flag}`" if flag else f"`{key}`"


def _meaning(key: str, field: FieldInfo) -> str:
    assert field.description, f"the key {key} has no description"
    sentences = [field.description]
    if key in CHOICES:
        sentences.append(f"One of {names(CHOICES[key])}.")
    if field.is_required():
        sentences.append("Required.")
    elif field.default_factory is None and field.default not in (None, (), {}) and field.default is not False:
        sentences.append(f"Default: `{str(field.default).lower()}`.")
    return " ".join(sentences)
