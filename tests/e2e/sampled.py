"""What the tests of sampling share."""

import mmap
import re
from pathlib import Path

import pytest

from processes import wait_until
from toolchain import build

RATE = ("--sample", 500)
CAP_IPC_LOCK = 14


def program(*flags):
    return build("sampled.c", "-O2", *flags)


def about(seconds):
    """Samples come at fixed steps of CPU time, so a figure is off by few, and never by chance."""
    return pytest.approx(seconds, rel=0.3)


def rings(collector):
    """How many hold samples. A bell has one page, after that of its header."""
    maps = Path(f"/proc/{collector}/maps").read_text()
    spans = re.findall(r"^(\w+)-(\w+) .*\[perf_event]$", maps, re.MULTILINE)
    return sum(int(end, 16) - int(start, 16) > 2 * mmap.PAGESIZE for start, end in spans)


def may_lock_any_memory():
    (capabilities,) = re.findall(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())
    return bool(int(capabilities, 16) >> CAP_IPC_LOCK & 1)


def wait_for_ring(collector):
    wait_until(lambda: rings(collector), "the collector to sample")


def start(box, *command, env=None, **options):
    """Starts sampled.c, and lets it work only once the collector samples it."""
    job = box.start(*command, env={"WAIT_FOR_SAMPLER": 1, **(env or {})}, **options)
    job.wait_for("start")
    wait_for_ring(box.collector())
    box.release("start")
    return job


def profile(box, scenario, *options, **more):
    return start(box, "perfd-wrap", "-q", *options, program(), scenario, **more).finish()


def hotspots(report, *options):
    return {row["function"]: row for row in report.rows("hotspots", *options)}


def folded(box, *options):
    """{path: seconds}"""
    lines = box.perfq("export", "--to", "folded", *options).stdout.splitlines()
    return {path: int(count) / 1e6 for path, count in (line.rsplit(" ", 1) for line in lines)}


def below(paths, end):
    """The one path that ends like that."""
    (path,) = [path for path in paths if path.endswith(end)]
    return path
