"""The spread that is assumed where each system was measured at one sitting. The data is simulated."""

import math

import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import codes, finding, frame_of, normal, refusal, spec_for

OLD, NEW = normal(0, 10, 1000, 2), normal(1, 10, 1020, 2)
Z = stats.norm.isf(0.025)


def go(**benchmarks):
    return "".join(f"Benchmark{name}-8 1000 {time} ns/op\n" for name, times in benchmarks.items() for time in times)


def widened(plain, share):
    """The rule in docs/methods.md, on SciPy's interval."""
    centre, reach = (plain.low + plain.high) / 2, (plain.high - plain.low) / 2
    reach = math.hypot(reach, Z * share * math.hypot(OLD.mean(), NEW.mean()))
    return approx((centre - reach, centre + reach))


@pytest.mark.parametrize(("keys", "share"), [({}, 0.015), ({"between_runs": "20%"}, 0.2), ({"between_runs": 0}, 0)])
def test_two_recordings(write, keys, share):
    files = {"old": write("old.txt", go(Parse=OLD)), "new": write("new.txt", go(Parse=NEW))}
    (found,) = howsure.analyze({"design": "unpaired", "method": "t"} | keys, files).findings
    plain = stats.ttest_ind(NEW, OLD, equal_var=False).confidence_interval()
    assert (found.effect.low, found.effect.high) == widened(plain, share)
    assert codes(found) == ["one_recording"]
    if share:
        assert (found.caveats[0].plain_low, found.caveats[0].plain_high) == approx(plain)


@pytest.mark.parametrize(("files", "share"), [(2, 0.015 / math.sqrt(2)), (10, 0)])
def test_more_recordings_assume_less(write, files, share):
    for name, times in (("old", OLD), ("new", NEW)):
        for at in range(files):
            write(f"{name}/{at}.txt", go(Parse=times[at::files]))
    (found,) = howsure.analyze({"design": "unpaired", "method": "t"}, {"old": "old/*", "new": "new/*"}).findings
    plain = stats.ttest_ind(NEW, OLD, equal_var=False).confidence_interval()
    assert (found.effect.low, found.effect.high) == widened(plain, share)


def test_systems_of_one_recording_assume_nothing(write):
    file = write("go.txt", go(**{"Sort/way=old": OLD, "Sort/way=new": NEW}))
    assert codes(howsure.analyze({"design": "unpaired", "compare_by": "way"}, file).findings[0]) == []


def test_a_stated_spread_applies_to_pairs():
    found = finding("paired", OLD, NEW, between_runs="3%", method="t").effect
    assert (found.low, found.high) == widened(stats.ttest_rel(NEW, OLD).confidence_interval(), 0.03)


def test_a_stated_spread_applies_to_clusters():
    frame = frame_of(OLD, NEW).assign(process=lambda rows: rows.id // 2)
    spec = spec_for("unpaired", cluster_by="process", between_runs="3%", method="t")
    found = howsure.analyze(spec, frame).findings[0].effect
    means = [values.reshape(5, 2).mean(axis=1) for values in (NEW, OLD)]
    assert (found.low, found.high) == widened(stats.ttest_ind(*means, equal_var=False).confidence_interval(), 0.03)


def test_a_spread_that_no_measure_can_take_is_refused():
    assert "neither proportions" in refusal(spec_for("unpaired", between_runs="3%"), frame_of([0, 1, 1], [1, 0, 0]))


def test_one_time_each_has_an_interval_and_one_score_has_none():
    found = finding("unpaired", [10.01], [30.01], measure={"column": "x", "unit": "ms"})
    reach = Z * 0.05 * math.hypot(10.01, 30.01)
    assert (codes(found), (found.effect.low, found.effect.high)) == (["one_value"], approx((20 - reach, 20 + reach)))
    assert finding("unpaired", [0.7], [0.8]).effect.low is None


@pytest.mark.parametrize(("factors", "is_said"), [([0.7, 1.3] * 3, True), ([1.0, 1.3] * 3, False)])
def test_a_suite_that_swings_both_ways_is_doubted(write, factors, is_said):
    old = write("old.txt", go(**{f"B{at}": OLD for at in range(6)}))
    new = write("new.txt", go(**{f"B{at}": OLD * factor for at, factor in enumerate(factors)}))
    conclusion = howsure.analyze({"design": "unpaired"}, {"old": old, "new": new}).conclusion
    assert ("3 rose and 3 fell, so the two recordings may differ in more than the code" in conclusion) == is_said


@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--between-runs=1.5%",), 3)])
def test_a_guessed_spread_is_not_trusted_to_show_that_a_change_is_likely_worse(cli, write, flags, status):
    files = write("old.txt", go(Parse=OLD)), write("new.txt", go(Parse=OLD * 1.06))
    assert cli("compare", *files, "--no-worse-than=5%", *flags).status == status
