"""Seeded random schedules of overlapping jobs, with kills of ranks, collectors and the service."""

import contextlib
import os
import random
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import processes
from processes import wait_until
from site_service import KIM, LEE

SCHEDULES = 200
AT_ONCE = 10  # each on a node of its own, since most of a schedule is waiting
STEPS = 10

# mkdir and rmdir fail if another hook is under way, or if this one is out of turn.
HOOK = """#!/bin/sh
cd "$(dirname "$0")/$PERFD_NODE" || exit
mkdir "$PERFD_MONITOR.busy" || echo "$PERFD_MONITOR overlap" >>faults
if [ "$1" = pause ]; then mkdir "$PERFD_MONITOR.paused"; else rmdir "$PERFD_MONITOR.paused"; fi ||
    echo "$PERFD_MONITOR $1 out of turn" >>faults
sleep 0.01
rmdir "$PERFD_MONITOR.busy"
"""
MONITORS = ("a", "b")


class Node:
    def __init__(self, site, seed):
        self.box, self.random = site.box, random.Random(seed)
        self.env = {"PERFD_NODE": f"seed{seed}"}
        self.directory = site.directory / f"seed{seed}"
        self.directory.mkdir()
        self.jobs, self.service = [], None
        self.start_service()

    def is_paused(self):
        return [(self.directory / f"{name}.paused").exists() for name in MONITORS]

    def start_service(self):
        if not self.service:
            self.service = self.box.start("perfd", "--service", env=self.env)
            process, said = self.service.process, self.service.stderr
            wait_until(lambda: "serving" in said() or process.poll() is not None, "the service")
            assert "serving" in said(), f"it ended with {process.returncode}"

    def end_service(self):
        if self.service:
            self.service.process.send_signal(self.random.choice([signal.SIGKILL, signal.SIGTERM]))
            self.service.process.wait()
            self.service = None

    def restart_service(self):
        self.end_service()
        self.start_service()

    def start_job(self):
        """It does not wait for the job to begin, so that what follows can cut into its hooks."""
        command = ["perfd-wrap", "-q", "sh", "-c", "echo began; exec sleep 600"]
        user = self.random.choice([KIM, LEE])
        self.jobs.append(self.box.start(*command, env=self.env, **user.options()))

    def check_job(self):
        if self.jobs:
            job = self.random.choice(self.jobs)
            job.wait_for("began")
            if "not paused" not in job.stderr():
                assert self.is_paused() == [True, True]

    def kill_job(self):
        if self.jobs:
            job = self.jobs.pop(self.random.randrange(len(self.jobs)))
            job.process.kill()
            job.process.wait()

    def kill_collector(self):
        for path in self.box.runtime.glob(f"{self.env['PERFD_NODE']}/users/*/*.sock"):
            with contextlib.suppress(ProcessLookupError):
                if (pid := processes.listener_of(path)) and processes.name_of(pid) == "perfd":
                    os.kill(pid, signal.SIGKILL)

    def play(self):
        moves = [self.start_job, self.check_job, self.kill_job] * 2
        moves += [self.kill_collector, self.restart_service, self.end_service, self.start_service]
        self.start_job()
        for _ in range(STEPS):
            self.random.choice(moves)()
        while self.jobs:
            self.kill_job()

        state = self.box.runtime / self.env["PERFD_NODE"] / "service"
        wait_until(lambda: not list(state.glob("*.state")), f"{self.env} to resume")
        self.end_service()
        # The service may have heard of a killed job only now, and begun a pause that others undo.
        wait_until(lambda: not processes.working_in(state), f"{self.env}'s standby to end")
        faults = self.directory / "faults"
        return faults.read_text() if faults.exists() else "", self.is_paused()


def test_monitors_always_come_back_and_hooks_keep_their_order(site):
    site.hook.write_text(HOOK)
    site.configure(MONITORS, socket=site.directory / "%n/socket", state_dir=site.box.runtime / "%n")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        outcomes = pool.map(lambda seed: Node(site, seed).play(), range(SCHEDULES))
        assert dict(enumerate(outcomes)) == dict.fromkeys(range(SCHEDULES), ("", [False, False]))


def test_a_service_starts_while_a_child_of_the_last_still_holds_the_socket(site):
    site.socket.parent.mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as held, contextlib.chdir(site.socket.parent):
        held.bind(site.socket.name)
        listen = f"import socket; socket.socket(fileno={held.fileno()}).listen()"
        site.box.run(sys.executable, "-c", listen, pass_fds=[held.fileno()])
        site.start()
        assert site.box.run("perfd-wrap", "-q", "true").perfd_lines == []
