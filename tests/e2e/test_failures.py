"""When perfd cannot do its work, the program runs to its own status and one line says why."""

import processes
from harness import needs_user_namespaces
from processes import wait_until
from toolchain import MPICH


def only_line(box, mpi, under=()):
    """Runs a job whose status is 3, quietly, and returns the one line that perfd printed."""
    command = ["perfd-wrap", "-q", mpi.build("steps.c"), "barriers", 10, "exit", 3]
    result = box.run(*under, *mpi.launch(3, *command), status=3)
    (line,) = result.perfd_lines
    return line


def test_unwritable_store_keeps_the_data_on_the_node_for_later(box, mpi):
    # A file in the way stops root too, which permissions would not.
    box.store.touch()
    line = only_line(box, mpi)
    assert str(box.store) in line
    assert str(box.runtime) in line
    wait_until(lambda: not processes.children_named("perfd"), "the collector to leave")
    assert len(list(box.runtime.glob("perfd-*/*.db"))) == 1

    box.store.unlink()
    assert box.report.calls()["MPI_Barrier"] == 30
    # After the first rank's status, the launcher may kill those that are slower.
    assert [state in ("exited", "killed") for state in box.from_login_node().states()] == [True] * 3


def test_failure_known_at_the_start_replaces_the_notice(box):
    box.store.touch()
    (line,) = box.profile(MPICH, 2, "steps.c").perfd_lines
    assert str(box.runtime) in line


def test_store_that_fails_during_the_run_is_reported_at_the_end(box):
    job = box.start_profile(MPICH, 2, "steps.c", "pause", "go", "barriers", 10, "exit", 3)
    job.wait_for("go", 2)
    box.wait_for_calls("MPI_Init", 2)
    box.store.rename(box.directory / "old-store")
    box.store.touch()
    box.release("go")
    _notice, line = job.finish(status=3).perfd_lines
    assert str(box.runtime) in line

    box.store.unlink()
    assert box.report.calls()["MPI_Barrier"] == 20


@needs_user_namespaces
def test_full_runtime_directory_is_named(box, mpi):
    fill = """mount -t tmpfs -o size=4k full "$0" && head -c 4096 /dev/zero >"$0/filler" && "$@" """
    line = only_line(box, mpi, under=["unshare", "-Urm", "sh", "-c", fill, box.runtime])
    assert str(box.runtime) in line
    assert "full" in line.replace(str(box.directory), "") or "No space" in line
    assert box.from_login_node().calls()["MPI_Barrier"] == 30


def test_runtime_directory_that_cannot_be_made_is_named(box, mpi):
    box.runtime.rmdir()
    box.runtime.touch()
    assert str(box.runtime) in only_line(box, mpi)


def test_missing_daemon_is_named(box, mpi):
    daemon = box.copy_installation("broken") / "bin/perfd"
    daemon.unlink()
    assert str(daemon) in only_line(box, mpi)


def test_missing_agent_is_named(box, mpi):
    for library in box.copy_installation("broken").glob("lib/libperfd.so*"):
        library.unlink()
    assert "libperfd" in only_line(box, mpi)
