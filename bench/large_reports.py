"""Reports on the largest jobs: their time and memory, and whether they have the model's values."""

import csv
import json
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from math import isclose
from pathlib import Path
from typing import Any

from figures import Figure
from lab import PERFD, BenchError, Lab
from load_model import CALLS, CYCLES, EVENTS, PROGRAM, LoadJob, Row
from load_stores import JOB, load_store, usual_job

LARGEST = 131_072
MATRIX = "commmatrix --format csv"

# Those that read a node's sums or its peers grow up to the largest job. Those that read every path
# would take minutes there, and grow up to a sixteenth of it.
GROWTH = {
    LARGEST: (
        "summary", "timing", "timing --by rank", "ranks", "balance", f"diff {JOB} {JOB}",
        "commmatrix", MATRIX, "commmatrix --by node", "mpi", "stuck", "top", "hotspots",
    ),
    LARGEST // 16: (
        "timing --by rank --format csv", f"timing --metric {CYCLES}", "balance --by thread",
        "calltree", "callers", "counters", "series", "series --format csv", "export --to folded",
        "commmatrix --side recv --format csv", "html -o page.html",
        "sql 'SELECT sum(calls) FROM paths'",
    ),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float


class Reader:
    """Runs perfq on one job. The last report stays in `output`."""

    def __init__(self, lab: Lab, ranks: int) -> None:
        self._lab, self.job = lab, usual_job(ranks)
        self._store = load_store(lab, self.job).path
        directory = lab.new_directory()
        self.output, self._peak = directory / "output", directory / "peak"

    def cost(self, report: str) -> Cost:
        self.output.unlink(missing_ok=True)
        run = self._lab.run(
            "time", "-o", self._peak, "-f", "%M", "sh", "-c", 'exec "$@" >"$0"', self.output,
            "perfq", *shlex.split(report), "--store", self._store,
        )
        return Cost(run.seconds, int(self._peak.read_text()) / 1024)

    def json(self, report: str) -> Any:
        self.cost(f"{report} --format json")
        whole = json.loads(self.output.read_text())
        if whole["run"]["warnings"] or whole["run"]["ranks_reported"] != self.job.ranks:
            raise BenchError(f"perfq {report} has only a part of the job: {whole['run']}")
        return whole

    def by_name(self, report: str) -> list[Any]:
        return sorted(self.json(report)["rows"], key=lambda row: str(row["name"]))


def _is_same(found: Any, expected: int | float | str) -> bool:
    if isinstance(expected, float):
        return isclose(float(found), expected, rel_tol=1e-8, abs_tol=1e-6)
    return str(found) == str(expected)


def _check(report: str, rows: Iterable[Mapping[str, Any]], model: Iterable[Row]) -> None:
    for found, expected in zip_longest(rows, model):
        if not (found and expected and all(_is_same(found[c], v) for c, v in expected.items())):
            raise BenchError(f"perfq {report} has {found}, where the model has {expected}")


def _check_matrix(path: Path, job: LoadJob) -> None:
    with path.open(newline="") as file:
        rows = csv.reader(file)
        columns = next(rows)[:6]
        for found, expected in zip_longest(rows, job.commmatrix()):
            if not (found and expected and found[:6] == [str(expected[c]) for c in columns]):
                raise BenchError(f"perfq {MATRIX} has {found}, where the model has {expected}")


def _check_sums(reader: Reader) -> None:
    job = reader.job
    timing = [row for _, row in sorted(job.timing().items())]
    _check("timing", reader.by_name("timing"), timing)
    _check("summary", reader.by_name("summary"), (
        {"name": row["name"], "time_s": row["excl_avg_s"], "calls": row["calls"]}
        for row in timing))
    _check("balance", reader.by_name("balance"), (
        {"name": row["name"], "min_s": row["excl_min_s"], "max_s": row["excl_max_s"]}
        for row in timing))
    _check("mpi", reader.by_name("mpi"), (
        {"name": row["name"], "calls": row["calls"], "bytes": row["bytes"]}
        for row in timing if row["name"] in CALLS))
    _check("ranks", reader.json("ranks")["rows"], (
        {"rank": rank, "node": job.node_of(rank), "mpi_s": job.mpi_s(rank)}
        for rank in range(job.ranks)))
    _check("commmatrix --by node", reader.json("commmatrix --by node")["rows"], (
        {"src": src, "dst": dst, "messages": messages, "bytes": size}
        for (src, dst), (messages, size) in sorted(job.node_matrix().items())))


def _check_paths(reader: Reader) -> None:
    job = reader.job
    _check("calltree", reader.by_name("calltree"), (
        {"path": job.call_path(name), "calls": row["calls"],
         "incl_s": float(row["incl_avg_s"]) * job.ranks}
        for name, row in sorted(job.timing().items())))
    counts = [row for row in reader.by_name("counters") if row["event"] in EVENTS]
    _check("counters", counts, (
        {"name": name, "event": event,
         "value": job.count(PROGRAM if name == "(total)" else name, event)}
        for name in sorted(["(total)", *job.timing()]) for event in EVENTS))


def reports(lab: Lab) -> Iterator[Figure]:
    """timing, summary and the matrix of 131,072 ranks, with their values checked"""
    reader = Reader(lab, LARGEST)
    _check_sums(reader)
    for report, bar in (("timing", 0.5), ("summary", 0.5), (MATRIX, 3)):
        costs = [reader.cost(report) for _ in range(lab.rounds(7))]
        name = report.replace("--format ", "")
        yield Figure(f"{name}, {LARGEST} ranks", PERFD, [c.seconds for c in costs], "s", bar)
        yield Figure("  peak memory", PERFD, [c.mib for c in costs], "MiB", 64)
    _check_matrix(reader.output, reader.job)


def growth(lab: Lab) -> Iterator[Figure]:
    """each report's time at eight times the ranks"""
    _check_paths(Reader(lab, min(GROWTH)))
    for ranks, names in GROWTH.items():
        small, large = Reader(lab, ranks // 8), Reader(lab, ranks)
        for report in names:
            ratios = [large.cost(report).seconds / small.cost(report).seconds
                      for _ in range(lab.rounds(6) // 3)]
            yield Figure(report.replace("--format ", "")[:37], PERFD, ratios, "x", 10)
