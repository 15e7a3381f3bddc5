"""What --trace costs: time for each call, bytes for each event, and the time to read them."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import Figure
from lab import EZTRACE, MELT, PERFD, BenchError, Lab, Run, Word
from probes import ROUNDS, UFTRACE, Case, added_and_ratio, run_case

TRACE = {"PERFD_TRACE": "on"}
MIX_CALLS, MIX_ROUNDS, MIX_REPEATS = 5, 100, 1000
MANY_EVENTS = 10_000_000


def stored_events(lab: Lab, least: float) -> int:
    """Those of the latest run. One that has dropped any has not paid for them."""
    sums = "SELECT sum(stored) AS stored, sum(dropped) AS dropped FROM trace_threads"
    (row,) = json.loads(lab.run("perfq", "sql", sums, "--format", "json").stdout)["rows"]
    if row["dropped"] != 0 or row["stored"] < least:
        raise BenchError(f"perfd did not store all of at least {least:.0f} events: {row}")
    return int(row["stored"])


def run_traced(lab: Lab, *command: Word) -> Run:
    lab.use_fresh_store()
    run = lab.run("perfd-wrap", "-q", *command, ROUNDS, env=TRACE)
    stored_events(lab, 2 * run.numbers_after("steps")[0][0])
    return run


def run_mix(lab: Lab, tool: str) -> Run:
    run = lab.mpirun(tool, 1, lab.program("mix"), MIX_ROUNDS, MIX_REPEATS, env=TRACE)
    if tool == PERFD:
        stored_events(lab, 2 * MIX_CALLS * MIX_ROUNDS * MIX_REPEATS)
    return run


def tracing(lab: Lab) -> Iterator[Figure]:
    """a call under --trace, with the collector storing it, against two reads of the counter"""
    probes, groups = lab.program("probes"), lab.program("traced")
    by_uftrace = Case("Function", "function", "floor", None, tool=UFTRACE)
    cases: list[tuple[str, str, Callable[[], Run]]] = [
        ("Traced function", PERFD, lambda: run_traced(lab, probes, "function", "floor")),
        ("Traced function", UFTRACE, lambda: run_case(lab, by_uftrace)),
        ("Traced region", PERFD, lambda: run_traced(lab, probes, "literal", "floor")),
        ("Traced GPTL timer", PERFD, lambda: run_traced(lab, probes, "gptl-literal", "floor")),
        ("Traced sin", PERFD, lambda: run_traced(lab, "-g", "math", groups, "sin")),
        ("Traced MPI mix of five", PERFD, lambda: run_mix(lab, PERFD)),
        ("Traced MPI mix of five", EZTRACE, lambda: run_mix(lab, EZTRACE)),
    ]
    for what, tool, run in cases:
        samples = [added_and_ratio(run()) for _ in range(lab.rounds(11))]
        yield Figure(f"{what}, added", tool, [ns for ns, _ in samples], "ns")
        ratios = [ratio for _, ratio in samples]
        yield Figure("  against the floor", tool, ratios, "x", 2 if tool == PERFD else None)


def bytes_in(directory: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in directory.rglob(pattern) if path.is_file())


def disk(lab: Lab) -> Iterator[Figure]:
    """the trace of four ranks of LAMMPS on disk, and against its export to OTF2"""
    each, against = [], []
    for _ in range(lab.rounds(6)):
        command: list[Word] = ["lmp", "-in", MELT, "-var", "steps", 2000, "-log", "none"]
        lab.mpirun(PERFD, 4, *command, env=TRACE)
        size, exported = bytes_in(lab.store, "*.trace"), lab.new_directory() / "otf2"
        lab.run("perfq", "export", "--to", "otf2", "-o", exported)
        each.append(size / stored_events(lab, 1))
        against.append(size / bytes_in(exported, "*"))
    yield Figure("LAMMPS trace, for each event", PERFD, each, "B", 6)
    yield Figure("  against its OTF2 export", PERFD, against, "x", 0.5)


def reading(lab: Lab) -> Iterator[Figure]:
    """reading 10 million events of 64 ranks out of their files"""
    lab.use_fresh_store()
    made = lab.run(lab.program("trace-load"), lab.store, "many", 64, 4, MANY_EVENTS)
    (directory,) = lab.store.glob("many/*")
    runs = [lab.run(lab.program("trace"), directory) for _ in range(lab.rounds(6))]
    if any(run.numbers_after("events") != made.numbers_after("events") for run in runs):
        raise BenchError("the reader did not find each event once")
    yield Figure("Reading 10 million events", PERFD, [run.seconds for run in runs], "s", 1)
