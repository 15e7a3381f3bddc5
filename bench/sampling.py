"""How true the samples are."""

import os
import re
from collections.abc import Iterator

from figures import Figure
from lab import MELT, PERFD, BenchError, Lab

PAIR = "LAMMPS_NS::PairLJCut::compute"


def _share_errors(lab: Lab) -> list[float]:
    errors = []
    for _ in range(lab.rounds(9)):
        lab.use_fresh_store()
        lab.run("perfd-wrap", "--sample", 1000, lab.program("shares"), "2.02")
        rows = lab.report("hotspots")
        samples = sum(row["samples"] for row in rows)
        if not 1800 <= samples <= 2100 or rows[0]["function"] != "seventy":
            raise BenchError(f"{samples} samples, and not about 2,000, or a wrong top: {rows[:1]}")
        errors.append(abs(rows[0]["percent"] - 70))
    return errors


def _pair_errors(lab: Lab) -> list[float]:
    ranks = min(4, len(os.sched_getaffinity(0)))
    errors = []
    for _ in range(lab.rounds(7)):
        run = lab.mpirun(PERFD, ranks, "lmp", "-in", MELT, "-var", "steps", 4000, "-log", "none")
        timer = re.search(r"^Pair +\| *\S+ *\| *(\S+)", run.stdout, re.MULTILINE)
        top = next(row for row in lab.report("hotspots") if not row["in_mpi"])
        if not timer or top["function"] != PAIR:
            raise BenchError(f"LAMMPS printed no Pair timer, or its top function is {top}")
        errors.append(100 * abs(top["time_s"] / ranks / float(timer.group(1)) - 1))
    return errors


def sampling(lab: Lab) -> Iterator[Figure]:
    """how far sampled figures are from known ones: a 70% function, and LAMMPS's Pair timer"""
    yield Figure("70% in 2,000 samples, off by", PERFD, _share_errors(lab), "pts", 3)
    yield Figure("Top of LAMMPS, off its Pair timer by", PERFD, _pair_errors(lab), "%", 5)
