"""Programs built with plain -finstrument-functions, and throttling."""

import shutil

import pytest

from probed import HOOKS, assert_times_add_up, by_trail, linked, losses, package_flags, paths, tree
from toolchain import OPENMPI, PROGRAMS, SHARED, build, line_of

LEAF_SITE = "leaf (functions.c:%d)" % line_of("functions.c", "the leaf's line")


def profile(box, scenario, *flags, wrap=()):
    """Returns the program's result, and its rows by their trails beneath the scenario."""
    result = box.run("perfd-wrap", *wrap, build("functions.c", HOOKS, *flags), scenario)
    lead = f"main;{scenario};"
    return result, {trail.removeprefix(lead): row for trail, row in by_trail(box).items()}


levels = pytest.mark.parametrize("level", ["-O0", "-O2"])


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-no-pie", "-fno-pie"]], ids=" ".join)
def test_each_caller_has_its_own_row_with_name_and_line(box, flags):
    _, rows = profile(box, "two_callers", *flags)
    assert tree(box, beneath="main;two_callers") == {
        "brief": 1, "brief;nap": 1, "lengthy": 1, "lengthy;nap": 2, "inlined": 2, "inlined;leaf": 2
    }
    assert rows["brief;nap"]["incl_s"] > 0.0099 and rows["lengthy;nap"]["min_s"] > 0.0299
    assert (rows["inlined;leaf"]["group"], rows["inlined;leaf"]["site"]) == ("function", LEAF_SITE)
    assert_times_add_up(box)


def test_recursion_adds_no_rows_and_its_time_counts_once(box):
    _, rows = profile(box, "recursion")
    assert tree(box, beneath="main;recursion") == {
        "fibonacci": 1973, "ping": 5, "ping;pong": 4, "ping;leaf": 5
    }
    ping, pong = rows["ping"], rows["ping;pong"]
    assert [row["recurse"] for row in (rows["fibonacci"], ping, pong)] == [1972, 4, 3]
    assert [row["subrs"] for row in (rows["main;recursion"], ping, pong)] == [2, 9, 4]
    assert ping["excl_s"] > 0.0099 and pong["excl_s"] > 0.0399
    assert box.report.timing()["ping"]["incl_avg_s"] <= rows["main;recursion"]["incl_s"]
    assert_times_add_up(box)


def test_recursion_100000_deep_is_one_row(box):
    _, rows = profile(box, "deep_recursion")
    row = rows["descend_far;descend"]
    assert (row["calls"], row["recurse"], losses(box)) == (100_000, 99_999, {})


@levels
def test_calls_after_longjmp_have_the_right_parent(box, level):
    profile(box, "jumps", level)
    assert tree(box, beneath="main;jumps") == {
        "doomed": 40, "doomed;jump": 40, "roomy": 10, "leaf": 10
    }
    assert_times_add_up(box)


@pytest.mark.parametrize(
    "compiler", [["g++", HOOKS], ["clang++", HOOKS + "-after-inlining"]], ids=lambda words: words[0]
)
def test_calls_after_an_exception_have_the_right_parent(box, compiler):
    """g++ calls the exit hook as the exception passes, and clang does not."""
    box.run(*compiler, "-O1", PROGRAMS / "unwinding.cc", *package_flags(box.prefix), "-o", "app")
    box.run("./app")
    assert tree(box, beneath="main;all") == {
        "mesh::Grid::refine": 5,
        "mesh::Grid::refine;refining": 5,
        "mesh::Grid::refine;refining;mesh::Grid::fail<double>": 5,
        "mesh::Grid::smooth": 5,
        "mesh::Grid::smooth;mesh::Grid::smooth": 5,
    }
    assert losses(box) == {}
    overloads = box.report.timing()["mesh::Grid::smooth"]["incl_avg_s"]
    outer = by_trail(box)["main;all;mesh::Grid::smooth"]["incl_s"]
    assert overloads == pytest.approx(outer, abs=1e-9)


