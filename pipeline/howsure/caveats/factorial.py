"""A factorial experiment. A setting is one combination of the factors' levels."""

from collections.abc import Sequence

from howsure.caveats.base import Caveat
from howsure.caveats.precision import IF_NOT_IN_ORDER
from howsure.caveats.wording import Wording


class NoReplicates(Caveat):
    """Each setting was measured once, so there is no measure of the noise."""

    code = "no_replicates"
    summary = "With no replicates there is no measure of the noise."
    remedy = "Measure every setting again, or set interactions to 1 or 2 to count the larger interactions as noise."


class EmptyCells(Caveat):
    """Some combinations of levels were not measured."""

    code = "empty_cells"
    summary = (
        "Some combinations of levels were not measured. An effect may include interactions that only those could show."
    )

    #: Combinations of levels.
    measured: int
    possible: int

    def sentence(self, words: Wording) -> str:
        return (
            f"Only {self.measured:,} of the {self.possible:,} combinations of levels were measured. "
            "An effect may include interactions that only the others could show."
        )


class Aliased(Caveat):
    """The data cannot tell this term from some others, so its effect includes theirs."""

    code = "aliased"
    summary = "The data cannot tell this term from some others, so its effect includes theirs."

    terms: Sequence[str]

    def sentence(self, words: Wording) -> str:
        return f"The data cannot tell this from {words.listed(self.terms, 5)}, whose effect it includes."


class BackToBack(Caveat):
    """The settings were measured one after another, so a slow drift would look like an effect."""

    code = "back_to_back"
    summary = "Each setting's rows come one after another."
    remedy = (
        "If they were measured in that order, a slow drift would look like an effect; "
        "measure the settings in turns, as howsure run does."
    )


class Wanders(Caveat):
    """The values drifted while the settings were measured one after another, so the intervals are wider."""

    code = "wanders"
    summary = (
        "The settings were measured one after another while the values drifted, so the intervals were widened for a "
        "drift of that size."
    )
    remedy = f"Measure the settings in turns. {IF_NOT_IN_ORDER}"


class RepeatsAveraged(Caveat):
    """Neighbouring rows of one setting resemble each other, so each such stretch counts once."""

    code = "repeats_averaged"
    summary = "Neighbouring rows of one setting resemble each other, so each such stretch counts once."


class Multiplies(Caveat):
    """An interaction may be no more than two factors that multiply the measure."""

    code = "multiplies"
    summary = "The settings' values are far apart."
    remedy = "Factors that multiply the measure look like an interaction, so try scale: log."
