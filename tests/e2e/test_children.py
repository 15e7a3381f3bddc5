"""A rank's children, and the scripts and commands that start a rank."""

import pytest

import processes
from processes import wait_until


def write_script(box, text):
    script = box.directory / "job.sh"
    script.write_text(f"#!/bin/sh\n{text}\n")
    script.chmod(0o755)
    return script


def programs_of_runs(box):
    return [(row["program"], row["ranks"]) for row in box.report.rows("jobs")]


@pytest.mark.parametrize(
    "way", ["fork", "fork_and_quick_exit", "vfork_and_exec", "system", "popen"]
)
def test_child_adds_nothing_to_its_parent(box, mpi, way):
    result = box.profile(mpi, 2, "children.c", f"with_{way}")
    assert len(result.perfd_lines) == 1
    assert box.report.calls()["MPI_Barrier"] == 2 * 15
    assert box.report.states() == ["exited", "exited"]
    assert programs_of_runs(box) == [("children", 2)]


def test_child_that_outlives_a_killed_rank_holds_nothing_up(box, mpi):
    job = box.start_profile(mpi, 1, "children.c", "outlived", env={"PERFD_INTERVAL": 3600})
    (child,), (parent,) = job.wait_for("child"), job.wait_for("parent")
    collector = box.collector()
    processes.kill(int(parent))
    wait_until(lambda: not processes.is_alive(collector), "the collector to leave")
    assert processes.is_alive(int(child))
    assert box.from_login_node().states() == ["killed"]
    assert box.from_login_node().calls()["MPI_Barrier"] == 10


def test_wrapped_script_profiles_the_program_that_it_starts(box, mpi):
    script = write_script(
        box,
        f"""printf 'b\\na\\n' | sort | tr -d '\\n' >"sorted.$$"
        grep -q missing /dev/null || "{mpi.build("steps.c")}" ring 10
        cp "sorted.$$" sorted""",
    )
    result = box.run(*mpi.launch(2, "perfd-wrap", script))
    assert result.stdout == "done on 2 ranks\n"
    assert len(result.perfd_lines) == 1
    assert (box.directory / "sorted").read_text() == "ab"
    assert programs_of_runs(box) == [("steps", 2)]
    assert box.report.matrix() == {(0, 1): (10, 1000), (1, 0): (10, 1000)}


def test_exec_continues_the_wrapped_process(box, mpi):
    box.run(*mpi.launch(2, "perfd-wrap", "env", "nice", mpi.build("steps.c"), "barriers", 10))
    assert programs_of_runs(box) == [("steps", 2)]
    assert box.report.states() == ["exited", "exited"]
    assert box.report.timing()["steps"]["calls"] == 2
    assert box.report.calls()["MPI_Barrier"] == 20


def test_wrapper_in_front_of_the_launcher_profiles_the_ranks(box, mpi):
    result = box.run("perfd-wrap", *mpi.launch(3, mpi.build("steps.c"), "ring", 2))
    assert programs_of_runs(box) == [("steps", 3)]
    assert box.report.matrix() == {(0, 1): (2, 200), (1, 2): (2, 200), (2, 0): (2, 200)}
    (notice,) = result.perfd_lines
    assert box.report.rows("jobs")[0]["job"] in notice


def test_two_launches_from_one_wrapped_script_are_two_runs(box, mpi):
    launch = f'{mpi.launcher} -n 2 "{mpi.build("steps.c")}" barriers'
    box.run("perfd-wrap", "--job", "both", write_script(box, f"{launch} 10\n{launch} 20"))
    assert programs_of_runs(box) == [("steps", 2), ("steps", 2)]
    assert [box.report.calls("--job", run)["MPI_Barrier"] for run in box.runs()] == [20, 40]
