"""What perfq makes of a trace: aligned clocks, waits, and the exports."""

import json
import re
import resource
from collections import Counter

import pytest

from exported import Otf2, Perfetto
from probed import linked
from processes import wait_until
from toolchain import OPENMPI, line_of, faketime_library

# In each phase of waiting.c: the kind, who waits where, and the calls that it may wait for.
WAITS = {
    "recv": ("late_sender", (0, "MPI_Recv"), [(2, "MPI_Send")]),
    "waitall": ("late_sender", (0, "MPI_Waitall"), [(1, "MPI_Send"), (2, "MPI_Send")]),
    "sendrecv": ("late_sender", (1, "MPI_Sendrecv"), [(0, "MPI_Sendrecv")]),
    "probe": ("late_sender", (2, "MPI_Probe"), [(1, "MPI_Send")]),
    "ssend": ("late_receiver", (2, "MPI_Ssend"), [(0, "MPI_Recv")]),
    "isend": ("late_receiver", (0, "MPI_Wait"), [(1, "MPI_Recv")]),
    "allreduce": ("collective", (0, "MPI_Allreduce"), [(1, "MPI_Allreduce"), (2, "MPI_Allreduce")]),
    "bcast": ("collective", (1, "MPI_Bcast"), [(2, "MPI_Bcast")]),
    "to_root": ("collective", (2, "MPI_Gather"), [(0, "MPI_Gather")]),
    "iallreduce": ("collective", (1, "MPI_Wait"), [(0, "MPI_Iallreduce"), (2, "MPI_Iallreduce")]),
}
# (sender, receiver, tag, bytes)
MESSAGES = [
    (2, 0, 1, 8), (1, 0, 2, 1), (2, 0, 2, 1), (0, 1, 3, 1 << 18), (1, 0, 3, 1 << 18), (1, 2, 4, 4),
    (2, 0, 5, 2), (0, 1, 6, 1 << 18), (1, 0, 7, 16), (1, 0, 9, 9), (0, 2, 10, 5),
]


def trace(box, mpi, ranks, scenario, *options, status=0):
    program = linked(box, "waiting.c", mpi=mpi)
    box.run(*mpi.launch(ranks, "perfd-wrap", "--trace", *options, program, scenario), status=status)


def perfetto(box, *options):
    box.perfq("export", "--to", "perfetto", "-o", "out.pftrace", *options)
    return Perfetto(box.directory / "out.pftrace")


def otf2(box, *options):
    box.perfq("export", "--to", "otf2", "-o", "out", *options)
    return Otf2(box, "out")


def waits_in(rows, call):
    return [
        (row["kind"], row["caused_by"], row["cause_site"], round(row["wait_s"] * 1e9))
        for row in rows
        if (row["rank"], row["name"], row["site"]) == (call.rank, call.name, call.details["site"])
    ]


def assert_waited(rows, calls, kind, waiter, causes):
    """On a busy machine the waiter may itself be the late one."""
    call, cause = calls[waiter], max((calls[each] for each in causes), key=lambda each: each.start)
    late = cause.start - call.start
    if late > 0:
        found = [row for row in waits_in(rows, call) if row[0] == kind]
        assert found == [(kind, cause.rank, cause.details["site"], late)]
    assert sum(row[-1] for row in waits_in(rows, call)) <= call.end - call.start


def check_waits(box, timeline):
    rows = box.report.rows("waits")
    assert list(rows[0])[:5] == ["kind", "name", "rank", "caused_by", "wait_s"]
    assert rows == sorted(rows, key=lambda row: -row["wait_s"])
    for phase, wait in WAITS.items():
        assert_waited(rows, timeline.calls_in(phase), *wait)
    away = timeline.calls_in("away")
    send, back = away[0, "MPI_Ssend"], away[2, "MPI_Wait"].start
    if away[2, "MPI_Irecv"].end < send.start < back - 16 * (send.end - back) < back:
        assert_waited(rows, away, "late_receiver", (0, "MPI_Ssend"), [(2, "MPI_Wait")])
    assert waits_in(rows, timeline.calls_in("eager")[1, "MPI_Send"]) == []
    assert waits_in(rows, timeline.calls_in("probe")[2, "MPI_Recv"]) == []
    assert waits_in(rows, timeline.calls_in("reduce")[1, "MPI_Reduce"]) == []

    def total(*options):
        return sum(row["wait_s"] for row in box.report.rows("waits", *options))

    whole = pytest.approx(sum(row["wait_s"] for row in rows), abs=1e-7)
    assert total("--by", "cause") == whole and total("--by", "site") == whole
    middle = f"{timeline.calls_in('recv')[0, 'MPI_Recv'].start / 1e9 + 0.01:.6f}"
    assert total("--until", middle) + total("--from", middle, "--by", "rank") == whole
    chosen = box.report.rows("waits", "--rank", 0, "--kind", "late_sender")
    assert chosen == [row for row in rows if (row["rank"], row["kind"]) == (0, "late_sender")]
    assert "for late senders" in box.perfq("waits").stdout


