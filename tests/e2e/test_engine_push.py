"""perfq push to real ClickHouse servers: a run arrives once and whole, for those who may see it."""

import sqlite3
import threading
from contextlib import closing

from clickhouse import Engine, Servers
from processes import wait_until
from relay import relay
from site_service import KIM, LEE
from synthetic_store import START, Node, write_ring, write_serial_run, write_stencil

RING_CALLS = {"app": 4, "MPI_Send": 104, "MPI_Bcast": 2}


def calls(engine, *arguments):
    return {row["name"]: row["calls"] for row in engine.rows("timing", *arguments)}


def wait_for_removal(engine):
    database = f"{engine.database}_shard"
    query = f"SELECT count() FROM mutations WHERE database = '{database}' AND NOT is_done"
    for shard in (1, 2):
        wait_until(lambda: engine.servers.sql(query, shard=shard) == "0", "the rows to go")


def test_plain_server_needs_only_its_url(box, tmp_path):
    write_ring(box.store)
    with Servers(tmp_path / "alone", cluster="") as servers:
        engine = Engine(box, servers, "perfd")
        assert "(see: perfq push --init)" in engine.perfq("push", status=1).stderr
        for _ in range(2):
            ready = engine.perfq("push", "--init").stdout
            assert ready == f"The database perfd is ready at {engine.url}.\n"
        assert engine.perfq("push").stdout.splitlines() == [
            "Job   Run  Program  User  Ranks  Rows",
            "1234    1  app      kim       4    36",
            "",
            f"Sent 1 run from {box.store} to {engine.url}.",
        ]
        assert calls(engine) == RING_CALLS
        refusal = engine.perfq("push", "--init", "--cluster", "x", status=1).stderr
        assert "was made with --cluster none" in refusal
        assert Engine(box, servers).push("--init", "--all") == {"sent": 1}


def test_own_cluster_is_found_and_a_shard_that_is_down_is_an_error(box, tmp_path):
    write_stencil(box.store, nodes=30, ranks_per_node=1, neighbours=1)
    with Servers(tmp_path / "own", cluster="test_own") as servers:
        engine = Engine(box, servers)
        assert "on 2 servers of the cluster test_own" in engine.perfq("push", "--init").stdout
        assert engine.push() == {"sent": 1}
        whole = engine.assert_same("commmatrix --format csv")
        write_serial_run(box.store, "later", start=START - 1)

        def fail_shard(body, forward):
            if b"FROM peers" in body:
                servers.down(2)
            return forward()

        with relay(engine.url, fail_shard) as url:
            halfway = box.perfq("commmatrix", "--format", "csv", "--engine", url, status=1)
        assert len(halfway.stdout.splitlines()) <= 1 and len(halfway.stderr.splitlines()) == 1
        for command in (["timing"], ["push", "--all"], ["push", "--init"]):
            result = engine.perfq(*command, status=1)
            assert result.stdout == "" and "refused" in result.stderr
        careless = engine.perfq("timing", "--credentials", engine.credentials("careless"), status=1)
        assert "skip_unavailable_shards" in careless.stderr

        servers.up(2)
        assert engine.push("--all") == {"sent": 1, "known": 1}
        engine.url = servers.urls[1]
        assert engine.assert_same("commmatrix --format csv") == whole
        engine.sql(f"TRUNCATE TABLE {engine.database}_shard.totals", shard=2)
        assert "where 60 were pushed" in engine.perfq("timing", status=1).stderr
        assert engine.push("--all", "--again") == {"sent": 2}
        engine.assert_same("timing")
        engine.assert_same("jobs")


def test_init_takes_every_url_or_one_server_alone(box, servers):
    engine = Engine(box, servers)
    both = box.perfq("push", "--init", "--engine", ",".join(servers.urls))
    assert "on 2 servers of the cluster perfd" in both.stdout
    engine = Engine(box, servers)
    assert "no cluster x in" in engine.perfq("push", "--init", "--cluster", "x", status=1).stderr
    engine.url = servers.urls[1]
    engine.init("--cluster", "none")
    engine.url = servers.urls[0]
    assert "rows of their own" in engine.perfq("push", "--init", status=1).stderr


