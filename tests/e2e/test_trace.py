"""--trace: what is recorded, what is dropped, and the files that hold it."""

import os
import signal
import stat
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import processes
from counting import FAULTS, needs_perf_events
from harness import needs_user_namespaces
from probed import HOOKS, linked, losses
from processes import wait_until
from toolchain import MPICH, OPENMPI, build, faketime_library

TRACE = {"PERFD_TRACE": "on"}
FLOOD_EVENTS = 2 * (100000 + 10 + 2)
COLUMNS = "time_s,rank,thread,event,name,cut,dropped,peer,tag,bytes,counts"


def strands(box, *options):
    """{(rank, thread): events}. Each strand must nest, and its time must never run backwards."""
    found, stacks = defaultdict(list), defaultdict(list)
    for row in box.report.csv("trace", "--columns", COLUMNS, *options):
        key = int(row["rank"]), int(row["thread"])
        row["time_s"], row["cut"] = float(row["time_s"]), row["cut"] == "true"
        assert row["time_s"] >= (found[key][-1]["time_s"] if found[key] else 0)
        if row["event"] == "enter":
            stacks[key].append(row["name"])
        elif row["event"] == "leave":
            assert stacks[key].pop() == row["name"]
        found[key].append(row)
    assert not any(stacks.values())
    return found


def words(events):
    """In short: "a[" enters, "]a" leaves, and ~ marks one that is cut."""
    forms = {"enter": "{mark}{name}[", "leave": "]{name}{mark}"}
    return " ".join(
        forms.get(row["event"], "{event}").format(mark="~" * row["cut"], **row) for row in events
    )


def totals(box, *options):
    rows = box.report.rows("sql", "SELECT * FROM trace_threads", *options)
    return {(row["rank"], row["thread"]): (row["stored"], row["dropped"]) for row in rows}


def checked(box, *options):
    """The strands, which must have what the store says of them."""
    found = strands(box, *options)
    assert totals(box, *options) == {
        key: (
            sum(not row["cut"] and row["event"] != "gap" for row in events),
            sum(int(row["dropped"] or 0) for row in events),
        )
        for key, events in found.items()
    }
    return found


def assert_has_each_call(box, *options):
    found = checked(box, *options)
    entries = Counter(
        (*key, row["name"])
        for key, events in found.items()
        for row in events
        if row["event"] == "enter" and not row["cut"]
    )
    query = "SELECT rank, thread, name, sum(calls) FROM paths GROUP BY 1, 2, 3"
    calls = [tuple(row.values()) for row in box.report.rows("sql", query, *options)]
    assert entries == {row[:3]: row[3] for row in calls}
    return found


def trace_file(box):
    (path,) = box.store.glob("*/*/*.trace")
    return path


def publish(box, name, calls):
    """Returns once the store has so many calls of a running program."""

    def seen():
        result = box.perfq("timing", "--format", "csv", "--columns", "name,calls", status=None)
        return f"{name},{calls}" in result.stdout.splitlines()

    wait_until(seen, f"{calls} calls of {name}")


@pytest.fixture
def program(box):
    return linked(box, "tracing.c")


@pytest.mark.parametrize("scenario", ["recursion", "jumps", "starts_command"])
def test_each_call_of_a_function_is_in_the_trace(box, scenario):
    box.run("perfd-wrap", "--trace", build("functions.c", HOOKS), scenario)
    events = assert_has_each_call(box)[0, 0]
    assert words([events[0], events[-1]]) == "functions[ ]functions"


@pytest.mark.parametrize("scenario", ["signalled", "signalled_on_own_stack", "short_threads"])
def test_signal_handlers_and_short_threads_lose_no_event(box, scenario):
    """Without a trace, the calls that the handlers interrupt would be throttled."""
    program = build("functions.c", HOOKS)
    box.run("perfd-wrap", "--trace", "--trace-buffer", "1G", program, scenario)
    rows = box.report.timing().values()
    stored, dropped = map(sum, zip(*totals(box).values()))
    assert (stored, dropped) == (2 * sum(row["calls"] for row in rows), 0)
    assert not any(row["estimated"] for row in rows)


