"""A real Slurm with two nodes, n1 and n2, on which an unprivileged user runs jobs."""

import os
import shlex
from pathlib import Path

import pytest

from processes import wait_until
from site_service import KIM
from toolchain import TOP

TESTBED = TOP / "tests/slurm-testbed.sh"
NODES = ("n1", "n2")

needs_cgroups = pytest.mark.skipif(
    not os.access("/sys/fs/cgroup/freezer", os.W_OK), reason="needs the freezer of cgroup v1"
)


class Cluster:
    def __init__(self, site):
        self.site, self.box = site, site.box
        self.directory = site.directory / "slurm"
        self.directory.mkdir()
        self.plugin = site.prefix / "lib/perfd/spank_perfd.so"
        self.report = site.report()
        self._started = False
        self.configure()

    def configure(self, **settings):
        """Each node has a service of its own, or none."""
        places = {"socket": self.site.directory / "run/%n.sock"}
        self.site.configure(**places, state_dir=self.box.runtime / "state-%n", **settings)

    def start(self, *settings, cgroups=False, plugin=None, services=False):
        """`plugin` is the plugin's arguments, if it is to be loaded."""
        # Clusters of parallel tests share the cgroup tree, where jobs go by their ids.
        lines = [*settings, f"FirstJobId={os.getpid() % 60000 * 1000 + 1}"]
        if cgroups:
            lines.append("ProctrackType=proctrack/cgroup")
            (self.directory / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        if plugin is not None:
            line = f"optional {self.plugin} config={self.site.config} {plugin}\n"
            (self.directory / "plugstack.conf").write_text(line)
        (self.directory / "extra.conf").write_text("\n".join(lines) + "\n")
        for node in NODES if services else ():
            self.site.start(env={"PERFD_NODE": node})

        self._started = True
        self.box.run(TESTBED, "start", self.directory, self.directory / "extra.conf")
        for line in (self.directory / "env").read_text().splitlines():
            self.box.env.update(word.split("=", 1) for word in shlex.split(line)[1:])

    def stop(self):
        if self._started:
            self.box.run(TESTBED, "stop", self.directory)

    def run(self, *command, **options):
        return self.box.run(*command, **KIM.options(), **options)

    def launch(self, mpi, ranks, *flags):
        """srun's command line, for tasks spread over both nodes."""
        return ["srun", f"--mpi={mpi.slurm_plugin}", "-N", min(ranks, 2), "-n", ranks, *flags]

    def steps(self, mpi, *steps):
        return [self.site.program(mpi), *steps]

    def submit(self, *lines, flags=("-N2", "--ntasks-per-node=2")):
        """A job script of these commands, each text or a list of words. Returns the job's id."""
        text = [line if isinstance(line, str) else shlex.join(map(str, line)) for line in lines]
        script = self.site.directory / "job.sh"
        script.write_text("\n".join(["#!/bin/bash -e", *text]) + "\n")
        command = ["sbatch", "--parsable", "--open-mode=append", "-o", "%j.out", *flags, script]
        return self.run(*command).stdout.strip()

    def output(self, job):
        path = Path(self.site.directory, f"{job}.out")
        return path.read_text() if path.exists() else ""

    def wait_for(self, job, word, count=1):
        wait_until(lambda: self.output(job).count(word) >= count, f"{count} of {word!r}")

    def finish(self, job, state="COMPLETED", timeout=60):
        """Waits for the end of the job, or of all its parts, and returns its output."""

        def states():
            command = ["squeue", "--noheader", "--states=all", "--format=%T", "--jobs", job]
            found = set(self.run(*command).stdout.split())
            return not found & {"PENDING", "RUNNING", "COMPLETING", "CONFIGURING"} and found

        assert wait_until(states, f"job {job} to end", timeout) == {state}, self.output(job)
        return self.output(job)

    def runs(self, job, name="MPI_Barrier"):
        """(ranks, nodes, calls of `name`) for each of the job's runs, in order."""
        rows = sorted(self.report.rows("jobs", "--job", job), key=lambda row: row["run"])
        calls = [self.report.calls("--job", f"{job}.{row['run']}").get(name) for row in rows]
        return [(row["ranks"], row["nodes"], count) for row, count in zip(rows, calls)]

    def latest_job(self):
        return self.report.rows("jobs")[0]["job"]

    def from_login_node(self):
        """Reports that see the store alone."""
        elsewhere = {"PERFD_RUNTIME_DIR": self.directory, "PERFD_NODE": "login"}
        return self.box.report_with(env=elsewhere, **KIM.options())

    def node_states(self):
        return self.run("sinfo", "--noheader", "--Node", "--format=%T").stdout.split()
