"""Is the die fair? Whether labels come up in the shares expected, and how far from those each could be.

A **label** is a value of the measured column, such as a die's face, and its **share** is its part of all that were
counted. Each group gets one test of all its labels together, and each label gets a finding with its own interval.

The test can show that the shares differ, but never that they match. A claim that they match needs a margin, and is
then judged label by label.

    spec.py       the keys and their rules
    spelling.py   which expected label each of the data's labels is
    counting.py   rows to each group's counts, refusing labels that are in doubt
    judging.py    `answer`: the test from `models/counts/`, the findings and the plan
"""

from dataclasses import replace
from functools import partial

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.categories.spec import RULES, CategoryKeys
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.units.cases import Measurements


class CountCategories(Question):
    name = "categories"
    designs = ("categories",)
    rules = RULES
    keys = CategoryKeys

    def needs(self, spec: Spec) -> Needs:
        from howsure.questions.categories.counting import counted_as

        labels, keys = spec.measure[0].column, spec.own(CategoryKeys)
        assert labels
        tidy = TidyNeeds(labels=(labels,), has_measures=False)
        if keys.count:
            return Needs.of_rows(replace(tidy, numbers=(keys.count,)))
        stated = list(keys.expected) if isinstance(keys.expected, dict) else []
        return Needs.of_rows(replace(tidy, counted_as=partial(counted_as, stated)))

    def answer(self, measurements: Measurements) -> Analysis:
        from howsure.questions.categories.judging import answer

        return answer(self, measurements)
