"""The summary's arithmetic and its rules, on stores with chosen values. Each rank runs for 10 s."""

import re

import pytest
from pytest import approx

from synthetic_store import Node

GIB = 1 << 30


def write_run(box, *nodes, digest=False, job="1234", run="key"):
    """A node is a list of ranks, and a rank is a function that is given a function to make it."""
    numbers = iter(range(sum(map(len, nodes))))
    for index, ranks in enumerate(nodes):
        with Node(box.store, job, run, f"n{index}", sum(map(len, nodes)), digest) as node:
            for write in ranks:
                write(lambda **facts: node.rank(next(numbers), **facts))


def rank(mpi=None, usage=None, samples=None, more=None, **facts):
    """`mpi` maps a call to its seconds, or to those and more of Rank.call's arguments."""
    calls = {name: value if isinstance(value, tuple) else (value, {})
             for name, value in (mpi or {}).items()}

    def write(make):
        made = make(mpi_s=sum(seconds for seconds, _ in calls.values()), **facts)
        for name, (seconds, columns) in calls.items():
            made.call(name, seconds, site=f"step (app.c:{len(name)})", **columns)
        if usage is not None:
            usual = {"watched_s": 10, "queued_s": 0, "threads": 1, "cpus": "0-7"}
            running = {"running_s": 10 - usage.get("queued_s", 0)}
            made.add("process_usage", **{**usual, **running, **usage})
        if samples:
            made.samples(*samples)
        if more:
            more(made)

    return write


def waits(*seconds, call="MPI_Wait"):
    return [rank({call: each}) for each in seconds]


def findings(box, *arguments, **options):
    report = box.report_with(**options).json("summary", *arguments)
    return {finding["kind"]: finding for finding in report["findings"]}


def stakes(box, **options):
    """In the order of the report."""
    return [(kind, found["seconds"] and approx(found["seconds"], abs=1e-4))
            for kind, found in findings(box, **options).items()]


def test_split_and_efficiencies(box):
    def writes(made):
        made.call("fwrite", 1, group="stdio")

    ends = {"MPI_Init": 1.5, "MPI_Finalize": 0.5}
    write_run(box, [
        rank({**ends, "MPI_Wait": 1, "MPI_File_write_all": 1}, more=writes, elapsed_s=12),
        rank({**ends, "MPI_Finalize": 3.5, "MPI_Wait": 2, "MPI_File_write_all": 1}, elapsed_s=12),
    ])
    summary = box.report.json()
    assert summary["split"] == {
        "run_s": 10, "startup_s": 2, "compute_s": 5.5, "mpi_s": 3, "omp_s": None, "io_s": 1.5,
        "estimated": False,
    }
    assert summary["efficiency"] == {"parallel": 0.6, "load_balance": 0.75, "communication": 0.8}
    assert summary["not_measured"][0] == "OpenMP (add -g omp)"
    assert ": compute 55%, MPI 30%, I/O 15%; and 2.000 s of start-up\n" in box.perfq().stdout


def test_group_that_was_on_and_saw_nothing_is_zero(box):
    write_run(box, [rank(usage={"groups": "stdio,sysio,omp"})])
    summary = box.report.json()
    assert (summary["split"]["omp_s"], summary["split"]["io_s"]) == (0, 0)
    assert summary["not_measured"] == ["functions (sampling was off)"]


@pytest.mark.parametrize("wait_s, expected", [(1.9, []), (2.1, [("load_imbalance", 1.05)])])
def test_imbalance_needs_a_tenth_of_the_run(box, wait_s, expected):
    write_run(box, waits(0, wait_s))
    assert stakes(box) == expected


def test_short_run_is_noise(box):
    write_run(box, [rank(elapsed_s=0.15), rank({"MPI_Barrier": 0.14}, elapsed_s=0.15)])
    assert stakes(box) == []
    assert "Findings: none\n" in box.perfq().stdout


def test_culprit_is_the_uneven_function_and_not_the_heaviest(box):
    write_run(box, [
        rank({"MPI_Recv": 4}, samples=({"solve": 6}, 4)),
        rank(samples=({"solve": 6, "remesh": 4},)),
    ])
    found = findings(box)["load_imbalance"]
    assert "100% of its excess is in remesh." in found["text"] and found["site"] == "remesh"
    assert found["command"] == f"perfq hotspots --rank 1 --job 1234 --store {box.store}"


def test_wait_that_imbalance_causes_is_its_effect(box):
    write_run(box, waits(0.5, 6.5, call="MPI_Allreduce"))
    assert stakes(box) == [("load_imbalance", 3), ("collective_wait", None)]
    assert findings(box)["collective_wait"]["cause"] == "load_imbalance"
    assert "\n   → Meanwhile rank 1 waits 6.50 s at collectives, most in" in box.perfq().stdout


