"""What the reports must say of a job that perfd-load has played. docs/benchmarks.md has the rules.

Rows are keyed like perfq's JSON. Integers are exact; compare times to about one part in 10^9.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

Row = dict[str, int | float | str]

PROGRAM = "load"
CALLS = ("MPI_Isend", "MPI_Irecv", "MPI_Waitall", "MPI_Allreduce", "MPI_Init", "MPI_Finalize")
CYCLES, INSTRUCTIONS = EVENTS = ("PAPI_TOT_CYC", "PAPI_TOT_INS")
MESSAGES = 100  # to each peer, each second
_MS, _NS_PER_S = 10**6, 10**9


@dataclass
class Path:
    """One rank's figures for one call path. Each path has a routine of its own."""

    name: str
    group: str
    parent: str | None
    calls: int
    excl_ns: int
    incl_ns: int = 0
    incl_instructions: int = 0

    def count(self, event: str) -> int:
        """Inclusive."""
        return {CYCLES: 3 * self.incl_ns, INSTRUCTIONS: self.incl_instructions}[event]


@cache
def _paths(count: int, peers: int, seconds: int, work: int) -> dict[str, Path]:
    regions = [
        Path(f"region_{n}", "user", f"region_{(n - 1) // 4}" if n > 4 else PROGRAM,
             10 * n * seconds, work * (5 * _MS // (n * (n + 1)) + 1) * seconds)
        for n in range(1, count - len(CALLS))
    ]
    posts, rounds = max(peers, 1) * MESSAGES * seconds, MESSAGES * seconds
    waiting_ns = 940 * _MS * seconds - sum(region.excl_ns for region in regions)
    calls = (posts, posts, rounds, rounds, 1, 1)
    times = (10 * _MS * seconds, 5 * _MS * seconds, 35 * _MS * seconds, waiting_ns, 2 * _MS, _MS)
    mpi = [Path(name, "mpi", PROGRAM, n, ns) for name, n, ns in zip(CALLS, calls, times)]
    others = (mpi + regions)[: count - 1]
    own_ns = _NS_PER_S * seconds - sum(path.excl_ns for path in others)
    paths = {path.name: path for path in (Path(PROGRAM, "program", None, 1, own_ns), *others)}
    for path in reversed(paths.values()):
        path.incl_ns += path.excl_ns
        path.incl_instructions += (6 if path.group == "user" else 1) * path.excl_ns
        if path.parent:
            paths[path.parent].incl_ns += path.incl_ns
            paths[path.parent].incl_instructions += path.incl_instructions
    return paths


@dataclass(frozen=True)
class LoadJob:
    nodes: int
    ranks_per_node: int
    paths: int
    peers: int
    seconds: int = 60

    def arguments(self) -> list[str]:
        """perfd-load's, but for --job."""
        return [
            *("--nodes", str(self.nodes), "--ranks-per-node", str(self.ranks_per_node)),
            *("--paths", str(self.paths), "--peers", str(self.peers)),
            *("--seconds", str(self.seconds)),
        ]

    @property
    def ranks(self) -> int:
        return self.nodes * self.ranks_per_node

    def node_of(self, rank: int) -> str:
        return f"n{rank // self.ranks_per_node:04}"

    @cached_property
    def slow_node(self) -> str | None:
        return self.node_of(self.nodes // 2 * self.ranks_per_node) if self.nodes > 1 else None

    @property
    def outlier(self) -> int | None:
        return self.ranks // 3 if self.ranks > 1 else None

    def work(self, rank: int) -> int:
        """In percent of the lightest rank's."""
        is_slow, is_outlier = self.node_of(rank) == self.slow_node, rank == self.outlier
        return 100 + rank % 5 + 20 * is_slow + 40 * is_outlier

    def paths_of(self, rank: int) -> dict[str, Path]:
        """By name, each parent before its children."""
        return _paths(self.paths, self.peers, self.seconds, self.work(rank))

    def mpi_s(self, rank: int) -> float:
        return sum(p.excl_ns for p in self.paths_of(rank).values() if p.group == "mpi") / _NS_PER_S

    def call_path(self, name: str) -> str:
        """As calltree spells it."""
        parent = self.paths_of(0)[name].parent
        return f"{self.call_path(parent)};{name}" if parent else name

    @cached_property
    def _links(self) -> list[tuple[int, int]]:
        """For each peer: how far ahead it is, and the shorter of its messages."""
        power = 2 if self.peers**2 < self.ranks else 1
        return [(j**power, 16 << (j - 1) % 20) for j in range(1, self.peers + 1)]

    def _pair_bytes(self, src: int, least: int) -> int:
        return MESSAGES * self.seconds // 2 * (2 * least + src % 8)

    def sent_by(self, src: int) -> list[Row]:
        """One rank's rows of commmatrix, by `dst`. Receivers saw the same."""
        messages = MESSAGES * self.seconds
        return [
            {"src": src, "dst": dst, "messages": messages, "bytes": self._pair_bytes(src, least),
             "min_bytes": least, "max_bytes": least + src % 8}
            for dst, least in sorted(((src + d) % self.ranks, least) for d, least in self._links)
        ]

    def commmatrix(self) -> Iterator[Row]:
        for src in range(self.ranks):
            yield from self.sent_by(src)

    def node_matrix(self) -> dict[tuple[str, str], tuple[int, int]]:
        """{(sending node, receiving node): (messages, bytes)}"""
        pairs: Counter[tuple[int, int]] = Counter()
        sizes: Counter[tuple[int, int]] = Counter()
        each = self.ranks_per_node
        for distance, least in self._links:
            for src in range(self.ranks):
                nodes = src // each, (src + distance) % self.ranks // each
                pairs[nodes] += 1
                sizes[nodes] += self._pair_bytes(src, least)
        return {
            (self.node_of(a * each), self.node_of(b * each)):
            (count * MESSAGES * self.seconds, sizes[a, b])
            for (a, b), count in pairs.items()
        }

    def bytes_of(self, rank: int, name: str) -> int:
        if name == "MPI_Isend":
            return sum(self._pair_bytes(rank, least) for _, least in self._links)
        if name == "MPI_Irecv":
            return sum(self._pair_bytes((rank - d) % self.ranks, least) for d, least in self._links)
        return 8 * MESSAGES * self.seconds if name == "MPI_Allreduce" else 0

    def total_bytes(self, name: str) -> int:
        """Over all ranks, which receive what they send."""
        name = "MPI_Isend" if name == "MPI_Irecv" else name
        return sum(self.bytes_of(rank, name) * len(range(rank, self.ranks, 8)) for rank in range(8))

    def sizes(self, name: str) -> dict[int, int]:
        """A call's histogram over all ranks: {a bucket's least bytes: messages}."""
        halo = [least for _, least in self._links]
        buckets = {"MPI_Isend": halo, "MPI_Irecv": halo, "MPI_Allreduce": [8]}.get(name, [])
        each = MESSAGES * self.seconds * self.ranks
        return {least: count * each for least, count in Counter(buckets).items()}

    @cached_property
    def _kinds(self) -> list[tuple[dict[str, Path], int]]:
        """The paths of ranks with equal work, and how many such ranks there are."""
        works = Counter(map(self.work, range(self.ranks)))
        return [(_paths(self.paths, self.peers, self.seconds, w), n) for w, n in works.items()]

    def _spread(self, name: str, kind: str) -> Row:
        weighted = [(getattr(paths[name], f"{kind}_ns"), ranks) for paths, ranks in self._kinds]
        mean = sum(ns * ranks for ns, ranks in weighted) / self.ranks / _NS_PER_S
        least, most = min(weighted)[0] / _NS_PER_S, max(weighted)[0] / _NS_PER_S
        return {
            f"{kind}_avg_s": mean, f"{kind}_min_s": least, f"{kind}_max_s": most,
            f"{kind}_maxdiff_s": max(most - mean, mean - least),
        }

    def timing(self) -> dict[str, Row]:
        """The rows of timing, by name."""
        return {
            name: {
                "name": name, "group": path.group, "ranks": self.ranks,
                "calls": path.calls * self.ranks, "bytes": self.total_bytes(name),
                **self._spread(name, "excl"), **self._spread(name, "incl"),
            }
            for name, path in self.paths_of(0).items()
        }

    def count(self, name: str, event: str) -> int:
        """Inclusive, and summed over the ranks. PROGRAM's is also that of `(total)`."""
        return sum(paths[name].count(event) * ranks for paths, ranks in self._kinds)
