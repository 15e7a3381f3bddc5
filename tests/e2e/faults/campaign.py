"""Runs many trials side by side, each in a process of its own."""

import contextlib
import multiprocessing
import os
import shutil
import subprocess
import tempfile
import traceback
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import processes
from faults import mounts, oracle
from faults.installations import Releases
from faults.plan import Plan
from faults.trial import Trial, build_program
from toolchain import TOP

EVIDENCE = TOP / "build-dev/faults"


@dataclass
class Verdict:
    seed: int
    struck: list  # the names of the faults that really did
    runs: list  # the states of the ranks in each, in the end
    violation: str = ""

    @property
    def outcome(self):
        if self.violation:
            return "violated"
        if len(self.runs) == 1 and set(self.runs[0]) <= {"exited", "killed"}:
            return "exact"
        return "incomplete" if self.runs else "unrecorded"


def _judge(trial, yardsticks, verdict):
    def look():
        oracle.check_glimpse(trial, trial.perfq)
        oracle.check_files(trial)

    result = trial.play(look=look)
    oracle.check_program(trial, result, *yardsticks)
    oracle.check_files(trial)
    was_whole = oracle.check_glimpse(trial, trial.perfq_elsewhere)
    trial.settle()
    oracle.check_files(trial)
    verdict.runs = oracle.check_last_state(trial)
    oracle.check_files(trial)
    oracle.check_recovery(trial, result, was_whole, verdict.runs)
    if trial.site:
        oracle.check_monitors(trial)


@contextlib.contextmanager
def _trial(plan, releases):
    directory = Path(tempfile.mkdtemp(dir=releases.current.parent))
    with open(directory / "commands.log", "w", buffering=1) as log:
        with contextlib.redirect_stdout(log), Trial(plan, releases, directory) as trial:
            yield trial
    for disk in trial.disks.values():
        while os.path.ismount(disk):
            mounts.remove(disk)
    shutil.rmtree(directory)


def _keep_evidence(trial, place):
    shutil.rmtree(place, ignore_errors=True)
    ignored = shutil.ignore_patterns("opt", "tmp", "*.sock")
    with contextlib.suppress(shutil.Error):  # files still come and go
        shutil.copytree(trial.directory, place, ignore=ignored)


def _run_bare(releases, plan):
    with _trial(plan, releases) as trial:
        return trial.play(wrapped=False)


def _run(releases, results, plan):
    verdict = Verdict(plan.seed, [], [])
    with _trial(plan, releases) as trial:
        try:
            _judge(trial, [results[each] for each in plan.yardsticks()], verdict)
        except oracle.Violation as violation:
            verdict.violation = str(violation)
        except (AssertionError, OSError, subprocess.TimeoutExpired):
            verdict.violation = traceback.format_exc()
        verdict.struck = [fault.kind.name for fault in trial.struck]
        if verdict.violation:
            _keep_evidence(trial, EVIDENCE / str(plan.seed))
    return verdict


def run(prefix, plans: list[Plan], at_once):
    """Yields a verdict on each plan as its trial ends."""
    for mpi in {plan.mpi for plan in plans}:
        build_program(mpi)
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="perfd-faults-"))
        processes.adopt_orphans()
        stack.callback(processes.end_children, spare=set())  # of trials that are cut short
        releases = Releases(prefix, Path(scratch))
        forking = multiprocessing.get_context("fork")
        pool = stack.enter_context(forking.Pool(at_once, maxtasksperchild=1))
        bare = list({each for plan in plans for each in plan.yardsticks()})
        results = dict(zip(bare, pool.map(partial(_run_bare, releases), bare, chunksize=1)))
        yield from pool.imap_unordered(partial(_run, releases, results), plans)


def complaint(plan, verdict, prefix):
    return (
        f"{plan}\n    {verdict.violation}\n    Its files are in {EVIDENCE / str(plan.seed)}. Again:"
        f"\n    cd {TOP / 'tests/e2e'} && /usr/bin/python3 -m faults {prefix} {plan.seed}"
    )