def test_newer_schema_is_refused(box, engine):
    write_ring(box.store)
    engine.sql(f"INSERT INTO {engine.database}_shard.migrations VALUES (99)", shard=2)
    for command in (["timing"], ["push"], ["push", "--init"]):
        refusal = engine.perfq(*command, status=1).stderr
        assert "has format 99" in refusal and "newer perfd" in refusal


def test_pushes_at_once_leave_one_run(box, engine):
    write_ring(box.store)
    all_have_looked = threading.Barrier(3, timeout=60)

    def wait_for_the_others(body, forward):
        if body.startswith(b"INSERT INTO nodes"):
            all_have_looked.wait()
        return forward()

    with relay(engine.url, wait_for_the_others) as url:
        for push in [box.start("perfq", "push", "--engine", url) for _ in range(3)]:
            assert "Sent 1 run" in push.finish().stdout
    assert engine.sql("SELECT count() FROM nodes") == "6"
    assert "Removing 72 rows" in engine.perfq("push", "--prune", "--older-than", "0s").stdout
    wait_for_removal(engine)
    assert calls(engine) == RING_CALLS
    assert engine.sql("SELECT count(), sum(ranks) FROM runs FINAL") == "1\t4"
    assert engine.push() == {"known": 1}


def test_push_that_is_killed_after_any_insert_leaves_all_or_nothing(box, engine):
    write_ring(box.store)
    for last in ("nodes", "ranks", "regions", "totals", "paths", "peers", "runs"):
        assert engine.sql("SELECT count() FROM runs") == "0"
        pushes, has_started = [], threading.Event()

        def kill(body, forward):
            answer = forward()
            if body.startswith(f"INSERT INTO {last} ".encode()) and has_started.wait(60):
                return pushes[0].process.kill()
            return answer

        with relay(engine.url, kill) as url:
            pushes.append(box.start("perfq", "push", "--engine", url))
            has_started.set()
            pushes[0].finish(status=-9)
    assert engine.push() == {"known": 1}
    assert calls(engine) == RING_CALLS

    assert "Removing 0 rows" in engine.perfq("push", "--prune").stdout
    assert engine.sql("SELECT count() FROM nodes") == "14"
    engine.perfq("push", "--prune", "--older-than", "0s")
    wait_for_removal(engine)
    for table in ("nodes", "ranks", "regions", "totals", "paths", "peers"):
        assert engine.sql(f"SELECT uniqExact(upload) FROM {table}") == "1"
    assert calls(engine) == RING_CALLS
    engine.assert_same("commmatrix --format csv")


def test_runs_that_a_shard_has_lost_are_an_error_until_pushed_again_or_given_up(box, engine):
    jobs = [str(number) for number in range(8)]
    for job in jobs:
        write_serial_run(box.store, job)
    engine.push("--all")
    shard = f"{engine.database}_shard"
    lost = engine.sql(f"SELECT job FROM {shard}.runs", shard=2).split()
    kept = sorted(set(jobs) - set(lost))

    def lose():
        for table in ("runs", "receipts"):
            assert engine.sql(f"TRUNCATE TABLE {shard}.{table}", shard=2) == ""

    lose()
    for command in ("jobs", "fleet", "timing", "push --prune --older-than 0s"):
        result = engine.perfq(*command.split(), status=1)
        assert result.stdout == "" and f"has lost {len(lost)} of the runs" in result.stderr
    assert f"job {lost[0]} of kim" in engine.perfq("timing", "--job", lost[0], status=1).stderr
    assert [row["job"] for row in engine.rows("jobs", "--job", kept[0])] == kept[:1]
    assert engine.push("--all") == {"sent": len(lost), "known": len(kept)}
    engine.assert_same("jobs --format csv")
    assert engine.sql("SELECT uniqExact(id) FROM receipts") == "8"

    lose()
    assert f"Forgetting {len(lost)} lost" in engine.perfq("push", "--forget-lost").stdout
    wait_for_removal(engine)
    assert sorted(row["job"] for row in engine.rows("jobs")) == kept


