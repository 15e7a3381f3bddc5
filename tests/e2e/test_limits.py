"""Input past a limit in docs/limits.md is refused at once, with little memory to spare."""

import contextlib
import os
import re
import resource
import signal
import struct
from pathlib import Path

import pytest

from site_service import KIM, LEE
from wire import BATCH, DONE, DYING, HELLO, REFUSED, SYNC, WORKING
from wire import Client, Fixed, encode, stamp

MIB = 2**20
VAST = 2**36


class Collector:
    """One that a sleeping program keeps there."""

    def __init__(self, box):
        self.box = box
        box.start("perfd-wrap", "--store", box.directory / "other", "sleep", 600)
        self.pid = box.collector()
        (self.socket,) = box.sockets()
        self.check_serves()
        self.spare(48 * MIB)

    def spare(self, size):
        status = Path(f"/proc/{self.pid}/status").read_text()
        used = 1024 * int(re.search(r"VmData:\s*(\d+)", status)[1])
        resource.prlimit(self.pid, resource.RLIMIT_DATA, (used + size, resource.RLIM_INFINITY))

    def connect(self):
        return Client(self.socket)

    def greeted(self):
        client = self.connect()
        client.send(HELLO, self.hello())
        return client

    def hello(self):
        key = "0123456789abcdef"
        return {1: Fixed(1), 3: str(self.box.store), 4: "j", 5: key, 7: "n", 11: 1, 13: stamp(100)}

    def check_serves(self):
        client = self.connect()
        client.send(SYNC, {1: str(self.box.directory / "other")})
        assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]

    @contextlib.contextmanager
    def stopped(self):
        """So that it finds all that is sent meanwhile at once."""
        os.kill(self.pid, signal.SIGSTOP)
        yield
        os.kill(self.pid, signal.SIGCONT)


@pytest.fixture
def collector(box):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    started = Collector(box)
    yield started
    started.check_serves()
    assert box.collector() == started.pid
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def needs_descriptors(count):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return pytest.mark.skipif(most < count, reason=f"needs {count} descriptors")


def refusal(client):
    while (reply := client.reply())[0] != REFUSED:
        assert reply[0] == WORKING
    return reply[1].removeprefix("the daemon refused a message: ")


def test_a_long_frame_is_refused_by_its_first_bytes(collector):
    client = collector.connect()
    client.socket.sendall(struct.pack("<I", 2**32 - 1))
    assert refusal(client) == "it is longer than the limit of 1048576 bytes"


def test_a_frame_that_would_be_copied_over_and_over_is_refused(collector):
    client = collector.greeted()
    batch = encode({4: {1: [1]}}) * 100_000
    client.send(BATCH, batch)
    assert refusal(client) == "it unpacks to more than 16 MiB"


def test_unfinished_frames_share_a_room(collector):
    collector.spare(300 * MIB)
    clients = [collector.connect() for _ in range(320)]
    for client in clients:
        with contextlib.suppress(ConnectionError):
            client.socket.sendall(struct.pack("<I", MIB) + bytes(MIB * 5 // 8))
    assert refusal(clients[-1]) == "unfinished messages already take 256 MiB"


@pytest.mark.parametrize("length, is_taken", [(1023, True), (1024, False)])
def test_a_name_has_a_greatest_length(box, collector, length, is_taken):
    client = collector.greeted()
    client.send(BATCH, {1: stamp(110), 2: {1: 1, 2: ["n" * length], 3: ["user"]}})
    if is_taken:
        client.send(SYNC, {1: str(box.store)})
        assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]
    else:
        assert refusal(client) == "a batch has a name of more than 1023 bytes"


def test_paths_are_taken_at_any_depth_up_to_their_number(collector):
    most, client = 174_761, collector.greeted()
    collector.spare(160 * MIB)
    client.send(BATCH, {1: stamp(110), 2: {1: 1, 2: ["f"], 3: ["user"]}})

    def send_chain(first, end):
        zeros = {column: bytes(end - first) for column in range(3, 15)}
        ids, parents = list(range(first, end)), list(range(first - 1, end - 1))
        client.send(BATCH, {1: stamp(110), 4: {**zeros, 1: ids, 2: parents, 4: [1] * len(ids)}})

    for first in range(1, most + 1, 20_000):
        send_chain(first, min(first + 20_000, most + 1))
    client.send(SYNC, {1: "/elsewhere"})
    assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]
    send_chain(most + 1, most + 2)
    assert refusal(client) == "a batch has one path more than a process can have"


