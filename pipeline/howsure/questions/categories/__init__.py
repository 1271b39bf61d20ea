"""Is the die fair? Whether labels come up in the shares expected, and how far from those each could be."""

from dataclasses import replace
from functools import partial

from howsure.columns.needs import Needs, TidyNeeds
from howsure.questions.categories.keys import CategoryKeys
from howsure.questions.categories.rules import RULES
from howsure.questions.question import Question
from howsure.results import Analysis
from howsure.spec.keys import Spec
from howsure.units.cases import Measurements


class CountCategories(Question):
    name, designs, rules = "categories", ("categories",), RULES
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
        from howsure.questions.categories.answering import answer

        return answer(self, measurements)
