"""The median and other percentiles. Their intervals are in `intervals/percentiles/`."""

import re

from howsure.statistics.statistic import Interval, Statistic


class Quantile(Statistic):
    meaning = "The middle value. Any other percentile is written as p95 or p99.9."
    interval = Interval.ORDER
    can_be_guessed = True
    methods = ("bootstrap",)

    def __init__(self, name: str, quantile: float) -> None:
        self.name = name
        self.quantile = quantile

    @staticmethod
    def parse(name: str) -> "Quantile | None":
        if not re.fullmatch(r"p\d{1,2}(\.\d+)?", name) or not float(name[1:]):
            return None
        # Dividing 99.9 by 100 would not give the number nearest to 0.999.
        return Quantile(name, float(f"{name[1:]}e-2"))
