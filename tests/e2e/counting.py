"""Makes real PAPI count with known results, on a machine with or without a PMU."""

import ctypes
import os
import platform
import struct

import pytest

from probed import paths
from toolchain import SHARED, build

FAULTS = "perf::PAGE-FAULTS"
CLOCK = "perf::TASK-CLOCK"

# What each preset counts for one page fault. PAPI_TOT_CYC is the task clock.
PER_FAULT = {
    "PAPI_FP_OPS": 8,
    "PAPI_FP_INS": 4,
    "PAPI_TOT_INS": 40,
    "PAPI_LST_INS": 16,
    "PAPI_L1_DCA": 20,
    "PAPI_L1_DCM": 1,
    "PAPI_L2_TCA": 10,
    "PAPI_L2_TCM": 2,
}


def _opens(kind, config):
    attributes = struct.pack("IIQ24xQ", kind, 64, config, 0x60).ljust(64, b"\0")  # user mode
    number = {"x86_64": 298, "ppc64le": 319}.get(platform.machine(), 241)
    fd = ctypes.CDLL(None).syscall(number, attributes, 0, -1, -1, ctypes.c_ulong(0))
    if fd >= 0:
        os.close(fd)
    return fd >= 0


HAS_PMU = _opens(0, 1)
HAS_PERF_EVENTS = _opens(1, 2)
needs_perf_events = pytest.mark.skipif(not HAS_PERF_EVENTS, reason="needs perf_event_open")
needs_pmu = pytest.mark.skipif(not HAS_PMU, reason="needs hardware counters: there is no PMU")


def software_papi(box, per_fault=None):
    """Variables under which PAPI knows the kernel's software events, PAPI_TOT_CYC, and the presets
    of `per_fault` (default: PER_FAULT), but no others. Overflow, multiplexing and attaching work.
    """
    lines = ["CPU,perf", f"PRESET,PAPI_TOT_CYC,NOT_DERIVED,{CLOCK}"]
    for preset, factor in (PER_FAULT if per_fault is None else per_fault).items():
        how = "NOT_DERIVED" if factor == 1 else f"DERIVED_POSTFIX,N0|{factor}|*|"
        lines.append(f"PRESET,{preset},{how},{FAULTS}")
    presets = box.directory / "papi_events.csv"
    presets.write_text("\n".join(lines) + "\n")
    return {"LD_PRELOAD": build("papi_shim.c", *SHARED), "PAPI_CSV_EVENT_FILE": presets}


def papi_without_cpu():
    """Variables under which PAPI does not know the CPU, and counts nothing."""
    return {"LIBPFM_FORCE_PMU": "perf"}


def played_pmu(mode=None):
    """Variables under which the kernel seems to have a PMU; see pmu_shim.c."""
    return {"LD_PRELOAD": build("pmu_shim.c", *SHARED), "PMU": mode, **papi_without_cpu()}


def totals(box, *options, rank=0):
    """{event: its row of rank_counts}, in the order of the list."""
    query = f"SELECT * FROM rank_counts WHERE rank = {rank} ORDER BY position"
    return {row["event"]: row for row in box.report.rows("sql", query, *options)}


def path_counts(box, event, *options, rank=0):
    """{trail: (inclusive, exclusive)}, summed over threads and sites. Estimates are floats."""
    query = f"SELECT * FROM path_counts WHERE rank = {rank} AND event = '{event}'"
    rows = {row["path"]: row for row in box.report.rows("sql", query, *options)}
    counts = {}
    for path in paths(box, *options):
        if path["rank"] == rank and (row := rows.get(path["path"])):
            kind = float if row["estimated"] else int
            incl, excl = counts.get(path["trail"], (0, 0))
            counts[path["trail"]] = (incl + kind(row["incl"]), excl + kind(row["excl"]))
    return counts


def thread_counts(box, event, *options):
    """Each thread's whole count, in rank 0. Its paths' exclusive counts must add up to that."""
    rows = box.report.rows(
        "sql",
        "SELECT max(incl) AS whole, sum(excl) AS parts FROM path_counts"
        f" WHERE rank = 0 AND event = '{event}' GROUP BY thread ORDER BY thread",
        *options,
    )
    assert all(row["whole"] == row["parts"] for row in rows)
    return [row["whole"] for row in rows]
