"""The keys that only a ranking has."""

from pydantic import Field

from howsure.questions.compare.keys import CompareKeys


class RankKeys(CompareKeys):
    rank: bool = Field(
        default=False, description="`true` compares every pair of systems and ranks them, with no baseline."
    )
