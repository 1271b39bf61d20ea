"""Whether a classifier's predictions are written in the labels of the truth. If not, all would count as negative."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.numerics.series import Integers
from howsure.read.numbers import outcome_key
from howsure.spec.keys import Measure

#: A column with more distinct values than this holds scores, and counting them would only fill the memory.
_MOST_LABELS = 100_000


@dataclass
class LabelsSeen:
    true: set[str] = field(default_factory=set)
    #: How many rows each system gave each label.
    predicted: Counter[tuple[str, str]] = field(default_factory=Counter)

    def count(self, systems: list[str], system_of: Integers, labels: list[str], label_of: Integers) -> None:
        """Adds a block's predictions. Each row has a position among the systems, and one among the labels."""
        counts = np.bincount(system_of.astype(np.int64) * len(labels) + label_of)
        for at in np.flatnonzero(counts).tolist():
            system, label = divmod(at, len(labels))
            self.predicted[systems[system], labels[label]] += int(counts[at])

    def absorb(self, other: "LabelsSeen") -> None:
        self.true |= other.true
        if len(self.predicted) < _MOST_LABELS:
            self.predicted.update(other.predicted)

    def checked(self, measure: Measure) -> list[str]:
        """Refuses predictions in other labels. A few strays, such as "unsure", are only remarked on."""
        true = {outcome_key(label) for label in self.true if label}
        strays = Counter({key: n for key, n in self.predicted.items() if key[1] and outcome_key(key[1]) not in true})
        # Where every row has one true label, the other is bound to be new.
        if not strays or len(true) < 2:
            return []
        names = list(dict.fromkeys(label for (_, label), _ in strays.most_common()))
        is_misspelt = any(outcome_key(name.strip(" .!'\"")) == outcome_key(measure.success or "") for name in names)
        rows, stray_rows = _by_system(self.predicted), _by_system(strays)
        if is_misspelt or any(2 * stray_rows[system] > count for system, count in rows.items()):
            truths = listing(sorted(filter(None, self.true)), 4)
            cause = (
                f"the predictions have labels such as {listing(names, 4)}, but {quoted(measure.truth)} has {truths}."
            )
            remedy = Advice(
                "Both must use the same labels. For a column of scores, use ", Setting(statistic="auc"), "."
            )
            raise refusal(cause, remedy)
        return [f"{strays.total():,} predictions are no true label, such as {listing(names, 3)}, and count as negative"]


def _by_system(counts: Counter[tuple[str, str]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for (system, _), count in counts.items():
        totals[system] += count
    return totals
