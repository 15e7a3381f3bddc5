"""Runs programs bare or under a profiler, in a scratch directory."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | int | Path

MELT = Path(__file__).resolve().parent.parent / "examples/melt.in"
BARE, PERFD, UNSAMPLED, EZTRACE = "bare", "perfd", "sample 0", "EZTrace"
TOOLS = (PERFD, EZTRACE)
_WRAPPERS: dict[str, list[str]] = {
    BARE: [],
    PERFD: ["perfd-wrap", "-q"],
    UNSAMPLED: ["perfd-wrap", "-q", "--sample", "0"],
    EZTRACE: ["eztrace", "-t", "openmpi"],
}

# Shared memory only: probing for networks adds noise to each start.
_OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


class BenchError(Exception):
    """A run failed, or did not do the work that it was to be timed for."""


@dataclass(frozen=True)
class Run:
    seconds: float
    stdout: str

    def numbers_after(self, word: str) -> list[list[float]]:
        """The numbers on each line that starts with `word`."""
        lines = (line.split() for line in self.stdout.splitlines() if line.startswith(word))
        return [[float(field) for field in line if field[0].isdigit()] for line in lines]


class Lab:
    def __init__(self, build: Path, prefix: Path, scratch: Path, effort: float) -> None:
        self._build, self._scratch, self._effort = build, scratch, effort
        self.prefix = prefix
        self._env = {
            **_OPEN_MPI,
            "HOME": str(scratch),
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "PERFD_CONFIG": os.devnull,
        }

    @property
    def store(self) -> Path:
        return Path(self._env["PERFD_STORE"])

    def program(self, name: str) -> Path:
        return self._build / "bench" / name

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def rounds(self, usual: int) -> int:
        """Six is the fewest samples that give a 95% interval."""
        return max(6, round(usual * self._effort))

    def run(self, *command: Word, env: Mapping[str, str] | None = None) -> Run:
        words = [str(word) for word in command]
        with tempfile.TemporaryDirectory(dir=self._scratch) as directory:
            start = time.perf_counter()
            result = subprocess.run(
                words,
                cwd=directory,
                env={**self._env, **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise BenchError(f"{' '.join(words)} exited with {result.returncode}:\n{result.stderr}")
        return Run(seconds, result.stdout)

    def start(self, *command: Word) -> subprocess.Popen[bytes]:
        """Starts a command that the caller will end."""
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.new_directory(),
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def use_fresh_store(self) -> None:
        fresh = self.new_directory()
        self._env.update(PERFD_RUNTIME_DIR=str(fresh), PERFD_STORE=f"{fresh}/store")

    def mpirun(
        self, tool: str, ranks: int, *command: Word, env: Mapping[str, str] | None = None
    ) -> Run:
        """Under perfd, each run starts its own collector, and must leave a whole profile."""
        is_perfd = tool in (PERFD, UNSAMPLED)
        if is_perfd:
            self.use_fresh_store()
        run = self.run("mpirun.openmpi", "-n", ranks, *_WRAPPERS[tool], *command, env=env)
        if is_perfd and [row["state"] for row in self.report("ranks")] != ["exited"] * ranks:
            raise BenchError(f"perfd did not record all {ranks} ranks of {command[0]}")
        return run

    def report(self, name: str) -> list[dict[str, Any]]:
        """The rows of a report on the latest run under perfd."""
        return list(json.loads(self.run("perfq", name, "--format", "json").stdout)["rows"])

    def interleave(
        self, usual_rounds: int, measure: Callable[[str], float], tools: Sequence[str] = TOOLS
    ) -> Mapping[str, Sequence[tuple[float, float]]]:
        """For each tool, a (bare, tool) pair from every round. The order rotates."""
        variants = [BARE, *tools]
        for variant in variants:
            measure(variant)  # fills the page cache
        pairs: dict[str, list[tuple[float, float]]] = {tool: [] for tool in tools}
        for _ in range(self.rounds(usual_rounds)):
            values = {variant: measure(variant) for variant in variants}
            for tool in tools:
                pairs[tool].append((values[BARE], values[tool]))
            variants.append(variants.pop(0))
        return pairs
