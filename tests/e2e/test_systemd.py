"""The units: sound on paper, and at work under a real systemd in namespaces of its own."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from counting import HAS_PERF_EVENTS
from processes import wait_until
from site_service import KIM, LEE, end
from toolchain import MPICH, TOP

UNITS = ("perfd.socket", "perfd.service")
UNITS += tuple(f"perfd-{chore}.{kind}" for chore in ("gc", "push") for kind in ("service", "timer"))
JOURNAL = ("systemd-journald.socket", "systemd-journald.service")
NAMESPACES = ["--pid", "--mount", "--uts", "--ipc", "--net", "--cgroup"]


def test_units_verify(box, prefix):
    units = [prefix / "lib/systemd/system" / name for name in UNITS]
    env = {"MANPATH": f"{prefix}/share/man"}
    result = box.run("systemd-analyze", "verify", "--recursive-errors=no", *units, env=env)
    assert result.stdout + result.stderr == ""


def test_sysusers_and_tmpfiles_make_the_group_and_the_directories(site):
    root = site.directory / "root"
    (root / "etc").mkdir(parents=True)
    site.box.run("systemd-sysusers", f"--root={root}", site.prefix / "lib/sysusers.d/perfd.conf")
    assert (root / "etc/group").read_text().startswith("perfd:")
    files = site.prefix / "lib/tmpfiles.d/perfd.conf"
    site.box.run("systemd-tmpfiles", "--create", f"--root={root}", files)
    assert (root / "run/perfd").stat().st_mode & 0o777 == 0o755
    assert (root / "var/lib/perfd/users").stat().st_mode & 0o777 == 0o711


def test_first_job_activates_the_service(site):
    site.socket.parent.mkdir()
    passed = ["-E", "PERFD_CONFIG", site.prefix / "bin/perfd", "--service"]
    site.service = site.box.start("systemd-socket-activate", "-l", site.socket, *passed)
    site.wait_for_log("Listening")
    site.socket.chmod(0o666)
    end(site.start_job())
    site.wait_for_actions("pause", "resume")
    site.stop()
    assert site.socket.exists()


def test_service_tells_of_readiness_and_reloads_and_feeds_the_watchdog(site):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(site.directory / "notify"))
        manager.settimeout(60)
        site.start(env={"NOTIFY_SOCKET": site.directory / "notify", "WATCHDOG_USEC": 200000})
        assert [manager.recv(100) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]
        site.service.process.send_signal(1)
        news = (line for line in iter(lambda: manager.recv(100), b"") if line != b"WATCHDOG=1")
        assert [next(news), next(news)] == [b"RELOADING=1", b"READY=1"]


class Machine:
    """Commands run inside its namespaces."""

    def __init__(self, site, cgroup):
        self.site = site
        (cgroup / "init").mkdir(parents=True)
        boot = ["unshare", *NAMESPACES, "--fork", "--kill-child", TOP / "tests/e2e/boot-systemd.sh"]
        self.outer = site.box.start(
            *boot,
            site.directory,
            preexec_fn=lambda: (cgroup / "init/cgroup.procs").write_text("0"),
        ).process
        children = Path(f"/proc/{self.outer.pid}/task/{self.outer.pid}/children")
        self.init = wait_until(children.read_text, "the first process").strip()
        wait_until(lambda: self.is_active("test.target"), "systemd to boot")

    def inside(self, *command, user=None):
        ids = [f"--setuid={user.uid}", f"--setgid={user.uid}"] if user else []
        return ["nsenter", "-t", self.init, *NAMESPACES, f"--wdns={self.site.directory}", *ids,
                *command]

    def run(self, *command, user=None, **options):
        return self.site.box.run(*self.inside(*command, user=user), **options).stdout

    def is_active(self, unit):
        return self.run("systemctl", "is-active", unit, status=None) == "active\n"

    def service_pid(self):
        return int(self.run("systemctl", "show", "--value", "-p", "MainPID", "perfd.service"))


def install_units(site, prefix):
    units = site.directory / "units"
    units.mkdir()
    for name in UNITS:
        text = (prefix / "lib/systemd/system" / name).read_text()
        (units / name).write_text(text.replace(str(prefix), str(site.prefix)))
    for name in JOURNAL:
        shutil.copy(Path("/lib/systemd/system", name), units)
    for name in ("sysinit", "basic", "sockets", "shutdown"):
        (units / f"{name}.target").write_text(f"[Unit]\nDescription={name}\n")
    (units / "service.d").mkdir()
    (units / "service.d/site.conf").write_text(
        f"[Service]\nEnvironment=PERFD_CONFIG={site.config}\n"
    )
    for name in ("watcher", "spare"):
        (units / f"{name}.service").write_text("[Service]\nExecStart=/bin/sleep 600\n")
    (units / "slow.service").write_text("[Service]\nType=notify\nExecStart=/bin/sleep 600\n")
    wanted = " ".join(["perfd.socket", "watcher.service", *JOURNAL])
    (units / "test.target").write_text(f"[Unit]\nWants={wanted}\n")


@pytest.fixture
def machine(site, prefix):
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    tops = [words[1] for words in mounts if words[2] == "cgroup2" and os.access(words[1], os.W_OK)]
    if not tops or subprocess.run(["unshare", *NAMESPACES, "--fork", "true"]).returncode:
        pytest.skip("needs namespaces and a writable cgroup2")
    install_units(site, prefix)
    places = {"socket": "/run/perfd/perfd.sock", "state_dir": "/var/lib/perfd"}
    site.configure(**places, runtime_dir=site.box.runtime, retention="0.001s")
    with site.config.open("a") as config:
        for name in ("watcher", "spare"):
            config.write(f'[monitor "{name}"]\nunit = {name}.service\n')
    cgroup = Path(tops[0], f"perfd-test-{os.getpid()}")
    booted = Machine(site, cgroup)
    yield booted
    booted.outer.kill()
    wait_until(lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), "it to be gone")
    for directory, _, _ in os.walk(cgroup, topdown=False):
        os.rmdir(directory)


def test_a_job_lives_through_a_crash_and_a_restart_under_systemd(machine):
    site = machine.site
    assert not machine.is_active("perfd.service")
    steps = [site.program(MPICH), "barriers", 10, "pause", "go", "barriers", 5]
    job = site.box.start(*machine.inside("perfd-wrap", *steps, user=KIM))
    job.wait_for("go")
    assert not machine.is_active("watcher.service")
    (collector,) = re.findall("collector .*", machine.run("perfd", "--status"))

    crashed = machine.service_pid()
    machine.run("systemctl", "kill", "--kill-whom=main", "--signal=KILL", "perfd.service")
    wait_until(lambda: machine.service_pid() not in (0, crashed), "systemd to restart it")
    machine.run("systemctl", "restart", "perfd.service")
    machine.run("systemctl", "reload", "perfd.service")
    assert collector in machine.run("perfd", "--status")
    assert site.actions() == ["pause"]

    site.box.release("go")
    assert len(job.finish().perfd_lines) == 1
    assert site.report().calls()["MPI_Barrier"] == 15
    assert site.monitors() == ["paused"]
    if HAS_PERF_EVENTS:
        assert site.report().rows("sql", "SELECT note FROM rank_samples") == [{"note": None}]
    site.wait_for_actions("pause", "resume")
    wait_until(lambda: machine.is_active("watcher.service"), "the unit to be started")
    assert not machine.is_active("spare.service")

    machine.run("systemctl", "start", "perfd-gc.service")
    assert list((site.stores / KIM.name).iterdir()) == []

    site.config.write_text("[servise]\nstore = /x\n")
    machine.run("systemctl", "reload", "perfd.service", status=1)
    errors = ["journalctl", "--priority=err", "--output=cat", "--identifier=perfd"]
    wait_until(lambda: "perfd.conf:1: unknown section" in machine.run(*errors), "the journal")
    assert machine.is_active("perfd.service")


def test_unit_that_is_still_starting_is_started_again(machine):
    with machine.site.config.open("a") as config:
        config.write('[monitor "slow"]\nunit = slow.service\n')
    state = ["systemctl", "is-active", "slow.service"]
    machine.run("systemctl", "start", "--no-block", "slow.service")
    wait_until(lambda: machine.run(*state, status=None) == "activating\n", "it to be starting")
    assert machine.run("perfd-wrap", *state, status=None) != "activating\n"
    wait_until(lambda: machine.run(*state, status=None) == "activating\n", "it to start again")


def test_sandbox_lets_the_metrics_into_node_exporters_own_directory(machine):
    directory = "/var/lib/prometheus/node-exporter"
    machine.run("install", "-d", "-o", LEE.name, directory)
    with machine.site.config.open("a") as config:
        config.write(f"[service]\nmetrics_file = {directory}/perfd.prom\nmetrics_interval = 0.1\n")
    machine.site.box.start(*machine.inside("perfd-wrap", "sleep", 600, user=KIM))
    read = ["cat", f"{directory}/perfd.prom"]
    wait_until(lambda: "\nperfd_runs 1\n" in machine.run(*read, user=LEE, status=None), "the job")
    machine.run("systemctl", "stop", "perfd.service")
    wait_until(lambda: machine.run("ls", "-A", directory) == "", "the file to go")
