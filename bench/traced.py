"""What a trace group adds to a call. Each ratio is of times from one process."""

from collections.abc import Iterator

from figures import Figure
from lab import PERFD, BenchError, Lab
from probes import ROUNDS, added_and_ratio

CALLS = (
    ("sin", "math", "sin"),
    ("pthread_mutex_lock", "pthreads", "mutex"),
    ("write", "sysio", "write"),
)


def traced(lab: Lab) -> Iterator[Figure]:
    """a traced call, timed and throttled, against two reads of the cycle counter"""
    for name, group, word in CALLS:
        for throttle, what, bar in (("off", name, 1.5), ("on", f"Throttled {name}", 0.4)):
            samples = []
            for _ in range(lab.rounds(11)):
                lab.use_fresh_store()
                wrap = ("perfd-wrap", "-q", "-g", group, "--throttle", throttle)
                run = lab.run(*wrap, lab.program("traced"), word, ROUNDS)
                calls = [[row["calls"]] for row in lab.report("timing") if row["name"] == name]
                if calls != run.numbers_after("steps"):
                    raise BenchError(f"perfd did not count each call of {name} once: {calls}")
                samples.append(added_and_ratio(run))
            yield Figure(f"{what}, added", PERFD, [ns for ns, _ in samples], "ns")
            yield Figure("  against the floor", PERFD, [ratio for _, ratio in samples], "x", bar)