@pytest.mark.parametrize("scenario", ["mismatched", "openmp", "main_leaves"])
def test_each_region_of_a_linked_program_is_in_the_trace(box, scenario):
    box.run(linked(box, "regions.c", "-fopenmp"), scenario, env=TRACE)
    assert_has_each_call(box)


def test_a_child_of_fork_has_a_trace_of_its_own(box):
    box.run(linked(box, "regions.c", "-fopenmp"), "forked", env=TRACE)
    parent, child = box.runs()
    assert_has_each_call(box, "--job", parent)
    assert_has_each_call(box, "--job", child)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_call_of_a_group_is_in_the_trace(box, compiler):
    program = build("openmp.c", "-fopenmp", compiler=compiler)
    wrap = ("perfd-wrap", "--trace", "-g", "all")
    box.run(*wrap, program, "constructs", env={"OMP_WAIT_POLICY": "passive"})
    assert len(assert_has_each_call(box)) > 1


def test_messages_lie_in_their_calls_and_early_events_move_to_the_mpi_run(box, mpi):
    program = linked(box, "tracing_ranks.c", mpi=mpi)
    job = box.start(*mpi.launch(2, "perfd-wrap", "--trace", program))
    job.wait_for("init", 2)
    publish(box, "early", 200)
    assert [words(events).count("early[") for events in strands(box).values()] == [100, 100]
    box.release("init")
    job.finish()

    found = assert_has_each_call(box)
    assert any("collective add[ ]add ]MPI_Allreduce" in words(events) for events in found.values())
    for (rank, _), events in found.items():
        step = "MPI_Sendrecv[ send receive ]MPI_Sendrecv MPI_Allreduce[ collective ]MPI_Allreduce "
        text = words(events).replace("add[ ]add ", "")
        assert text.endswith(2 * step + "MPI_Finalize[ ]MPI_Finalize ]tracing_ranks")
        for before, row, after in zip(events, events[1:], events[2:]):
            if row["event"] in ("send", "receive", "collective"):
                assert row["time_s"] == (after if row["event"] == "receive" else before)["time_s"]
        sends = [(row["peer"], row["tag"], row["bytes"]) for row in events if row["tag"]]
        assert sends == [(str(1 - rank), tag, "12") for tag in "5566"]
    wait_until(lambda: len(list(box.store.glob("*/*"))) == 1, "the first run to be withdrawn")
    assert stat.S_IMODE(trace_file(box).stat().st_mode) == 0o600


def test_a_killed_ranks_trace_lasts_until_its_death(box):
    job = box.start_profile(MPICH, 1, "steps.c", "barriers", 1000, "hang", 5, env=TRACE)
    (pid,) = job.wait_for("hanging")
    box.wait_for_calls("MPI_Recv", 1)
    assert words(strands(box)[0, 0]).endswith("MPI_Recv[ ]MPI_Recv~ ]steps~")
    processes.kill(int(pid))
    wait_until(lambda: box.report.states() == ["killed"], "the salvage")
    *_, entry, death, _ = assert_has_each_call(box)[0, 0]
    waited = box.report.timing()["MPI_Recv"]["incl_avg_s"]
    assert death["time_s"] - entry["time_s"] == pytest.approx(waited, rel=0.01)


def test_the_program_turns_the_trace_of_all_threads_off_and_on(box, program):
    box.run(program, "switched", env=TRACE)
    found = checked(box)
    assert words(found[0, 0]) == (
        "tracing[ ends while off[ ]ends while off~ ]tracing~ gap "
        "~tracing[ ~begins while off[ ]begins while off ]tracing"
    )
    assert words(found[0, 1]) == (
        "(thread)[ worker[ first[ ]first ]worker~ ](thread)~ gap "
        "~(thread)[ ~worker[ last[ ]last ]worker ](thread)"
    )
    assert box.report.timing()["hidden"]["calls"] == 6 and box.report.warnings() == []


def test_a_paused_trace_waits_for_fortran(box):
    box.run("perfd-wrap", "--trace=paused", linked(box, "tracing.f90"))
    events = checked(box)[0, 0]
    assert words(events) == "gap ~tracing[ wanted[ ]wanted ]tracing~ gap"
    assert events[0]["name"] == ""