def test_findings_are_ranked_and_share_no_seconds(box):
    write_run(box, waits(4, 7, call="MPI_Barrier"))
    assert stakes(box) == [("collective_wait", 4), ("load_imbalance", 1.5)]


@pytest.mark.parametrize("call, waiting", [("MPI_Alltoall", "collective"), ("MPI_Recv", "message")])
def test_transfer_is_not_taken_for_waiting(box, call, waiting):
    for job, size in (("full", 5 * GIB), ("light", GIB)):
        write_run(box, [rank({call: (4, {"bytes": size, "sizes": {size: 1}})})] * 2, job=job)
    assert stakes(box, env={"PERFD_JOB": "full"}) == [("data_transfer", 4)]
    assert stakes(box, env={"PERFD_JOB": "light"}) == [(f"{waiting}_wait", 3)]


@pytest.mark.parametrize(
    "nodes, expected",
    [
        ([(4, 4), (4, 4), (0, 0)], [("slow_node", 8 / 3)]),
        ([(4, 4), (4, 4), (4, 0)], [("load_imbalance", 10 / 3)]),
        ([(4,), (4,), (0,)], [("slow_node", 8 / 3)]),
        ([(0,), (4,), (4,)], [("load_imbalance", 8 / 3)]),
        ([(0, 0), (9.5, 9.5)], [("load_imbalance", 4.75), ("slow_node", None)]),
    ],
    ids=["whole node", "one rank", "lone rank", "rank 0", "hardly so slow"],
)
def test_slow_node_or_imbalance(box, nodes, expected):
    write_run(box, *(waits(*node) for node in nodes))
    assert stakes(box) == expected


def test_nodes_that_published_at_different_moments_are_not_imbalanced(box):
    write_run(box, *([rank(elapsed_s=age_s, state="running")] * 2 for age_s in (10, 5)))
    assert stakes(box) == [("incomplete", None)]


def test_ranks_that_share_a_cpu_are_not_imbalanced(box):
    sharing = rank(usage={"queued_s": 5, "cpus": "0"})
    write_run(box, [sharing, sharing, rank({"MPI_Barrier": 5}, usage={"cpus": "1"})])
    assert stakes(box) == [("oversubscription", 5)]
    assert findings(box)["oversubscription"]["title"] == "Oversubscription: 2 ranks share 1 CPU"


@pytest.mark.parametrize("watched_s, is_found", [(5, False), (7, True)])
def test_queueing_in_a_glimpse_of_a_long_run_is_not_spread_over_it(box, watched_s, is_found):
    usage = {"watched_s": watched_s, "queued_s": watched_s / 2, "running_s": watched_s / 2}
    write_run(box, [rank({"MPI_Wait": 1}, usage={**usage, "cpus": "0"}, elapsed_s=60)] * 2)
    assert ("oversubscription" in findings(box)) == is_found


def test_imbalance_and_oversubscription_add_up_to_the_whole_gain(box):
    usage = {"queued_s": 5, "cpus": "0"}
    write_run(box, [rank(usage=usage), rank({"MPI_Wait": 8}, usage=usage)])
    assert stakes(box) == [("load_imbalance", 4), ("oversubscription", 3)]


def test_imbalance_goes_ahead_of_the_queueing_that_stretches_its_messages(box):
    usage = {"queued_s": 6, "cpus": "0"}
    write_run(box, [
        rank({"MPI_Send": (6, {"calls": 5000})}, usage=usage, samples=({"solve": 4},)),
        *[rank({"MPI_Wait": 10}, usage=usage)] * 3,
    ])
    assert stakes(box) == [("load_imbalance", 7.5), ("oversubscription", 1.5)]
    assert len(box.perfq(env={"COLUMNS": 200}).stdout.splitlines()) <= 33


def test_rank_below_the_average_is_not_blamed_for_imbalance(box):
    write_run(box, [
        rank(usage={"queued_s": 9.5}),
        rank({"MPI_Barrier": 4}, usage={"queued_s": 4}, samples=({"solve": 6},)),
    ])
    assert "load_imbalance" not in findings(box)


def test_many_collectives_count_though_ranks_were_queued(box):
    write_run(box, [rank({"MPI_Allreduce": (9, {"calls": 10**6})}, usage={"queued_s": 5})] * 2)
    assert stakes(box) == [("oversubscription", 5), ("collective_wait", 2.5)]


@pytest.mark.parametrize("queued_s, count", [(2, 0), (3, 1)])
def test_foreign_load_needs_a_quarter_of_the_run(box, queued_s, count):
    write_run(box, [rank(usage={"queued_s": queued_s})])
    assert box.perfq().stdout.count("shares its CPUs with something else") == count


