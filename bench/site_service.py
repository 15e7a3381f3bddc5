"""Benchmarks of the site service, alone and beneath a private Slurm."""

import os
import resource
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from figures import Figure
from lab import PERFD, BenchError, Lab

TESTBED = Path(__file__).resolve().parent.parent / "tests/slurm-testbed.sh"
IDLE_S = 2
JOBS, WHOLE_EVERY = 100_000, 100


@contextmanager
def serving(lab: Lab, directory: Path, settings: str = "") -> Iterator[tuple[int, dict[str, str]]]:
    """Yields the service's pid, and the variables of a job that is to use it."""
    config = directory / "perfd.conf"
    places = f"socket = {directory}/socket\nstate_dir = {directory}/state\n"
    config.write_text(f"[service]\n{places}{settings}")
    env = {"PERFD_CONFIG": str(config), "PERFD_STORE": f"{directory}/store"}
    command = [str(lab.prefix / "bin/perfd"), "--service", "--config", str(config)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as service:
        try:
            while not (directory / "socket").exists():
                if service.poll() is not None:
                    raise BenchError("the service did not start")
                time.sleep(0.01)
            yield service.pid, env
        finally:
            service.terminate()


def status_number(pid: int, field: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"\n{field}:")[1].split()[0])


def service(lab: Lab) -> Iterator[Figure]:
    """time from a job's end to the resume hook, and what the service costs when idle"""
    directory = lab.new_directory()
    stamp = directory / "resumed"
    hooks = f'[monitor "m"]\npause = true\nresume = sh -c "date +%s.%N >{stamp}"\n'
    delays, resident, wakings = [], [], []
    with serving(lab, directory, hooks) as (pid, env):
        for _ in range(lab.rounds(9)):
            stamp.write_text("")
            ended = float(lab.run("perfd-wrap", "-q", "date", "+%s.%N", env=env).stdout)
            time.sleep(IDLE_S)
            if not stamp.read_text():
                raise BenchError(f"the monitor was not resumed within {IDLE_S} s")
            delays.append(float(stamp.read_text()) - ended)
            before = status_number(pid, "voluntary_ctxt_switches")
            time.sleep(IDLE_S)
            wakings.append(status_number(pid, "voluntary_ctxt_switches") - before)
            resident.append(status_number(pid, "VmRSS") / 1024)
    yield Figure("From a job's end to the resume", PERFD, delays, "s", 2)
    yield Figure(f"Idle service, wake-ups in {IDLE_S} s", PERFD, wakings, "", 0)
    yield Figure("Idle service, resident memory", PERFD, resident, "MiB", 5)


def holdings_at_rest(pid: int, state: Path) -> dict[tuple[str, str], int]:
    """What a service has once its last collector has left, by name and unit."""
    proc = Path(f"/proc/{pid}")
    time.sleep(IDLE_S)
    anonymous = (proc / "smaps_rollup").read_text().split("\nAnonymous:")[1]
    return {
        ("own memory", "KiB"): int(anonymous.split()[0]),
        ("address space", "KiB"): status_number(pid, "VmSize"),
        ("descriptors", ""): len(os.listdir(proc / "fd")),
        ("threads", ""): status_number(pid, "Threads"),
        ("children", ""): len((proc / f"task/{pid}/children").read_text().split()),
        ("files", ""): len(list(state.rglob("*"))),
    }


def children_cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def jobs(lab: Lab) -> Iterator[Figure]:
    """what a service gains from the first tenth of 100,000 short jobs to the last"""
    directory = lab.new_directory()
    metrics, log = directory / "perfd.prom", directory / "hooks"
    hooks = f'[monitor "m"]\npause = true\nresume = sh -c "echo >>{log}"\n'
    tenth = lab.rounds(JOBS // 10 // WHOLE_EVERY) * WHOLE_EVERY
    held, cpu_ns, jobs_s = [], [0], []
    with serving(lab, directory, f"metrics_file = {metrics}\n{hooks}") as (pid, env):
        for first in range(1, 10 * tenth, tenth):
            command = (lab.program("short-jobs"), directory / "socket", first, tenth, WHOLE_EVERY)
            before = children_cpu_s()
            lab.run(*command, env=env)
            jobs_s.append(children_cpu_s() - before)
            held.append(holdings_at_rest(pid, directory / "state"))
            cpu_ns.append(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]))
        if f"collectors_started_total {10 * tenth}\n" not in metrics.read_text():
            raise BenchError("the service did not start a collector for each job")
    profiles = len(list(directory.glob("store/*/*/*.db")))
    if not profiles == len(log.read_text()) == 10 * tenth // WHOLE_EVERY:
        raise BenchError("not each whole job has had its profile and its resume")
    for (what, unit), early in held[0].items():
        growth = held[-1][what, unit] - early
        yield Figure(f"{10 * tenth:,} jobs, growth of {what}", PERFD, [growth], unit, 0)
    ms = [(after - before) / 1e6 / tenth for before, after in zip(cpu_ns, cpu_ns[1:])]
    yield Figure("The service's CPU time for a job", PERFD, ms, "ms")
    # The jobs' own CPU time shows how fast the machine was meanwhile.
    paired = [own / theirs for own, theirs in zip(ms, jobs_s)]
    slowing = median(paired[-3:]) / median(paired[:3])
    yield Figure("The same, late against early", PERFD, [slowing], "x", 1.2)


@contextmanager
def slurm(lab: Lab, plugstack: str) -> Iterator[dict[str, str]]:
    directory = lab.new_directory()
    (directory / "plugstack.conf").write_text(plugstack)
    lab.run(TESTBED, "start", directory)
    try:
        yield {"SLURM_CONF": f"{directory}/slurm.conf"}
    finally:
        lab.run(TESTBED, "stop", directory)


def srun(lab: Lab) -> Iterator[Figure]:
    """time added from srun's start to the program's, against a Slurm that has no plugin"""

    def start_ms(env: dict[str, str], *words: str) -> float:
        time.sleep(0.7)  # for the last job's epilog and collector
        began = time.time()
        return 1000 * (float(lab.run("srun", *words, "date", "+%s.%N", env=env).stdout) - began)

    with ExitStack() as stack:
        _, site = stack.enter_context(serving(lab, lab.new_directory()))
        plugin = f"optional {lab.prefix}/lib/perfd/spank_perfd.so config={site['PERFD_CONFIG']}\n"
        plain = {**site, **stack.enter_context(slurm(lab, ""))}
        plugged = {**site, **stack.enter_context(slurm(lab, plugin))}
        rounds = [
            (start_ms(plain), start_ms(plain, "perfd-wrap"), start_ms(plugged, "--perfd"))
            for _ in range(lab.rounds(15))
        ]
        jobs = lab.run("perfq", "jobs", "--format", "csv", env=site).stdout.splitlines()[1:]
        if len(jobs) != 2 * len(rounds):
            raise BenchError(f"perfd recorded {len(jobs)} runs of {2 * len(rounds)}")
    for at, what in ((1, "srun perfd-wrap"), (2, "srun --perfd")):
        added = [times[at] - times[0] for times in rounds]
        yield Figure(f"Start of {what}, added", PERFD, added, "ms", 50)
