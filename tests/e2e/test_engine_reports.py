"""Reports from ClickHouse are those from the files, to the last byte of both streams."""

import shutil
import time
from pathlib import Path

from load import LoadJob, play
from synthetic_store import START, Node, write_ring, write_serial_run
from toolchain import OPENMPI

OF_ANY_RUN = (
    "jobs --format json",
    "timing",
    "timing --format json --overhead",
    "timing --format csv --sampled --sort calls:asc",
    "timing --format csv --rank 1,3",
    "timing --format csv --by rank --sampled",
    "timing --format csv --by thread --rank 0-1 --sort excl_s --limit 5",
    "commmatrix",
    "commmatrix --format json",
    "commmatrix --format csv --side recv --rank 2",
    "commmatrix --format csv --grid --metric messages",
    "commmatrix --by node",
    "commmatrix --format csv --by rank --sort bytes",
    "counters",
    "counters --format json",
    "counters --format csv --by rank --rank 1-2",
)


def test_lammps_on_two_nodes_with_counters_and_samples(box, engine):
    melt = Path(__file__).resolve().parents[2] / "examples/melt.in"
    on_nodes = 'PERFD_NODE=n$((OMPI_COMM_WORLD_RANK % 2)) exec "$@"'
    wrap = ("perfd-wrap", "--job", "melt", "-c", "perf::PAGE-FAULTS", "--sample", "1000")
    lammps = ("lmp", "-in", melt, "-var", "steps", "50")
    box.run(*OPENMPI.launch(4, "sh", "-c", on_nodes, "-", *wrap, *lammps))
    write_ring(box.store)
    assert engine.push("--all") == {"sent": 2}

    shown = {command: engine.assert_same(f"{command} --job melt") for command in OF_ANY_RUN}
    assert "4 ranks on 2 nodes" in shown["timing"]
    assert ",sampled," in shown["timing --format csv --by rank --sampled"]
    assert "PAGE-FAULTS" in shown["counters --format json"]
    assert "MPI_Wait" in engine.assert_same("diff 1234 melt --sampled --format json")
    assert "B took" in engine.assert_same("diff melt melt --rank 1")


def test_load_job_on_both_shards(box, engine):
    play(box, LoadJob(nodes=12, ranks_per_node=8, paths=12, peers=5))
    assert engine.push() == {"sent": 1}
    on_shards = [
        int(engine.sql(f"SELECT count() FROM {engine.database}_shard.paths", shard=shard))
        for shard in (1, 2)
    ]
    assert sum(on_shards) == 12 * 8 * 12

    for command in (*OF_ANY_RUN, "timing --by rank", "timing --metric IPC --format csv"):
        assert len(engine.assert_same(command).splitlines()) > 2
    odd_ranks = ",".join(map(str, range(1, 140, 2)))
    engine.assert_same(f"commmatrix --format csv --rank {odd_ranks}")


def test_lost_nodes_and_killed_ranks_keep_their_warnings(box, engine):
    with Node(box.store, name="n1", world_size=5) as node:
        node.rank(0).loss("paths", 3, "call paths did not fit")
        node.rank(1, state="killed", in_call="MPI_Recv", peer=2).call("MPI_Recv", 4)
    for name, rank, digest, calls in (("n2", 2, False, 1), ("n2", 2, True, 9), ("n3", 3, True, 20)):
        facts = {"digest": digest, "updated": START + 50 + calls, "due": START + 90}
        with Node(box.store, name=name, world_size=5, **facts) as node:
            node.rank(rank, state="running").call("MPI_Send", 1, calls=calls)
    assert engine.push() == {"sent": 1}
    for command in OF_ANY_RUN:
        engine.assert_same(command)
    assert [row["calls"] for row in engine.rows("timing") if row["name"] == "MPI_Send"] == [29]
    assert "only totals from n3" in engine.perfq("timing", "--by", "rank").stderr


