"""A large job on its way to two shards of ClickHouse, and back."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from figures import Figure
from lab import PERFD, BenchError, Lab, Word
from load_stores import JOB, play, usual_job

TESTBED = Path(__file__).resolve().parent.parent / "tests/clickhouse-testbed.sh"
ROWS = 10_000_000
PUSHES = 3


@contextmanager
def two_shards(lab: Lab) -> Iterator[tuple[Word, ...]]:
    """Yields perfq's options for new servers with empty tables."""
    directory = lab.new_directory()
    lab.run(TESTBED, "start", directory)
    try:
        url = (directory / "urls").read_text().split()[0]
        options = ("--engine", url, "--credentials", directory / "admin.conf")
        lab.run("perfq", "push", "--init", *options)
        yield options
    finally:
        lab.run(TESTBED, "stop", directory)
        shutil.rmtree(directory)


def engine(lab: Lab) -> Iterator[Figure]:
    """pushing 10 million rows of 32,768 ranks to two shards on this machine, and reports on them"""
    job = replace(usual_job(32768), paths=256)
    store = play(lab, job, "--no-counters", "--batches", "1").path
    reports = {"timing": 1.0, "timing --by rank --rank 7": None, "commmatrix": None}
    pushes: list[float] = []
    seconds: dict[str, list[float]] = {report: [] for report in reports}
    for _ in range(PUSHES):
        with two_shards(lab) as options:
            push = lab.run("perfq", "push", "--all", "--store", store, "--format", "json", *options)
            if sum(run["rows"] for run in json.loads(push.stdout)["rows"]) < ROWS:
                raise BenchError(f"fewer than {ROWS} rows were pushed")
            pushes.append(push.seconds)
            for report, bar in reports.items():
                command = ("perfq", *report.split(), "--job", JOB, "--format", "csv")
                runs = [lab.run(*command, *options) for _ in range(5 if bar else 1)]
                if runs[0].stdout != lab.run(*command, "--store", store).stdout:
                    raise BenchError(f"{report} from the engine is not as from the files")
                seconds[report] += [run.seconds for run in runs]
    shutil.rmtree(store)
    yield Figure("Push of 10 million rows", PERFD, pushes, "s", 30)
    for report, bar in reports.items():
        yield Figure(f"{report} on them", PERFD, seconds[report], "s", bar)
