"""perfq fleet over a million jobs on two shards of ClickHouse."""

import configparser
import json
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from engine import two_shards
from figures import Figure
from lab import PERFD, BenchError, Lab

JOBS, JOBS_AT_A_TIME = 1_000_000, 50_000
NODE_HOURS = JOBS * 35 // 8
HISTORY = Path(__file__).with_name("fleet_history.sql")


def _fill(url: str, credentials: Path) -> None:
    """The rows are made in the engine, since a push of so many runs would take far longer."""
    settings = configparser.ConfigParser()
    settings.read(credentials)
    account = settings["engine"]
    headers = {"X-ClickHouse-User": account["user"], "X-ClickHouse-Key": account["password"]}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = f"{url}/?database=perfd&insert_distributed_sync=1"

    def run(sql: str) -> None:
        opener.open(urllib.request.Request(address, sql.encode(), headers)).close()

    # The first rows go twice, as after a push that was killed.
    for first in (*range(0, JOBS, JOBS_AT_A_TIME), 0):
        run(HISTORY.read_text().replace("FIRST, COUNT", f"{first}, {JOBS_AT_A_TIME}"))
    run("INSERT INTO receipts SELECT user, job, alias, id FROM runs FINAL")


def fleet(lab: Lab) -> Iterator[Figure]:
    """perfq fleet over a million jobs, with 4.4 million nodes among them, on two shards"""
    with two_shards(lab) as options:
        _fill(str(options[1]), Path(str(options[3])))

        def measure(by: str) -> float:
            run = lab.run("perfq", "fleet", "--by", by, "--format", "json", *options)
            rows = json.loads(run.stdout)["rows"]
            sums = [sum(row[column] for row in rows) for column in ("jobs", "node_hours")]
            if sums != [NODE_HOURS if by == "node" else JOBS, NODE_HOURS]:
                raise BenchError(f"fleet --by {by} has {sums[0]} jobs and {sums[1]} node hours")
            return run.seconds

        for by in ("program", "user", "node", "week"):
            samples = [measure(by) for _ in range(lab.rounds(7))]
            yield Figure(f"fleet --by {by}, a million jobs", PERFD, samples, "s", 2)
