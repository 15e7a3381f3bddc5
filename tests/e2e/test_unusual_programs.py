"""Programs that a preloaded library could harm run as they do without it."""

import resource

import pytest

from harness import needs_user_namespaces
from toolchain import MPICH, SHARED, build


def run_both_ways(box, *command, under=(), status=3):
    """Checks that perfd changes neither output nor status, and returns the wrapped result."""
    bare = box.run(*under, *command, status=status)
    wrapped = box.run(*under, "perfd-wrap", *command, status=status)
    assert wrapped.stdout == bare.stdout != ""
    return wrapped


def complaints(result):
    return [line for line in result.perfd_lines if not line.startswith("perfd-wrap: job ")]


def test_program_without_mpi_is_undisturbed_and_timed(box):
    run_both_ways(box, build("plain.c"))
    assert box.report.states() == ["exited"]
    assert list(box.report.timing()) == ["plain"]


@needs_user_namespaces
def test_unshare_finds_the_process_single_threaded(box):
    assert run_both_ways(box, "unshare", "-U", "id", "-u", status=0).stdout == "65534\n"


def test_main_may_end_in_pthread_exit(box):
    assert "last thread" in run_both_ways(box, build("plain.c"), "leave", status=0).stdout


@pytest.mark.parametrize("limit", ["-f 8", "-v 8000", "-n 16"])
def test_tight_limit_does_not_stop_the_program(box, limit):
    limited = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh"]
    assert len(complaints(run_both_ways(box, build("plain.c"), under=limited))) <= 1


def test_file_size_limit_does_not_stop_an_mpi_program(box):
    limited = ["sh", "-c", 'ulimit -f 8 && UCX_TLS=self exec "$@"', "sh"]
    result = run_both_ways(box, MPICH.build("steps.c"), "ring", 10, "exit", 3, under=limited)
    assert len(complaints(result)) <= 1


def test_address_sanitizer_accepts_the_preload(box):
    assert complaints(run_both_ways(box, build("plain.c", "-fsanitize=address"))) == []


def test_mpi_program_with_address_sanitizer_is_profiled(box, mpi):
    box.env["ASAN_OPTIONS"] = "detect_leaks=0"  # the MPI libraries leak
    box.profile(mpi, 2, "steps.c", "ring", 10, flags=["-fsanitize=address"])
    assert box.report.matrix() == {(0, 1): (10, 1000), (1, 0): (10, 1000)}


def test_weak_reference_finds_no_mpi(box):
    assert run_both_ways(box, build("weak_mpi.c")).stdout == "initialized: 0\n"


@pytest.mark.parametrize("flags", [[], ["-DPROFILING_NAMES"]], ids=["stub", "unknown-abi"])
def test_foreign_mpi_runs_unharmed_and_one_line_says_why(box, flags):
    program = build("foreign_user.c", build("foreign_mpi.c", *SHARED, *flags))
    result = run_both_ways(box, program)
    assert result.stdout == "size 1, value 42, tag 9\n"
    (line,) = complaints(result)
    assert "MPI" in line
    (warning,) = box.report.warnings()
    assert "1 of the processes had MPI calls that perfd could not see" in warning
    assert [row["mpi_s"] for row in box.report.rows("ranks")] == [None]


def test_static_program_runs_unharmed_and_one_line_says_why(box):
    (line,) = run_both_ways(box, build("plain.c", "-static")).perfd_lines
    assert "static" in line


def test_mpi_loaded_late_and_privately_is_profiled(box, mpi):
    command = [build("late_loader.c"), mpi.build("steps.c", *SHARED), "ring", 10]
    box.run(*mpi.launch(2, "perfd-wrap", *command))
    assert box.report.matrix() == {(0, 1): (10, 1000), (1, 0): (10, 1000)}


@pytest.mark.parametrize("when", ["before", "after"])
def test_program_may_take_over_every_descriptor(box, when):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1200, 1200))

    command = ["perfd-wrap", "--interval", 0.05, MPICH.build("descriptors.c"), when]
    job = box.start(*command, preexec_fn=limit_descriptors)
    job.wait_for("taken")
    box.wait_for_calls("MPI_Barrier", 15)
    box.release("taken")
    job.finish()
    assert (box.directory / "own-file").read_bytes() == b""
    assert box.report.calls()["MPI_Barrier"] == 17
    assert box.report.states() == ["exited"]


def test_another_pmpi_tool_sees_the_same_sends(box, mpi):
    preload = f"LD_PRELOAD={mpi.build('other_tool.c', *SHARED)}"
    command = ["env", preload, "perfd-wrap", mpi.build("messages.c"), "many_sizes"]
    assert box.run(*mpi.launch(2, *command)).stdout == "the other tool saw 10 sends\n" * 2
    calls = box.report.calls()
    assert calls["MPI_Send"] == 10
    assert "MPI_Allreduce" not in calls


def test_preloaded_allocator_still_serves_the_program(box, mpi):
    preload = f"LD_PRELOAD={build('other_allocator.c', *SHARED)}"
    command = ["env", preload, "perfd-wrap", mpi.build("steps.c"), "ring", 10]
    assert "the other allocator served steps\n" in box.run(*mpi.launch(1, *command)).stdout
    assert box.report.matrix() == {(0, 0): (10, 1000)}
