"""The region API: perfd.h and `use perfd`."""

import signal

import pytest

from probed import assert_times_add_up, by_trail, linked, losses, paths, tree
from toolchain import OPENMPI, line_of

NESTED = {
    "outer": 1, "outer;step 0": 3, "outer;step 0;inner": 3, "outer;step 1": 3,
    "outer;step 1;inner": 3, "inner": 1,
}


@pytest.fixture
def program(box):
    return linked(box, "regions.c", "-fopenmp")


def test_regions_nest_by_content_and_by_handle(box, program):
    result = box.run(program, "nested", env={"PERFD_JOB": "my job"})
    assert result.perfd_lines == ["perfd: job my job (see: perfq --job 'my job')"]
    assert tree(box) == NESTED
    outer = by_trail(box)["outer"]
    line = line_of("regions.c", "the first begin")
    assert (outer["group"], outer["site"]) == ("user", f"nested (regions.c:{line})")
    assert box.report.states() == ["exited"] and box.report.warnings() == []
    assert_times_add_up(box)


def test_a_linked_program_can_be_quiet(box, program):
    assert box.run(program, "nested", env={"PERFD_QUIET": 1}).stderr == ""
    assert tree(box) == NESTED


def test_a_linked_program_follows_the_site_configuration(box, program):
    box.env.update(PERFD_STORE=None, PERFD_RUNTIME_DIR=None, PERFD_QUIET=1)
    box.env["PERFD_CONFIG"].write_text(
        f"[service]\nstore = {box.store}/%U\nruntime_dir = {box.runtime}\n"
    )
    assert box.run(program, "nested").stderr == ""
    assert len(list(box.store.glob("*/*/*/*.db"))) == 1 and any(box.runtime.iterdir())
    assert tree(box) == NESTED


def test_a_linked_program_names_a_fault_in_the_site_configuration(box, program):
    box.env["PERFD_CONFIG"].write_text("[service]\nnonsense\n")
    (line,) = box.run(program, "nested", env={"PERFD_QUIET": 1}).perfd_lines
    assert "perfd.conf:2" in line and tree(box) == NESTED


@pytest.mark.parametrize("before", [[], ["sh", "-c", '"$0" "$1"; true']], ids=["alone", "shell"])
def test_a_wrapped_program_is_one_run_with_one_line(box, program, before):
    (line,) = box.run("perfd-wrap", *before, program, "nested").perfd_lines
    assert line.startswith("perfd-wrap: job ")
    assert [row["program"] for row in box.report.rows("jobs")] == ["regions"]
    assert tree(box) == NESTED


def test_each_program_of_a_wrapped_script_is_a_run(box, program):
    box.run("perfd-wrap", "--job", "j", "sh", "-c", f"{program} nested; {program} openmp")
    assert box.runs() == ["j.1", "j.2"]
    assert tree(box, "--job", "j.1") == NESTED


def test_tasks_without_mpi_are_the_ranks_of_one_run(box, program):
    assert len(box.run(*OPENMPI.launch(2, program, "nested")).perfd_lines) == 1
    assert box.report.states() == ["exited"] * 2
    assert tree(box) == {trail: 2 * calls for trail, calls in NESTED.items()}


def test_the_program_runs_on_when_nothing_can_be_recorded(box, program):
    (line,) = box.run(program, "nested", env={"HOME": None, "PERFD_STORE": None}).perfd_lines
    assert line.endswith("running without a profile")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitizers_find_no_fault_in_a_linked_program(box, sanitizer):
    program = linked(box, "regions.c", "-fopenmp", f"-fsanitize={sanitizer}")
    assert box.run(program, "so_far", env={"PERFD_QUIET": 1}).stderr == ""
    assert tree(box) == {"nap": 1, "other": 1, "other;nap": 1}


def test_any_name_is_taken(box, program):
    box.run(program, "odd_names")
    assert tree(box) == {"x" * 1023: 1, "(unnamed)": 3, "größe 'a', \"b\"": 1}


def test_the_time_so_far_is_that_of_the_report(box, program):
    seconds = float(box.run(program, "so_far").stdout)
    assert seconds > 0.0499
    assert box.report.timing()["nap"]["incl_avg_s"] == pytest.approx(seconds, rel=1e-3)


