"""One run of the program by a plan. It needs a process of its own, whose mounts it changes."""

import contextlib
import os
import random
import time

import processes
from faults import ledger, mounts
from faults.installations import Installation, fake_clock
from faults.kinds import AFTER, BEFORE, ENDING, STARTING, STEP_CLOCK
from harness import Sandbox
from processes import TIMEOUT, wait_until
from site_service import Site
from toolchain import arena_flags

DISK_SIZE = "4m"
_MPI_SETTINGS = {
    # A cheaper start, and no yielding in each empty probe.
    "HWLOC_SYNTHETIC": "pu:2",
    "HWLOC_PLUGINS_PATH": "",
    "OMPI_MCA_mpi_yield_when_idle": 0,
    # A starved mpirun can miss a rank's MPI_Finalize, and would then fail the job.
    "OMPI_MCA_orte_allowed_exit_without_sync": 1,
}


def build_program(mpi):
    return mpi.build("ledger.c", *arena_flags())


class Trial(Sandbox):
    def __init__(self, plan, releases, directory):
        mounts.isolate()
        self.installation = Installation(releases, directory / "opt")
        super().__init__(self.installation.prefix, directory)
        self.plan = plan
        self.moment = BEFORE
        self.tried, self.struck = [], []
        self.site = self.job = None
        self._unhealed = []

        self.disks = {place: directory / f"{place}-disk" for place in ("runtime", "store")}
        for disk in self.disks.values():
            disk.mkdir()
            mounts.add_disk(disk, DISK_SIZE)
        self.runtime, self.store = (disk / place for place, disk in self.disks.items())
        self.runtime.mkdir()
        self._ledger = ledger.create(directory / "ledger")
        self.pages = self._ledger.pages[:plan.ranks]
        self._clock = {}
        if any(fault.kind == STEP_CLOCK for fault in plan.faults):
            self.set_clock(0)
            self._clock = fake_clock(directory / "clock")
            self.installation.give_daemons(self._clock)
        if plan.with_service:
            self.site = Site(self, self.prefix)
        self.env.update(PERFD_RUNTIME_DIR=self.runtime, PERFD_STORE=self.store)
        self.env.update(_MPI_SETTINGS)

    def set_clock(self, offset_s):
        (self.directory / "next-clock").write_text(f"{offset_s:+}\n")
        os.replace(self.directory / "next-clock", self.directory / "clock")

    def start_service(self):
        """As systemd would, it leaves one that cannot start for a later try."""
        if self.site and not (self.site.service and self.site.service.process.poll() is None):
            service = self.site.service = self.start("perfd", "--service")
            wait_until(
                lambda: "serving" in service.stderr() or service.process.poll() is not None,
                "the service",
            )

    def perfq_elsewhere(self, *arguments, **options):
        """As on a login node, where it sees the store alone."""
        places = {"PERFD_RUNTIME_DIR": self.directory / "home", "PERFD_CONFIG": os.devnull}
        return self.perfq(*arguments, env=places, **options)

    def family(self):
        return set(filter(processes.is_alive, processes.descendants(os.getpid())))

    def collectors(self):
        """Also those that have lost their socket."""
        return {pid for pid in self.family() if "--collect" in processes.arguments_of(pid)}

    def _is_over(self):
        return self.job.process.poll() is not None

    def surely(self, condition, timeout=TIMEOUT):
        """Waits for what must come unless the job ends first, and returns it."""
        wait_until(lambda: condition() or self._is_over(), "the program", timeout)
        return condition()

    def soon(self, condition, usual_s=1):
        """The same for what an earlier fault may have ruled out."""
        with contextlib.suppress(TimeoutError):
            return self.surely(condition, usual_s if len(self.tried) > 1 else TIMEOUT)

    def await_collectors(self):
        return self.soon(self.collectors) or set()

    def _launch(self, wrapped):
        command = [build_program(self.plan.mpi), self.directory / "ledger", self.plan.status]
        command = ["perfd-wrap", "-q", *self.plan.flags, *command] if wrapped else command
        clock = [f"{name}={value}" for name, value in self._clock.items()]
        self.job = self.start(*self.plan.mpi.launch(self.plan.ranks, "env", *clock, *command))

    def _strike(self):
        for fault in self.plan.faults:
            if fault.moment == self.moment:
                time.sleep(fault.delay_s)
                course = fault.kind.strike(self, random.Random(f"{self.plan.seed} {fault}"))
                self.tried.append(fault)
                if next(course):
                    self.struck.append(fault)
                self._unhealed.append((fault, course))

    def heal(self):
        for fault, course in reversed(self._unhealed):
            if fault.healed <= self.moment:
                next(course, None)

    def play(self, wrapped=True, look=lambda: None):
        """Returns the job's result. Faults that last to the end are not yet healed."""
        self.start_service()
        self._strike()
        self.began = time.monotonic()
        for self.moment in range(STARTING, AFTER):
            self.heal()
            if self.moment == STARTING:
                self._launch(wrapped)
            self._ledger.steps_allowed = self.moment + 1
            self._strike()
            if self.moment == ENDING or self.plan.death in self.tried:
                break
            self.surely(lambda: all(page.gates_reached > self.moment + 1 for page in self.pages))
            if self.moment >= 0:
                self.job.wait_for("ledger: step", self.moment + 1)
                time.sleep(self.plan.rests_s[self.moment])
            if self.moment in self.plan.looks:
                look()
        self.last_moment, self.moment = self.moment, AFTER
        result = self.job.finish(status=None)
        wait_until(lambda: not self.family() & {page.pid for page in self.pages}, "the ranks")
        return result

    def settle(self):
        """Heals all, and waits until the collectors have done what they can."""
        self.heal()
        self.start_service()
        wait_until(lambda: not self.collectors(), "the collectors to leave")
