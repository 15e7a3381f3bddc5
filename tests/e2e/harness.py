"""A sandbox in which a test runs perfd's commands, and which leaves no process behind."""

import itertools
import os
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass

import pytest

import processes
from processes import TIMEOUT, wait_until
from reports import Reports
from toolchain import RACES

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_user_namespaces = pytest.mark.skipif(
    subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode != 0,
    reason="needs user namespaces",
)

# Lets both libraries run on few cores, as root, and without probing for a network.
_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_osc": "^ucx",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "UCX_LOG_LEVEL": "error",
    "UCX_TLS": "self,sm",
}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def perfd_lines(self):
        """What perfd said, apart from the program's and the launcher's own messages."""
        lines = self.stderr.splitlines()
        return [line for line in lines if line.startswith(("perfd-wrap: ", "perfd: "))]


class ExitStatusError(AssertionError):
    def __init__(self, result, expected):
        super().__init__(f"exit status {result.status}, not {expected}\n{result.stderr}")
        self.status = result.status


def wait_for_report(reports, name, is_ready):
    """At first there is no report."""

    def ready():
        try:
            report = reports.json(name)
        except ExitStatusError as error:
            assert error.status == 1
            report = None
        if report and is_ready(report):
            return report
        time.sleep(0.2)

    return wait_until(ready, f"perfq {name} to catch up")


class Command:
    """A running command. Its output goes to files, so that it never waits for the test."""

    def __init__(self, arguments, log, stdin, **options):
        self._stdout, self._stderr = log.with_suffix(".out"), log.with_suffix(".err")
        print("$", shlex.join(arguments))
        with open(self._stdout, "w") as stdout, open(self._stderr, "w") as stderr:
            self.process = subprocess.Popen(
                arguments, stdin=stdin, stdout=stdout, stderr=stderr, **options
            )

    def stderr(self):
        return self._stderr.read_text(errors="replace")

    def wait_for(self, word, count=1, timeout=TIMEOUT):
        """Waits for lines that start with `word`, and returns the rest of each."""

        def printed():
            ended = self.process.poll() is not None
            lines = self._stdout.read_text().split("\n")[:-1]
            found = [line.removeprefix(word).strip() for line in lines if line.startswith(word)]
            assert len(found) >= count or not ended, self.stderr()
            return len(found) >= count and found

        return wait_until(printed, f"{count} lines of {word!r}", timeout)

    def finish(self, status=0, timeout=TIMEOUT):
        """Waits for the end, and checks the exit status unless `status` is None."""
        try:
            self.process.wait(timeout)
        finally:
            stderr = self.stderr()
            print(stderr, end="")
        result = Result(self.process.returncode, self._stdout.read_bytes().decode(), stderr)
        if status is not None and result.status != status:
            raise ExitStatusError(result, status)
        return result


class Sandbox:
    """Commands run in `directory`, with `env` and nothing of the caller's environment."""

    def __init__(self, prefix, directory):
        self.prefix = prefix
        self.directory = directory
        self.store = directory / "store"
        self.runtime = directory / "runtime"
        self.report = Reports(self.perfq)
        self._commands = []
        self._numbers = itertools.count()
        for name in ("home", "logs", "runtime", "tmp"):
            (directory / name).mkdir()
        # The default socket could be that of a service on this machine.
        (directory / "perfd.conf").write_text(
            f"[service]\nsocket = {directory}/service.sock\nstate_dir = {self.runtime}/state\n"
        )
        self.env = {
            **_MPI_SETTINGS,
            "HOME": directory / "home",
            "LC_ALL": "C.UTF-8",
            "OMPI_MCA_btl_vader_backing_directory": directory / "tmp",
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "PERFD_CONFIG": directory / "perfd.conf",
            "PERFD_RUNTIME_DIR": self.runtime,
            "PERFD_STORE": self.store,
            "TMPDIR": directory / "tmp",
            **({"TSAN_OPTIONS": RACES} if RACES else {}),
        }

    def __enter__(self):
        processes.adopt_orphans()
        self._not_ours = processes.children()
        return self

    def __exit__(self, *exception):
        for command in self._commands:
            command.process.kill()
            command.process.wait()
        processes.end_children(spare=self._not_ours)

    def copy_installation(self, name):
        """Switches to a copy of the installation, and returns its prefix."""
        copy = shutil.copytree(self.prefix, self.directory / name, symlinks=True)
        self.env["PATH"] = f"{copy}/bin:/usr/bin:/bin"
        return copy

    def start(self, *arguments, env=None, stdin=subprocess.DEVNULL, **options):
        """`env` adds variables, or removes those that it sets to None."""
        merged = {**self.env, **(env or {})}
        command = Command(
            [str(argument) for argument in arguments],
            self.directory / "logs" / str(next(self._numbers)),
            stdin,
            env={name: str(value) for name, value in merged.items() if value is not None},
            **{"cwd": self.directory, **options},
        )
        self._commands.append(command)
        return command

    def run(self, *arguments, status=0, timeout=TIMEOUT, **options):
        return self.start(*arguments, **options).finish(status, timeout)

    def perfq(self, *arguments, **options):
        return self.run("perfq", *arguments, **options)

    def start_profile(self, mpi, ranks, source, *arguments, flags=(), **options):
        """Builds one of tests/programs, and starts it under perfd-wrap."""
        program = mpi.build(source, *flags)
        return self.start(*mpi.launch(ranks, "perfd-wrap", program, *arguments), **options)

    def profile(self, mpi, ranks, source, *arguments, status=0, **options):
        return self.start_profile(mpi, ranks, source, *arguments, **options).finish(status)

    def report_with(self, **options):
        """Reports from a perfq that runs with other options, such as `env`."""
        return Reports(lambda *arguments: self.perfq(*arguments, **options))

    def from_login_node(self):
        """Reports that see the store alone, and cannot ask the collector for anything."""
        elsewhere = self.directory / "login-node"
        elsewhere.mkdir(exist_ok=True)
        return self.report_with(env={"PERFD_RUNTIME_DIR": elsewhere})

    def sockets(self):
        return sorted(self.runtime.rglob("perfd-*/*.sock"))

    def collectors(self):
        """The pids of this sandbox's live collectors. A rank listens until its collector is up."""
        listeners = (processes.listener_of(path) for path in self.sockets())
        return {pid for pid in listeners if pid and processes.name_of(pid) == "perfd"}

    def collector(self):
        (pid,) = wait_until(self.collectors, "a collector")
        return pid

    def runs(self):
        """Each run as --job names it, earliest first."""
        rows = sorted(self.report.rows("jobs"), key=lambda row: (row["start"], row["run"]))
        return [f"{row['job']}.{row['run']}" for row in rows]

    def wait_for_calls(self, name, count, report=None):
        """Waits until a running job's report has that many calls. At first there is no report."""

        def seen():
            try:
                return (report or self.report).calls().get(name) == count
            except ExitStatusError as error:
                if error.status != 1:
                    raise
                return False

        wait_until(seen, f"{count} calls of {name}")

    def release(self, pause):
        """Lets a program go on from its pause_at(pause)."""
        (self.directory / pause).touch()
