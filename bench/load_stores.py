"""Stores of large jobs, made by perfd-load once for all benchmarks that ask for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab import Lab, Run
from load_model import LoadJob

JOB = "load"


def usual_job(ranks: int) -> LoadJob:
    """The shape that the bars name: 128 ranks on a node, with 100 paths and 26 peers each."""
    return LoadJob(nodes=ranks // 128, ranks_per_node=128, paths=100, peers=26)


@dataclass(frozen=True)
class LoadStore:
    path: Path  # it has the one job JOB; treat it as read-only
    made: Run


def play(lab: Lab, job: LoadJob, *options: str, under: Sequence[str] = ()) -> LoadStore:
    directory = lab.new_directory()
    made = lab.run(
        *under, lab.program("perfd-load"), "--job", JOB, *job.arguments(), *options,
        env={"PERFD_STORE": f"{directory}/store", "PERFD_RUNTIME_DIR": str(directory)},
    )
    return LoadStore(directory / "store", made)


@cache
def load_store(lab: Lab, job: LoadJob) -> LoadStore:
    return play(lab, job)
