"""Builds programs against the installed region API, and reads their call paths."""

import functools
import subprocess

from toolchain import build

HOOKS = "-finstrument-functions"


@functools.cache
def package_flags(prefix, package="perfd"):
    command = ["pkg-config", "--cflags", "--libs", package]
    env = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    return subprocess.check_output(command, env=env, text=True).split()


def linked(box, source, *flags, mpi=None):
    """One of tests/programs, built as a user of perfd.h or `use perfd` would."""
    package = "perfd-fortran" if str(source).lower().endswith(".f90") else "perfd"
    return build(source, *flags, *package_flags(box.prefix, package), mpi=mpi)


def paths(box, *options):
    """The rows of the view `paths`, each with `trail`: the names from below its thread's row."""
    rows = box.report.rows("sql", "SELECT * FROM paths ORDER BY rank, path", *options)
    trails = {}
    for row in rows:
        above = trails.get((row["rank"], row["parent"]))
        row["trail"] = "" if above is None else f"{above};{row['name']}".lstrip(";")
        trails[row["rank"], row["path"]] = row["trail"]
    return [row for row in rows if row["trail"]]


def by_trail(box, *options):
    return {row["trail"]: row for row in paths(box, *options)}


def tree(box, *options, beneath=None):
    """{trail: calls}, summed over ranks, threads and call sites."""
    calls, lead = {}, f"{beneath};" if beneath else ""
    for row in paths(box, *options):
        if row["trail"].startswith(lead):
            trail = row["trail"].removeprefix(lead)
            calls[trail] = calls.get(trail, 0) + row["calls"]
    return calls


def losses(box):
    """{kind: count}"""
    rows = box.report.rows("sql", "SELECT kind, sum(count) AS count FROM losses GROUP BY kind")
    return {row["kind"]: row["count"] for row in rows}


def assert_times_add_up(box):
    """In each thread, exclusive times sum to the thread's own, and no time is negative."""
    for row in box.report.rows(
        "sql",
        "SELECT total(excl_s) AS parts, total(incl_s * (parent IS NULL)) AS whole,"
        " min(excl_s) AS least FROM paths GROUP BY rank, thread",
    ):
        assert row["least"] >= 0 and abs(row["parts"] - row["whole"]) < 1e-6