def test_runs_are_listed_and_chosen_as_in_a_store(box, engine):
    write_serial_run(box.store, "7", "shell", program="sh", start=START - 1, elapsed_s=99)
    write_serial_run(box.store, "7", "b", launchers=["shell"], program="long", elapsed_s=50)
    write_serial_run(box.store, "7", "a", program="short", start=START + 60)
    write_serial_run(box.store, "7.5", program="dotted", start=START - 9)
    (box.store / ".aliases").mkdir()
    (box.store / ".aliases/6_1").symlink_to("../7")
    with Node(box.store, job="9", updated=time.time(), due=time.time() + 600) as node:
        node.rank(0, state="running", start=START - 99)
    assert engine.push("--all") == {"sent": 3, "running": 1}
    assert "still running" in engine.perfq("push", "--job", "9", status=1).stderr

    for job, program in (("7", "long"), ("7.2", "short"), ("6_1.2", "short"), ("7.5", "dotted")):
        assert f"\n{program}," in engine.assert_same(f"timing --format csv --job {job}")
    shutil.rmtree(box.store / "9")
    for options in ("", "--format json --job 7", "--program sh* --sort job", "--until 2020-01-01"):
        engine.assert_same(f"jobs {options}")
    assert [(row["job"], row["run"]) for row in engine.rows("jobs", "--user", "k*")] == [
        ("7", 2), ("7", 1), ("7.5", 1)
    ]
    assert "Job 7.1: long" in engine.assert_same("timing")
    assert "job 7 has no run 3, only 2" in engine.perfq("timing", "--job", "7.3", status=1).stderr
    assert "no job 9 in http://" in engine.perfq("timing", "--job", "9", status=1).stderr


def test_users_text_stays_text(box, engine):
    text = "a'); DROP TABLE runs; -- \\' `\"{x:String}\t\n%2F?é"
    with Node(box.store, job=text, name=text, user=text) as node:
        node.rank(0, program=text).call(text, 1)
        node.execute("UPDATE region SET name = name || CAST(x'ff' AS TEXT) WHERE id = 2")
    assert engine.push("--job", text) == {"sent": 1}
    assert engine.push("--job", text) == {"known": 1}
    engine.assert_same(["timing", "--job", text, "--format", "json"])
    assert engine.rows("timing", "--job", text)[0]["name"] == text
    assert "no job" in engine.perfq("timing", "--job", "' OR 1 = 1 --", status=1).stderr


def test_job_of_several_users_needs_a_name(box, engine):
    for user in ("kim", "lee"):
        with Node(box.directory / user, user=user) as node:
            node.rank(0, program=f"of_{user}")
        engine.push("--all", "--store", box.directory / user)
    refusal = engine.perfq("timing", "--job", "1234", status=1).stderr
    assert "several users have a job 1234; --user takes kim, lee" in refusal
    assert engine.rows("timing", "--job", "1234", "--user", "lee")[0]["name"] == "of_lee"


def test_variable_chooses_the_engine_and_other_reports_read_files(box, engine):
    write_ring(box.directory / "old")
    engine.push("--store", box.directory / "old")
    write_serial_run(box.store, "new", start=START + 60)
    assert "name one with --engine" in box.perfq("jobs", "--credentials", "x", status=2).stderr
    box.env["PERFD_ENGINE"] = engine.url
    hint = f"the engine lacks the latest run of job new; read it with --store {box.store}\n"
    assert hint in box.perfq("timing").stderr
    assert hint in box.perfq("timing", "--job", "new", status=1).stderr
    assert box.perfq("timing", "--job", "1234").stderr == ""
    assert box.report.json("timing")["run"]["job"] == "1234"
    assert box.report.json("timing", "--store", box.store)["run"]["job"] == "new"
    ranks = box.perfq("ranks")
    assert "Job new" in ranks.stdout and "ranks reads files only" in ranks.stderr
    assert "summary reads files only; --engine is for" in engine.perfq(status=2).stderr
    assert "either --store or" in engine.perfq("timing", "--store", box.store, status=2).stderr
