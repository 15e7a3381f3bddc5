"""perfq doctor on a sound node, and on one with each of the faults that it looks for."""

import json
import os
import signal
import socket

import pytest

from counting import needs_perf_events, software_papi
from harness import needs_user_namespaces
from toolchain import PROGRAMS, SHARED, build

CLOCK_SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"


def doctor(box, *arguments, status=0, before=(), **options):
    """The worst row of each check."""
    command = (*before, "perfq", "doctor", *arguments, "--format", "json")
    result = box.run(*command, status=status, **options)
    rows = json.loads(result.stdout)["rows"]
    for row in rows:
        assert bool(row["remedy"]) == (row["status"] in ("warning", "fault"))
        assert row["status"] != "fault" or row["check"] in result.stderr
    rows.sort(key=lambda row: ["ok", "skipped", "warning", "fault"].index(row["status"]))
    return {row["check"]: row for row in rows}


def assert_finds(rows, check, status, words):
    assert rows[check]["status"] == status
    assert words in f"{rows[check]['detail']} {rows[check]['remedy']}"


def with_fault(fault):
    return {"LD_PRELOAD": build("faulty_node.c", *SHARED), "FAULT": fault}


def after_mounting(script):
    return "unshare", "-Urm", "sh", "-ec", f'{script}; exec "$@"', "sh"


def configure(box, text):
    with open(box.env["PERFD_CONFIG"], "a") as file:
        file.write(text)


@needs_perf_events
def test_a_sound_node_passes_and_is_left_as_it_was(box):
    rows = doctor(box, env=software_papi(box) | {"SLURM_JOB_ID": 7, "PERFD_COUNTERS": "4"})
    machines_own = ("clock", "hardware counters")
    assert {row["status"] for name, row in rows.items() if name not in machines_own} == {"ok"}
    assert_finds(rows, "PAPI", "ok", "counts 9 of its")
    assert not list(box.store.iterdir()) and not list(box.runtime.glob("*/*"))
    text = box.perfq("doctor", env={"COLUMNS": 50}).stdout
    assert "No faults" in text and max(map(len, text.splitlines())) <= 50


@needs_perf_events
@pytest.mark.parametrize(
    "fault, check, status, words",
    [
        ("none", "hardware counters", "ok", "count"),
        ("no PMU", "hardware counters", "warning", "-c software"),
        ("busy PMU", "hardware counters", "warning", "something else holds"),
        ("forbidden", "counter access", "warning", "seccomp"),
        ("forbidden", "sampling", "warning", "--sample HZ"),
        ("idle counters", "counter access", "warning", "stay at 0"),
        ("idle counters", "sampling", "warning", "but does not"),
        ("no locked memory", "sampling", "warning", "ulimit -l"),
        ("no PAPI", "PAPI", "warning", "load its module"),
        ("no MPI", "MPI", "warning", "finds no MPI library"),
        ("MPI crashes", "MPI", "fault", "crashed: Aborted"),
        ("MPI hangs", "MPI", "fault", "hung"),
        ("slow clock", "store", "warning", "s behind"),
        ("fast clock", "store", "warning", "s ahead of"),
        ("NFS", "runtime directory", "warning", "is on NFS"),
    ],
)
def test_a_fault_of_the_machine_is_found(box, fault, check, status, words):
    rows = doctor(box, env=with_fault(fault), status=int(status == "fault"))
    assert_finds(rows, check, status, words)


def test_a_papi_that_does_not_know_the_cpu_is_found(box):
    assert_finds(doctor(box, env={"LIBPFM_FORCE_PMU": "perf"}), "PAPI", "warning", "newer PAPI")


@needs_user_namespaces
def test_a_slow_clock_and_full_disks_are_found(box):
    (box.directory / "source").write_text("hpet\n")
    box.store.mkdir()
    script = f"mount --bind source {CLOCK_SOURCE}; mount -t tmpfs -o size=1m none store"
    rows = doctor(box, before=after_mounting(script))
    assert_finds(rows, "clock", "warning", "keeps time by hpet")
    assert_finds(rows, "store", "warning", "only 1 MiB free")
    script = "mount -t tmpfs -o ro none store; mount -t tmpfs -o size=4k none runtime"
    rows = doctor(box, before=after_mounting(script), status=1)
    assert_finds(rows, "store", "fault", "Read-only file system")
    assert_finds(rows, "runtime directory", "fault", "No space left")


