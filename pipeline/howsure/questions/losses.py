"""When so many rows were lost that the rest cannot support a claim. A timeout leaves only the fast runs.

Every question uses the same two tests, and only says which rows to set against which:

    question       `is_lopsided` compares                    `is_too_much` looks at
    compare, rank  each system with the other                -
    estimate       -                                         the one system
    regression     the largest setting with the others       each line
    factorial      the worst-hit setting with the others     the whole experiment
    history        the recent commits with the older ones    -
    categories     -                                         each group

Two systems, or two stretches of a history, that lose rows alike are biased alike, so their difference still stands.
"""

from collections.abc import Mapping

from howsure.caveats import FailedRuns, LostRows, Missing, Unmatched
from howsure.numerics.losses import Loss, binomial_p, fisher_p
from howsure.spec.keys import Spec

#: The error rate of the tests. It is not the study's, so that asking for more confidence never lets a loss through.
USUAL_LEVEL = 0.05
#: With nothing to compare with, these shares of failed runs and of blanks are too many.
_MOST_FAILED, _MOST_BLANK = 0.01, 0.1
#: In large data any gap is beyond chance, so it must also be this wide.
_SMALLEST_GAP = 0.01
#: Among a few runs no test can tell, so a gap this wide counts by itself, from this many lost rows on.
_WIDE_GAP, _FEWEST_ROWS = 0.2, 2


def unaccepted(spec: Spec, measure: int, *tallies: Mapping[str, int]) -> list[str]:
    """The codes of the losses that happened, and that the spec does not call harmless. A tally counts rows by code."""
    accepted = {
        Missing.code: spec.measure[measure].missing,
        FailedRuns.code: spec.failed,
        Unmatched.code: spec.unmatched,
    }
    happened = {code for tally in tallies for code, rows in tally.items() if rows}
    return [code for code, is_accepted in accepted.items() if code in happened and not is_accepted]


def is_too_much(loss: Loss, failed: int = 0) -> bool:
    """For rows that have nothing to be compared with. `failed` of those lost are failed runs, which weigh more."""
    return failed > _MOST_FAILED * loss.total or binomial_p(loss, _MOST_BLANK) < USUAL_LEVEL


def is_lopsided(part: Loss, rest: Loss, level: float = USUAL_LEVEL) -> bool:
    """Whether a part lost most of its rows, or clearly more than the rest did."""
    return part.is_most or lost_more(part, rest, level)


def lost_more(part: Loss, rest: Loss, level: float = USUAL_LEVEL) -> bool:
    # Rounded, so that 30% less 10% is not just under 20%.
    gap = round(part.share - rest.share, 12)
    if not rest.total:
        return False
    if gap >= _WIDE_GAP and part.lost >= _FEWEST_ROWS:
        return True
    return gap >= _SMALLEST_GAP and fisher_p(part, rest) < level


def lost_rows(losses: Mapping[str, Loss], causes: list[str], in_all_groups: bool = False) -> LostRows:
    """The caveat, from the loss of each system or part by its name."""
    systems = [{"name": name, **loss._asdict()} for name, loss in losses.items()]
    worst = max(losses, key=lambda name: losses[name].share)
    return LostRows(system=worst, systems=systems, causes=causes, in_all_groups=in_all_groups)