def check_perfetto(box, timeline):
    calls = Counter(each.name for each in timeline.slices if each.name.startswith("MPI_"))
    assert calls == box.report.calls()
    arrows = [(a.rank, b.rank, a.details["tag"], b.details["bytes"]) for a, b in timeline.arrows]
    assert sorted(arrows) == sorted(MESSAGES)
    send, receive = timeline.arrows[0]
    assert send.parent.details["site"].endswith(f":{line_of('waiting.c', 'late send */')})")
    assert (send.start, receive.start) == (send.parent.start, receive.parent.end)
    assert len(timeline.named("</script>\033[31m\ufffd")) == 3
    totals = box.report.rows("counters", "--by", "rank")
    for row in totals:
        if row["name"] == "(total)" and row["value"]:
            counts = timeline.counts[row["rank"], row["event"]]
            assert counts == sorted(counts) and 0 < counts[-1] <= row["value"]


def check_json(box, timeline):
    box.perfq("export", "--to", "perfetto", "-o", "out.json")
    events = json.loads((box.directory / "out.json").read_text())["traceEvents"]
    slices, stacks, starts, arrows, counts = [], {}, {}, [], {}
    for event in events:
        rank, now, kind = event["pid"] - 1000000, round(event["ts"] * 1000), event["ph"]
        stack = stacks.setdefault(event["tid"], [])
        if kind in "Bi":
            stack.append((rank, event["name"], event["args"], now))
        if kind in "Ei":
            slices.append((*stack.pop(), now))
        elif kind == "s":
            starts[event["id"]] = rank, now
        elif kind == "f":
            arrows.append((*starts.pop(event["id"]), rank, now))
        elif kind == "C":
            counts[rank, event["name"]] = event["args"]["thread 0"]
    assert len(slices) == len(timeline.slices)
    assert all((s.rank, s.name, s.details, s.start, s.end) in slices for s in timeline.slices)
    assert arrows == [(a.rank, a.start, b.rank, b.start) for a, b in timeline.arrows]
    assert counts == {key: values[-1] for key, values in timeline.counts.items()}
    names = [event["args"]["name"] for event in events if event.get("name") == "process_name"]
    assert names == timeline.processes


def otf2_messages(archive, *kinds):
    """(own location, the peer's location, tag, bytes), as otf2-print resolves the local ranks."""
    return sorted(
        (each.location, int(re.search(r'" <(\d+)>\)', each.text)[1]), each.number("Tag"),
         each.number("Length"))
        for each in archive.of(*kinds)
    )


def check_otf2(box, timeline):
    archive = otf2(box)
    entries = [(each.time, each.text.split('"')[1]) for each in archive.of("ENTER")]
    assert sorted(entry for entry in entries if entry[1].startswith("MPI_")) == sorted(
        (each.start, each.name) for each in timeline.slices if each.name.startswith("MPI_")
    )
    assert otf2_messages(archive, "MPI_SEND", "MPI_ISEND") == sorted(MESSAGES)
    received = otf2_messages(archive, "MPI_RECV", "MPI_IRECV")
    assert sorted((peer, own, *rest) for own, peer, *rest in received) == sorted(MESSAGES)
    for start, end, count in (
        ("MPI_ISEND", "MPI_ISEND_COMPLETE", 1),
        ("MPI_IRECV_REQUEST", "MPI_IRECV", 3),
        ("NON_BLOCKING_COLLECTIVE_REQUEST", "NON_BLOCKING_COLLECTIVE_COMPLETE", 3),
    ):
        starts, ends = (
            sorted((each.location, each.number("Request")) for each in archive.of(kind))
            for kind in (start, end)
        )
        assert starts == ends and len(starts) == count
    gathers = [each for each in archive.of("MPI_COLLECTIVE_END") if "GATHER" in each.text]
    assert sorted(
        (each.location, each.number("Root"), each.number("Sent"), each.number("Received"))
        for each in gathers
    ) == [(0, 0, 3, 0), (1, 0, 3, 3), (2, 0, 3, 3)]
    (bcast,) = [text for text in archive.defined("REGION") if '"MPI_Bcast"' in text]
    assert "Role: COLL_ONE2ALL" in bcast and re.search(r'Paradigm: "?MPI', bcast)
    line = f"waiting.c:{line_of('waiting.c', 'early receive')}"
    assert any(line in each.text and "MPI_Recv" in each.text for each in archive.of("ENTER"))
    last_counts = {
        (each.location, event): int(value)
        for each in archive.of("METRIC")
        for event, value in re.findall(r'\("([^"]+)" <\d+>; UINT64; (\d+)\)', each.text)
    }
    assert last_counts == {key: counts[-1] for key, counts in timeline.counts.items()}


