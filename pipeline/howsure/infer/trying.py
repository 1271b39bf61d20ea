"""Nothing is offered to the user until it has been tried."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from howsure.errors import HowsureError
from howsure.files.locations import NamedFile
from howsure.infer.asking import UnclearTable
from howsure.infer.drafting import Draft, draft
from howsure.infer.reading import Offer, Options
from howsure.read.table import Table
from howsure.spec.keys import Read

#: Larger data is not analysed once more for each offer.
_MOST_BYTES = 1_000_000


class Request(NamedTuple):
    """What `compare` was given: the arguments of `draft`."""

    named: Sequence[NamedFile]
    read: Read
    given: Mapping[str, Any]
    options: Options
    may_split: bool = True
    in_memory: Sequence[Table] = ()

    def taking(self, offer: Offer) -> "Request":
        """As if its flags had been added."""
        keys = dict(offer.keys)
        if isinstance(column := keys.get("compare_by"), str):
            keys["compare_by"] = [column]
        return self._replace(
            given={**self.given, **keys},
            options={**self.options, **offer.options},
            may_split=self.may_split and not offer.is_complete,
        )


class Trials(NamedTuple):
    request: Request
    #: These take a draft as far as its answer, and as far as a valid spec. This layer can do neither itself.
    answer: Callable[[Draft], object]
    load: Callable[[Draft], object]

    def drafted(self) -> Draft:
        """A question keeps only the ways that give an answer. If none does, the reason is the error."""
        try:
            return draft(*self.request)
        except UnclearTable as unclear:
            tried = [(way, self._obstacle(way)) for way in unclear.ways]
            if ways := [_with_warning(way, obstacle) for way, obstacle in tried if not obstacle or self._is_gate]:
                raise UnclearTable(unclear.causes, ways, unclear.has_readings) from None
            first_obstacle = tried[0][1] if unclear.has_readings else None
            raise first_obstacle or HowsureError(*unclear.causes) from None

    @property
    def _is_gate(self) -> bool:
        """A gate's every reading is shown, since the one that needs a further flag may be the one that fails it."""
        return "hypothesis" in self.request.given

    def works(self, offer: Offer) -> bool:
        return self._obstacle(offer) is None

    def _obstacle(self, offer: Offer) -> HowsureError | None:
        try:
            drafted = draft(*self.request.taking(offer))
            (self.answer if drafted.size <= _MOST_BYTES else self.load)(drafted)
        except UnclearTable as unclear:
            return HowsureError(*unclear.causes)
        except HowsureError as error:
            return error
        return None


def _with_warning(way: Offer, obstacle: HowsureError | None) -> Offer:
    if obstacle is None:
        return way
    return way._replace(purpose=f"{way.purpose} (this will need more, since {obstacle.problems[0].cause.rstrip('.')})")