@pytest.mark.parametrize("throttle", ["on", "off"])
@pytest.mark.parametrize("scenario", ["signalled", "signalled_on_own_stack"])
def test_instrumented_signal_handlers_are_counted_exactly(box, scenario, throttle):
    result, _ = profile(box, scenario, wrap=["--throttle", throttle])
    signals, leaves = map(int, result.stdout.split())
    rows = box.report.timing()
    assert [rows[name]["calls"] for name in ("handler", "in_handler")] == [signals, signals]
    assert [calls for trail, calls in tree(box).items() if trail.endswith("signalled;leaf")] == [
        leaves
    ]


@pytest.mark.parametrize("throttle", ["on", "off"])
def test_a_handler_may_jump_out_of_a_probe(box, throttle):
    _, rows = profile(box, "handler_jumps", wrap=["--throttle", throttle])
    assert (rows["lengthy"]["calls"], rows["lengthy;nap"]["calls"]) == (1, 2)
    assert rows["leaf"]["recurse"] == 0


def test_an_instrumented_allocator_neither_hangs_nor_leaks_threads(box):
    box.run("perfd-wrap", build("own_malloc.c", HOOKS, "-fno-builtin"))
    assert tree(box, beneath="churn") == {
        "malloc": 1000, "malloc;allocate": 1000, "malloc;allocate;carve": 1000, "free": 1000
    }
    assert {row["thread"] for row in paths(box)} == {0, 1}


def test_10000_short_threads_share_one_table(box):
    _, rows = profile(box, "short_threads")
    assert (rows["short_life;leaf"]["calls"], rows["short_life;leaf"]["thread"]) == (10_000, 1)


def test_a_child_on_its_way_to_exec_is_no_run(box):
    _, rows = profile(box, "starts_command")
    assert len(box.runs()) == 1 and rows["leaf"]["calls"] == 1


def test_names_outlive_the_binary(box):
    shutil.copy(build("functions.c", HOOKS), box.directory / "app")
    box.run("perfd-wrap", "./app", "deletes_itself")
    assert by_trail(box)["main;deletes_itself;leaf"]["site"] == LEAF_SITE


def test_functions_of_a_stripped_program_are_told_apart_by_address(box):
    box.run("perfd-wrap", build("functions.c", HOOKS, "-s"), "two_callers")
    names = {row["name"] for row in paths(box)}
    assert len(names) == 8 and all(name.startswith("functions+0x") for name in names)


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]], ids=["pie", "fixed"])
def test_functions_of_a_shared_library_are_named(box, flags):
    library = build("plugin.c", HOOKS, *SHARED, "-DINNER=hidden")
    box.run("perfd-wrap", build("plugin_user.c", HOOKS, *flags, library))
    site = by_trail(box)["main;enter_plugin;hidden"]["site"]
    assert site == f"hidden (plugin.c:{line_of('plugin.c', 'the inner line')})"


def test_another_library_at_the_same_address_has_its_own_names(box):
    first, other = (
        OPENMPI.build("plugin.c", HOOKS, *SHARED, "-DWITH_MPI", f"-DINNER={name}")
        for name in ("first", "other")
    )
    box.profile(OPENMPI, 1, "plugin_host.c", first, other, first)
    calls = tree(box, beneath="enter_plugin")
    assert calls == {"first": 4, "first;MPI_Barrier": 4, "other": 2, "other;MPI_Barrier": 2}
    assert len([row for row in paths(box) if row["name"] == "first"]) == 1


def test_call_sites_follow_dlclose_without_instrumentation(box):
    libraries = [
        OPENMPI.build("plugin.c", *SHARED, "-DWITH_MPI", f"-DINNER={name}")
        for name in ("first", "other")
    ]
    box.profile(OPENMPI, 1, "plugin_host.c", *libraries)
    barriers = [row for row in paths(box) if row["name"] == "MPI_Barrier"]
    assert {row["function"]: row["calls"] for row in barriers} == {"first": 1, "other": 2}


def test_fortran_procedures_have_their_source_names(box):
    box.run(linked(box, "regions.f90", HOOKS))
    rows = box.report.timing()
    functions = {name: row["calls"] for name, row in rows.items() if row["group"] == "function"}
    assert functions == {
        "main": 1, "phases": 1, "solver::descend": 4, "standalone": 1, "contained": 1
    }
    assert_times_add_up(box)


