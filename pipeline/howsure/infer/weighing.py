"""How clues add up, and which readings are too close to choose between.

A role's score is the sum of its clues' weights. Each choice has a default, which wins where nothing is known. A hint
cancels a default, so that the user is asked. A name or fair evidence overturns it. Strong evidence overturns a name.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from howsure.infer.reading import TableReading

#: A reading that trails the best by less than this is kept.
CLOSE = 1
#: The weights of clues.
DEFAULT, HINT, NAME, FAIR, STRONG = 1, 1, 2, 2, 4
#: A pattern with a chance of 1 in 30 counts for nothing. Each further zero is a point.
_UNREMARKABLE = 1.5
_MOST_READINGS = 12


def weigh(*clues: tuple[object, float]) -> float:
    """The sum of the weights of the clues that hold."""
    return sum(weight for holds, weight in clues if holds)


def points(surprise: float, most: float = STRONG) -> float:
    """The weight of a statistical clue. A surprise of 3, which is p = 0.001, is worth 1.5."""
    return min(max(surprise - _UNREMARKABLE, 0), most)


class Option(NamedTuple):
    score: float
    reading: TableReading


class Contender(NamedTuple):
    #: How far its choices, together, fell short of the best ones.
    behind: float
    reading: TableReading


#: One choice: the ways in which a reading could go on.
Step = Callable[[TableReading], Sequence[Option]]


def certain(reading: TableReading) -> list[Option]:
    return [Option(0, reading)]


def either(score: float, if_positive: Callable[[], TableReading], otherwise: TableReading) -> list[Option]:
    """A choice of yes or no, where `score` is for yes. The reading for yes is made only if it has a chance."""
    return [Option(score, if_positive()), Option(0, otherwise)] if score > -CLOSE else certain(otherwise)


def contenders(start: TableReading, steps: Iterable[Step]) -> list[Option]:
    """Takes each step in every way that stays close to the best, as a beam search does. The best comes first."""
    kept = [Contender(0, start)]
    for step in steps:
        onward = []
        for behind, reading in kept:
            options = step(reading)
            best = max(option.score for option in options)
            onward += [Contender(behind + best - score, varied) for score, varied in options]
        close = [one for one in onward if one.behind < CLOSE]
        kept = sorted(close, key=lambda one: one.behind)[:_MOST_READINGS]
    return [Option(-behind, reading) for behind, reading in kept]
