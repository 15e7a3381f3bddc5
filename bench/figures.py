"""A measured figure: a median, how sure it is, and the bar that it must stay under."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


def median_interval(samples: Sequence[float]) -> tuple[float, float]:
    """A 95% interval for the median, from order statistics. It assumes no distribution."""
    ordered, count = sorted(samples), len(samples)
    cut, ways_below = 0, 1
    while 40 * (ways_below := ways_below + math.comb(count, cut + 1)) <= 2**count:
        cut += 1
    return ordered[cut], ordered[-1 - cut]


@dataclass(frozen=True)
class Figure:
    what: str
    tool: str
    samples: Sequence[float]
    unit: str
    bar: float | None = None
    either_way: bool = False  # it must stay above minus the bar too

    @property
    def verdict(self) -> str:
        if self.bar is None:
            return ""
        low, high = median_interval(self.samples)
        least = -self.bar if self.either_way else -math.inf
        if least <= low and high <= self.bar:
            return "met"
        return "MISSED" if low > self.bar or high < least else "unclear"

    def __str__(self) -> str:
        low, high = median_interval(self.samples)
        relation = "+-" if self.either_way else "<="
        return _line(
            self.what,
            self.tool,
            f"{statistics.median(self.samples):.2f} {self.unit:<3}",
            f"{low:.2f} to {high:.2f}",
            f"{min(self.samples):.2f}",
            "" if self.bar is None else f"{relation} {self.bar:g} {self.unit}",
            self.verdict,
        )


def _line(*cells: str) -> str:
    return "{:<38}{:<8}{:>12}  {:<20}{:<9}{:<12}{}".format(*cells).rstrip()


HEADING = _line("What", "Tool", "Median    ", "95% interval", "Least", "Bar", "")
