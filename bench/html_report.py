"""What the HTML report of a large job costs."""

import os
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from browser import Browser
from figures import Figure
from lab import PERFD, BenchError, Lab

RANKS, NODES, EVENTS = 4096, 32, 10_000_000
_TOP = Path(__file__).resolve().parent.parent
_SCRIPTS = (
    "bench/large_node.sql", "tests/total.sql", "sql/collector/rollup.sql",
    "sql/collector/sample-rollup.sql",
)


def _chunk(dice: random.Random) -> bytes:
    """32 points of a second each, which wander. Each number fits in one byte, but for the first."""
    first = bytes([0xA0, 0x9C, 0x01, 0xD0, 0x0F, 0])  # 10,000 steps, and a value of 1,000
    return first + b"".join(bytes([0, dice.randrange(60), 0]) for _ in range(31))


def _enlarge(node: Path) -> None:
    dice = random.Random(node.name)
    with closing(sqlite3.connect(node)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("CREATE TEMP TABLE shapes (id INTEGER PRIMARY KEY, points BLOB)")
        db.executemany("INSERT INTO shapes VALUES (?, ?)", [(n, _chunk(dice)) for n in range(64)])
        for script in _SCRIPTS:
            db.executescript((_TOP / script).read_text())


def html(lab: Lab) -> Iterator[Figure]:
    """perfq html for 4,096 ranks with 200 paths each and a trace of 10 million events"""
    directory = lab.new_directory()
    store, page = directory / "store", directory / "report.html"
    lab.run(lab.program("trace-load"), store, "large", RANKS, NODES, EVENTS)
    for node in store.glob("*/*/*.db"):
        _enlarge(node)
    made = lab.run(
        "time", "-o", directory / "peak", "-f", "%M", "perfq", "html", "--store", store, "-o", page
    )
    with Browser(directory) as browser:
        seconds = [browser.open(page) for _ in range(lab.rounds(9))]
        empty = browser.value("[...document.querySelectorAll('.missing')].map((p) => p.innerText)")
        empty = [text for text in empty if "perfd-wrap -c" not in text]  # it has no counters
        if empty or browser.complaints:
            raise BenchError(f"the report is not whole: {empty} {browser.complaints}")
    what = f"HTML for {RANKS:,} ranks"
    yield Figure(f"{what}, size", PERFD, [os.path.getsize(page) / 1e6], "MB", 5)
    yield Figure(f"{what}, ready after", PERFD, seconds, "s", 2)
    yield Figure(f"{what}, made in", PERFD, [made.seconds], "s")
    yield Figure(f"{what}, perfq's memory", PERFD, [int((directory / "peak").read_text()) / 1024],
                 "MiB")
