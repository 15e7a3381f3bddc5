"""calltree, callers and export, from stores whose values are known."""

import pytest

from synthetic_store import Node, write_ring


def write_shared_leaf(store):
    """`leaf` is called by a, then most often by b, then by c."""
    with Node(store) as node:
        rank = node.rank(0)
        for name, seconds, calls in (("a", 1, 2), ("b", 4, 30), ("c", 2, 1)):
            parent = rank.call(name, seconds)
            leaf = rank.call(
                "leaf", seconds / 2, calls, parent, min_s=seconds / 100, max_s=seconds / 4
            )
            rank.call("MPI_Send", 0.25, parent=leaf, site=f"leaf (x.c:{calls})")


def lines(box, *arguments):
    return box.report.lines(*arguments)


def paths(box, *arguments):
    return [row["path"] for row in box.report.rows("calltree", *arguments)]


def table(box, *arguments, **options):
    """The rows, between the heading and the legend."""
    return box.perfq(*arguments, **options).stdout.split("\n\n")[1].splitlines()[1:]


def test_each_caller_has_its_own_times(box):
    write_shared_leaf(box.store)
    assert lines(box, "calltree")[:7] == [
        "app,app,0,1,0,3,10,,,0",
        "app;a,a,1,1,0,0.5,1,,,1",
        "app;a;leaf,leaf,2,2,0,0.25,0.5,0.01,0.25,3",
        "app;a;leaf;MPI_Send,MPI_Send,3,1,0,0.25,0.25,,,1",
        "app;b,b,1,1,0,2,4,,,1",
        "app;b;leaf,leaf,2,30,0,1.75,2,0.04,1,3",
        "app;b;leaf;MPI_Send,MPI_Send,3,1,0,0.25,0.25,,,1",
    ]
    assert lines(box, "calltree", "--tree", "full_tree") == lines(box, "calltree")
    assert table(box, "calltree")[1:3] == [
        "    a                  1        0          1.000       -        -   10.0%     0.500",
        "*     leaf             2        0          0.500  250 ms  10.0 ms    5.0%     0.250",
    ]


@pytest.mark.parametrize(
    "method, parent", [("first_parent", "a"), ("most_frequent", "b"), ("last_parent", "c")]
)
def test_one_parent_gets_the_routine_with_its_totals(box, method, parent):
    write_shared_leaf(box.store)
    assert [line for line in lines(box, "calltree", "--tree", method) if "leaf" in line] == [
        f"app;{parent};leaf,leaf,2,33,0,2.75,3.5,0.01,1,3",
        f"app;{parent};leaf;MPI_Send,MPI_Send,3,3,0,0.75,0.75,,,1",
    ]


