"""What a large job costs its nodes and the shared file system, and the time to play one."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import isclose
from pathlib import Path

from figures import Figure
from lab import PERFD, BenchError, Lab
from load_calls import KINDS, Call, calls_on, watching
from load_model import LoadJob
from load_stores import load_store, play, usual_job

HOUR_S = 3600
DIGEST, WHOLE, ONCE = "digest", "whole", "once"


def _check(lab: Lab, store: Path, job: LoadJob) -> None:
    timing = json.loads(lab.run("perfq", "timing", "--store", store, "--format", "json").stdout)
    rows = {row["name"]: row for row in timing["rows"]}
    for name, expected in job.timing().items():
        row = rows.get(name, {})
        if row.get("calls") != expected["calls"] or not isclose(
            row["excl_avg_s"], float(expected["excl_avg_s"]), rel_tol=1e-6, abs_tol=1e-6
        ):
            raise BenchError(f"the played job has {row} for {expected}")


def generator(lab: Lab) -> Iterator[Figure]:
    """time that perfd-load takes to make a job of 16,384 ranks"""
    job = usual_job(16384)
    store = load_store(lab, job)
    _check(lab, store.path, job)
    yield Figure("Playing 16,384 ranks", PERFD, [store.made.seconds], "s", 30)


def collector(lab: Lab) -> Iterator[Figure]:
    """a collector's whole life, with 256 ranks that each change 200 paths every second"""
    # MPI_Init and MPI_Finalize do not change.
    job = LoadJob(nodes=1, ranks_per_node=256, paths=202, peers=26, seconds=120)
    store = play(lab, job, "--real-time", "--no-counters")
    _check(lab, store.path, job)
    ((cpu_s,),) = store.made.numbers_after("collector_cpu_s")
    ((rss_bytes,),) = store.made.numbers_after("collector_max_rss_bytes")
    yield Figure("Collector of 256 ranks, of a core", PERFD, [100 * cpu_s / job.seconds], "%", 5)
    yield Figure("Collector of 256 ranks, memory", PERFD, [rss_bytes / 2**20], "MiB", 64)


def _purpose(call: Call) -> str:
    if call.result >= 0 and ".part" in call.arguments:
        return DIGEST if ".digest" in call.arguments else WHOLE
    return WHOLE if call.kind == "removals" and '.digest"' in call.arguments else ONCE


def _watch_nodes(lab: Lab, nodes: int, played: int) -> dict[str, dict[str, float]]:
    """The calls and bytes of a digest, of a whole file, and those that a node needs once."""
    job = LoadJob(nodes, ranks_per_node=128, paths=100, peers=26, seconds=55)  # over a cycle
    logs = lab.new_directory()
    store = play(lab, job, "--real-time", "--only", str(played), under=watching(logs))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for call in calls_on(store.path, logs):
        counts[_purpose(call)][call.kind] += 1
        counts[_purpose(call)]["bytes"] += call.result if call.kind == "writes" else 0
    times = {DIGEST: counts[DIGEST]["renames"], WHOLE: counts[WHOLE]["renames"], ONCE: played}
    # Each publishes once or twice while it runs, and once at its end.
    if not (times[DIGEST] and 2 * played <= times[DIGEST] + times[WHOLE] <= 3 * played):
        raise BenchError(f"{played} of {nodes} nodes did not keep to their cadence: {times}")
    return {
        purpose: {kind: count / times[purpose] for kind, count in kinds.items()}
        for purpose, kinds in counts.items()
    }


def storeload(lab: Lab) -> Iterator[Figure]:
    """what 4,096 nodes of 128 ranks ask of the shared file system in an hour"""
    nodes = 4096
    each = _watch_nodes(lab, nodes, played=8)
    sizes = round(each[DIGEST]["bytes"]), round(each[WHOLE]["bytes"])
    hour = lab.run(lab.program("publishes"), nodes, HOUR_S, *sizes)
    ((digests, wholes),) = hour.numbers_after("publishes")
    ((most_files, most_bytes),) = hour.numbers_after("busiest")
    times = {DIGEST: digests, WHOLE: wholes + nodes, ONCE: nodes}

    def figure(what: str, value: float, unit: str, bar: float | None = None) -> Figure:
        return Figure(f"4,096 nodes: {what}", PERFD, [value], unit, bar)

    def in_all(kind: str) -> float:
        return sum(each[purpose].get(kind, 0) * times[purpose] for purpose in times)

    yield figure("a digest", sizes[0] / 1e6, "MB")
    yield figure("a whole file", sizes[1] / 1e6, "MB")
    # The design's figures are 100 and 50, "about". Chance lifts single windows above the mean.
    yield figure("files a second", (digests + wholes) / HOUR_S, "", 105)
    yield figure("in the busiest 10 s", most_files, "", 125)
    yield figure("bytes a second", (digests * sizes[0] + wholes * sizes[1]) / HOUR_S / 1e6, "MB",
                 52.5)
    yield figure("in the busiest 10 s", most_bytes / 1e6, "MB", 62.5)
    for kind in sorted({"creates", *KINDS.values()}.union(*each.values()) - {"bytes"}):
        yield figure(kind, in_all(kind) / 1e3, "k", 0 if "reads" in kind else None)
    yield figure("written in the hour", in_all("bytes") / 1e9, "GB")
