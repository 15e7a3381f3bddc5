"""The same schema, inserts and queries on the current ClickHouse, which chdb embeds."""

import os
from pathlib import Path

import pytest

from fleet_history import QUESTIONS, write_history
from load import LoadJob, play
from synthetic_store import Node, write_ring

# A cluster of one, which reads its shard without a connection.
CONFIG = """<clickhouse><tcp_port>1</tcp_port><remote_servers><perfd><shard><replica>
<host>127.0.0.1</host><port>1</port></replica></shard></perfd></remote_servers>
<users_config>users.xml</users_config></clickhouse>"""

# The row policy of docs/engine.md, in the one form that an embedded engine takes.
USERS = """<clickhouse><profiles><default/></profiles><users><default><password/><databases>
<granted><runs><filter>user = currentUser()</filter></runs>
<receipts><filter>user = currentUser()</filter></receipts></granted>
</databases></default></users></clickhouse>"""

REPORTS = (
    "jobs --format json",
    "timing --format json --sampled",
    "timing --format csv --job load --by rank --rank 1,3-4",
    "commmatrix --format csv --job load --side recv",
    "counters --format csv --job load",
    "diff 1234 load --format csv",
    "timing --format csv --job it's --sampled",
    *(" ".join(("fleet --format csv", *question)) for question in QUESTIONS),
)


def test_current_engine_gives_the_same_reports(box):
    package = Path(os.environ.get("PERFD_TEST_CHDB", "/no/chdb"))
    if not package.exists():
        pytest.skip("needs chdb in PERFD_TEST_CHDB, where ./dev test installs it")
    (box.directory / "chdb.xml").write_text(CONFIG)
    (box.directory / "users.xml").write_text(USERS)
    server = box.start("node", Path(__file__).with_name("chdb-server.js"), package, "chdb.xml")
    play(box, LoadJob(nodes=2, ranks_per_node=4, paths=12, peers=3))
    write_ring(box.store)
    write_history(box.store)
    with Node(box.store, job="it's", user="default") as node:
        node.rank(0).samples({"solve": 4})
    engine = ("--engine", *server.wait_for("url"))
    from_files = {report: box.perfq(*report.split()) for report in REPORTS}

    def fill(database, cluster):
        box.env["PERFD_CREDENTIALS"] = box.directory / "engine.conf"
        box.env["PERFD_CREDENTIALS"].write_text(f"[engine]\ndatabase = {database}\n")
        box.perfq("push", "--init", *(("--cluster", cluster) if cluster else ()), *engine)
        assert "Sent 8 runs" in box.perfq("push", "--all", *engine).stdout

    for database, cluster in (("alone", "none"), ("spread", None)):
        fill(database, cluster)
        assert ("cluster" in box.perfq("push", "--init", *engine).stdout) == (cluster != "none")
        assert "had 8 already" in box.perfq("push", "--all", *engine).stdout
        assert "Sent 1 run" in box.perfq("push", "--again", "--job", "1234", *engine).stdout
        assert "Removing 36 rows" in box.perfq("push", "--prune", "--older-than=0s", *engine).stdout
        for report in REPORTS:
            assert box.perfq(*report.split(), *engine) == from_files[report]

    fill("granted", "none")
    assert [row["job"] for row in box.report.rows("jobs", *engine)] == ["it's"]
