"""The collector samples unmodified programs, and the reports show it."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import processes
import sampled
from counting import needs_perf_events
from harness import needs_root, needs_user_namespaces
from processes import wait_until
from sampled import RATE, about, below, folded, hotspots
from toolchain import OPENMPI, SHARED, TOP, build, line_of

pytestmark = needs_perf_events

# No other test draws on this user's allowance of locked memory.
STRANGER = {"user": 64321, "group": 64321, "extra_groups": []}


def test_default_samples_reach_every_report(box):
    assert sampled.profile(box, "shares").stderr == ""
    first, second, *_ = rows = box.report.rows("hotspots")
    assert list(first)[:6] == ["function", "object", "file", "line", "samples", "percent"]
    assert (first["function"], second["function"]) == ("heavy", "light")
    assert (first["object"], first["in_mpi"]) == ("sampled", False)
    assert first["file"].endswith("/sampled.c")
    assert abs(first["line"] - line_of("sampled.c", "the heavy line")) <= 2
    assert first["percent"] == pytest.approx(70, abs=10)
    assert (first["time_s"], first["samples"]) == (about(0.7), about(175))
    assert sum(row["percent"] for row in rows) == pytest.approx(100)

    lines = box.report.rows("hotspots", "--lines")
    assert (lines[0]["function"], lines[0]["line"]) == (
        "heavy",
        line_of("sampled.c", "the heavy line"),
    )
    assert sum(row["samples"] for row in lines) == sum(row["samples"] for row in rows)

    assert list(box.report.timing()) == ["sampled"]
    heavy = box.report.timing("--sampled")["heavy"]
    assert (heavy["group"], heavy["calls"], heavy["estimated"]) == ("sampled", None, True)
    assert heavy["excl_avg_s"] == pytest.approx(first["time_s"])
    by_rank = {row["name"]: row for row in box.report.rows("timing", "--by", "rank", "--sampled")}
    assert by_rank["heavy"]["excl_s"] == pytest.approx(first["time_s"])
    for options in ([], ["--rank", "0"], ["--by", "rank"]):
        assert re.search(r"^[ 0]*heavy .* ~$", box.perfq("timing", *options).stdout, re.MULTILINE)
    assert re.search(r"^heavy +sampled +0\.\d+ +\d+\.\d%$", box.perfq().stdout, re.MULTILINE)
    assert box.report.json()["hotspots"][0]["samples"] == first["samples"]

    paths = folded(box)
    assert paths["sampled;main;shares;aligned_caller;heavy"] == about(0.7)
    assert paths["sampled;main;shares;plain_caller;light"] == about(0.3)
    assert paths["sampled"] >= 0.15, "time asleep is no function's"
    (elapsed,) = [row["elapsed_s"] for row in box.report.rows("ranks")]
    assert sum(paths.values()) == pytest.approx(elapsed, abs=0.001)


def test_stripped_and_deleted_program_has_functions_by_offset(box):
    whole = sampled.program()
    symbols = subprocess.check_output(["nm", whole], text=True)
    start = {name: int(at, 16) for at, name in re.findall(r"(\w+) t (heavy|light)\n", symbols)}
    copy = box.directory / "bare"
    subprocess.run(["strip", "-o", copy, whole], check=True)
    # By its descriptor, so that it is gone before the collector looks.
    script = "exec 9<bare; rm bare; exec perfd-wrap --sample 500 /proc/self/fd/9 shares"
    sampled.start(box, "sh", "-c", script).finish()
    first, second, *_ = box.report.rows("hotspots")
    assert first["function"] == f"bare+{start['heavy']:#x}"
    assert second["function"] == f"bare+{start['light']:#x}"
    assert (first["file"], first["line"], first["samples"]) == (None, None, about(350))
    assert first["build_id"] in subprocess.check_output(["readelf", "-n", whole], text=True)


def test_recursion_large_frames_and_signal_handlers(box):
    sampled.profile(box, "odd_stacks", *RATE)
    paths = folded(box, "--sampled")
    assert paths["sampled;main;odd_stacks;recurse;heavy"] == about(0.2)
    assert paths["sampled;(callers unknown);large_frame;light"] == about(0.2)
    assert below(paths, ";on_signal;heavy").startswith("sampled;main;odd_stacks;")


def test_threads_of_threads_are_sampled(box):
    sampled.profile(box, "threads")
    paths = folded(box)
    assert paths["sampled;(other threads);outer_thread;heavy"] == pytest.approx(0.3, abs=0.2)
    assert paths["sampled;(other threads);inner_thread;light"] == pytest.approx(0.3, abs=0.2)


def test_samples_that_miss_most_of_the_time_say_so(box):
    sampled.profile(box, "brief_threads", "--sample", 100)
    warning, *_ = box.report.json("hotspots")["run"]["warnings"]
    assert re.search("has no samples|were lost|were not sampled", warning)
    assert "which have gaps" in box.perfq().stdout


@pytest.mark.skipif(not sampled.may_lock_any_memory(), reason="needs CAP_IPC_LOCK")
def test_busy_thread_does_not_wait_behind_an_idle_pool(box):
    job = sampled.start(box, "perfd-wrap", sampled.program(), "idle_pool")
    job.wait_for("end")
    wait_until(lambda: "light" in hotspots(box.report), "the last thread's samples")
    assert sampled.rings(box.collector()) < 4000
    box.release("end")
    job.finish()


@needs_root
def test_first_processes_share_locked_memory_with_later_ones(open_box):
    box = open_box
    box.copy_installation("prefix")
    user = {**STRANGER, "user": STRANGER["user"] + 1}
    allowance_kib = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) * os.cpu_count()
    count = min(allowance_kib // 64, 64)
    script = f"ulimit -l 0; for i in $(seq {count}); do perfd-wrap -q sleep 100 & done; wait"
    box.start("sh", "-c", script, **user)
    (collector,) = wait_until(box.collectors, "the collector")
    wait_until(lambda: sampled.rings(collector) == count, "a ring for each")


def test_time_in_the_kernel_is_no_functions(box):
    sampled.profile(box, "kernel_time", *RATE)
    assert box.report.rows("hotspots")[0]["function"] == "heavy"
    ((weight, kernel_s),) = [
        row.values() for row in box.report.rows("sql", "SELECT weight, kernel_s FROM rank_samples")
    ]
    assert weight == about(0.2) and kernel_s > 0.1


@needs_root
def test_unprivileged_user_with_no_locked_memory_and_libraries_at_one_address(open_box):
    box = open_box
    box.copy_installation("prefix")
    for name in ("first", "second"):
        library = build("sampled_plugin.c", "-O2", *SHARED, f"-DWORK={name}_work")
        shutil.chown(shutil.copy(library, box.directory / f"{name}.so"), STRANGER["user"])
    program = shutil.copy(sampled.program(), box.directory)
    script = f"ulimit -l 0; exec perfd-wrap {program} plugins"
    sampled.start(box, "sh", "-c", script, **STRANGER).finish()
    rows = hotspots(box.report_with(**STRANGER))
    for name in ("first", "second"):
        assert rows[f"{name}_work"]["object"] == f"{name}.so"
        assert rows[f"{name}_work"]["time_s"] == pytest.approx(0.25, abs=0.15)


@needs_user_namespaces
def test_program_in_namespaces_of_its_own_has_names(box):
    (box.directory / "own").mkdir()
    script = f"mount -t tmpfs none own; cp {sampled.program()} own; exec own/sampled shares"
    command = ["perfd-wrap", *RATE, "unshare", "-Urm", "sh", "-c", script]
    sampled.start(box, *command).finish()
    assert hotspots(box.report)["heavy"]["time_s"] == about(0.7)


def test_samples_outlive_a_killed_collector_and_a_killed_program(box):
    linked = sampled.program("-finstrument-functions")
    job = sampled.start(box, "perfd-wrap", *RATE, linked, "halves")
    job.wait_for("half")
    before = hotspots(box.report)["heavy"]["samples"]
    assert before == about(150)

    old = box.collector()
    processes.kill(old)
    (new,) = wait_until(lambda: box.collectors() - {old}, "another collector")
    sampled.wait_for_ring(new)
    box.release("half")
    job.wait_for("end")
    job.process.kill()
    job.finish(-signal.SIGKILL)
    rows = hotspots(box.report)
    assert (rows["heavy"]["samples"], rows["light"]["samples"]) == (before, about(150))
    assert len(re.findall("^heavy ", box.perfq("timing").stdout, re.MULTILINE)) == 1
    assert box.report.rows("sql", "SELECT user_s FROM rank_samples") == [{"user_s": None}]


def test_program_has_no_thread_signal_or_descriptor_for_it(box):
    def seen(*options):
        script = "grep -E 'Threads|SigCgt' /proc/$$/status; ls /proc/$$/fd; cat /proc/$$/timers"
        return box.run("perfd-wrap", *options, "sh", "-c", script, status=None).stdout

    assert seen(*RATE) == seen() == seen("--sample", 0)


def test_ranks_and_the_inside_of_mpi_are_told_apart(box, mpi):
    box.run(*mpi.launch(2, "perfd-wrap", *RATE, mpi.build("sampled_ranks.c", "-O2"), "work"))
    rows = hotspots(box.report)
    assert [rows[name]["in_mpi"] for name in ("on_first", "on_second", "slow_sum")] == [
        False,
        False,
        True,
    ]
    assert (rows["slow_sum"]["ranks"], rows["on_first"]["ranks"]) == (2, 1)
    assert not any("libperfd" in (row["object"] or "") for row in rows.values())
    second = hotspots(box.report, "--rank", 1, "--outside-mpi")
    assert next(iter(second)) == "on_second" and not {"on_first", "slow_sum"} & set(second)
    assert "threads of the chosen ranks" in box.perfq("hotspots", "--rank", 1).stdout
    assert all(row["in_mpi"] for row in box.report.rows("hotspots", "--inside-mpi"))
    assert "slow_sum" not in box.report.timing("--sampled")
    assert below(folded(box, "--sampled"), ";slow_sum").endswith(";work;MPI_Reduce_local;slow_sum")
    paths = folded(box)
    assert "sampled_ranks;MPI_Reduce_local" in paths and below(paths, ";work;on_first")


def test_top_function_of_lammps_is_its_pair_potential(box):
    command = ["lmp", "-in", TOP / "examples/melt.in", "-log", "none"]
    box.run(*OPENMPI.launch(1, "perfd-wrap", *command))
    top = box.report.rows("hotspots", "--outside-mpi")[0]
    assert top["function"] == "LAMMPS_NS::PairLJCut::compute"
    assert top["object"].startswith("liblammps.so")
    assert any(path.endswith("::Verlet::run;" + top["function"]) for path in folded(box))


def test_sampling_is_turned_off_by_flag_variable_or_site(box):
    def is_off(*options, **env):
        box.run("perfd-wrap", *options, "true", env=env)
        warnings = box.report.json("hotspots")["run"]["warnings"]
        return any("sampling was off" in warning for warning in warnings)

    assert not is_off() and is_off("--sample", 0) and is_off(PERFD_SAMPLE="off")
    assert box.report.rows("hotspots") == [] and box.report.warnings() == []
    assert not is_off("--sample", 100, PERFD_SAMPLE=0)
    with open(box.env["PERFD_CONFIG"], "a") as config:
        config.write("sample = 0\n")
    assert is_off() and not is_off(PERFD_SAMPLE="auto") and not is_off("--sample-on", "faults")


@pytest.mark.parametrize(
    "option, value, words",
    [
        ("--sample", "fast", "samples a second up to 10000"),
        ("--sample", "10001", "samples a second up to 10000"),
        ("--sample", "-1", "samples a second up to 10000"),
        ("--sample-on", "A,B", "one event"),
        ("--sample-on", "PAPI_TOT_CYC@0", "events for each sample"),
    ],
)
def test_wrong_value_is_refused_before_the_program_starts(box, option, value, words):
    result = box.run("perfd-wrap", option, value, "echo", "ran", status=125)
    assert result.stdout == "" and f'{option} is "{value}"' in result.stderr
    assert words in result.stderr