def check_windows(box, timeline):
    receive = timeline.calls_in("recv")[0, "MPI_Recv"]
    start, end = receive.start + 1, timeline.calls_in("waitall")[0, "MPI_Waitall"].end + 1
    window = ("--rank", "0,1", "--from", f"{start / 1e9:.9f}", "--until", f"{end / 1e9:.9f}")
    part = perfetto(box, *window)
    cut = part.calls_in("recv")[0, "MPI_Recv"]
    assert (cut.start, cut.end, cut.details["cut"]) == (start, receive.end, 1)
    assert {each.rank for each in part.slices} == {0, 1}
    assert max(each.end for each in part.slices) == end
    assert [(a.rank, b.rank) for a, b in part.arrows] == [(1, 0)]
    archive = otf2(box, *window)
    assert (archive.records[0].time, archive.records[-1].time) == (start, end)
    assert {each.location for each in archive.records} == {0, 1}
    assert len(archive.defined("LOCATION")) == 3


def test_each_kind_of_wait_and_both_exports_agree_with_the_program(box, mpi):
    trace(box, mpi, 3, "each_kind", "-c", "page-faults,PAPI_L3_DCM")
    timeline = perfetto(box)
    check_waits(box, timeline)
    check_perfetto(box, timeline)
    check_json(box, timeline)
    check_otf2(box, timeline)
    check_windows(box, timeline)


@pytest.mark.parametrize("hours", [1, -1], ids=["receiver_ahead", "receiver_behind"])
def test_a_late_sender_is_measured_though_clocks_differ_and_step(box, hours):
    (box.directory / "clock").write_text(f"{hours:+}h\n")
    (box.directory / "step").write_text(f"{-2 * hours:+}h\n")
    faked = (
        f"LD_PRELOAD={faketime_library()}",
        f"FAKETIME_TIMESTAMP_FILE={box.directory}/clock",
        "FAKETIME_NO_CACHE=1",
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
    )
    program = linked(box, "waiting.c", mpi=OPENMPI)
    command = ("perfd-wrap", "--trace", "--interval", 0.1, program, "five_times_late")
    result = box.run(
        *OPENMPI.launch(1, "env", "PERFD_NODE=a", *command),
        *(":", "-n", 1, "env", "PERFD_NODE=b", *faked, *command),
    )
    assert not (box.directory / "step").exists()
    rows = box.report.rows("waits", "--kind", "late_sender")
    (row,) = [row for row in rows if row["site"].startswith("five_times_late")]
    assert (row["name"], row["rank"], row["caused_by"]) == ("MPI_Recv", 1, 0)
    late_s, round_trip_s = map(float, result.stdout.split())
    assert abs(row["wait_s"] - late_s) <= 0.05 * late_s + 5 * round_trip_s
    assert "have been aligned" in box.perfq("waits").stderr

    timeline = perfetto(box)
    assert timeline.processes == ["rank 0 (a)", "rank 1 (b)"] and len(timeline.arrows) == 45
    received_s = sum(each.end - each.start for each in timeline.named("MPI_Recv")) / 1e9
    assert received_s == pytest.approx(2 * box.report.timing()["MPI_Recv"]["incl_avg_s"], rel=0.03)
    archive = otf2(box)
    sends, receives = (
        [each.time for each in archive.of(kind) if each.location == rank]
        for kind, rank in (("MPI_SEND", 0), ("MPI_RECV", 1))
    )
    assert [send <= receive for send, receive in zip(sends, receives)] == [True] * 25


