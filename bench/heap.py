"""What the group heap adds to a program's time and memory."""

from collections.abc import Iterator

from figures import Figure
from lab import BARE, PERFD, BenchError, Lab, Run, Word

HEAPTRACK = "heaptrack"
WRAPPERS: dict[str, list[str]] = {
    BARE: [],
    PERFD: ["perfd-wrap", "-q", "-g", "heap"],
    HEAPTRACK: ["heaptrack"],
}
PAIRS = 15 * 20 * 1000
BLOCKS = 10_000_000


def run(lab: Lab, tool: str, expected: int, *arguments: Word) -> Run:
    lab.use_fresh_store()
    result = lab.run(*WRAPPERS[tool], lab.program("heap"), *arguments)
    if tool == PERFD and max(row["allocations"] for row in lab.report("heap")) != expected:
        raise BenchError(f"perfd did not count {expected} allocations")
    return result


def heap(lab: Lab) -> Iterator[Figure]:
    """time added to a malloc and its free, against heaptrack's, and memory for each live block"""
    added: dict[tuple[str, int], list[float]] = {}
    for _ in range(lab.rounds(7)):
        for threads in (1, 2):
            ns = {}
            for tool in WRAPPERS:
                rounds = run(lab, tool, threads * PAIRS, "pairs", threads).numbers_after("round")
                ns[tool] = min(each for (each,) in rounds)
            for tool in (PERFD, HEAPTRACK):
                added.setdefault((tool, threads), []).append(ns[tool] - ns[BARE])
    for threads, what in ((1, "malloc + free"), (2, "Same in 2 threads")):
        for tool in (PERFD, HEAPTRACK):
            yield Figure(f"{what}, added", tool, added[tool, threads], "ns")
        both = zip(added[PERFD, threads], added[HEAPTRACK, threads])
        ratios = [own / other for own, other in both]
        yield Figure(f"{what}, to heaptrack", PERFD, ratios, "x", 0.5)
    ratios = [two / one for one, two in zip(added[PERFD, 1], added[PERFD, 2])]
    yield Figure("Same in 2 threads, to 1 thread", PERFD, ratios, "x", 1.5)

    def peak_bytes(tool: str) -> float:
        return 1024 * run(lab, tool, BLOCKS, "live", BLOCKS).numbers_after("peak")[0][0]

    each = [(peak_bytes(PERFD) - peak_bytes(BARE)) / BLOCKS for _ in range(lab.rounds(6))]
    yield Figure("Memory for each of 10 million blocks", PERFD, each, "B", 32)
