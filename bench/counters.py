"""What counters add to a region, against PAPI's own reading of the same events."""

from collections.abc import Iterator
from statistics import median

from figures import Figure
from lab import PERFD, BenchError, Lab, Word

ROUNDS = 400
EVENTS = ("perf::PAGE-FAULTS", "perf::TASK-CLOCK", "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS")


def run_once(lab: Lab, events: tuple[str, ...]) -> list[list[float]]:
    lab.use_fresh_store()
    # Without the shim, Debian's PAPI reads nothing on a CPU that it does not know.
    env = {"LD_PRELOAD": str(lab.program("libpapi-shim.so"))}
    command: list[Word] = [lab.program("counters"), ROUNDS, *events]
    run = lab.run("perfd-wrap", "-q", "-c", ",".join(events), *command, env=env)
    counted = {row["event"] for row in lab.report("counters") if row["name"] == "region"}
    if not counted.issuperset(events):
        raise BenchError(f"perfd did not count all of {events} in the region")
    return run.numbers_after("round")


def counters(lab: Lab) -> Iterator[Figure]:
    """a region's begin and end with counters, against two bare calls of PAPI_read"""
    for what, events in (("1 event", EVENTS[:1]), ("4 events", EVENTS)):
        runs = [run_once(lab, events) for _ in range(lab.rounds(11))]
        own_ns = [median(own for _, own in rounds) for rounds in runs]
        ratios = [median(own / papi for papi, own in rounds) for rounds in runs]
        yield Figure(f"Region with {what}", PERFD, own_ns, "ns")
        yield Figure("  against two PAPI_read", PERFD, ratios, "x", 1.15)
