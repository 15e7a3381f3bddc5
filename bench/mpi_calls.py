"""What perfd adds to tiny MPI calls, and how true their times stay when it throttles them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import median

from figures import Figure
from lab import EZTRACE, PERFD, BenchError, Lab, Run

REPEATS = 1000
ROUNDS = 1000
MIX_BYTES = {"MPI_Iprobe": 0, "MPI_Allreduce": 8, "MPI_Irecv": 8, "MPI_Send": 8, "MPI_Wait": 0}
INSTANT_WAITS = 1_000_000


@dataclass(frozen=True)
class Mix:
    """One process's medians, in nanoseconds for the five calls."""

    bare: float
    floor: float
    added: float
    ratio: float

    @staticmethod
    def of(run: Run) -> "Mix":
        rounds = [(bare, f - bare, t - bare) for bare, f, t in run.numbers_after("round")]
        bare, floor, added = (median(each[i] for each in rounds) for i in range(3))
        ratios = (own / least if least > 0 else inf for _, least, own in rounds)
        return Mix(bare, floor, added, median(ratios))


def check_calls(lab: Lab, calls: int, sizes: dict[str, int]) -> float:
    """Each of those was made so often, with so many bytes. Returns the time that is shown."""
    rows = [row for row in lab.report("timing") if row["name"] in sizes]
    found = {row["name"]: (row["calls"], row["bytes"]) for row in rows}
    if found != {name: (calls, calls * size) for name, size in sizes.items()}:
        raise BenchError(f"perfd did not count each call and byte once: {found}")
    return float(sum(row["incl_avg_s"] for row in rows))


def check_matrix(lab: Lab, messages: int, *pairs: tuple[int, int]) -> None:
    rows = lab.report("commmatrix")
    found = {(row["src"], row["dst"]): (row["messages"], row["bytes"]) for row in rows}
    if found != {pair: (messages, 8 * messages) for pair in pairs}:
        raise BenchError(f"perfd did not count each message once: {found}")


def profile_mix(lab: Lab, throttle: str) -> tuple[Mix, float]:
    """With the time that is shown, against that of the bare calls: the machine's speed swings."""
    env = {"PERFD_THROTTLE": throttle}
    measured = Mix.of(lab.mpirun(PERFD, 1, lab.program("mix"), ROUNDS, REPEATS, env=env))
    check_matrix(lab, ROUNDS * REPEATS, (0, 0))
    return measured, check_calls(lab, ROUNDS * REPEATS, MIX_BYTES) / measured.bare


def mix_figures(what: str, tool: str, mixes: list[Mix], bar: float | None) -> Iterator[Figure]:
    yield Figure(f"{what}, added", tool, [each.added for each in mixes], "ns")
    yield Figure("  against the floor", tool, [each.ratio for each in mixes], "x", bar)


def mix(lab: Lab) -> Iterator[Figure]:
    """time added to five MPI calls, against two reads of the cycle counter for each"""
    # Where a process's memory lands shifts all its rounds, so each process is one sample.
    timed, throttled, percent = [], [], []
    for turn in range(lab.rounds(21)):
        order = ("on", "off") if turn % 2 else ("off", "on")
        pair = {throttle: profile_mix(lab, throttle) for throttle in order}
        timed.append(pair["off"][0])
        throttled.append(pair["on"][0])
        percent.append(100 * (pair["on"][1] / pair["off"][1] - 1))
    yield Figure("MPI mix of five", "bare", [each.bare for each in timed], "ns")
    yield Figure("  added", "floor", [each.floor for each in timed], "ns")
    yield from mix_figures("MPI mix, all timed", PERFD, timed, 1.25)
    yield from mix_figures("MPI mix, by default", PERFD, throttled, 0.7)
    yield Figure("  its time, against all timed", PERFD, percent, "%", 10, either_way=True)
    command = (lab.program("mix"), ROUNDS // 5, REPEATS)
    traced = [Mix.of(lab.mpirun(EZTRACE, 1, *command)) for _ in range(lab.rounds(11))]
    yield from mix_figures("MPI mix", EZTRACE, traced, None)


def error_of_waits(lab: Lab, waits: int, us: int, first: int) -> tuple[float, bool]:
    """In percent of the long waits' time; and whether their site was ever throttled."""
    run = lab.mpirun(PERFD, 1, lab.program("rare_waits"), INSTANT_WAITS, waits, us, first)
    ((waited_s,),) = run.numbers_after("waited")
    sites = {row["site"].split()[0]: row for row in lab.report("mpi") if row["name"] == "MPI_Wait"}
    calls = {site: row["calls"] for site, row in sites.items()}
    if calls != {"with_waits": INSTANT_WAITS + waits, "without_waits": INSTANT_WAITS}:
        raise BenchError(f"perfd did not count each wait once: {calls}")
    shown_s = sites["with_waits"]["time_s"] - sites["without_waits"]["time_s"]
    return 100 * (shown_s / waited_s - 1), sites["with_waits"]["estimated"]


def rare(lab: Lab) -> Iterator[Figure]:
    """how far the time shown for long waits among a million instant ones is from their true time"""
    late = INSTANT_WAITS // 2
    for what, waits, us, first in (
        ("One wait of 50 ms", 1, 50_000, late),
        ("1,000 waits of 0.5 ms", 1000, 500, 0),
        ("  all after the site is throttled", 1000, 500, late),
    ):
        runs = [error_of_waits(lab, waits, us, first) for _ in range(lab.rounds(21))]
        if first and not any(was_throttled for _, was_throttled in runs):
            raise BenchError("the waits' site was never throttled")
        yield Figure(what, PERFD, [error for error, _ in runs], "%", 10, either_way=True)


def pingpong(lab: Lab) -> Iterator[Figure]:
    """time added to each way of 8 bytes between two ranks"""
    rounds = ROUNDS // 2
    for what, throttle, bar in (("by default", "on", 15), ("all timed", "off", None)):
        bare, added = [], []
        for _ in range(lab.rounds(11)):
            env = {"PERFD_THROTTLE": throttle}
            run = lab.mpirun(PERFD, 2, lab.program("pingpong"), rounds, REPEATS, env=env)
            check_calls(lab, 2 * rounds * REPEATS, {"MPI_Send": 8, "MPI_Recv": 8})
            check_matrix(lab, rounds * REPEATS, (0, 1), (1, 0))
            bare.append(median(ns for ns, _ in run.numbers_after("round")))
            added.append(median(tool - ns for ns, tool in run.numbers_after("round")))
        if bar:
            yield Figure("Ping-pong, each way", "bare", bare, "ns")
        yield Figure(f"  added, {what}", PERFD, added, "ns", bar)