def test_faults_are_named_and_spoil_nothing_else(box, program):
    lines = box.run(program, "mismatched", env={"PERFD_QUIET": 1}).perfd_lines
    assert [line.split('"')[1] for line in lines] == ["forgotten", "misspelt", "last"]
    assert tree(box) == {"whole": 3, "whole;forgotten": 3, "after": 3, "last": 4}
    assert sorted(box.report.warnings()) == [
        '3 calls of region "forgotten" had no end (rank 0)',
        '3 ends of region "misspelt" had no begin (rank 0)',
        '4 calls of region "last" had no end (rank 0)',
    ]


def test_a_region_that_is_never_ended_does_not_fill_the_stack(box, program):
    box.run(program, "never_ended")
    assert tree(box) == {"whole": 1, "whole;leak": 600_000, "after": 1}
    assert losses(box) == {"missing_ends": 600_000}


def test_regions_nest_deeply(box, program):
    box.run(program, "deep")
    assert list(tree(box).items())[-1] == (";".join(map(str, range(2000))), 1)


def test_calls_past_the_deepest_frame_are_counted_as_folded(box, program):
    box.run(program, "too_deep")
    assert tree(box) == {"even": 262_143, "even;odd": 262_143, "after": 1}
    assert losses(box) == {"deep_calls": 600_000 - 524_286}


def test_a_million_names_fold_at_the_stated_limit(box, program):
    box.run(program, "million_names")
    assert box.report.rows(
        "sql",
        "SELECT count(*) AS names, sum(calls) AS calls, sum(calls * (name = '(other)')) AS other,"
        " sum(calls * (name = 'name 7')) AS seventh FROM rollup WHERE \"group\" <> 'program'",
    ) == [{"names": 100_001, "calls": 1_000_002, "other": 900_001, "seventh": 2}]
    assert losses(box) == {"folded_names": 900_001}
    assert box.report.rows("ranks")[0]["max_rss_bytes"] < 64 << 20


def test_a_small_arena_folds_paths_and_keeps_the_count(box, program):
    box.run("prlimit", f"--fsize={1 << 20}", program, "deep")
    assert sum(tree(box).values()) == 2000
    (other,) = [row for row in paths(box) if row["name"] == "(other)"]
    assert losses(box) == {"folded_calls": other["calls"]}


def test_short_threads_are_counted_exactly_in_few_rows(box, program):
    box.run(program, "short_threads")
    assert tree(box) == {"abandoned": 1, "task": 10_000}
    assert len(paths(box)) <= 5
    assert losses(box) == {"missing_ends": 1}


def test_each_openmp_thread_has_its_own_tree(box, program):
    box.run(program, "openmp")
    assert sorted((row["thread"], row["trail"], row["calls"]) for row in paths(box)) == [
        (0, "serial", 1), (0, "serial;chunk", 1000), (1, "chunk", 1000), (2, "chunk", 1000)
    ]


def test_a_forked_child_with_regions_is_a_run_of_the_same_job(box, program):
    assert len(box.run(program, "forked").perfd_lines) == 1
    parent, child = box.runs()
    assert parent.split(".")[0] == child.split(".")[0]
    assert tree(box, "--job", parent) == {"shared": 1, "parent": 1, "parent;shared": 2}
    assert tree(box, "--job", child) == {"shared": 5}


def test_the_agent_does_not_keep_a_program_whose_main_has_left(box, program):
    box.run(program, "main_leaves")
    assert tree(box) == {"late": 1}


def test_a_killed_program_leaves_its_regions_and_no_blame(box, program):
    box.run(program, "killed", status=-signal.SIGKILL)
    assert box.report.states() == ["ended"]
    assert tree(box) == {"done": 1, "open": 1} and losses(box) == {}


def test_fortran_names_lose_their_trailing_blanks(box):
    box.run(linked(box, "regions.f90"))
    assert tree(box) == {"outer": 1, "outer;step 1": 4, "outer;step 0": 3, "outer;level": 4}
    assert by_trail(box)["outer;level"]["recurse"] == 3
    assert losses(box) == {}


def test_a_scope_guard_ends_its_region_when_an_exception_passes(box):
    box.run(linked(box, "unwinding.cc", "-std=c++98"))
    assert tree(box) == {"all": 1, "all;refining": 5} and losses(box) == {}


def test_thread_sanitizer_finds_no_fault_with_the_agent(box):
    # Its runtime cannot place its tables where the kernel scatters mappings widely.
    command = ["setarch", "-R", linked(box, "raceless.c", "-fsanitize=thread")]
    assert box.run(*command, env={"PERFD_INTERVAL": 0.01, "PERFD_QUIET": 1}).stderr == ""
    trees = [tree(box, "--job", run) for run in box.runs()]
    assert trees == [{"first": 30, "second": 30}, {"child": 30}]