@pytest.mark.parametrize(
    "size, messages, expected",
    [
        (1023, 400_000, [("small_messages", 2)]),
        (1024, 400_000, []),
        (8, 100_000, []),
    ],
)
def test_small_messages_cost_at_most_their_latency(box, size, messages, expected):
    write_run(box, [rank({"MPI_Send": (2.2, {"calls": messages, "sizes": {size: messages}})})] * 2)
    assert stakes(box) == expected


def test_polling_for_a_late_rank_is_an_effect(box):
    write_run(box, [rank(), rank({"MPI_Test": (6, {"calls": 10**6})})])
    assert stakes(box) == [("load_imbalance", 3), ("busy_polling", None)]


@pytest.mark.parametrize(
    "sampled_s, expected",
    [(4, [("serial_io", 3)]), (10, [("load_imbalance", 3)])],
    ids=["blocked", "computing"],
)
def test_rank_that_writes_is_blamed_only_for_time_that_could_be_io(box, sampled_s, expected):
    write_run(box, [
        rank(usage={"read_bytes": 0, "write_bytes": GIB}, samples=({"solve": sampled_s},)),
        rank({"MPI_Wait": 6}, usage={"read_bytes": 100, "write_bytes": 0}),
    ])
    assert stakes(box) == expected


@pytest.mark.parametrize(
    "io_s, wait_s, expected",
    [
        (2, 4, [("serial_io", 4), ("collective_wait", None)]),
        (2, 0.5, []),
        (0.5, 4, [("collective_wait", 4)]),
    ],
    ids=["in turn", "at once", "another cause"],
)
def test_ranks_take_turns_if_each_waits_for_the_others_io(box, io_s, wait_s, expected):
    usage, solving = {"read_bytes": 0, "write_bytes": GIB}, {"solve": 10 - io_s - wait_s}
    write_run(box, [rank({"MPI_Barrier": wait_s}, usage=usage, samples=(solving,))] * 3)
    assert stakes(box) == expected


