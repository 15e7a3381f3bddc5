"""Daemons without descriptors, disks without room, and readers that stay."""

import contextlib
import errno
import os
import shutil
import signal
import socket
import sqlite3
import struct
from pathlib import Path

import pytest

import processes
from harness import needs_user_namespaces
from processes import wait_until
from reports import Reports
from site_service import end
from toolchain import MPICH

OFTEN = {"PERFD_INTERVAL": 0.05}
LOG_PAGES = 1000


def start_steps(box, *steps, under=(), flags=(), **options):
    """Returns at the first pause, which is called `go`."""
    command = ["perfd-wrap", "-q", *flags, MPICH.build("steps.c"), "barriers", 10, "pause", "go"]
    job = box.start(*under, *command, *steps, **options)
    job.wait_for("go")
    return job


@contextlib.contextmanager
def caller_at(path):
    with socket.socket(socket.AF_UNIX) as caller:
        handle = os.open(path, os.O_PATH)
        caller.connect(f"/proc/self/fd/{handle}")
        os.close(handle)
        yield


def assert_sleeps(pid):
    """A loop that spins never goes to sleep, and one that nearly does uses much time."""

    def sleeps():
        return int(processes.status_of(pid)["voluntary_ctxt_switches"][0])

    def loop_ns():
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])

    slept, used = sleeps(), loop_ns()
    wait_until(lambda: sleeps() >= slept + 5, f"process {pid} to sleep five times")
    assert loop_ns() - used < 100e6


def arenas_of(pid):
    maps = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return len({line.split()[4] for line in maps if "perfd-arena" in line})


def test_collector_without_descriptors_sleeps_and_then_serves_those_who_waited(box):
    first = start_steps(box, flags=["--job", "first"], env={"PERFD_INTERVAL": 3600})
    box.wait_for_calls("MPI_Barrier", 10)
    collector = box.collector()
    with processes.out_of_descriptors(collector):
        second = start_steps(box, flags=["--job", "second"], env={"PERFD_INTERVAL": 3600})
        assert_sleeps(collector)
        assert arenas_of(collector) == 1
    box.release("go")
    first.finish(), second.finish()
    for job in ("first", "second"):
        assert box.report.calls("--job", job)["MPI_Barrier"] == 10
        assert box.report.warnings("--job", job) == []


def test_rank_that_came_to_the_last_descriptor_is_salvaged_all_the_same(box):
    box.start("perfd-wrap", "--job", "first", "sleep", 600)
    collector = box.collector()
    wait_until(lambda: list(box.store.glob("first/*/*.db")), "the first publish")
    with processes.out_of_descriptors(collector, but=1):
        job = start_steps(box, flags=["--job", "second"], env=OFTEN)
        assert_sleeps(collector)
        assert arenas_of(collector) == 1
    wait_until(lambda: arenas_of(collector) == 2, "the second arena")
    end(job)
    assert box.report.states("--job", "second") == ["killed"]
    assert box.report.calls("--job", "second")["MPI_Barrier"] == 10


def test_trace_that_the_collector_could_not_take_is_marked(box):
    box.start("perfd-wrap", "--job", "first", "sleep", 600)
    collector = box.collector()
    wait_until(lambda: list(box.store.glob("first/*/*.db")), "the first publish")
    with processes.out_of_descriptors(collector, but=1):
        box.run("perfd-wrap", "--trace", "--job", "second", MPICH.build("steps.c"), "barriers", 10)
    assert box.report.calls("--job", "second")["MPI_Barrier"] == 10
    (warning,) = box.report.warnings("--job", "second")
    assert "lacks trace events" in warning


def test_trace_that_a_second_collector_took_over_is_marked(box):
    job = start_steps(box, "barriers", 5, flags=["--trace"], env=OFTEN)
    box.wait_for_calls("MPI_Barrier", 10)
    processes.kill(box.collector())
    wait_until(lambda: any(map(arenas_of, box.collectors())), "the rank at a new collector")
    box.perfq("ranks")
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    box.runtime.rename(box.directory / "old")
    box.release("go")
    job.finish()  # whose main thread knew only the first, and so starts a third
    os.kill(collector, signal.SIGCONT)
    wait_until(lambda: not processes.children_named("perfd"), "the collectors to leave")
    assert box.report.calls()["MPI_Barrier"] == 15
    assert any("lacks trace events" in warning for warning in box.report.warnings())


def test_service_without_descriptors_sleeps_and_then_serves_again(site):
    service = site.start().process.pid
    with processes.out_of_descriptors(service), caller_at(site.socket):
        assert_sleeps(service)
    assert site.box.run("perfd-wrap", "-q", "true").perfd_lines == []
    site.wait_for_actions("pause", "resume")


def test_service_without_descriptors_still_resumes_the_monitors(site):
    service = site.start().process.pid
    job = site.start_job()
    with processes.out_of_descriptors(service):
        end(job)
        site.wait_for_actions("pause", "resume")
    wait_until(lambda: site.status()[1] == "monitor dcdb: running", "the service to know")
    assert site.actions() == ["pause", "resume"]


@pytest.mark.parametrize("with_service", [True, False], ids=["service", "keeper"])
def test_monitors_come_back_though_their_records_are_removed(site, with_service):
    if with_service:
        site.start()
    job = site.start_job()
    (record,) = site.box.runtime.rglob("dcdb.state")
    shutil.rmtree(record.parent)
    end(job)
    site.wait_for_actions("pause", "resume")