def test_without_a_trace_the_switches_do_nothing(box, program):
    box.run("perfd-wrap", "--trace=off", program, "switched", env=TRACE)
    assert totals(box) == {} and not list(box.store.glob("*/*/*.trace"))
    assert "has no trace (see: perfd-wrap --trace)" in box.perfq("trace", status=1).stderr


def test_after_exec_the_trace_is_the_new_programs(box, program):
    job = box.start("perfd-wrap", "--trace", program, "execs")
    job.wait_for("exec")
    publish(box, "old program", 3)
    box.release("exec")
    job.finish()
    events = assert_has_each_call(box)[0, 0]
    assert words(events) == "tracing[ " + 2 * "new program[ ]new program " + "]tracing"


def start_flood(box, program, *options, under=()):
    job = box.start(*under, "perfd-wrap", "--trace", *options, program, "flood")
    job.wait_for("ready")
    publish(box, "outer", 1)
    return job


def is_stopped(pid):
    try:
        threads = Path(f"/proc/{pid}").glob("task/*/status")
        return all("(stopped)" in status.read_text() for status in threads)
    except OSError:  # a thread has just ended
        return False


def flood_past_a_stopped_collector(box, job):
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    wait_until(lambda: is_stopped(collector), "the collector to stop")
    box.release("ready")
    job.wait_for("flooded")
    os.kill(collector, signal.SIGCONT)


def finish_flood(box, job):
    box.release("flooded")
    job.finish()
    ((stored, dropped),) = totals(box).values()
    assert stored + dropped == FLOOD_EVENTS and box.report.timing()["flood"]["calls"] == 100000
    return dropped


def test_a_full_buffer_drops_events_until_there_is_room(box, program):
    job = start_flood(box, program, "--trace-buffer", "256K")
    flood_past_a_stopped_collector(box, job)
    publish(box, "flood", 100000)
    dropped = finish_flood(box, job)
    assert losses(box) == {"trace_buffer": dropped}
    (warning,) = box.report.warnings()
    assert warning.startswith(f"{dropped} trace events were dropped because the buffer was full")
    end = "]outer~ ]tracing~ gap ~tracing[ ~outer[ " + 10 * "after[ ]after " + "]outer ]tracing"
    assert words(checked(box)[0, 0]).endswith(end)


def test_the_file_stops_at_its_limit(box):
    steps = ("barriers", 400000, "ring", 1)
    box.profile(OPENMPI, 2, "steps.c", *steps, env={**TRACE, "PERFD_TRACE_LIMIT": "64K"})
    assert trace_file(box).stat().st_size <= 64 << 10
    assert box.report.calls()["MPI_Barrier"] == 800000
    assert [sum(pair) for pair in totals(box).values()] == [3 * 400000 + 4 + 2 * 5] * 2
    lines = box.report.lines("trace", "--columns", "rank,event,dropped")
    assert len(lines) > 1000
    for (rank, _), (_, dropped) in totals(box).items():
        assert lines.count(f"{rank},gap,{dropped}") == 1
    assert list(losses(box)) == ["trace_limit"] and "--trace-limit" in box.report.warnings()[0]


def test_a_killed_collectors_successor_goes_on_with_the_file(box, program):
    job = start_flood(box, program)
    box.release("ready")
    job.wait_for("flooded")
    time.sleep(0.1)  # it has mostly read the events by now, and not written them
    processes.kill(box.collector())
    with trace_file(box).open("ab") as file:
        file.write(b"half a record")
    dropped = finish_flood(box, job)
    assert losses(box) == ({"trace_unwritten": dropped} if dropped else {})
    result = box.perfq("trace", "--limit", 2, "--columns", "name", "--format", "csv")
    assert result.stdout.split() == ["name", "tracing", "outer"] and "read" not in result.stderr


def test_a_limit_on_files_shrinks_the_buffer_or_leaves_the_trace_out(box, program):
    job = start_flood(box, program, under=("prlimit", "--fsize=1000000"))
    flood_past_a_stopped_collector(box, job)
    assert finish_flood(box, job) > 0
    assert "ulimit -v or -f keeps it below --trace-buffer" in box.report.warnings()[0]
    result = box.run("prlimit", "--fsize=200000", program, "replaced", env=TRACE)
    assert "ulimit -f); running without a trace" in result.stderr


