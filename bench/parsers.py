"""How the cost of each parser grows with its input."""

from collections import defaultdict
from collections.abc import Iterator

from figures import Figure
from lab import PERFD, Lab

TARGETS = ("frames", "salvage", "traces", "selection", "namelist", "formulas")
# Ten times the rows are also a level more of each tree, and no longer fit in a cache.
ABOUT_TEN = 12


def parsers(lab: Lab) -> Iterator[Figure]:
    """CPU time of each parser on ten times the input, for each way in which that can be large"""
    for target in TARGETS:
        run = lab.run(lab.program(f"../tests/fuzz/{target}"), "--growth", lab.rounds(7))
        ratios = defaultdict(list)
        for line in run.stdout.splitlines():
            usual_s, tenfold_s, shape = line.split(maxsplit=2)
            ratios[shape].append(float(tenfold_s) / float(usual_s))
        for shape, samples in ratios.items():
            yield Figure(f"{target}, 10 x {shape}", PERFD, samples, "x", ABOUT_TEN)