def test_late_node_replaces_the_run_and_a_key_may_come_round_again(box, engine):
    def publish(name, rank, start):
        with Node(box.store, name=name, world_size=2, updated=start + 20) as node:
            node.rank(rank, start=start)
        return node.path

    first = publish("n1", 0, START)
    assert engine.push() == {"sent": 1}
    late = publish("n2", 1, START - 5)
    assert engine.push() == {"sent": 1}
    late.unlink()
    assert engine.push() == {"known": 1}
    first.unlink()
    publish("n1", 0, START + 9000)
    assert engine.push() == {"sent": 1}
    assert [row["nodes"] for row in engine.rows("jobs", "--sort", "run")] == [2, 1]


def test_damaged_run_does_not_hold_up_the_others(box, engine):
    write_ring(box.store)[0].write_bytes(b"no database")
    with Node(box.store, job="torn") as node:
        node.rank(0)
    with closing(sqlite3.connect(node.path)) as db:
        db.execute("DROP TABLE peer")
    result = engine.perfq("push", "--all", status=1)
    assert "n1-host.db" in result.stderr and "torn.1 was not sent" in result.stderr
    assert engine.sql("SELECT job, ranks, ranks_reported FROM runs") == "1234\t4\t2"


def test_answer_that_ends_badly_is_an_error(box, engine):
    write_ring(box.store)
    engine.push()
    for says, spoil in (
        ("breaks off", lambda answer: answer[:-3]),
        ("Memory limit", lambda answer: answer + b"Code: 241. Memory limit exceeded"),
        ("no answer", lambda answer: None),
    ):
        def meddle(body, forward):
            return spoil(forward()) if b"FROM totals" in body else forward()

        with relay(engine.url, meddle) as url:
            result = box.perfq("timing", "--engine", url, status=1)
        assert result.stdout == "" and says in result.stderr


def test_answer_that_ends_between_rows_is_an_error(box, engine):
    write_ring(box.store)
    write_serial_run(box.store, "more", start=START - 1)
    engine.push("--all")
    for command, query in (("jobs", b"ORDER BY user"), ("timing", b"FROM totals"),
                           ("commmatrix --format csv --rank 0-1", b"FROM peers")):
        def meddle(body, forward):
            if query not in body or b"count()" in body:
                return forward()
            return forward(body.replace(b"\nFORMAT", b" LIMIT 1 FORMAT"))

        with relay(engine.url, meddle) as url:
            result = box.perfq(*command.split(), "--engine", url, status=1)
        assert len(result.stdout.splitlines()) <= 1 and "breaks off" in result.stderr
    hasty = engine.perfq("jobs", "--credentials", engine.credentials("hasty"), status=1)
    assert "result_overflow_mode = break" in hasty.stderr


def test_page_of_a_proxy_is_named(box, engine):
    page = [("Content-Type", "text/html; charset=utf-8")]
    with relay(engine.url, lambda *_: b"<html>Please log in</html>", headers=page) as url:
        assert "web page and status 200" in box.perfq("jobs", "--engine", url, status=1).stderr


def test_store_that_is_named_must_be_there(box, engine):
    assert "there is no store" in engine.perfq("push", "--all", "--store", "typo", status=1).stderr


def test_passwords_come_only_from_a_private_file(box, engine):
    secret = engine.servers.password("admin")
    write_ring(box.store)
    address = engine.url.removeprefix("http://")
    for url in (f"http://admin:{secret}@{address}", f"{engine.url}/?password={secret}",
                f"admin:{secret}", f"http://admin:{secret}", f"http://a:1,{secret}@{address}"):
        for command in (["push"], ["push", "--init"], ["timing"]):
            refusal = box.perfq(*command, "--engine", url, status=1).stderr
            assert "URL" in refusal and secret not in refusal

    file = engine.credentials("admin", url=engine.url)
    lines = ["; ours", "[Engine]", *file.read_text().splitlines()[1:], ""]
    file.write_bytes("\r\n".join(lines).replace("user =", "User =").encode("utf-8-sig"))
    assert "Sent 1 run" in box.perfq("push", "--credentials", file).stdout
    file.chmod(0o644)
    assert "open to all users" in box.perfq("push", "--credentials", file, status=1).stderr
    wrong = engine.credentials("admin", password=f"not-{secret}")
    refusal = engine.perfq("push", "--credentials", wrong, status=1).stderr
    assert "Wrong password" in refusal and secret not in refusal
    assert secret not in (engine.servers.directory / "1/log").read_text(errors="replace")


