"""How far one system's values are shifted from another's. Its interval is in `intervals/shift.py`."""

from howsure.statistics.statistic import Interval, Statistic


class Shift(Statistic):
    name = "shift"
    meaning = "The typical difference between the systems' values (Hodges-Lehmann), which spikes hardly move."
    adjective = "typical"
    interval = Interval.SHIFT
    can_be_guessed = True
    can_rank = False