def test_a_trace_that_cannot_be_written_leaves_the_profile_whole(box, program):
    job = start_flood(box, program)
    path = trace_file(box)
    path.unlink()
    path.mkdir()
    processes.kill(box.collector())
    box.release("ready")
    assert finish_flood(box, job) == FLOOD_EVENTS
    assert "the trace could not be written: File exists" in box.report.warnings()[0]


@needs_user_namespaces
def test_a_trace_leaves_the_last_room_on_a_disk_to_the_profile(box):
    script = """mkdir store disk && mount -t tmpfs -o size=4m none store &&
        head -c 3060k /dev/zero >store/filler && "$@" && cp -r store/*/ disk"""
    steps = OPENMPI.launch(1, "perfd-wrap", "--trace", OPENMPI.build("steps.c"), "barriers", 400000)
    assert "cannot" not in box.run("unshare", "-Urm", "sh", "-c", script, "sh", *steps).stderr
    box.store.rmdir()
    (box.directory / "disk").rename(box.store)
    assert box.report.calls()["MPI_Barrier"] == 400000
    assert list(losses(box)) == ["trace_unwritten"]
    assert "the store's disk is nearly full" in box.report.warnings()[0]
    assert trace_file(box).stat().st_size < 100 << 10


def test_a_damaged_file_is_read_as_far_as_it_goes(box):
    box.profile(OPENMPI, 1, "steps.c", "barriers", 10000, env=TRACE)
    path = trace_file(box)
    whole, middle = path.read_bytes(), path.stat().st_size // 2

    path.write_bytes(whole[: 3 * len(whole) // 4])
    assert 0 < words(strands(box)[0, 0]).count("]MPI_Barrier") < 10000
    assert "it is cut short" in box.perfq("trace", "--limit", 1).stderr
    between = 128
    while between < middle:
        between += 64 + int.from_bytes(whole[between + 8:between + 12], "little")
    path.write_bytes(whole[:between])
    assert f"{path}: it is cut short" in box.perfq("trace", "--limit", 1).stderr
    path.write_bytes(whole[:128])
    assert f"no events in {path}" in box.perfq("trace", status=1).stderr
    path.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:])
    assert "it is damaged" in box.perfq("trace").stderr
    path.write_bytes(whole[:8] + b"\x09" + whole[9:])
    assert "it has format 9" in box.perfq("trace", status=1).stderr

    box.perfq("gc", "--older-than", "0s")
    assert not list(box.store.glob("*/*"))


def test_a_step_of_the_wall_clock_leaves_no_mark(box, program):
    offset = box.directory / "offset"
    offset.write_text("+0\n")
    faked = {
        "LD_PRELOAD": faketime_library(),
        "FAKETIME_TIMESTAMP_FILE": offset,
        "FAKETIME_NO_CACHE": 1,
        "FAKETIME_DONT_FAKE_MONOTONIC": 1,
    }
    job = box.start("perfd-wrap", "--trace", program, "timed", env=faked)
    job.wait_for("step")
    offset.write_text("-3600\n")
    box.release("step")
    printed = dict(line.split() for line in job.finish().stdout.splitlines())
    assert int(printed["wall"]) < time.time() - 3000
    _, _, entry, leave, _, _ = strands(box)[0, 0]
    assert 0.05 <= leave["time_s"] - entry["time_s"] <= float(printed["took"])


@needs_perf_events
def test_counts_come_ahead_of_each_entry_and_exit(box, program):
    box.run("perfd-wrap", "--trace", "-c", FAULTS, program, "faults")
    events = checked(box)[0, 0]
    assert words(events[5:9]) == "counts touch[ counts ]touch"
    before, after = (int(events[at]["counts"].removeprefix(f"{FAULTS}=")) for at in (5, 7))
    assert 300 <= after - before <= 305


@pytest.mark.parametrize(
    "option, says",
    [
        ("--trace=maybe", '--trace is "maybe"; it takes on, off or paused'),
        ("--trace-buffer=1K", '--trace-buffer is "1K"; it takes a size from 256K to 4G'),
        ("--trace-limit=big", '--trace-limit is "big"; it takes a size from 64K'),
    ],
)
def test_a_wrong_value_is_refused(box, option, says):
    assert says in box.run("perfd-wrap", option, "true", status=125).stderr
