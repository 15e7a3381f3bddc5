"""What the probes in the program's own code cost. Each ratio is of times from one process."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import median

from figures import Figure
from lab import PERFD, BenchError, Lab, Run, Word

ROUNDS = 60
UFTRACE = "uftrace"


@dataclass(frozen=True)
class Case:
    what: str
    probe: str
    against: str
    bar: float | None
    throttle: str = "off"
    tool: str = PERFD


def check_counts(lab: Lab, case: Case, run: Run) -> None:
    ((steps,),) = run.numbers_after("steps")
    rows = [row for row in lab.report("timing") if row["group"] in ("user", "function")]
    calls = sum(row["calls"] for row in rows)
    least = steps if case.against == "floor" else 2 * steps
    if calls < least or (calls > least and case.against != "threads"):
        raise BenchError(f"{case.what}: perfd counted {calls} calls of {least:.0f}")


def run_case(lab: Lab, case: Case) -> Run:
    command: list[Word] = [lab.program("probes"), case.probe, case.against]
    if case.tool == UFTRACE:
        return lab.run("uftrace", "record", "--no-libcall", "--no-event", *command, ROUNDS // 3)
    lab.use_fresh_store()
    run = lab.run("perfd-wrap", "-q", "--throttle", case.throttle, *command, ROUNDS)
    check_counts(lab, case, run)
    return run


def added_and_ratio(run: Run) -> tuple[float, float]:
    """Over a process's rounds: the nanoseconds added, and their ratio to the yardstick's."""
    added = [(other - bare, own - bare) for bare, other, own in run.numbers_after("round")]
    ratios = (own / other if other > 0 else inf for other, own in added)
    return median(own for _, own in added), median(ratios)


def measure(lab: Lab, *cases: Case) -> Iterator[Figure]:
    for case in cases:
        samples = [added_and_ratio(run_case(lab, case)) for _ in range(lab.rounds(11))]
        ratios = [ratio for _, ratio in samples]
        yield Figure(f"{case.what}, added", case.tool, [ns for ns, _ in samples], "ns")
        against = "the floor" if case.against == "floor" else "one"
        yield Figure(f"  against {against}", case.tool, ratios, "x", case.bar)


def regions(lab: Lab) -> Iterator[Figure]:
    """a region's begin and end, against two reads of the cycle counter"""
    return measure(
        lab,
        Case("Region by literal name", "literal", "floor", 1.2),
        Case("Region by name in a buffer", "name", "floor", None),
        Case("Region by handle", "handle", "floor", 1.2),
    )


def gptl(lab: Lab) -> Iterator[Figure]:
    """GPTLstart and GPTLstop, against two reads of the cycle counter"""
    return measure(
        lab,
        Case("GPTL by literal name", "gptl-literal", "floor", 1.2),
        Case("GPTL by name in a buffer", "gptl-name", "floor", None),
    )


def functions(lab: Lab) -> Iterator[Figure]:
    """an instrumented function's entry and exit, against two reads of the cycle counter"""
    return measure(
        lab,
        Case("Function", "function", "floor", 1.2),
        Case("Function", "function", "floor", None, tool=UFTRACE),
        Case("Throttled function", "function", "floor", 0.3, throttle="on"),
        Case("Throttled, without perfd-cc", "plain", "floor", None, throttle="on"),
    )


def scaling(lab: Lab) -> Iterator[Figure]:
    """probes with 10,000 regions and on two threads, against the same with one"""
    return measure(
        lab,
        Case("10,000 regions by name", "name", "many", 1.5),
        Case("10,000 regions by handle", "handle", "many", 1.5),
        Case("Region on 2 threads", "name", "threads", 1.1),
        Case("Function on 2 threads", "function", "threads", 1.1),
        Case("Throttled on 2 threads", "function", "threads", 1.1, throttle="on"),
    )