@pytest.mark.parametrize("least_bytes, expected", [(GIB // 4, [("memory_growth", None)]), (0, [])])
def test_memory_must_grow_steadily(box, least_bytes, expected):
    usage = {"growth_bytes": GIB * 3 // 4, "least_growth_bytes": least_bytes,
             "node_memory_bytes": 4 * GIB}
    write_run(box, [rank(usage=usage, max_rss_bytes=GIB)] * 2)
    assert stakes(box) == expected
    assert not expected or "runs out of memory in 10.0 s" in box.perfq().stdout


def test_threads_that_spin_in_their_runtime_are_idle(box):
    spinning = {"solve": 12, ("gomp_spin", "/usr/lib/libgomp.so.1"): 28}
    write_run(box, [rank(usage={"threads": 4, "cpu_s": 40}, samples=(spinning,))])
    assert stakes(box) == [("idle_threads", 7)]
    assert findings(box)["idle_threads"]["site"] == "solve"


def test_digests_are_enough_but_for_the_place(box):
    write_run(box, waits(4, 4, call="MPI_Barrier"), digest=True)
    assert stakes(box) == [("collective_wait", 4)]
    assert findings(box)["collective_wait"]["site"] is None


def test_only_the_rank_that_is_named_has_its_paths_read(box):
    write_run(box, waits(0, 8))
    with Node(box.store, name="n9", world_size=3) as node:
        node.rank(2, mpi_s=4).call("MPI_Wait", 4)
        node.execute("DROP VIEW paths; DROP VIEW function_samples")
    assert box.perfq().stderr == ""
    assert findings(box)["load_imbalance"]["site"] == "step (app.c:8)"


def test_selected_ranks_are_judged_alone(box):
    write_run(box, waits(0, 0, 8))
    assert list(findings(box, "--rank", "1-2")) == ["load_imbalance"]
    assert findings(box, "--rank", "0-1") == {}


def test_wrapped_command_can_be_pasted(box):
    box.store = box.directory / "Kim's results, in a folder with a long name; $HOME"
    write_run(box, waits(0, 8), job="a job", run="first")
    write_run(box, [rank(elapsed_s=1)], job="a job", run="second")
    screen = box.perfq("--store", box.store, env={"COLUMNS": 36}).stdout
    assert max(map(len, screen.splitlines())) <= 36
    command = screen.split("See: ")[1].split("\nNot measured")[0]
    assert box.run("sh", "-c", command).stdout.startswith("Job a job.1: app\n2 ranks")


def test_users_text_stays_text(box):
    name = "</script>{rank}%s\033[2J"
    write_run(box, [rank(more=lambda made: made.call(name, 9)), *waits(8)])
    assert name in findings(box)["load_imbalance"]["text"]
    assert "excess is in </script>{rank}%s?[2J." in box.perfq().stdout


def write_rules(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)
    return {"PERFD_RULES": folder}


def test_site_and_user_change_a_rule_in_turn(box):
    write_run(box, waits(0, 1))
    write_rules(
        box.directory / "rules",
        load_imbalance_ini="\ufeff; ours\r\n[thresholds]\r\nLeast_Share = 0.01 # keen\r\n",
    )
    assert stakes(box) == [("load_imbalance", 0.5)]
    own = box.directory / "own"
    env = write_rules(own, load_imbalance_ini="[wording]\ntitle = {{{rank}} by {seconds}\n")
    assert findings(box, env=env)["load_imbalance"]["title"] == "{0} by 500 ms"
    assert stakes(box, env=write_rules(own, load_imbalance_ini="[rule]\nenabled = no\n")) == []


def test_new_rule(box):
    write_run(box, waits(0, 8, call="MPI_Bsend"))
    env = write_rules(
        box.directory / "own",
        buffered_ini="[rule]\nquery = buffered.sql\n[thresholds]\nleast_s = 1\n"
        "[wording]\ntitle = {calls} buffered send{calls:s}\ntext = {?never}No.\n"
        "text = That is {part_share}.\ncommand = mpi\n",
        buffered_sql="\ufeff-- ours\r\nSELECT excl_max_s - :blamed_load_imbalance + 1 AS seconds,"
        " calls, 0 AS never, 0.25 AS part_share FROM timing WHERE name = 'MPI_Bsend';\r\n",
    )
    assert stakes(box, env=env) == [("buffered", 5), ("load_imbalance", 4)]
    assert findings(box, env=env)["buffered"]["text"] == "2 buffered sends. That is 25%."


NEW = "[rule]\nquery = new.sql\n[wording]\ntitle = {x}\n"
ENDLESS = "WITH n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) AS x FROM n"


@pytest.mark.parametrize(
    "files, fault",
    [
        ({"slow_node_ini": "[thresholds]\nleast_s = 1,5"}, 'slow_node.ini:2: least_s: "1,5" is'),
        ({"slow_node_ini": "[thresholds]\nleast_share = 20"}, "so 20% is 0.2"),
        ({"slow_node_ini": "[thresholds]\nleest_s = 1"}, "no threshold leest_s; it has least_s"),
        ({"slow_node_ini": "[rule]\n\nenable = no"}, ":3: [rule] has no key enable; the nearest"),
        ({"slow_node_ini": "title = x"}, "title belongs under [wording]"),
        ({"slow_node_ini": "[wording]\ntitle = {x"}, '"{x" starts none of'),
        ({"slow_nodes_ini": "[rule]\nenabled = no"}, "there is no rule slow_nodes to change"),
        ({"new_ini": NEW}, "new.sql: No such file"),
        ({"new_ini": NEW, "new_sql": "SELECT x FROM lost"}, "new.sql: no such table: lost"),
        ({"new_ini": NEW, "new_sql": "DELETE FROM merged_ranks"}, "a query can only read"),
        ({"new_ini": NEW, "new_sql": "SELECT :y AS x"}, ":y is no threshold"),
        ({"new_ini": NEW, "new_sql": "SELECT 1 AS y"}, "{x} is no column"),
        ({"new_ini": NEW, "new_sql": "SELECT 'all' AS seconds"}, "seconds is text"),
        ({"new_ini": NEW + "[thresholds]\nmost_query_s = 0.01", "new_sql": ENDLESS},
         "new.sql: it ran for longer than the threshold most_query_s, 0.01 s"),
    ],
)
def test_faulty_rule_is_named_and_the_others_go_on(box, files, fault):
    write_run(box, waits(0, 8))
    result = box.perfq(env=write_rules(box.directory / "own", **files))
    assert fault in result.stderr and "1. Load imbalance" in result.stdout


def test_detail_can_only_read(box):
    write_run(box, waits(0, 8))
    queries = ["VACUUM INTO 'copy'", "PRAGMA hard_heap_limit = 1", "SELECT 1; SELECT 2", "-- none"]
    files = {"rank_sql": "SELECT 0 AS rank"}
    for number, query in enumerate(queries):
        files[f"r{number}_sql"] = query
        files[f"r{number}_ini"] = (
            f"[rule]\norder = 1\nquery = rank.sql\ndetail = r{number}.sql\n[wording]\ntitle = x\n"
        )
    result = box.perfq(env=write_rules(box.directory / "own", **files))
    for number, fault in enumerate(["can only read"] * 2 + ["is one statement", "is empty"]):
        assert re.search(f"r{number}.sql: (a|the) query {fault}", result.stderr)
    assert "1. Load imbalance" in result.stdout and not (box.directory / "copy").exists()


def test_missing_rules_are_no_clean_bill(box):
    write_run(box, waits(0, 0))
    result = box.perfq(env={"PERFD_RULES": "absent"})
    assert "cannot read the rules in absent" in result.stderr
    assert "Findings: none, but not all rules could be applied" in result.stdout
