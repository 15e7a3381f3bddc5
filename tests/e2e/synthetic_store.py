"""Writes node files with chosen values, so that perfq can be tested without running a program."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from wire import varint

_SQL = Path(__file__).resolve().parents[2] / "sql"
_APPLICATION_ID = 0x70726664
START = 1_700_000_000  # 2023-11-14T22:13:20Z


def _insert(db, table, **values):
    columns = ", ".join(f'"{name}"' for name in values)
    marks = ", ".join("?" * len(values))
    sql = f"INSERT INTO {table} ({columns}) VALUES ({marks})"
    return db.execute(sql, list(values.values())).lastrowid


def _intern(db, table, **values):
    same = " AND ".join(f'"{name}" = ?' for name in values)
    found = db.execute(f"SELECT id FROM {table} WHERE {same}", list(values.values())).fetchone()
    return found[0] if found else _insert(db, table, **values)


class Rank:
    """A process. Its own row starts with all of its time, and gives some up to each call."""

    def __init__(self, db, rank, elapsed_s, program, **facts):
        self._db = db
        self._paths = 0
        token = db.execute("SELECT count(*) FROM process").fetchone()[0]
        usual = {"state": "exited", "start": START, "pid": 1000 + rank, "command": program}
        self._id = _insert(
            db, "process", token=token, rank=rank, program=program, elapsed_s=elapsed_s,
            **{**usual, **facts},
        )
        self._root = self._path(program, "program", elapsed_s)

    def _path(self, name, group, incl_s, **columns):
        self._paths += 1
        usual = {"thread": 0, "outermost": 1, "calls": 1, "subrs": 0, "bytes": 0}
        _insert(
            self._db, "path", process=self._id, id=self._paths, incl_s=incl_s, excl_s=incl_s,
            region=_intern(self._db, "region", name=name, group=group), **{**usual, **columns},
        )
        return self._paths

    def thread(self, number, elapsed_s):
        """Returns the thread's own path, to be the parent of its calls."""
        return self._path("(thread)", "thread", elapsed_s, thread=number)

    def call(self, name, seconds, calls=1, parent=None, site=None, sizes=None, **columns):
        """Returns the new path. `sizes` maps a message's length to the number of such messages."""
        parent = parent or self._root
        (thread,) = self._db.execute(
            "UPDATE path SET excl_s = excl_s - ?, subrs = subrs + ?"
            " WHERE process = ? AND id = ? RETURNING thread",
            (seconds, calls, self._id, parent),
        ).fetchone()
        if site:
            site = _intern(self._db, "site", object="app", build_id=site, address=0, label=site)
        group = columns.pop("group", "mpi" if name.startswith("MPI_") else "user")
        path = self._path(
            name, group, seconds, calls=calls, parent=parent, thread=thread, site=site, **columns
        )
        for length, messages in (sizes or {}).items():
            bucket = length.bit_length()
            _insert(self._db, "size", process=self._id, path=path, bucket=bucket, messages=messages)
        return path

    def messages(self, peer, lengths, received=False):
        """`lengths` maps a message's length to the number of such messages."""
        _insert(
            self._db, "peer", process=self._id, way=int(received), peer=peer,
            messages=sum(lengths.values()), min_bytes=min(lengths), max_bytes=max(lengths),
            bytes=sum(length * count for length, count in lengths.items()),
        )

    def series(self, name, unit, values, kind="process", is_level=0):
        """Up to 32 points of one second each. Times are microseconds."""
        differences = [now - last for last, now in zip([0, *values], values)]
        numbers = [n for i, more in enumerate(differences) for n in (0 if i else 10000, more, 0)]
        _insert(
            self._db, "series", process=self._id, image=0, source=0, key=hash(name), name=name,
            kind=kind, unit=unit, is_level=is_level,
            recent=b"".join(varint(2 * n if n >= 0 else -2 * n - 1) for n in numbers),
        )

    def count(self, event, value, estimated=0, note=None):
        """The whole process's count of an event; None if it could not be counted."""
        (position,) = self._db.execute(
            "SELECT count(*) FROM process_count WHERE process = ?", (self._id,)
        ).fetchone()
        _insert(
            self._db, "process_count", process=self._id, position=position, value=value,
            event=_intern(self._db, "event", name=event), estimated=estimated, note=note,
        )

    def path_count(self, path, event, incl, excl=None, estimated=0):
        """A path of None is the program's own row."""
        _insert(
            self._db, "path_count", process=self._id, path=path or self._root, incl=incl,
            event=_intern(self._db, "event", name=event), excl=incl if excl is None else excl,
            estimated=estimated,
        )

    def add(self, table, **values):
        """A row of any table that has one for each process, or for each of its paths."""
        return _insert(self._db, table, process=self._id, **values)

    def samples(self, seconds, in_mpi_s=0):
        """`seconds` maps a function, or a function and its object, to its CPU time outside MPI."""
        weight = round((sum(seconds.values()) + in_mpi_s) * 1e9)
        sampling = self.add(
            "sampling", serial=0, by_signals=0, samples=weight // 10**7, weight=weight,
            mpi_weight=round(in_mpi_s * 1e9), lost=0, missed_threads=0,
        )
        for number, (what, own_s) in enumerate(seconds.items()):
            name, binary = what if isinstance(what, tuple) else (what, "app")
            function = _intern(
                self._db, "sampled_function", key=hash(name), name=name, object=binary
            )
            _insert(
                self._db, "sample", sampling=sampling, kind=0, id=number, function=function,
                in_mpi=0, samples=round(own_s * 100), weight=own_s * 1e9, inclusive=own_s * 1e9,
            )

    def activity(self, seen, **columns):
        usual = dict.fromkeys(("has_finalized", "open_receives", "other_threads", "is_stopped"), 0)
        self.add("activity", seen=seen, **{**usual, "has_exchanges": 1, **columns})

    def doing(self, call, for_s, *awaited, **columns):
        """Each of `awaited` has the columns of a row of that table."""
        self.add("thread_state", thread=0, call=call, for_s=for_s, polls=0, **columns)
        for position, each in enumerate(awaited):
            self.add("awaited", thread=0, position=position, **each)

    def world(self, size, begun, history=""):
        self.add("comm_state", comm=1, size=size, begun=begun, history=history)

    def loss(self, kind, count, description):
        _insert(self._db, "loss", process=self._id, kind=kind, count=count, description=description)


