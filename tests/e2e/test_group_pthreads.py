"""The trace group `pthreads`, and the report `locks`."""

import pytest

from probed import assert_times_add_up, tree
from toolchain import build, line_of


def run(box, scenario, **options):
    box.run("perfd-wrap", "-g", "pthreads", build("pthreads.c"), scenario, **options)


def lock_row(box, mark):
    site = f"pthreads.c:{line_of('pthreads.c', mark)})"
    (row,) = [row for row in box.report.rows("locks") if row["site"].endswith(site)]
    return row


def test_each_call_is_counted(box):
    run(box, "counts")
    counts = {
        "create": 4,
        "join": 4,
        "exit": 1,
        "barrier_wait": 3,
        "mutex_lock": 3002,
        "mutex_unlock": 3002,
        "rwlock_rdlock": 2250,
        "rwlock_wrlock": 750,
        "rwlock_unlock": 3000,
        "spin_lock": 3,
        "spin_unlock": 3,
        "cond_wait": 1,
        "cond_timedwait": 1,
        "cond_signal": 1,
    }
    expected = {f"pthread_{name}": count for name, count in counts.items()}
    assert tree(box) == {**expected, "sem_post": 3, "sem_wait": 3}
    assert_times_add_up(box)
    row = lock_row(box, "/* counts */")
    assert (row["name"], row["threads"], row["calls"]) == ("pthread_mutex_lock", 3, 3000)
    waits = {row["name"]: row["waits"] for row in box.report.rows("locks", "--by", "thread")}
    assert waits["pthread_cond_wait"] is None and "pthread_mutex_unlock" not in waits


@pytest.mark.parametrize("flag", ["-O0", "-O2"])
def test_the_site_of_a_cxx_lock_is_the_users_function(box, flag):
    box.run("perfd-wrap", "-g", "pthreads", build("guards.cc", flag))
    assert {row["site"]: row["calls"] for row in box.report.rows("locks")} == {
        f"{name} (guards.cc:{line_of('guards.cc', f'// {name}')})": calls
        for name, calls in (("often", 200), ("seldom", 7))
    }


def test_rare_waits_at_a_throttled_site_are_exact(box):
    run(box, "rare_waits")
    row = lock_row(box, "/* one site */")
    assert (row["calls"], row["waits"], row["estimated"]) == (600002, 2, False)
    assert 0.05 <= row["max_wait_s"] <= row["wait_s"] - 0.05
    timing = box.report.timing()
    assert timing["pthread_mutex_lock"]["estimated"]
    assert row["wait_s"] <= timing["pthread_mutex_lock"]["incl_avg_s"] + 1e-3


def test_a_wait_that_never_ends_is_there_after_a_kill(box):
    run(box, "deadlock", status=-9)
    row = lock_row(box, "/* one site */")
    assert (row["calls"], row["waits"]) == (1, 1) and row["wait_s"] >= 0.05


def test_a_locks_errors_stay_as_they_are(box):
    run(box, "errors")
    assert tree(box)["pthread_mutex_lock"] == 5


def test_the_reports_say_which_group_they_need(box):
    box.run("perfd-wrap", "true")
    assert "perfd-wrap -g pthreads" in box.perfq("locks").stdout
    result = box.perfq("omp", "--format", "csv")
    assert len(result.stdout.splitlines()) == 1 and "perfd-wrap -g omp" in result.stderr
