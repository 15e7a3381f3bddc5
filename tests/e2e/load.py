"""Jobs from the load generator, and the values that their reports must have."""

import os
import sys
from pathlib import Path

# Last, since bench/ and the tests have modules of the same name.
sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from load_calls import calls_on, watching  # noqa: E402, F401
from load_model import CALLS, CYCLES, EVENTS, INSTRUCTIONS, PROGRAM, LoadJob  # noqa: E402, F401


def bench_program(prefix, name):
    """None is installed. ./dev puts the installation under test inside its build directory."""
    return Path(os.environ.get("PERFD_TEST_BUILD", prefix.parent)) / "bench" / name


def perfd_load(box):
    return bench_program(box.prefix, "perfd-load")


def play(box, job, *options, name="load", **keywords):
    """Adds a LoadJob to the sandbox's store."""
    return box.run(perfd_load(box), "--job", name, *job.arguments(), *options, **keywords)