def test_https_checks_the_certificate_and_the_name(box, engine):
    def certify(name, *more):
        box.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                "-nodes", "-subj", f"/CN={name}", "-out", f"{name}.pem", "-keyout", f"{name}.key",
                *more)
        return box.directory / f"{name}.pem", box.directory / f"{name}.key"

    trusting = ("--credentials", engine.credentials("admin", ca_file=certify("ca")[0]))
    by_ca = ("-CA", "ca.pem", "-CAkey", "ca.key", "-addext")
    write_ring(box.store)
    with relay(engine.url, certificate=certify("x", *by_ca, "subjectAltName=DNS:x.invalid")) as url:
        assert "subject name" in box.perfq("push", "--engine", url, *trusting, status=1).stderr
    with relay(engine.url, certificate=certify("y", *by_ca, "subjectAltName=IP:127.0.0.1")) as url:
        assert "certificate problem" in box.perfq("push", "--engine", url, status=1).stderr
        assert "Sent 1 run" in box.perfq("push", "--engine", url, *trusting).stdout
        plain = box.perfq("push", "--init", "--engine", url, *trusting, status=1)
        assert "would be reached without TLS" in plain.stderr
    assert calls(engine) == RING_CALLS


def test_accounts_see_what_they_are_granted(box, servers):
    engine = Engine(box, servers, "perfd").init().init("--user", "kim")
    write_ring(box.store)
    with Node(box.store, job="secret", user="lee") as node:
        node.rank(0)
    assert engine.push("--all") == {"sent": 2}
    staff, kim, guest = (
        ("--credentials", servers.directory / f"{name}.conf") for name in ("staff", "kim", "guest")
    )
    assert calls(engine, "--job", "secret", *staff) == {"app": 1}
    assert calls(engine, "--job", "1234", *kim) == RING_CALLS
    assert "no job secret" in engine.perfq("timing", "--job", "secret", *kim, status=1).stderr
    assert "that this account may see" in engine.perfq("timing", *guest, status=1).stderr

    def as_kim(query):
        return servers.sql(query, account="kim", database="perfd_of_kim")

    assert as_kim("SELECT DISTINCT user FROM ranks") == "kim"
    for database in ("perfd", "perfd_shard", "perfd_view_kim"):
        assert "denied" in as_kim(f"SELECT user FROM {database}.ranks")
    assert [row["job"] for row in engine.rows("jobs", *kim)] == ["1234"]
    write_serial_run(box.store, "more")
    assert "readonly" in engine.perfq("push", "--all", *staff, status=1).stderr


def test_site_pushes_each_store_as_its_owner(site, servers):
    box = site.box
    engine = Engine(box, servers).init()
    assert "engine.conf" in box.run("perfd", "--push", status=1).stderr
    engine.credentials("admin", url=engine.url).rename(site.directory / "engine.conf")
    del box.env["PERFD_CREDENTIALS"]
    for user in (KIM, LEE):
        box.run("perfd-wrap", "--job", f"of-{user.name}", "true", **user.options())
    with Node(site.stores / KIM.name, job="mislabelled", user=LEE.name) as node:
        node.rank(0)
    (site.stores / KIM.name / "link").symlink_to(site.stores / LEE.name / f"of-{LEE.name}")
    (site.stores / LEE.name).chmod(0o700)

    assert "link: Permission denied" in box.run("perfd", "--push").stderr
    box.env["PERFD_ENGINE"] = servers.urls[1]
    again = box.run("perfd", "--push").stdout
    assert again.count("Sent 0 runs") == again.count(engine.url) == 2
    assert engine.sql("SELECT user, job FROM runs ORDER BY job").split() == [
        KIM.name, "mislabelled", LEE.name, f"of-{LEE.name}", KIM.name, f"of-{KIM.name}",
    ]
    assert engine.sql(f"SELECT count() FROM nodes WHERE user = '{LEE.name}'") == "1"
