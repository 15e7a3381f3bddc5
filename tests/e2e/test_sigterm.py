"""In a Slurm job the agent holds up a death by SIGTERM, and the program cannot tell."""

import os
import signal
import sys

import pytest

from toolchain import MPICH

IN_SLURM = {"SLURM_JOB_ID": 12}


@pytest.mark.parametrize(
    "steps, status",
    [
        (["look"], -signal.SIGTERM),
        (["handle"], 7),
        (["ignore"], 0),
        (["handle", "default", "look"], -signal.SIGTERM),
        (["fork", "look"], -signal.SIGTERM),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, list) else "",
)
def test_program_ends_as_it_does_without_perfd(box, steps, status):
    program = MPICH.build("sigterm.c")
    box.run(program, *steps, status=status)
    box.run("perfd-wrap", program, *steps, status=status, env=IN_SLURM)
    # What dies of the signal is published by then, with no help from perfq.
    report = box.report if status == 7 else box.from_login_node()
    assert report.calls()["MPI_Barrier"] == len(steps)
    assert report.states() == ["exited" if status == 0 else "killed"]


def test_python_sees_the_default(box):
    script = "import signal; print(signal.getsignal(signal.SIGTERM).name)"
    assert box.run("perfd-wrap", sys.executable, "-c", script, env=IN_SLURM).stdout == "SIG_DFL\n"


def test_signal_that_was_ignored_at_the_start_stays_ignored(box):
    def ignore():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    box.run("perfd-wrap", MPICH.build("sigterm.c"), env=IN_SLURM, preexec_fn=ignore)


def test_program_dies_though_its_collector_is_stopped(box):
    job = box.start("perfd-wrap", MPICH.build("steps.c"), "hang", 1, env=IN_SLURM)
    job.wait_for("hanging")
    os.kill(box.collector(), signal.SIGSTOP)
    job.process.terminate()
    job.finish(-signal.SIGTERM)