def test_the_wait_ahead_of_a_synchronised_collective_has_its_cause(box):
    trace(box, OPENMPI, 2, "one_allreduce", "--sync-collectives")
    name = "MPI_Allreduce(sync)"
    calls = perfetto(box).calls_in("allreduce")
    assert_waited(box.report.rows("waits"), calls, "collective", (0, name), [(1, name)])
    assert sum("BARRIER" in each.text for each in otf2(box).of("MPI_COLLECTIVE_END")) == 6


def test_a_gap_and_a_killed_rank_cost_only_their_own_messages(box):
    trace(box, OPENMPI, 2, "with_a_gap", status=None)
    wait_until(lambda: box.report.states() == ["killed"] * 2, "the ends of both ranks")
    assert "1 of 3 receives have no send in the trace" in box.perfq("waits").stderr
    timeline = perfetto(box)
    sizes = [(a.details["bytes"], b.details["bytes"]) for a, b in timeline.arrows]
    assert sizes == [(0, 0), (2, 2)]
    assert len(timeline.named("(tracing off)")) == 1
    archive = otf2(box)
    assert [each.text for each in archive.of("MEASUREMENT_ON_OFF")] == ["Mode: OFF", "Mode: ON"]
    assert re.search(r"MPI_COMMUNICATION_COMPLETE\n.* false", archive.definitions)


def files_in(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def test_an_export_replaces_only_its_own_and_leaves_no_half(box):
    box.run("perfd-wrap", "--trace", linked(box, "one_region.c"))
    out = box.directory / "out"
    out.mkdir()
    (out / "notes").write_text("mine")
    assert otf2(box).records == otf2(box).records != []
    (out / "old.pftrace").write_text("earlier")
    before = files_in(out)

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    for target, path in (("otf2", "out"), ("otf2", "out/new"), ("perfetto", "out/old.pftrace")):
        result = box.perfq("export", "--to", target, "-o", path, status=1, preexec_fn=full_disk)
        assert "cannot write" in result.stderr and files_in(out) == before

    anchor = out / "traces.otf2"
    for path, content in (
        (out / "traces/notes", b"mine"),
        (anchor, before[anchor].replace(b"perfd", b"other")),
    ):
        path.write_bytes(content)
        before = files_in(out)
        result = box.perfq("export", "--to", "otf2", "-o", "out", status=1)
        assert "not perfq's to replace" in result.stderr and files_in(out) == before
        (out / "traces/notes").unlink(missing_ok=True)


def test_an_export_goes_where_its_path_says(box):
    box.run("perfd-wrap", "--trace", linked(box, "one_region.c"))
    (box.directory / "folder.otf2").mkdir()
    for path, anchor in (
        ("new/", "new/traces.otf2"),
        ("new/traces.otf2", "new/traces.otf2"),
        ("other/app.otf2", "other/app.otf2"),
        ("here.otf2", "here.otf2"),
        ("here.otf2", "here.otf2"),
        ("folder.otf2", "folder.otf2/traces.otf2"),
    ):
        box.perfq("export", "--to", "otf2", "-o", path)
        assert "ENTER" in box.run("otf2-print", "--warnings-as-errors", anchor).stdout
    (box.directory / "app").write_text("the program")
    refusal = box.perfq("export", "--to", "otf2", "-o", "app.otf2", status=1).stderr
    assert "./app is not perfq's to replace" in refusal
    for path in ("new", "newer/"):
        box.perfq("export", "--to", "perfetto", "-o", path)
        assert Perfetto(box.directory / path / "traces.pftrace").slices


def test_a_run_without_a_trace_and_wrong_usage_are_told_so(box):
    box.run("perfd-wrap", linked(box, "one_region.c"))
    for command in ("waits", "export --to otf2 -o out", "export --to perfetto -o out"):
        assert "--trace" in box.perfq(*command.split(), status=1).stderr
    assert not (box.directory / "out").exists()
    for command, words in (
        ("export --to otf2", "needs -o DIRECTORY"),
        ("export --to folded --from 1", "does not apply"),
        ("waits --from 2 --until 1", "must be later"),
        ("waits --kind late", "late_sender"),
    ):
        assert words in box.perfq(*command.split(), status=2).stderr
