"""Version 1 of the wire protocol. Agents of every release must go on being understood."""

import os
import signal
import sqlite3
import struct
import sys

import pytest

from pinning import known, samples
from site_service import KIM
from toolchain import TOP
from wire import BATCH, DONE, DYING, GOODBYE, HELLO, JOB_EVENT, JOIN, LEAVE, REFUSED, STATUS, SYNC
from wire import WORKING, Client, Fixed, batch, decode, hello


def sql(box, query):
    return [tuple(row.values()) for row in box.report.rows("sql", query)]


def test_every_field_reaches_the_store(box, connect):
    client = connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, batch())
    client.send(GOODBYE, {})
    assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]

    assert sql(box, "SELECT job, run_key, node, mpi_library, world_size FROM nodes") == [
        ("wired", "0123456789abcdef", "n7", "Some MPI 1.0", 2)
    ]
    assert sql(box, "SELECT * FROM launchers") == [("fedcba9876543210",)]
    assert sql(
        box, "SELECT rank, command, state, start, elapsed_s, in_call, peer, tag FROM ranks"
    ) == [(1, "app -x", "exited", 1000000100, 10, "MPI_Recv", 0, 42)]
    assert sql(box, "SELECT name, site, calls, excl_s, min_s, max_s, bytes FROM paths") == [
        ("app", None, 1, 5, None, 10, 0),
        ("MPI_Send", "libapp.so+0x1234", 4, 2, 0.25, 0.75, 4000),
        ("MPI_Recv", "libapp.so+0x2000", 1, 3, None, 3, 0),
    ]
    assert sql(box, "SELECT name, min_bytes, max_bytes, messages FROM sizes") == [
        ("MPI_Send", 512, 1023, 4)
    ]
    pair = "side, src, dst, messages, bytes, min_bytes, max_bytes"
    assert sql(box, f"SELECT {pair} FROM peers ORDER BY side") == [
        ("recv", 0, 1, 1, 8, 8, 8),
        ("send", 1, 0, 4, 4000, 900, 1020),
    ]
    assert sql(box, "SELECT kind, count FROM losses") == [("outside_world", 6)]


def test_no_field_has_changed_and_all_are_pinned():
    """A new field is added to protocol.txt by hand. No line is ever changed or removed."""
    pinned = (samples.PINNED / "protocol.txt").read_text().splitlines()
    assert sorted(samples.protocol_fields()) == sorted(pinned)


@pytest.mark.parametrize("source", ["batches", "arena"])
@pytest.mark.parametrize("scenario", ["whole", "brief"])
def test_recorded_agents_are_understood(box, connect, scenario, source):
    samples.unpack("wire-1", box.directory)
    for folder in (box.directory / "wire" / scenario).iterdir():
        box.run(sys.executable, "-B", "-m", "pinning.traffic", "play", folder, box.sockets()[0],
                box.store, source, cwd=TOP / "tests/e2e")
    assert box.report.states() == ["exited"] * 2
    known.check(box.report, scenario)


def test_a_key_that_comes_round_is_told_by_a_rank_that_is_not_the_first(box, connect):
    def part(client):
        client.send(GOODBYE, {})
        assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]

    earlier, *later = connect(), connect(), connect()
    earlier.send(HELLO, hello(box))
    part(earlier)
    collector = box.collector()
    os.kill(collector, signal.SIGSTOP)
    for rank, client in enumerate(later):
        client.send(HELLO, hello(box, {1: Fixed(20 + rank), 10: rank}))
    os.kill(collector, signal.SIGCONT)
    for client in later:
        part(client)
    tokens = {
        path.parent.name: sorted(sqlite3.connect(path).execute("SELECT token FROM process"))
        for path in box.store.glob("wired/*/*.db")
    }
    assert tokens == {"0123456789abcdef": [(11,)], "0123456789abcdef-2": [(20,), (21,)]}


def test_a_dying_process_has_its_run_published(box, connect):
    client, last_word = connect(), connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, batch())
    client.send(SYNC, {1: "/another/store"})
    assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]
    last_word.send(DYING, {1: Fixed(11)})
    assert [last_word.reply(), last_word.reply()] == [(WORKING, ""), (DONE, "")]
    assert box.from_login_node().calls() == {"MPI_Send": 4, "MPI_Recv": 1}


def test_the_site_service_understands_each_request(site):
    def ask(kind, body):
        client = Client(site.socket)
        client.send(kind, body)
        while (reply := client.whole_reply())[1] == [WORKING]:
            pass
        assert reply[1] == [DONE]
        return reply

    site.start()
    paused = [1]
    assert decode(ask(JOIN, {1: 1})[3][0])[1] == paused
    assert site.actions() == ["pause"]
    ask(JOB_EVENT, {1: "4711", 2: KIM.uid})
    assert b"4711" in ask(STATUS, {})[5][0]
    ask(JOB_EVENT, {1: "4711", 2: KIM.uid, 3: 1})
    assert b"4711" not in ask(STATUS, {})[5][0]
    ask(LEAVE, {})
    site.wait_for_actions("pause", "resume")


def test_batches_state_totals_so_a_resend_adds_nothing(box, connect):
    for sends in (3, 4, 4):
        client = connect()
        client.send(HELLO, hello(box))
        client.send(BATCH, batch(sends))
        client.send(SYNC, {1: str(box.store)})
        assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]
    assert box.from_login_node().calls() == {"MPI_Send": 4, "MPI_Recv": 1}


def test_fields_of_a_later_release_are_passed_over(box, connect):
    client = connect()
    client.send(HELLO, hello(box, {99: "new"}))
    client.send(BATCH, {**batch(), 7: [0] * 30, 99: 1})
    assert box.report.calls() == {"MPI_Send": 4, "MPI_Recv": 1}


@pytest.mark.parametrize(
    "say, reason",
    [
        (lambda box, c: c.send(HELLO, hello(box), protocol=2), "protocol version 2"),
        (lambda box, c: c.socket.sendall(struct.pack("<I", 2**20 + 1)), "limit of 1048576 bytes"),
        (lambda box, c: c.socket.sendall(b"\3\0\0\0\xff\xff\xff"), "not a perfd request"),
        (lambda box, c: c.send(BATCH, batch()), "before the hello"),
        (lambda box, c: c.send(HELLO, hello(box, {5: "../../elsewhere0"})), "key"),
        (lambda box, c: c.send(HELLO, hello(box, {4: "j" * 65})), "job has 65 bytes"),
        (lambda box, c: c.send(HELLO, hello(box, {10: 2})), "no rank 2 among 2"),
    ],
)
def test_a_bad_message_is_refused_with_the_reason(box, connect, say, reason):
    collector, client = box.collector(), connect()
    say(box, client)
    kind, problem = client.reply()
    assert kind == REFUSED and reason in problem
    assert client.socket.recv(1) == b""
    assert box.collector() == collector


@pytest.mark.parametrize("changes", [{1: [1, 2, 9]}, {2: [0, 2, 1]}, {4: [1, 2, 4]}, {7: [0]}])
def test_a_batch_with_a_broken_reference_is_refused(box, connect, changes):
    client = connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, batch(changes=changes))
    assert client.reply() == (REFUSED, "the daemon refused a message: a batch has a bad path")
