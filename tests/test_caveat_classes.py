"""What holds of every kind of caveat. When each one is raised is tested beside the code that raises it."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import howsure
from helpers import frame_of, normal, spec_for
from howsure import caveats
from howsure.build.gate import UNDECIDED, gate
from howsure.caveats import DOUBTS, Caveat, Fault
from howsure.caveats.reference import all_caveats, all_doubts
from howsure.report.presenters import present
from howsure.report.wording import plans
from howsure.report.wording.caveats import FindingWording
from howsure.results.history import Doubt

SYSTEMS = [{"name": name, "n": n, "planned": 0.5, "lost": n, "total": 20} for name, n in (("old", 15), ("new", 5))]
FAULTS = [
    caveats.LostRows(system="old", systems=SYSTEMS, causes=["missing"], in_all_groups=False),
    caveats.SampleRatio(systems=SYSTEMS, p_value=1e-5, is_stated=True),
    caveats.DroppedLoad(),
    caveats.FinishesFewer(),
    caveats.WorseThanChance(system="old"),
    caveats.NotDefined(system="new", reason="no row is predicted positive"),
    caveats.NoTime(system="new"),
    caveats.TypicalDiffers(shift=0.2, low=0.1, high=0.3),
    caveats.LostLabels(lost=5, total=20),
    caveats.CovariateDiffers(column="before", baseline_mean=1.0, candidate_mean=2.0, p_value=1e-5),
    caveats.CapHides(reason="most_capped", uncapped_means=[1.0, 2.0]),
]
#: These need a fitted line, and are tested with the regression.
OF_A_LINE = {caveats.Bends, caveats.StopsShort}


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def with_caveats(analysis, *added):
    findings = tuple(replace(one, caveats=added, plan=replace(one.plan, n_decide=None)) for one in analysis.findings)
    return replace(analysis, findings=findings)


@pytest.fixture(scope="module")
def open_claim():
    spec = spec_for("unpaired", measure={"column": "x", "better": "lower"}, hypothesis={"no_worse_than": "1%"})
    analysis = howsure.analyze(spec, frame_of(normal(0, 20), normal(0, 20)))
    assert (analysis.verdict, gate(analysis, False)[0]) == ("inconclusive", 0)
    return analysis


def test_the_reference_has_every_caveat_once_and_each_can_be_imported():
    entries = all_caveats()
    coded = {kind for kind in descendants(Caveat) if "code" in vars(kind)}
    assert {entry.kind for entry in [*entries, *all_doubts()]} == coded
    assert len({entry.code for entry in entries}) == len(entries)
    assert all(getattr(caveats, entry.kind.__name__) is entry.kind for entry in entries)


@pytest.mark.parametrize("entry", [*all_caveats(), *all_doubts()], ids=lambda entry: entry.code)
def test_each_has_a_meaning_of_one_line_and_a_summary(entry):
    assert entry.meaning.endswith(".")
    assert "\n" not in entry.meaning
    assert entry.kind.summary


def test_the_reference_says_what_each_does():
    effects = {entry.code: entry.effect for entry in all_caveats()}
    assert effects["sample_ratio"] == "No claim is supported or refuted. Stops the gate."
    assert effects["absent"] == "Stops the gate if that system is the candidate."
    assert effects["drift"] == ""


def test_every_doubt_of_a_series_has_its_class():
    assert set(DOUBTS) == set(get_args(Doubt))


def test_whatever_withholds_support_is_a_fault_and_is_tried_here():
    withholding = {entry.kind for entry in all_caveats() if entry.kind.weight >= caveats.Weight.WITHHOLDS}
    faults = {entry.kind for entry in all_caveats() if issubclass(entry.kind, Fault)}
    assert withholding <= faults == {*map(type, FAULTS), *OF_A_LINE}


def test_a_fault_must_give_its_cause():
    with pytest.raises(TypeError, match="needs `because`"):
        type("Silent", (Fault,), {"gate_reason": "something"})


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.code)
def test_the_gate_the_conclusion_and_the_plan_name_a_fault_and_not_noise(open_claim, fault):
    analysis = with_caveats(open_claim, caveats.LikelyWorse() if fault.withholds_support else fault, fault)
    study = present(analysis)
    (presenter,) = study.findings
    words = FindingWording(presenter)
    assert gate(analysis, False) == (UNDECIDED, fault.gate_reason)
    if isinstance(fault, caveats.TypicalDiffers):
        assert "in a typical measurement, past the limit" in study.conclusion()
    else:
        assert study.conclusion().startswith(f"No conclusion can be drawn, because {fault.because(words)}.")
    if fault.withholds_support:
        assert plans.next_steps(presenter) == [fault.instead_of_a_plan(words)]


def test_a_ranking_names_a_fault_and_not_the_closeness_of_its_leaders():
    frame = pd.DataFrame({"system": np.repeat(list("abc"), 20), "x": np.tile(normal(0, 20), 3)})
    spec = spec_for("unpaired", measure={"column": "x", "better": "lower"}, rank=True, baseline=None)
    study = present(with_caveats(howsure.analyze(spec, frame), caveats.DroppedLoad()))
    assert study.conclusion().startswith("No winner can be named, because a load test dropped over 1%")