def layers(box, scenario):
    box.run(*OPENMPI.launch(1, linked(box, "layers.c", HOOKS, mpi=OPENMPI), scenario))
    calls = tree(box, beneath=f"main;run_scenario;{scenario}")
    return {trail: count for trail, count in calls.items() if count}


def test_a_region_may_begin_and_end_in_functions_of_its_own(box):
    assert layers(box, "wrapped_timers") == {
        "start_timer": 3, "phase": 3, "phase;barriers": 3, "phase;barriers;MPI_Barrier": 6,
        "stop_timer": 3, "barriers": 1, "barriers;MPI_Barrier": 1,
    }
    assert losses(box) == {} and len(box.runs()) == 1
    assert_times_add_up(box)


def test_mpi_calls_before_and_after_longjmp_have_the_right_parent(box):
    calls = layers(box, "jumps")
    assert {trail: count for trail, count in calls.items() if "errhandler" not in trail} == {
        "jump": 1, "MPI_Barrier": 1, "MPI_Send": 1, "MPI_Send;on_error": 1,
        "MPI_Send;on_error;jump": 1, "barriers": 1, "barriers;MPI_Barrier": 2,
    }


def test_mpi_calls_hang_beneath_a_throttled_function(box):
    assert layers(box, "throttled") == {
        "seldom_calls_mpi": 500_000, "seldom_calls_mpi;MPI_Barrier": 500
    }


TINY = {
    "leaf": 1_000_000, "calls_leaf": 1_000_000, "calls_leaf;leaf": 1_000_000,
    "seldom_slow": 1_000_000, "seldom_slow;leaf": 1000, "brief": 1, "brief;nap": 1,
}


def test_throttled_functions_stay_exactly_counted(box):
    _, rows = profile(box, "tiny", "-O2")
    assert tree(box, beneath="main;tiny") == TINY
    assert rows["leaf"]["untimed"] > 0 and rows["leaf"]["estimated_s"] <= rows["leaf"]["incl_s"]
    assert losses(box) == {"untimed_calls": sum(row["untimed"] for row in rows.values())}
    assert "estimated" in [finding["kind"] for finding in box.report.json("summary")["findings"]]
    assert rows["seldom_slow"]["incl_s"] > 0.25  # its one long call is not left to chance
    assert_times_add_up(box)


@pytest.mark.parametrize(
    "report", ["summary", "timing", "timing --by thread", "balance", "calltree", "callers"]
)
def test_reports_mark_what_throttling_touches(box, report):
    _, rows = profile(box, "tiny", "-O2")
    marked = {row["name"] for row in box.report.rows(*report.split()) if row["estimated"] is True}
    assert {"leaf", "tiny"} <= marked == {row["name"] for row in rows.values() if row["estimated"]}
    assert not marked & {"brief", "nap", "main"}
    result = box.perfq(*report.split())
    lines = result.stdout.splitlines()
    assert any("leaf" in line and line.endswith("~") for line in lines)
    assert not any("brief" in line and line.endswith("~") for line in lines)
    assert "~ has estimated times" in result.stdout
    assert "counted but not timed" in result.stderr


def test_a_report_can_state_the_cost_of_probes(box):
    _, rows = profile(box, "tiny", "-O2")
    overhead = box.report.json("calltree", "--overhead")["run"]["overhead"]
    assert 0 < overhead["untimed_probe_s"] and 0 < overhead["timed_probe_s"]
    untimed = sum(row["untimed"] for row in rows.values())
    timed = sum(row["calls"] for row in rows.values()) - untimed
    cost = timed * overhead["timed_probe_s"] + untimed * overhead["untimed_probe_s"]
    assert overhead["probe_s"] == pytest.approx(cost)
    assert "perfd's probes took about " in box.perfq("--overhead").stderr
    assert "probes" not in box.perfq().stderr


def test_throttling_can_be_turned_off(box):
    _, rows = profile(box, "tiny", "-O2", wrap=["--throttle", "off"])
    assert tree(box, beneath="main;tiny") == TINY
    assert not any(row["estimated"] for row in rows.values()) and losses(box) == {}
