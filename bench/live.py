"""How old the data is that `perfq top` and `perfq stuck` show of a running job."""

import json
import os
import time
from collections.abc import Iterator

from figures import Figure
from lab import MELT, PERFD, BenchError, Lab

WINDOW_S = 5  # two of the nodes' periods
START_S = 30


def _rows(lab: Lab, env: dict[str, str], *report: str) -> list[dict[str, float]]:
    return list(json.loads(lab.run("perfq", *report, "--format", "json", env=env).stdout)["rows"])


def _await_ranks(lab: Lab, env: dict[str, str], ranks: int) -> None:
    deadline = time.monotonic() + START_S
    while time.monotonic() < deadline:
        try:
            if len(_rows(lab, env, "stuck")) == ranks:
                return
        except BenchError:
            pass  # nothing is published yet
        time.sleep(0.2)
    raise BenchError(f"the job did not publish {ranks} ranks within {START_S} s")


def _oldest_in_stuck(lab: Lab, env: dict[str, str]) -> float:
    oldest, end = 0.0, time.monotonic() + WINDOW_S
    while time.monotonic() < end:
        oldest = max(oldest, *(row["age_s"] for row in _rows(lab, env, "stuck")))
        time.sleep(0.05)
    return oldest


def _oldest_in_top(lab: Lab, env: dict[str, str]) -> float:
    """A frame stays until the next one comes, and is oldest then."""
    rows = _rows(lab, env, "top", "--iterations", "4", "--rank", "0")
    return max(
        after["time_s"] - before["time_s"] + after["age_s"] for before, after in zip(rows, rows[1:])
    )


def live(lab: Lab) -> Iterator[Figure]:
    """the greatest age of what top and stuck show of LAMMPS, seen from a login node"""
    ranks = min(4, len(os.sched_getaffinity(0)))
    login_node = {"PERFD_RUNTIME_DIR": str(lab.new_directory())}
    lab.use_fresh_store()
    melt = ("lmp", "-in", MELT, "-var", "steps", "100000000", "-log", "none")
    with lab.start("mpirun.openmpi", "-n", ranks, "perfd-wrap", "-q", *melt) as job:
        try:
            _await_ranks(lab, login_node, ranks)
            stuck = [_oldest_in_stuck(lab, login_node) for _ in range(lab.rounds(6))]
            top = [_oldest_in_top(lab, login_node) for _ in range(lab.rounds(6))]
        finally:
            job.terminate()
    yield Figure("Age of what stuck shows, at most", PERFD, stuck, "s", 3)
    yield Figure("Age of what top shows, at most", PERFD, top, "s", 3)
