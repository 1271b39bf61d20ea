"""What the spec of a factorial experiment may say: its own keys, and its rules for those and the rest."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from howsure.errors import Advice, Setting, quoted
from howsure.questions.rules import Rule, foreign_keys, only_means
from howsure.spec.fields import Count, Folded, Model, Text, Texts
from howsure.spec.keys import Spec
from howsure.spec.run import SYSTEM, Run
from howsure.spec.study import Breach


class FactorialKeys(Model):
    factors: Texts = Field(default=(), description="The columns that a factorial experiment varied.")
    block_by: Text | None = Field(
        default=None, description="A column, such as the day or machine, whose own effect is taken out."
    )
    scale: Annotated[Literal["linear", "log"], Folded] | None = Field(
        default=None,
        description="`linear` (the default), or `log` where factors multiply the measure. Effects are then "
        "percentages.",
    )
    interactions: Count | None = Field(
        default=None,
        description="The most factors in an interaction; larger ones count as noise. Default: as many as keep the "
        "model within 128 terms.",
    )


MOST_FACTORS = 31
_FOREIGN_KEYS = ("summary", "assume", "compare_by", "baseline", "candidate", "between_runs", "power", "sequential")
_FOREIGN_MEASURE_KEYS = ("success", "combine", "sigma")
_NOT_HERE = "does not apply to a factorial experiment."


def varied_by(run: Run) -> list[str]:
    """The recorded columns that `howsure run` gives several values."""
    parameters = [name for name, values in run.parameters.items() if len(values) > 1]
    return [SYSTEM, *parameters] if len(run.systems) > 1 else parameters


def _only_its_keys(spec: Spec) -> Iterator[Breach]:
    yield from foreign_keys(spec, _FOREIGN_KEYS, "a factorial experiment")
    if spec.multiplicity == "fdr":
        yield Breach(("multiplicity",), f"`multiplicity: fdr` {_NOT_HERE}", "Use bonferroni or none.")
    if spec.method not in (None, "textbook"):
        yield Breach(("method",), f"`method: {spec.method}` {_NOT_HERE}", "Remove it, or use textbook.")
    if spec.has_named_data:
        yield Breach(("data",), f"naming the files {_NOT_HERE}", "List them, and give each factor a column.")


def _claims(spec: Spec) -> Iterator[Breach]:
    """An effect averaged over the other factors can hide a regression at one setting, so none may pass a limit."""
    stated = [(("measure", position, "hypothesis"), one.hypothesis) for position, one in enumerate(spec.measure)]
    for path, hypothesis in [(("hypothesis",), spec.hypothesis), *stated]:
        if hypothesis and hypothesis.kind != "different":
            cause = (
                f"a factorial experiment cannot judge {quoted(str(hypothesis))}: its averages can hide a regression."
            )
            remedy = Advice(
                "Make it a comparison: in place of the factors, name the column to judge with ",
                Setting(compare_by=None),
                ", its reference level with ",
                Setting(baseline=None),
                " and the other columns with ",
                Setting(for_each=None),
                ". Leave out the design and scale.",
            )
            yield Breach(path, cause, remedy)


def _factors(spec: Spec) -> Iterator[Breach]:
    keys = spec.own(FactorialKeys)
    if not keys.factors:
        remedy = Advice("Name the columns that you varied with ", Setting(factors=None), ".")
        yield Breach(("factors",), "a factorial experiment needs factors.", remedy)
    if len(keys.factors) > MOST_FACTORS:
        yield Breach(("factors",), f"there are over {MOST_FACTORS} factors.", "List fewer.")
    if keys.interactions == 0:
        yield Breach(("interactions",), "a term has at least one factor.", "Use 1 to fit no interactions.")


def _one_role_each(spec: Spec) -> Iterator[Breach]:
    keys, seen = spec.own(FactorialKeys), set()
    measured = [measure.column for measure in spec.measure]
    for name in filter(None, (*keys.factors, keys.block_by, *spec.for_each, *measured)):
        if name.casefold() in seen:
            remedy = "A column can be one of a factor, the block, a group and a measure."
            yield Breach(("factors",), f"{quoted(name)} is named twice.", remedy)
        seen.add(name.casefold())


def _run(spec: Spec) -> Iterator[Breach]:
    if spec.run is None:
        return
    if spec.run.until == "verdict":
        yield Breach(("run", "until"), f"`until: verdict` {_NOT_HERE}", "Give an `accuracy` or a `budget`.")
    if spec.run.is_suite:
        yield Breach(("run",), f"a suite's results file {_NOT_HERE}", "Time the command, or have it print JSON.")
    named = {name.casefold() for name in (*spec.own(FactorialKeys).factors, *spec.for_each, *spec.where)}
    for name in varied_by(spec.run):
        if name.casefold() not in named:
            cause = f"`run` varies {quoted(name)}, which would count as noise."
            yield Breach(("factors",), cause, "Add it to `factors` or to `for_each`.")


RULES = (
    Rule(_claims),
    Rule(_only_its_keys),
    only_means("a factorial experiment", "explains means", _FOREIGN_MEASURE_KEYS),
    Rule(_factors, ("factors", "run")),
    Rule(_one_role_each),
    Rule(_run, ("factors",)),
)
