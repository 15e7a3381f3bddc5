"""What it takes to analyse and export a long trace."""

import shutil
import sys
from collections.abc import Iterator

from figures import Figure
from lab import PERFD, BenchError, Lab, Word

EVENTS = 10_000_000
OFFSETS_US = (0, 5_000_000, -300, 70)
_WITH_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print('peak', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def replay(lab: Lab) -> Iterator[Figure]:
    """waits and both exports of 10 million events, from nodes whose clocks differ"""
    for ranks, nodes in ((64, 4), (4096, 64)):
        scratch = lab.new_directory()
        store = scratch / "store"
        lab.run(lab.program("trace-load"), store, "many", ranks, nodes, EVENTS, *OFFSETS_US)
        cases: dict[str, list[Word]] = {
            "waits": ["waits"],
            "OTF2": ["export", "--to", "otf2", "-o", scratch / "otf2"],
            "Perfetto": ["export", "--to", "perfetto", "-o", scratch / "perfetto"],
        }
        for name, words in cases.items():
            command = [sys.executable, "-c", _WITH_PEAK, "perfq", *words, "--store", store]
            runs = [lab.run(*command) for _ in range(lab.rounds(6))]
            if name == "waits" and "s for late senders" not in runs[0].stdout:
                raise BenchError("perfq found no late sender in the ring")
            mib = [run.numbers_after("peak")[0][0] / 1024 for run in runs]
            what = f"{name}, 10M events, {ranks} ranks"
            yield Figure(what, PERFD, [run.seconds for run in runs], "s", 10)
            yield Figure("  peak memory", PERFD, mib, "MiB", 256)
        shutil.rmtree(scratch)
