"""Whether what a cap cut off tells against a claim that the capped values might support."""

from dataclasses import replace

from howsure.caveats import CapDoubt, CapHides, Caveat
from howsure.intervals.method import Method
from howsure.numerics.samples import Cap, Sample, Samples
from howsure.numerics.series import Moments
from howsure.questions.judging import plain_verdict
from howsure.questions.sampled.methods import Chooser
from howsure.results import Claim

#: Long tails make the uncapped t interval too hopeful, so it must clear the claim by far to excuse a worse tail.
_BEYOND_DOUBT = 0.001


def cap_caveats(chooser: Chooser, samples: Samples, claim: Claim | None, capped_effect: float) -> list[Caveat]:
    caps = [system.cap for system in samples.systems if system.cap]
    if claim is None or len(caps) < len(samples.systems) or not any(cap.above for cap in caps):
        return []
    reason = _reason(chooser, samples, caps, _as_seen(claim, capped_effect))
    return [CapHides(reason=reason, uncapped_means=[cap.uncapped.mean for cap in caps])] if reason else []


def _reason(chooser: Chooser, samples: Samples, caps: list[Cap], claim: Claim) -> CapDoubt | None:
    if 2 * sum(cap.above for cap in caps) > sum(cap.uncapped.n for cap in caps):
        return "most_capped"
    tail = (1 - chooser.study.spec.level) / 2
    uncapped = _method(chooser, samples, [cap.uncapped for cap in caps])
    if plain_verdict(uncapped, claim, tail) == "refuted":
        return "uncapped_refutes"
    if not samples.is_comparison or plain_verdict(uncapped, claim, min(tail, _BEYOND_DOUBT)) == "supported":
        return None
    excess = _method(chooser, samples, [cap.excess for cap in caps])
    return "excess_differs" if plain_verdict(excess, _without_margin(claim), tail) == "refuted" else None


def _as_seen(claim: Claim, effect: float) -> Claim:
    """A claim of any difference is read as one in the direction that the capped values show."""
    if not claim.excludes_point:
        return claim
    one_sided = replace(claim, excludes_point=False)
    return replace(one_sided, high=None) if effect > (claim.low or 0.0) else replace(one_sided, low=None)


def _without_margin(claim: Claim) -> Claim:
    """No change toward any end that the claim has."""
    return Claim(None if claim.low is None else 0.0, None if claim.high is None else 0.0, includes_ends=True)


def _method(chooser: Chooser, samples: Samples, units: list[Moments]) -> Method:
    systems = tuple(Sample(system.name, own, own.n) for system, own in zip(samples.systems, units, strict=True))
    return chooser.ignoring_skew.choose(Samples(systems), (None,) * len(systems))
