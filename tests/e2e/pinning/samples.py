"""What the pinned samples hold, and how a test gets at them."""

import re
import subprocess

from toolchain import TOP, faketime_library

PINNED = TOP / "tests/pinned"
STORE_FORMAT = PROTOCOL = 1

# (store, job). The jobs but the last are scenarios of everything.c.
RUNS = [("store", "whole"), ("store", "brief"), ("store", "deadlock"), ("live", "deadlock"),
        ("store", "shmem")]

VIEWS = """
    nodes launchers ranks losses trace_threads rank_counts rollup paths path_counts packed_series
    heap_sites rank_heap files lock_waits omp_threads sizes peers rank_samples sample_rollup
    function_samples line_samples stack_samples roles rank_usage heap io series timing rank_timing
    thread_timing mpi commmatrix balance thread_balance rank_split node_split run_split
""".split()


def unpack(name, directory):
    subprocess.run(["tar", "-xmf", PINNED / f"{name}.tar.xz", "--no-same-owner"],
                   cwd=directory, check=True)


def later(box):
    """Reports at a date when a run that was left running is lost, whatever today's."""
    return box.report_with(env={"LD_PRELOAD": faketime_library(), "FAKETIME": "@2037-01-01 0:0:0"})


def pinned_reports(job):
    return [*VIEWS, "trace"] if job == "brief" else VIEWS


def rows_of(box, job, what):
    """All rows of a view, or of the report `trace`."""
    report = ["trace", "--limit", "all"] if what == "trace" else ["sql", f"SELECT * FROM {what}"]
    return later(box).rows(*report, "--job", job)


def protocol_fields():
    """A line for each field and each enum's value in perfd.proto, with its message."""
    text = re.sub("//.*", "", (TOP / "proto/perfd.proto").read_text())
    for message, body in re.findall(r"^message (\w+) \{(.*?)^\}", text, re.M | re.S):
        for field in re.findall(r"^ *([\w ]+ = \d+);", body, re.M):
            yield f"{message}: {field}"
