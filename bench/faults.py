"""The long run of the fault harness, which is in tests/e2e/faults."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from figures import Figure
from lab import PERFD, BenchError, Lab

TESTS = Path(__file__).resolve().parent.parent / "tests/e2e"
OUTCOMES = {
    "violated": "that broke a rule",
    "exact": "exact in all figures",
    "incomplete": "marked as incomplete",
    "unrecorded": "without results",
}


def faults(lab: Lab) -> Iterator[Figure]:
    """1,000 runs under seeded faults, each judged against its own counts and a run without perfd"""
    runs = lab.rounds(1000)
    command = [sys.executable, "-m", "faults", str(lab.prefix), f"0-{runs - 1}"]
    harness = subprocess.run(command, cwd=TESTS, stdout=subprocess.PIPE)
    if not harness.stdout:
        raise BenchError(f"the fault harness exited with {harness.returncode}")
    summary = json.loads(harness.stdout)
    for outcome, what in OUTCOMES.items():
        count = summary["outcomes"].get(outcome, 0)
        yield Figure(f"Runs {what}", PERFD, [count], "", 0 if outcome == "violated" else None)
    for kind, count in summary["struck"].items():
        yield Figure(f"Fault: {kind}", PERFD, [count], "")