def test_a_connection_takes_few_hellos(collector):
    client = collector.connect()
    for _ in range(9):
        client.send(HELLO, collector.hello())
    assert refusal(client) == "a connection takes at most 8 hellos"


def test_a_connection_has_few_requests_under_way(box, collector):
    client = collector.greeted()
    for _ in range(12):
        client.send(SYNC, {1: str(box.store)})
        assert [client.reply(), client.reply()] == [(WORKING, ""), (DONE, "")]
    with collector.stopped():
        for _ in range(9):
            client.send(SYNC, {1: str(box.store)})
    assert refusal(client) == "8 requests already await their answer"


@needs_descriptors(1200)
@pytest.mark.parametrize("kind", [SYNC, DYING], ids=["abort", "sigterm"])
def test_a_thousand_ranks_may_ask_at_once(box, collector, kind):
    clients = [collector.connect() for _ in range(1000)]
    with collector.stopped():
        for client in clients:
            client.send(kind, {1: str(box.directory / "other") if kind == SYNC else Fixed(7)})
    assert {(client.reply(), client.reply()) for client in clients} == {((WORKING, ""), (DONE, ""))}


@needs_descriptors(8400)
def test_a_collector_takes_so_many_connections(collector):
    clients = [collector.connect() for _ in range(8193)]
    assert refusal(clients[-1]) == "the collector already has 8192 connections"
    clients[8100].send(SYNC, {1: "/elsewhere"})
    assert [clients[8100].reply(), clients[8100].reply()] == [(WORKING, ""), (DONE, "")]


_ASK_OFTEN = """
import socket, sys
for _ in range(100):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(sys.argv[1])
        client.shutdown(socket.SHUT_WR)
        print("refused" if b"1 times a second (max_rate)" in client.recv(200) else "served")
"""


def test_the_service_limits_each_users_rate(site):
    site.configure(max_rate=1)
    site.start()

    def answers(**options):
        return site.box.run("python3", "-c", _ASK_OFTEN, site.socket, **options).stdout.split()

    for user in (KIM, LEE):
        given = answers(**user.options())
        assert given[:10] == ["served"] * 10 and "refused" in given
    assert answers() == ["served"] * 100


def capped(box, *command, **options):
    return box.run("prlimit", f"--as={128 * MIB}", *command, status=None, **options)


def vast_file(box):
    path = box.directory / "vast"
    path.write_text("# " * (3 * MIB))
    os.truncate(path, VAST)
    return path


def test_a_vast_selection_file_is_refused(box):
    result = capped(box, "perfd-wrap", "--select", vast_file(box), "true")
    assert "vast is larger than 4 MiB" in result.stderr


@pytest.mark.parametrize("count", [100_000, 2_000_000])
def test_a_selection_has_a_greatest_number_of_rules(box, count):
    path = box.directory / "rules"
    path.write_text("BEGIN_EXCLUDE_LIST\n" + "f\n" * count + "END_INCLUDE_LIST\n")
    reason = "there are more than 100000 rules" if count > 100_000 else "END_INCLUDE_LIST does not"
    assert f"rules:100002: {reason}" in capped(box, "perfd-wrap", "--select", path, "true").stderr


def test_a_vast_file_of_formulas_is_refused(box):
    result = capped(box, "perfq", "events", env={"PERFD_METRICS": vast_file(box)})
    assert "vast is larger than 1048576 bytes" in result.stderr


@pytest.mark.parametrize(
    "formula, reason",
    [
        ("(" * 400 + "{e}" + ")" * 400, "nested more than 32 deep"),
        ("{e}" + " + 1" * 1000, "1000 bytes"),
        ("{e}" + " + 1" * 100_000, "the line is longer than"),
    ],
    ids=["deep", "long", "line"],
)
def test_an_outsize_formula_is_refused(box, formula, reason):
    path = box.directory / "metrics.ini"
    path.write_text(f"[metric M]\nformula = {formula}\n")
    result = capped(box, "perfq", "events", env={"PERFD_METRICS": path})
    assert re.search(f"metrics.ini:2: .*{reason}", result.stderr)
