"""Whoever takes up a node's results never puts earlier ones in their place."""

import sqlite3
import sys
from contextlib import closing

import pytest

import processes
from pinning import samples
from toolchain import TOP
from wire import BATCH, DONE, GOODBYE, HELLO, SYNC, WORKING, batch, hello, stamp

ENDED = [{"state": "exited", "elapsed_s": 10}]


def ask(client, kind, body):
    """Returns the problem that the collector has had."""
    client.send(kind, body)
    assert client.reply() == (WORKING, "")
    reply, problem = client.reply()
    assert reply == DONE
    return problem


def ranks(box):
    return box.report.rows("sql", "SELECT state, elapsed_s FROM ranks")


@pytest.mark.parametrize("early_batches", [[], [{**batch(sends=1), 1: stamp(108)}], [batch()]])
def test_a_connection_that_comes_late_does_not_undo_the_end(box, connect, early_batches):
    client, late = connect(), connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, batch())
    assert ask(client, GOODBYE, {}) == ""
    late.send(HELLO, hello(box))
    for early in early_batches:
        late.send(BATCH, early)
    assert ask(late, SYNC, {1: str(box.store)}) == ""
    assert ranks(box) == ENDED
    assert box.report.calls() == {"MPI_Send": 4, "MPI_Recv": 1}


def test_an_arena_that_comes_late_changes_nothing(box, connect):
    def play(source):
        box.run(sys.executable, "-B", "-m", "pinning.traffic", "play", folder, box.sockets()[0],
                box.store, source, cwd=TOP / "tests/e2e")
        return [box.report.rows("sql", f"SELECT * FROM {view}") for view in ("ranks", "losses")]

    samples.unpack("wire-1", box.directory)
    folder = min((box.directory / "wire/brief").iterdir())
    assert play("batches") == play("arena")


def damage(path, table):
    with closing(sqlite3.connect(path)) as db:
        pages = db.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = ?", [table])
        pages, (size,) = pages.fetchall(), db.execute("PRAGMA page_size").fetchone()
    with open(path, "r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(bytes(size))


@pytest.fixture(params=["node", "process"])
def damaged_working_file(request, box, connect):
    """Of a running rank whose state at 8 s is published. No collector has it open."""
    client = connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, {**batch(sends=1), 1: stamp(108)})
    (runtime,) = box.runtime.glob("perfd-*")
    ask(client, SYNC, {1: str(box.store)})
    (log,) = [path for path in runtime.glob("*.db-wal") if b"wired" in path.read_bytes()]
    path, copy = log.with_suffix(".db"), box.directory / "copy.db"
    copy.write_bytes(path.read_bytes())
    copy.with_suffix(".db-wal").write_bytes(log.read_bytes())
    damage(copy, request.param)

    first = box.collector()
    log.unlink(), path.unlink()
    processes.kill(first)
    box.start("perfd-wrap", "--store", box.directory / "other", "sleep", 600)
    box.collector()
    ask(connect(), SYNC, {1: str(box.directory / "other")})  # it sees to what was left before this
    return copy.rename(path)


def test_a_collector_gives_up_a_damaged_working_file(box, connect, damaged_working_file):
    client = connect()
    client.send(HELLO, hello(box))
    client.send(BATCH, batch())
    assert ask(client, GOODBYE, {}) == ""
    assert ranks(box) == ENDED
    assert not damaged_working_file.exists()


def test_perfq_names_a_damaged_working_file_once(box, damaged_working_file):
    assert f"{damaged_working_file} was damaged, and is removed" in box.perfq("ranks").stderr
    assert "damaged" not in box.perfq("ranks").stderr
    assert ranks(box) == [{"state": "running", "elapsed_s": 8}]