@needs_user_namespaces
def test_a_paranoid_kernel_is_found(box):
    (box.directory / "level").write_text("3\n")
    before = after_mounting("mount --bind level /proc/sys/kernel/perf_event_paranoid")
    rows = doctor(box, before=before, env=with_fault("paranoid"))
    assert_finds(rows, "counter access", "warning", "sysctl kernel.perf_event_paranoid=2")
    assert rows["hardware counters"]["status"] == "skipped"


def test_unusable_directories_are_faults(box):
    (box.directory / "file").touch()
    shared = box.runtime / f"perfd-{os.geteuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    rows = doctor(box, "--store", "file/store", status=1)
    assert_finds(rows, "store", "fault", "Not a directory")
    assert_finds(rows, "runtime directory", "fault", "not private")
    assert rows["daemon"]["status"] == "skipped"


def test_faulty_files_are_named_with_their_lines(box):
    configure(box, "stor = /x\n")
    (box.directory / "counters.ini").write_text("\n[metric A]\nformula = (PAPI_TOT_CYC\n")
    rows = doctor(box, status=1)
    assert_finds(rows, "configuration", "fault", "perfd.conf:4: unknown key stor")
    assert_finds(rows, "metrics", "fault", "counters.ini:3: the formula of A")


def test_monitors_are_checked_but_not_paused(box):
    configure(box, f"[monitor m]\npause = /usr/bin/touch {box.directory}/ran\nresume = /none\n")
    rows = doctor(box)
    assert_finds(rows, "configuration", "warning", "does not exist: /none")
    assert_finds(rows, "site service", "warning", "enable --now perfd.socket")
    assert rows["daemon"]["status"] == "ok" and not (box.directory / "ran").exists()


def test_the_site_service_is_asked(box, monkeypatch):
    monkeypatch.chdir(box.directory)
    with socket.socket(socket.AF_UNIX) as left_behind:
        left_behind.bind("service.sock")
    assert_finds(doctor(box, status=1), "site service", "fault", "not running")


def test_a_running_site_service_passes(site):
    site.start()
    assert_finds(doctor(site.box), "site service", "ok", "it answers")


def test_a_broken_installation_is_found(box):
    copy = box.copy_installation("copy")
    (copy / "bin/perfd").write_text("#!/bin/sh\nexit 1\n")
    (copy / "share/perfd/counters.ini").unlink()
    (copy / "libexec/perfd/perfd-service").unlink()
    rows = doctor(box, status=1)
    assert_finds(rows, "installation", "fault", "perfd-service")
    assert_finds(rows, "metrics", "fault", "counters.ini")
    assert_finds(rows, "daemon", "fault", "was not recorded: perfd")


def test_an_installation_that_cannot_count_is_found(box):
    (box.copy_installation("copy") / "lib/perfd/perfd-events").unlink()
    assert_finds(doctor(box, status=1), "installation", "fault", "perfd-events")


def test_a_stopped_collector_is_found(box):
    box.start("perfd-wrap", "sleep", "600")
    collector = box.collector()
    assert_finds(doctor(box), "collectors", "ok", "1 of yours running")
    os.kill(collector, signal.SIGSTOP)
    assert_finds(doctor(box, status=1), "collectors", "fault", f"kill -CONT {collector}")


def test_a_programs_mpi_is_recognised(box, mpi):
    rows = doctor(box, mpi.build("sites.c"))
    title = {"openmpi": "Open MPI", "mpich": "MPICH"}[mpi.name]
    assert_finds(rows, "MPI", "ok", f"has the ABI of {title}")


def test_a_program_that_cannot_be_recorded_is_found(box):
    def finds(program, status, words):
        assert_finds(doctor(box, program, status=int(status == "fault")), "MPI", status, words)

    finds(build("plain.c", "-static"), "fault", "statically linked")
    finds("./absent", "fault", "No such file")
    finds("true", "ok", "linked with no MPI")
    script = box.directory / "script"
    script.write_text("#!/bin/sh\n")
    script.chmod(0o755)
    finds(script, "warning", "If it is a script")

    def using(*flags):
        return build("foreign_user.c", build("foreign_mpi.c", *SHARED, *flags))

    finds(using(), "fault", "no profiling interface")
    finds(using("-DPROFILING_NAMES"), "fault", "an ABI that perfd does not know")
    like_open_mpi = "-Wl,--defsym,ompi_mpi_comm_world=MPI_Init"
    finds(using("-DPROFILING_NAMES", like_open_mpi), "warning", "built with that release")
    finds(using("-Wl,-soname,libgone.so"), "fault", "libgone.so, which is not found")
    whole = build("foreign_user.c", PROGRAMS / "foreign_mpi.c", "-DPROFILING_NAMES")
    finds(whole, "fault", "linked into it")