class Node:
    """A node's file. It is published, at `path`, when its `with` block ends."""

    def __init__(self, store, job="1234", run="key", name="n1", world_size=1, digest=False,
                 launchers=(), **facts):
        self._digest = digest
        directory = store / quote(job, safe="+") / run
        self.path = directory / f"{quote(name)}-host.{'digest' if digest else 'db'}"
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        migrations = sorted((_SQL / "migrations").glob("*.sql"))
        for migration in migrations:
            self._db.executescript(migration.read_text())
        self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._db.execute(f"PRAGMA user_version = {len(migrations)}")
        usual = {"user": "kim", "mpi_library": "Test MPI", "updated": START + 100}
        _insert(
            self._db, "node", job=job, run_key=run, name=name, world_size=world_size,
            destination=str(self.path), **{**usual, **facts},
        )
        for key in launchers:
            _insert(self._db, "launcher", run_key=key)

    def rank(self, rank, elapsed_s=10.0, program="app", **facts):
        return Rank(self._db, rank, elapsed_s, program, **facts)

    def execute(self, sql):
        self._db.executescript(sql)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with closing(self._db):
            self.execute((_SQL.parent / "tests" / "total.sql").read_text())
            self.execute((_SQL / "collector" / "rollup.sql").read_text())
            self.execute((_SQL / "collector" / "sample-rollup.sql").read_text())
            if self._digest:
                self.execute("DELETE FROM path; DELETE FROM size; DELETE FROM peer")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(self._db.serialize())


def write_serial_run(store, job="1234", run="key", launchers=(), **facts):
    """One process without MPI."""
    with Node(store, job, run, mpi_library=None, launchers=launchers) as node:
        node.rank(0, **facts)
    return node.path


def write_ring(store):
    """Job 1234: ranks 0 and 1 on n1, and 2 and 3 on n2, for 10 s. Returns the two files.

    Rank r sends the next one 10 (r + 1) messages of 100 B and one of 4 KiB, in r + 1 seconds.
    Ranks 0 and 3 also spend 0.25 s and 0.75 s in MPI_Bcast.
    """

    def lengths(sender):
        return {100: 10 * (sender + 1), 4096: 1}

    paths = []
    for name, numbers in (("n1", (0, 1)), ("n2", (2, 3))):
        with Node(store, name=name, world_size=4) as node:
            for r in numbers:
                bcast_s = {0: 0.25, 3: 0.75}.get(r, 0)
                rank = node.rank(r, mpi_s=r + 1 + bcast_s, max_rss_bytes=(r + 1) << 20)
                rank.call(
                    "MPI_Send", r + 1, calls=10 * (r + 1) + 1, site="main (ring.c:12)",
                    bytes=1000 * (r + 1) + 4096, sizes=lengths(r),
                )
                if bcast_s:
                    rank.call("MPI_Bcast", bcast_s, site="main (ring.c:20)", bytes=8, sizes={8: 1})
                rank.messages((r + 1) % 4, lengths(r))
                rank.messages((r - 1) % 4, lengths((r - 1) % 4), received=True)
        paths.append(node.path)
    return paths


def write_stencil(store, nodes, ranks_per_node, neighbours, job="1234"):
    """Rank r sends the rank d after it d messages of r + 1 bytes, for d up to `neighbours`."""
    size = nodes * ranks_per_node
    for n in range(nodes):
        with Node(store, job, name=f"n{n}", world_size=size) as node:
            for r in range(n * ranks_per_node, (n + 1) * ranks_per_node):
                node.rank(r, mpi_s=r / size).call("MPI_Send", r / size)
            node.execute(f"""
                WITH RECURSIVE step (d) AS (
                    SELECT 1 UNION ALL SELECT d + 1 FROM step WHERE d < {neighbours})
                INSERT INTO peer
                SELECT id, 0, (rank + d) % {size}, d, d * (rank + 1), rank + 1, rank + 1
                FROM process, step""")