def test_results_with_nowhere_to_go_are_held_until_the_store_is_back(box):
    box.store.touch()
    job = start_steps(box, "barriers", 5)
    wait_until(lambda: list(box.runtime.glob("*/unpublished/*/*/*.db")), "the first publish")
    box.runtime.rename(box.directory / "old")
    box.runtime.touch()
    shutil.rmtree(box.directory / "old", ignore_errors=True)
    box.release("go")
    _, line = job.finish().perfd_lines
    assert "nor can the results stay" in line and line.endswith("goes on trying for 10 minutes")

    box.store.unlink()
    wait_until(lambda: not processes.children_named("perfd"), "the collector to leave")
    assert box.from_login_node().states() == ["exited"]
    assert box.from_login_node().calls()["MPI_Barrier"] == 15


def test_working_file_of_a_dead_collector_does_not_replace_later_results(box):
    job = start_steps(box, "barriers", 5)
    box.wait_for_calls("MPI_Barrier", 10)
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    left = {path: path.read_bytes() for path in box.runtime.glob("*/*.db*")}
    assert left
    processes.kill(collector)
    box.release("go")
    job.finish()
    wait_until(lambda: not processes.children_named("perfd"), "the collector to leave")
    for path, content in left.items():  # as if its successor could not have opened them
        path.write_bytes(content)
    assert box.report.states() == ["exited"]
    assert box.report.calls()["MPI_Barrier"] == 15
    assert list(box.runtime.glob("*/*.db*")) == []


def test_line_about_the_site_does_not_hide_one_about_the_store(box):
    box.env["PERFD_CONFIG"].write_text(box.env["PERFD_CONFIG"].read_text() + "colour = red\n")
    box.store.touch()
    about_site, about_store = box.run("perfd-wrap", "-q", "true").perfd_lines
    assert "colour" in about_site
    assert "the results stay on" in about_store


class SmallDisk:
    """A file system over `directory`, for the commands that begin with `enter`."""

    def __init__(self, box, directory):
        directory.mkdir(exist_ok=True)
        script = 'mount -t tmpfs -o size=4m small "$0" && echo mounted && exec sleep 600'
        holder = box.start("unshare", "-Urm", "sh", "-c", script, directory)
        holder.wait_for("mounted")
        pid = holder.process.pid
        self.enter = ["nsenter", "--user", "--mount", "--wd", "--preserve-credentials", "-t", pid]
        self.path = Path(f"/proc/{pid}/root{directory}")
        self.report = Reports(lambda *arguments: box.run(*self.enter, "perfq", *arguments))

    def fill(self):
        """No room comes free afterwards, as its files get second names."""
        for number, file in enumerate(list(self.path.rglob("*.d*"))):
            with contextlib.suppress(FileNotFoundError):
                os.link(file, self.path / f".held-{number}")
        with open(self.path / "filler", "ab", buffering=0) as filler:
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
                while True:
                    filler.write(bytes(1 << 20))


@needs_user_namespaces
def test_full_store_keeps_what_it_had_and_gets_the_rest_later(box):
    disk = SmallDisk(box, box.store)
    job = start_steps(box, "barriers", 5, under=disk.enter, env={"PERFD_INTERVAL": 3600})
    box.wait_for_calls("MPI_Barrier", 10, disk.report)
    disk.fill()
    box.release("go")
    (line,) = job.finish().perfd_lines
    assert "No space left" in line and "the results stay on" in line

    assert disk.report.calls()["MPI_Barrier"] == 10
    assert "still running" in disk.report.warnings()[0]
    (disk.path / "filler").unlink()
    assert disk.report.calls()["MPI_Barrier"] == 15
    assert disk.report.warnings() == []


@needs_user_namespaces
def test_runtime_directory_that_fills_costs_nothing(box):
    disk = SmallDisk(box, box.runtime)
    job = start_steps(box, "barriers", 5, under=disk.enter)
    box.wait_for_calls("MPI_Barrier", 10, disk.report)
    disk.fill()
    box.release("go")
    (line,) = job.finish().perfd_lines
    assert "kept in memory, and are published" in line
    assert box.from_login_node().calls()["MPI_Barrier"] == 15
    assert box.from_login_node().warnings() == []


def test_reader_that_stays_keeps_its_data_and_the_log_stays_bounded(box):
    job = start_steps(box, "barriers", 5, "pause", "on")
    box.wait_for_calls("MPI_Barrier", 10)
    (published,), (log,) = box.store.glob("*/*/*.db"), box.runtime.glob("*/*.db-wal")
    barriers = "SELECT calls FROM paths WHERE name = 'MPI_Barrier'"
    with contextlib.closing(sqlite3.connect(published, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM node").fetchall() == [(1,)]
        box.release("go")
        job.wait_for("on")

        def has_begun_anew():
            box.perfq("ranks")  # each is a save
            page_size, rounds = struct.unpack(">8xII", log.read_bytes()[:16])
            assert log.stat().st_size < 1.2 * LOG_PAGES * page_size
            return rounds > 0

        wait_until(has_begun_anew, "the log to be used again", timeout=300)
        assert box.report.calls()["MPI_Barrier"] == 15
        assert reader.execute(barriers).fetchall() == [(10,)]
        assert reader.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert [path.name for path in published.parent.glob("*.db?*")] == []


@pytest.mark.parametrize("mib", [64, 80, 120])
def test_results_are_published_where_a_thread_gets_no_heap_of_its_own(box, mib):
    result = box.run("sh", "-c", f"ulimit -v {mib * 1024}; exec perfd-wrap -q true")
    assert result.perfd_lines == []
    assert box.from_login_node().states() == ["exited"]
