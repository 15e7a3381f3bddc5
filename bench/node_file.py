"""How large a node's file grows."""

from collections.abc import Iterator

from figures import Figure
from lab import PERFD, Lab


def days(lab: Lab) -> Iterator[Figure]:
    """size of a node's file after a simulated day, and after ten"""

    def megabytes(ranks: int, length: int) -> float:
        run = lab.run(lab.program("days"), ranks, length, lab.new_directory() / "n1.db")
        return run.numbers_after("bytes")[0][0] / 1e6

    yield Figure("Node file, 128 ranks for a day", PERFD, [megabytes(128, 1)], "MB", 16)
    yield Figure("Ten days against one, 8 ranks", PERFD, [megabytes(8, 10) / megabytes(8, 1)],
                 "x", 1.5)
