"""A site as its admin sets it up: a configuration, hooks that keep a log, and the service."""

import pwd
import shutil
import signal
from dataclasses import dataclass

import processes
from processes import wait_until
from toolchain import MPICH


@dataclass(frozen=True)
class User:
    """An unprivileged account that every Debian system has."""

    name: str

    @property
    def uid(self):
        return pwd.getpwnam(self.name).pw_uid

    def options(self, *groups):
        """For Sandbox.run and its like."""
        return {"user": self.uid, "group": pwd.getpwnam(self.name).pw_gid, "extra_groups": groups}


KIM, LEE = User("daemon"), User("bin")

# A test makes it misbehave with a file named after the monitor, the action and the way.
_HOOK = """#!/bin/sh
cd "$(dirname "$0")" || exit
echo "$PERFD_MONITOR $1 $PERFD_NODE $(id -u)" >>hooks.log
while [ -e "$PERFD_MONITOR.$1.hangs" ]; do sleep 0.02; done
echo "$PERFD_MONITOR $1" >>hooks.done
[ ! -e "$PERFD_MONITOR.$1.fails" ]
"""


class Site:
    def __init__(self, box, prefix=None):
        self.box = box
        self.directory = box.directory
        self.prefix = prefix or box.copy_installation("opt")
        self.config = box.env["PERFD_CONFIG"]
        self.socket = self.directory / "run/perfd.sock"
        self.hook = self.directory / "hook"
        self.hook.write_text(_HOOK)
        self.hook.chmod(0o755)
        for name in ("hooks.log", "hooks.done"):
            (self.directory / name).touch()
            (self.directory / name).chmod(0o666)
        self.stores = self.directory / "stores"
        self.stores.mkdir()
        self.stores.chmod(0o1777)
        del box.env["PERFD_STORE"]
        self.service = None
        self.configure()

    def configure(self, monitors=("dcdb",), timeout=30, **settings):
        settings = {
            "socket": self.socket,
            "state_dir": self.box.runtime / "state",
            "store": self.stores / "%u",
            **settings,
        }
        lines = ["[service]", *(f"{key} = {value}" for key, value in settings.items())]
        for name in monitors:
            lines += [f'[monitor "{name}"]', f"timeout = {timeout}"]
            lines += [f"{action} = {self.hook} {action}" for action in ("pause", "resume")]
        self.config.write_text("\n".join(lines) + "\n")

    def program(self, mpi, source="steps.c"):
        """One of tests/programs, where all users can run it."""
        built = mpi.build(source)
        (self.directory / mpi.name).mkdir(exist_ok=True)
        copy = self.directory / mpi.name / built.name
        return copy if copy.exists() else shutil.copy(built, copy)

    def start(self, **options):
        self.service = self.box.start("perfd", "--service", **options)
        self.wait_for_log("serving")
        return self.service

    def stop(self, signum=signal.SIGTERM):
        self.service.process.send_signal(signum)
        self.service.process.wait()

    def reload(self, answer="reloaded"):
        count = self.service.stderr().count(answer)
        self.service.process.send_signal(signal.SIGHUP)
        self.wait_for_log(answer, count + 1)

    def wait_for_log(self, text, count=1):
        def logged():
            assert self.service.process.poll() is None, self.service.stderr()
            return self.service.stderr().count(text) >= count

        wait_until(logged, f"{text!r} in the service's log")

    def status(self, **options):
        return self.box.run("perfd", "--status", **options).stdout.splitlines()

    def hook_runs(self):
        """(monitor, action, node, uid) for each hook that began."""
        lines = (self.directory / "hooks.log").read_text().splitlines()
        return [tuple(line.split(" ")) for line in lines]

    def actions(self, monitor="dcdb", node=None):
        return [run[1] for run in self.hook_runs() if run[0] == monitor and node in (None, run[2])]

    def wait_for_actions(self, *actions, **which):
        wait_until(lambda: len(self.actions(**which)) >= len(actions), f"the hooks {actions}")
        assert self.actions(**which) == list(actions)

    def misbehave(self, action, way, monitor="dcdb"):
        """Returns the file whose removal ends it."""
        switch = self.directory / f"{monitor}.{action}.{way}"
        switch.touch()
        return switch

    def start_steps(self, *steps, mpi=MPICH, ranks=2, flags=(), user=KIM, groups=(), **options):
        """tests/programs/steps.c under perfd-wrap, which gets the `flags`."""
        command = mpi.launch(ranks, "perfd-wrap", *flags, self.program(mpi), *steps)
        return self.box.start(*command, **user.options(*groups), **options)

    def start_job(self, *flags, user=KIM, groups=(), **options):
        """A profiled program that runs until it is killed. Returns once it has begun."""
        command = ["perfd-wrap", *flags, "sh", "-c", "echo began; exec sleep 600"]
        job = self.box.start(*command, **user.options(*groups), **options)
        job.wait_for("began")
        return job

    def report(self, user=KIM):
        return self.box.report_with(**user.options())

    def monitors(self, *arguments, user=KIM):
        """What a run has recorded of them, for each node."""
        rows = self.report(user).rows("sql", "SELECT monitors FROM nodes", *arguments)
        return [row["monitors"] for row in rows]


def end(job):
    processes.kill(job.process.pid)
    return job.finish(-signal.SIGKILL)
