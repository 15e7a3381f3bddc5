"""Pins what an installation does now; tests/pinned/regenerate.sh runs this."""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import processes
from harness import Sandbox
from pinning import samples
from toolchain import MPICH, PROGRAMS, TOP

# In namespaces of our own, so that a sample says nothing of the machine that made it.
PREFIX, SCRATCH, HOST = Path("/opt/perfd"), Path("/mnt"), "node"

GROUPS = ("-g", "heap,io,omp,pthreads,math")
OPTIONS = {
    "whole": (*GROUPS, "--interval", "0.1"),
    "brief": (*GROUPS, "-c", "page-faults,task-clock", "--trace"),
    "deadlock": (),
}


def install(prefix):
    socket.sethostname(HOST)
    for place in (PREFIX.parent, SCRATCH):
        subprocess.run(["mount", "-t", "tmpfs", "none", place], check=True)
    shutil.copytree(prefix, PREFIX, symlinks=True)
    libraries = [*PREFIX.glob("lib/*.so.0"), *PREFIX.glob("lib/perfd/*.so")]
    subprocess.run(["strip", "--strip-debug", *libraries], check=True)


def start(box, scenario):
    """Each rank is on a node of its own."""
    if not (SCRATCH / "everything").exists():
        box.run("mpicc.mpich", "-g", "-D_GNU_SOURCE", "-fopenmp", f"-I{PREFIX}/include",
                f"-ffile-prefix-map={PROGRAMS}=/src", PROGRAMS / "everything.c", f"-L{PREFIX}/lib",
                f"-Wl,-rpath,{PREFIX}/lib", "-lperfd", "-lm", "-o", "everything")
    on_node = ("sh", "-c", 'PERFD_NODE=n$PMI_RANK exec "$@"', "sh")
    wrap = ("perfd-wrap", "--job", scenario, *OPTIONS[scenario])
    return box.start(*MPICH.launch(2, *on_node, *wrap, "./everything", scenario))


def run_whole(box, seconds):
    job = start(box, "whole")
    job.wait_for("done", 2)
    time.sleep(seconds)
    box.release("done")
    job.finish()


def run_deadlock(box):
    """Leaves the files of a running job, with digests, and those of the same job killed."""
    job = start(box, "deadlock")
    pids = job.wait_for("hanging", 2)
    processes.wait_until(lambda: "eadlock:" in box.perfq("stuck", "--job", "deadlock").stdout,
                         "the deadlock")
    processes.wait_until(lambda: len(list(box.store.glob("deadlock/*/*.digest"))) == 2, "digests")
    shutil.copytree(box.store / "deadlock", SCRATCH / "live/deadlock")
    processes.kill(int(pids[0]))
    job.finish(None)
    processes.wait_until(lambda: "running" not in box.report.states("--job", "deadlock"), "its end")


def pack(name, *folders):
    for path in (path for folder in folders for path in (SCRATCH / folder).rglob("*")):
        assert not path.is_file() or bytes(TOP) not in path.read_bytes(), f"{path} names {TOP}"
    subprocess.run(["tar", "--sparse", "--sort=name", "--numeric-owner", "-cJf",
                    samples.PINNED / f"{name}.tar.xz", *folders], cwd=SCRATCH, check=True)


def pin_store(box):
    run_whole(box, 5)
    start(box, "brief").finish()
    run_deadlock(box)
    box.run("oshcc", "-g", f"-ffile-prefix-map={PROGRAMS}=/src", PROGRAMS / "pes.c", "-o", "pes")
    box.run("oshrun", "-n", 3, "perfd-wrap", "--job", "shmem", "-g", "shmem",
            "sh", "-c", "./pes; exit",
            env={"OMPI_MCA_osc": "^rdma", "SHMEM_SYMMETRIC_HEAP_SIZE": "8M"})
    (SCRATCH / "rows").mkdir()
    for store, job in samples.RUNS:
        box.env["PERFD_STORE"] = SCRATCH / store
        rows = {what: samples.rows_of(box, job, what) for what in samples.pinned_reports(job)}
        (SCRATCH / f"rows/{store}-{job}.json").write_text(json.dumps(rows))
    pack(f"store-{samples.STORE_FORMAT}", "store", "live", "rows")


def pin_wire(box):
    daemon = PREFIX / "bin/perfd"
    for scenario in ("whole", "brief"):
        folder = SCRATCH / "wire" / scenario
        folder.mkdir(parents=True)
        daemon.write_text(f"#!/bin/sh\ncd {TOP}/tests/e2e\n"
                          f"exec {sys.executable} -B -m pinning.traffic record {folder}\n")
        for path in box.sockets():
            path.unlink()
        run_whole(box, 0.3) if scenario == "whole" else start(box, scenario).finish()
    pack(f"wire-{samples.PROTOCOL}", "wire")
    lines = "".join(f"{line}\n" for line in samples.protocol_fields())
    (samples.PINNED / "protocol.txt").write_text(lines)


install(sys.argv[1])
with Sandbox(PREFIX, SCRATCH) as sandbox:
    {"store": pin_store, "wire": pin_wire}[sys.argv[2]](sandbox)
