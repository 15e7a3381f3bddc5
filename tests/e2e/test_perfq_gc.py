"""perfq gc removes old runs, and nothing else."""

import fcntl
import os
import socket
import time

from harness import needs_user_namespaces
from synthetic_store import Node, write_ring, write_serial_run

DAY = 86400


def write_run(store, job, days_old, run="key", state="exited", **facts):
    with Node(store, job, run, updated=time.time() - days_old * DAY, **facts) as node:
        node.rank(0, state=state)
    return node.path


def gc(box, *arguments):
    rows = box.report.rows("gc", "--older-than", "90d", *arguments)
    return [(row["kind"], row["job"]) for row in rows]


def files(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*"))


def test_old_runs_go_and_are_accounted_for(box):
    size = sum(path.stat().st_size for path in write_ring(box.store))
    write_run(box.store, "recent", 89)
    before = files(box.store)
    (row,) = box.report.rows("gc", "--older-than", "90d", "--dry-run")
    assert row == {
        "kind": "run", "job": "1234", "run": 1, "program": "app", "bytes": size,
        "updated": "2023-11-14T22:15:00Z", "path": str(box.store / "1234/key"),
    }
    assert "\nWould remove 1 run, " in box.perfq("gc", "--older-than=90d", "--dry-run").stdout
    assert files(box.store) == before

    table = box.perfq("gc", "--older-than", "90d").stdout
    assert table.endswith(f"\nRemoved 1 run, {size // 1024} KiB in all.\n")
    assert files(box.store) == ["recent", "recent/key", "recent/key/n1-host.db"]


def test_age_is_that_of_the_last_node_to_publish(box):
    write_run(box.store, "long", 100)
    write_run(box.store, "long", 10, name="n2")
    write_run(box.store, "long", 100, run="earlier")
    assert gc(box) == [("run", "long")]
    assert os.listdir(box.store / "long") == ["key"]


def test_running_run_stays_and_lost_one_goes(box):
    write_run(box.store, "running", 100, state="running", due=time.time() + 60)
    write_run(box.store, "lost", 100, state="running", due=time.time() - 100 * DAY)
    assert gc(box) == [("run", "lost")]


def test_launcher_goes_with_its_runs(box):
    for job, days_old in (("done", 100), ("later", 1)):
        write_run(box.store, job, days_old, run="shell")
        write_run(box.store, job, 100, launchers=["shell"])
    assert gc(box) == [("launcher", "done"), ("run", "done")]
    assert os.listdir(box.store) == ["later"]


def test_one_job_alone(box):
    write_serial_run(box.store, "a")
    write_serial_run(box.store, "b")
    assert gc(box, "--job", "b") == [("run", "b")]


def test_files_of_others_stay(box):
    ours = write_serial_run(box.store)
    ours.with_name(f".{ours.name}.4321.part").touch()
    ours.with_name("notes.txt").touch()
    (box.store / "empty").mkdir()
    (box.store / "thesis/data").mkdir(parents=True)
    (box.store / "thesis/data/results.db").write_text("mine")
    assert gc(box) == [("run", "1234")]
    assert files(box.store) == [
        "1234", "1234/key", "1234/key/notes.txt", "empty",
        "thesis", "thesis/data", "thesis/data/results.db",
    ]


def test_run_with_an_unreadable_file_stays(box):
    readable, damaged = write_ring(box.store)
    damaged.write_bytes(b"")
    assert str(damaged) in box.perfq("gc", "--older-than", "90d").stderr
    assert readable.exists()


def test_links_are_not_followed(box):
    outside = write_serial_run(box.directory / "archive")
    (box.store / "run/key").parent.mkdir(parents=True)
    (box.store / "file/key").mkdir(parents=True)
    (box.store / "job").symlink_to(outside.parents[1])
    (box.store / "run/key").symlink_to(outside.parent)
    (box.store / "file/key" / outside.name).symlink_to(outside)
    gc(box)
    assert outside.exists()
    assert files(box.store) == ["job", "run", "run/key"]


def test_missing_store_is_no_error(box):
    result = box.perfq("gc", "--older-than", "90d", "--store", "nowhere")
    assert result.stdout == f"Removed nothing from {box.directory}/nowhere.\n"
    assert result.stderr == ""


@needs_user_namespaces
def test_failure_to_remove_is_an_error(box):
    write_serial_run(box.store)
    script = 'mount --bind -o ro "$PERFD_STORE" "$PERFD_STORE" && perfq gc --older-than 90d'
    result = box.run("unshare", "-Urm", "sh", "-c", script, status=1)
    assert "Read-only file system" in result.stderr


def write_working_file(box, path, days_old):
    """Bound for a store that cannot be written."""
    with Node(box.directory / "scratch", "j", updated=time.time() - days_old * DAY) as node:
        node.rank(0)
        node.execute("UPDATE node SET destination = '/dev/null/j/key/n1-host.db'")
    node.path.rename(path)


def test_stale_files_of_the_runtime_directory_go(box, monkeypatch):
    runtime = box.runtime / f"perfd-{os.geteuid()}"
    runtime.mkdir(mode=0o700)
    monkeypatch.chdir(runtime)
    for name, days_old in (("old.db", 100), ("held.db", 100), ("recent.db", 1)):
        write_working_file(box, runtime / name, days_old)
    write_serial_run(runtime / "unpublished")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("dead.sock")
    with socket.socket(socket.AF_UNIX) as live, open("held.db") as held:
        live.bind("live.sock")
        live.listen()
        fcntl.flock(held, fcntl.LOCK_EX)
        assert sorted(gc(box)) == [("run", "1234"), ("socket", None), ("working", None)]
    assert files(runtime) == ["held.db", "live.sock", "recent.db", "unpublished"]
