"""A store with 100,000 jobs: finding one, finding the latest, and listing all."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from figures import Figure
from lab import MELT, PERFD, BenchError, Lab, Word

JOBS = 100_000
FIRST_JOB = 1_000_000
JOBS_TO_A_FILE = 100  # whole copies would take 18 GB


def _fill(lab: Lab) -> None:
    """Copies of a real run. Their directories are all new, which is the worst case for a search."""
    lab.mpirun(PERFD, 2, "lmp", "-in", MELT)
    (original,) = lab.store.glob("*/*/*.db")
    for number in range(JOBS):
        run = lab.store / str(FIRST_JOB + number) / original.parent.name
        os.makedirs(run)
        if number % JOBS_TO_A_FILE == 0:
            file = shutil.copy(original, run)
            with closing(sqlite3.connect(file, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("UPDATE process SET start = start - ?", (600 * (JOBS - number),))
        else:
            os.link(file, run / original.name)
    shutil.rmtree(original.parents[1])


def _find_ms(lab: Lab, job: str, *arguments: Word) -> float:
    run = lab.run("perfq", "timing", "--format", "json", *arguments)
    if (found := json.loads(run.stdout)["run"]["job"]) != job:
        raise BenchError(f"perfq found job {found}, not {job}")
    return 1000 * run.seconds


def _list_s(lab: Lab, jobs: int = JOBS) -> float:
    run = lab.run("perfq", "jobs", "--format", "csv")
    if (listed := len({line.split(",")[0] for line in run.stdout.splitlines()[1:]})) != jobs:
        raise BenchError(f"perfq listed {listed} jobs of {jobs}")
    return run.seconds


def _fleet_s(lab: Lab) -> float:
    run = lab.run("perfq", "fleet", "--format", "json")
    if (jobs := [row["jobs"] for row in json.loads(run.stdout)["rows"]]) != [JOBS]:
        raise BenchError(f"perfq fleet counted {jobs} jobs of {JOBS}")
    return run.seconds


def store(lab: Lab) -> Iterator[Figure]:
    """perfq on a store with 100,000 jobs: one job, the latest, the list of all, and fleet"""

    def figure(what: str, samples: list[float], unit: str, bar: float | None = None) -> Figure:
        return Figure(f"{JOBS:,} jobs: {what}", PERFD, samples, unit, bar)

    def after(job: str) -> float:
        lab.run("perfd-wrap", "-q", "--job", job, "true")
        return _find_ms(lab, job)

    _fill(lab)
    rounds, one, last = range(lab.rounds(11)), str(FIRST_JOB + JOBS // 2), str(FIRST_JOB + JOBS - 1)
    yield figure("timing of one", [_find_ms(lab, one, "--job", one) for _ in rounds], "ms", 50)
    yield figure("latest, first time", [_find_ms(lab, last) / 1000], "s")
    yield figure("latest", [_find_ms(lab, last) for _ in rounds], "ms", 50)
    yield figure("list, first time", [_list_s(lab)], "s")
    yield figure("list", [_list_s(lab) for _ in rounds], "s", 1)
    yield figure("fleet, first time", [_fleet_s(lab)], "s")
    yield figure("fleet", [_fleet_s(lab) for _ in rounds], "s")
    yield figure("latest, just run", [after(f"new{number}") for number in rounds], "ms", 50)
    yield figure("list, after new jobs", [_list_s(lab, JOBS + len(rounds))], "s", 1)
    shutil.rmtree(lab.store)