def test_routines_that_call_each_other_are_shown_once(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("b", 1, calls=9, parent=rank.call("a", 2))
        inner = rank.call("a", 3, calls=9, parent=rank.call("b", 4))
        rank.call("b", 2, calls=5, parent=inner, outermost=0)
    assert lines(box, "calltree", "--tree", "most_frequent")[1:] == [
        "app;a,a,1,10,0,2,5,,,2",
        "app;a;b,b,2,15,5,4,5,,,2",
    ]


def test_a_function_that_only_begins_or_ends_a_region_is_not_its_parent(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("phase", 0.25, calls=0, parent=rank.call("start", 0.5, calls=3))
        phase = rank.call("phase", 4, calls=3)
        rank.call("work", 2, calls=3, parent=phase)
        rank.call("stop", 0.25, calls=0, parent=phase)
        rank.call("stop", 0.5, calls=3)
    expected = ["app", "app;start", "app;phase", "app;phase;work", "app;stop"]
    assert paths(box, "--names-only") == expected
    for method in ("first_parent", "most_frequent", "last_parent"):
        assert paths(box, "--tree", method) == expected
    assert [row["parents"] for row in box.report.rows("calltree")] == [0, 1, 1, 1, 1, 1, 1]


def test_the_timing_table_tells_a_region_from_the_program_of_its_name(box):
    with Node(box.store) as node:
        node.rank(0).call("app", 6)
    assert [row.split()[:2] for row in table(box, "timing")] == [
        ["app", "region"], ["app", "program"],
    ]


def test_ranks_and_threads_are_merged_by_name(box):
    write_ring(box.store)
    with Node(box.store, name="n3", world_size=5) as node:
        rank = node.rank(4)
        rank.call("MPI_Send", 1, parent=rank.thread(1, 2))
        rank.call("MPI_Send", 2, parent=rank.thread(2, 3))
    assert lines(box, "calltree", "--columns", "path,calls,incl_s") == [
        "app,5,50", "app;MPI_Send,104,10", "app;MPI_Bcast,2,1",
        "app;(thread),2,5", "app;(thread);MPI_Send,2,3",
    ]
    assert paths(box, "--rank", "1") == ["app", "app;MPI_Send"]


def test_hierarchy_marks_repeats(box):
    write_shared_leaf(box.store)
    assert table(box, "calltree", "--names-only") == [
        "app", " . a", " .  . leaf", " .  .  . MPI_Send",
        " . b", " .  . leaf (+)", " . c", " .  . leaf (+)",
    ]
    assert lines(box, "calltree", "--names-only")[5] == "app;b;leaf,leaf,2,true"
    assert box.report.rows("calltree", "--names-only")[2]["repeat"] is False


def test_sort_limit_and_depth_keep_it_a_tree(box):
    write_shared_leaf(box.store)
    assert paths(box, "--depth", "1", "--sort", "incl_s") == ["app", "app;b", "app;c", "app;a"]
    assert paths(box, "--limit", "4") == ["app", "app;b", "app;b;leaf", "app;c"]
    assert table(box, "calltree", "--limit", "4")[-1] == "… and 6 more rows (see: --limit all)"


def test_callers_are_grouped_by_routine(box):
    write_shared_leaf(box.store)
    assert lines(box, "callers", "--columns", "path,calls")[:5] == [
        "app,1", "app;b;leaf,30", "app;c;leaf,1", "app;a;leaf,2", "app;b,1",
    ]
    assert [" ".join(row.split()) for row in table(box, "callers", "l?af", "--limit", "1")] == [
        "leaf app > b 30 1.750 2.000 20.0%", "… and 2 more rows (see: --limit all)",
    ]
    assert "did you mean 'leaf'?" in box.perfq("callers", "laef", status=1).stderr


def test_sites_keep_calls_apart(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("MPI_Send", 1, site="main (a.c:1)")
        rank.call("MPI_Send", 2, site="main (a.c:2)")
    assert lines(box, "callers", "MPI_Send", "--columns", "incl_s") == ["3"]
    assert lines(box, "-O", "ca+src", "MPI_Send", "--columns", "incl_s,site") == [
        "2,main (a.c:2)", "1,main (a.c:1)",
    ]


def test_folded_stacks_add_up_to_the_elapsed_time(box):
    write_shared_leaf(box.store)
    assert box.perfq("export", "--to", "folded", "-o", "out.folded").stdout == ""
    folded = (box.directory / "out.folded").read_text()
    assert folded.startswith("app 3000000\napp;a 500000\napp;a;leaf 250000\n")
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == 10_000_000
    assert box.perfq("export", "--to", "folded").stdout == folded


def test_failed_export_names_the_cause_and_spares_the_file(box):
    (box.directory / "old").write_text("kept")
    box.perfq("export", "--to", "folded", "-o", "old", status=1)
    assert (box.directory / "old").read_text() == "kept"
    write_shared_leaf(box.store)
    result = box.perfq("export", "--to", "folded", "-o", "/dev/full", status=1)
    assert result.stderr == "perfq: cannot write /dev/full: No space left on device\n"


def test_names_cannot_break_paths_or_lines(box):
    name = 'a;b "c"\n\x1b[31m'
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("leaf", 1, parent=rank.call(name, 3))
    in_csv = name.replace("\x1b", "?")
    for rows, shown in ((box.report.rows("calltree"), name), (box.report.csv("calltree"), in_csv)):
        assert rows[1]["name"] == shown
        assert rows[2]["path"].split(";") == ["app", shown.replace(";", ":"), "leaf"]
    folded = box.perfq("export", "--to", "folded").stdout
    assert folded.splitlines()[2] == 'app;a:b "c"??[31m;leaf 1000000'
    for report in (["calltree"], ["calltree", "--names-only"], ["callers"]):
        assert 'a;b "c"??[31m' in box.perfq(*report).stdout


def test_long_name_is_cut_and_its_margin_kept(box):
    with Node(box.store) as node:
        rank = node.rank(0)
        rank.call("x" * 200, 1, parent=rank.call("b", 2, parent=rank.call("a", 3)))
    row = table(box, "calltree", env={"COLUMNS": 80})[3]
    assert len(row) <= 80 and row.startswith(" " * 8 + "xxx") and "…" in row


def test_very_deep_tree(box):
    with Node(box.store) as node:
        rank, parent = node.rank(0), None
        for level in range(10_000):
            parent = rank.call(f"f{level}", 1, parent=parent)
    small_stack = 'ulimit -s 128; exec perfq "$@" --limit all'
    for method in ("--tree=full_tree", "--tree=most_frequent", "--names-only"):
        text = box.run("sh", "-c", small_stack, "sh", "calltree", method).stdout
        assert "[10000] f9999" in text and max(map(len, text.splitlines())) < 200
    (row,) = box.report.rows("callers", "f9999")
    assert row["path"].split(";") == ["app", *(f"f{level}" for level in range(10_000))]
