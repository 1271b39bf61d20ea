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
[Writing a spec](spec.md) shows how the keys fit together. A flag beside a key says the same to `compare` or `bench`.
Their `--help` lists the flags that each takes, and gives `bench`'s own defaults."""
#: By a `Flag.section` and a key.
FLAGS = {(flag.section, flag.key): flag.name for flag in (*COMPARE_FLAGS, *BENCH_FLAGS)}
#: Keys whose values are too many to keep in a description.
CHOICES = {"design": get_args(SPEC.model_fields["design"].annotation), "format": get_args(Format)}
#: Where the manual says more about a key.
GUIDES = {
    "data": "input.md",
    "summary": "spec.md#figures",
    "assume": "spec.md#figures",
    "hypothesis": "spec.md#hypotheses",
    "cluster_by": "methods.md#clusters",
    "sampled": "methods.md#what-was-sampled",
    "between_runs": "methods.md#one-process",
    "multiplicity": "methods.md#suites",
    "check_dependence": "methods.md#dependence",
    "sequential": "methods.md#looking-while-the-data-grows",
    "folds": "methods.md#cross-validation",
    "out_of": "methods.md#counts-out-of-trials",
    "per": "methods.md#ratios-covariates-and-caps",
    "covariate": "methods.md#ratios-covariates-and-caps",
    "cap": "methods.md#ratios-covariates-and-caps",
    "failed": "input.md#failed-runs",
    "unmatched": "ci.md#lost-rows",
    "missing": "input.md#when-howsure-asks",
    "segment_by": "ab-tests.md#segments",
    "allocation": "ab-tests.md#the-split",
    "order_by": "history.md#the-order-of-the-commits",
    "run": "measuring.md#with-a-spec",
}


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
    name = f"[`{key}`]({GUIDES[key]})" if key in GUIDES else f"`{key}`"
    flag = FLAGS.get((section, key))
    return f"{name}<br>`{flag}`" if flag else name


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
