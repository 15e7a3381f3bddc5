"""The benchmarks. To add one, write a function that yields figures, and list it in BENCHMARKS."""

import os
from collections.abc import Callable, Iterator
from itertools import count

from counters import counters
from engine import engine
from faults import faults
from figures import Figure
from fleet import fleet
from heap import heap
from html_report import html
from lab import MELT, PERFD, TOOLS, UNSAMPLED, BenchError, Lab
from large_reports import growth, reports
from large_store import store
from live import live
from load_costs import collector, generator, storeload
from mpi_calls import mix, pingpong, rare
from node_file import days
from parsers import parsers
from probes import functions, gptl, regions, scaling
from replay import replay
from sampling import sampling
from site_service import jobs, service, serving, srun
from traced import traced
from traces import disk, reading, tracing


def for_perfd(tool: str, bar: float) -> float | None:
    return bar if tool == PERFD else None


def lammps(lab: Lab) -> Iterator[Figure]:
    """wall time added to LAMMPS, from mpirun's start to its end"""
    ranks = min(4, len(os.sched_getaffinity(0)))
    command = ["lmp", "-in", str(MELT), "-var", "steps", "4000", "-log", "none"]
    measured = lab.interleave(
        21, lambda tool: lab.mpirun(tool, ranks, *command).seconds, (*TOOLS, UNSAMPLED)
    )
    what = f"LAMMPS on {ranks} ranks"
    yield Figure(f"{what}, wall time", "bare", [bare for bare, _ in measured[PERFD]], "s")
    for tool, pairs in measured.items():
        percent = [100 * (wrapped / bare - 1) for bare, wrapped in pairs]
        yield Figure(f"{what}, added", tool, percent, "%", for_perfd(tool, 0.5))


def startup(lab: Lab) -> Iterator[Figure]:
    """time added to a program that only starts and ends MPI, the collector's start included"""
    job_ids = count(1)

    def added(what: str, ranks: int, bar: float, site: dict[str, str]) -> Iterator[Figure]:
        def seconds(tool: str) -> float:
            # The service would let a job use the collector that its last run has left.
            env = {**site, "PBS_JOBID": str(next(job_ids))} if site else None
            return lab.mpirun(tool, ranks, lab.program("brief"), env=env).seconds

        for tool, pairs in lab.interleave(201 if site else 41, seconds).items():
            ms = [1000 * (wrapped - bare) for bare, wrapped in pairs]
            yield Figure(f"Start and end{what}, added", tool, ms, "ms", for_perfd(tool, bar))

    yield from added(" of 1 rank", 1, 40, {})
    yield from added(" of 4 ranks", 4, 40, {})
    with serving(lab, lab.new_directory()) as (_, env):
        if "\ncollector " not in lab.run("perfd-wrap", "perfd", "--status", env=env).stdout:
            raise BenchError("the service does not start a job's collector")
        yield from added(", site service", 1, 12, {"PERFD_CONFIG": env["PERFD_CONFIG"]})


def memory(lab: Lab) -> Iterator[Figure]:
    """resident memory added to the largest of four ranks, once batches have been sent"""

    def resident_mib(tool: str) -> float:
        run = lab.mpirun(tool, 4, lab.program("brief"), "work", env={"PERFD_INTERVAL": "0.05"})
        return max(kib for (kib,) in run.numbers_after("Rss:")) / 1024

    for tool, pairs in lab.interleave(9, resident_mib).items():
        mib = [wrapped - bare for bare, wrapped in pairs]
        yield Figure("Resident memory of a rank, added", tool, mib, "MiB", for_perfd(tool, 2))


def query(lab: Lab) -> Iterator[Figure]:
    """perfq timing on a four-rank LAMMPS job, from its start to its end"""
    lab.mpirun(PERFD, 4, "lmp", "-in", MELT, "-log", "none")
    ms = [1000 * lab.run("perfq", "timing").seconds for _ in range(lab.rounds(101))]
    yield Figure("perfq timing on 4 ranks", PERFD, ms, "ms", 20)


BENCHMARKS: dict[str, Callable[[Lab], Iterator[Figure]]] = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(mix, rare, pingpong),
        *(regions, gptl, functions, scaling),
        counters,
        traced,
        heap,
        sampling,
        replay,
        parsers,
        html,
        engine,
        fleet,
        live,
        store,
        *(generator, collector, storeload),
        *(reports, growth),
        *(tracing, disk, reading),
        *(lammps, startup, memory, query, days, service, jobs, srun),
        faults,
    )
}
