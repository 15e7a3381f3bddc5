"""The site service's file for node_exporter."""

import os
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

import processes
import wire
from counting import CLOCK, FAULTS, HAS_PMU, needs_perf_events, played_pmu
from harness import needs_user_namespaces
from processes import wait_until
from site_service import KIM, LEE, User, end
from toolchain import MPICH

ROOT = User("root")


class Page:
    """One state of the file, read by a strict parser of OpenMetrics."""

    def __init__(self, text):
        self.text = text
        families = text_string_to_metric_families(text) if text else ()
        self.samples = [sample for family in families for sample in family.samples]

    def select(self, name, **labels):
        named = (sample for sample in self.samples if sample.name == f"perfd_{name}")
        return [sample for sample in named if labels.items() <= sample.labels.items()]

    def __call__(self, name, **labels):
        """The value of the one such series, or None."""
        (value,) = [sample.value for sample in self.select(name, **labels)] or [None]
        return value

    def by(self, label, name):
        return {sample.labels[label]: sample.value for sample in self.select(name)}

    def figures(self):
        """Of the only run, without its counters."""
        own = (s for s in self.samples if "job_id" in s.labels and "event" not in s.labels)
        return {sample.name.removeprefix("perfd_job_"): sample.value for sample in own}

    def check(self):
        lint = subprocess.run(
            ["promtool", "check", "metrics"], input=self.text.encode(), capture_output=True
        )
        assert (lint.returncode, lint.stdout + lint.stderr) == (0, b"")


class Textfile:
    def __init__(self, site):
        self.site = site
        self.path = site.directory / "textfiles/perfd.prom"
        self.path.parent.mkdir()
        self.configure()

    def configure(self, **settings):
        self.site.configure(**{"metrics_file": self.path, "metrics_interval": 0.1, **settings})

    def read(self):
        try:
            return Page(self.path.read_text())
        except FileNotFoundError:
            return Page("")

    def wait(self, condition):
        """The first page from now on that meets the condition."""
        since = time.time()

        def met():
            page = self.read()
            return (page("metrics_write_time_seconds") or 0) > since and condition(page) and page

        return wait_until(met, "the metrics")

    def wait_for(self, name, value, **labels):
        return self.wait(lambda page: page(name, **labels) == value)

    def writer(self):
        pid = self.site.service.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        (writer,) = (int(one) for one in children if processes.name_of(one) == "perfd-metrics")
        return writer


@pytest.fixture
def textfile(site):
    return Textfile(site)


def test_running_job_has_exact_figures_and_leaves_when_it_ends(site, textfile, mpi):
    site.start()
    before = time.time()
    steps = ["ring", 7, "pause", "one", "ring", 3, "pause", "two"]
    job = site.start_steps(*steps, mpi=mpi, flags=["--job", "melt"], ranks=3)
    pids = job.wait_for("one", 3)
    page = textfile.wait_for("job_sent_messages_total", 21)
    page.check()
    (stored,) = site.report().rows("sql", "SELECT run_key FROM nodes")
    assert page.select("job_ranks")[0].labels == {
        "job_id": "melt", "run": stored["run_key"], "program": mpi.build("steps.c").name,
        "uid": str(KIM.uid), "slurm_job": "",
    }
    figures = page.figures()
    exact = {"ranks": 3, "running_ranks": 3, "world_ranks": 3, "sent_bytes_total": 2100}
    assert exact.items() <= figures.items() and "heap_bytes" not in figures
    assert before < figures["start_time_seconds"] < time.time() - figures["elapsed_seconds"]
    assert 0 < figures["mpi_seconds_total"] < figures["rank_seconds_total"]
    assert figures["cpu_seconds_total"] > 0
    assert (page("profiled_processes"), page("collectors"), page("runs")) == (3, 1, 1)
    assert page("monitor_paused", monitor="dcdb") == 1

    def has_the_kernels_memory(page):
        sizes = (int(processes.status_of(pid)["VmRSS"][0]) << 10 for pid in pids)
        return page("job_resident_memory_bytes") == sum(sizes)

    textfile.wait(has_the_kernels_memory)
    site.box.release("one")
    assert textfile.wait_for("job_sent_messages_total", 30)("job_sent_bytes_total") == 3000
    site.box.release("two")
    job.finish()
    page = textfile.wait(lambda page: page("collectors") == page("monitor_paused") == 0)
    page.check()
    assert "perfd_job_" not in page.text
    assert (page("runs"), page("collectors_started_total")) == (0, 1)


def play_rank(site, rank, elapsed_s, send_s, open_s=0, client=None, ranks=4, key=1):
    """Has the collector of root's job hear of a rank with these times, and 4 sends of 1,000 B."""
    if not client:
        client = wire.Client(site.box.sockets()[0])
        client.send(wire.HELLO, {
            1: wire.Fixed(100 * key + rank), 2: wire.Fixed(12), 3: str(site.box.store), 4: "wired",
            5: f"{key:016x}", 7: "n7", 8: f"app{rank}", 10: rank, 11: ranks, 12: "Some MPI",
            13: wire.stamp(100),
        })
    now = 100 + elapsed_s
    client.send(wire.BATCH, {
        1: wire.stamp(now),
        2: {1: 1, 2: ["app", "MPI_Send", "MPI_Recv"], 3: ["program", "mpi", "mpi"]},
        4: {
            1: [1, 2, 3], 2: [0, 1, 1], 3: [0] * 3, 4: [1, 2, 3], 5: [0] * 3, 6: [0] * 3,
            7: [0, 4, 0], 8: [0, send_s * 1000, 0], 9: [0] * 3, 10: [0] * 3, 11: [0, 4000, 0],
            12: [100000, 0, (now - open_s) * 1000 if open_s else 0], 13: [0] * 3, 14: [0] * 3,
        },
        6: {1: [1], 2: [0], 3: [0], 4: [4], 5: [4000], 6: [1000], 7: [1000]},
    })
    return client


@pytest.fixture
def collector(site, textfile):
    """Root's, which also has a job of its own."""
    site.start()
    site.start_job(user=ROOT)
    return site.box.collector()


def test_times_are_exact_and_a_rank_heard_earlier_is_no_imbalance(site, textfile, collector):
    held = [play_rank(site, 3, 10, 2, open_s=3), play_rank(site, 2, 5, 1)]
    page = textfile.wait_for("job_rank_seconds_total", 15, job_id="wired")
    expected = {
        "ranks": 2, "world_ranks": 4, "start_time_seconds": 10**9 + 100, "elapsed_seconds": 10,
        "mpi_seconds_total": 6, "mpi_ratio": 0.4, "load_balance_ratio": (5 + 8) / 2 / 8,
        "open_mpi_call_seconds": 3, "sent_messages_total": 8, "sent_bytes_total": 8000,
    }
    assert {name: page(f"job_{name}", program="app2") for name in expected} == expected

    held[0].send(wire.GOODBYE, {})
    page = textfile.wait_for("job_running_ranks", 1, job_id="wired")
    after = {"ranks": 2, "sent_messages_total": 8, "open_mpi_call_seconds": 0}
    assert {name: page(f"job_{name}", job_id="wired") for name in after} == after


def test_total_does_not_fall_with_its_estimate(site, textfile, collector):
    client = play_rank(site, 0, 10, 4)
    page = textfile.wait_for("job_mpi_seconds_total", 4)
    assert page("job_load_balance_ratio") is None
    play_rank(site, 0, 11, 3, client=client)
    page = textfile.wait_for("job_elapsed_seconds", 11, job_id="wired")
    assert page("job_mpi_seconds_total") == 4


def test_runs_past_the_limit_are_counted_and_not_shown(site, textfile, collector):
    held = [play_rank(site, 0, 1, 0, ranks=1, key=key) for key in range(1, 35)]
    page = textfile.wait_for("omitted_runs", len(held) + 1 - 32)
    assert page("runs") == len(page.select("job_ranks")) == 32


def test_what_was_not_measured_is_absent(site, textfile):
    site.start()
    site.start_job(env={"PERFD_SUMMARY_COUNTERS": "off"})
    latest = {"elapsed_seconds", "read_bytes_total"}
    page = textfile.wait(lambda page: latest <= set(page.figures()))
    assert set(page.figures()) == {
        "ranks", "running_ranks", "world_ranks", "start_time_seconds", "elapsed_seconds",
        "rank_seconds_total", "cpu_seconds_total", "resident_memory_bytes",
        "rank_peak_memory_bytes", "read_bytes_total", "written_bytes_total",
    }
    assert "event" not in page.text


@needs_perf_events
@pytest.mark.parametrize("chosen", [False, True], ids=["summary", "chosen"])
def test_counters_and_heap_are_those_of_the_report(site, textfile, chosen):
    site.start()
    flags = ["-g", "heap", *(["-c", f"{FAULTS},PAPI_VEC_SP"] if chosen else [])]
    env = played_pmu() if chosen else None
    site.start_steps("pause", "go", flags=flags, user=ROOT, env=env).wait_for("go", 2)
    query = f"SELECT sum(value) AS faults FROM rank_counts WHERE event = '{FAULTS}'"

    def agrees(page):
        faults = page("job_events_total", event=FAULTS)
        return faults and site.report(ROOT).rows("sql", query) == [{"faults": faults}]

    page = textfile.wait(lambda page: page("job_mpi_ratio") and agrees(page))
    page.check()
    assert page("job_heap_bytes") > 0
    if chosen or not HAS_PMU:
        exact = {FAULTS: 0} if chosen else {FAULTS: 0, CLOCK: 0}
        assert page.by("event", "job_events_estimated") == exact


def test_users_text_stays_text(site, textfile):
    site.start()
    name = b'a"} 1\n\\n-and-then-\xff' + "é".encode() * 100
    program = site.directory / os.fsdecode(name)
    site.box.run("cp", "/bin/sleep", program)
    site.box.start("perfd-wrap", "--job", 'x",uid="0', program, 600, **LEE.options())
    page = textfile.wait_for("runs", 1)
    page.check()
    labels = page.select("job_ranks")[0].labels
    assert labels["program"] == 'a"} 1?\\n-and-then-\ufffd' + "é" * 22
    assert (labels["job_id"], labels["uid"]) == ('x",uid="0', str(LEE.uid))


def test_figures_are_taken_from_collectors_alone(site, textfile):
    site.start()
    client = wire.Client(site.socket)
    client.send(wire.FIGURES, {1: {1: "77", 4: [1]}})
    kind, problem = client.reply()
    assert kind == wire.REFUSED and "only a collector" in problem
    assert textfile.wait_for("refusals_total", 1, reason="other")("runs") == 0


def test_slurms_job_is_the_kernels_word_and_each_node_has_its_file(cluster, textfile):
    cluster.configure(metrics_file=textfile.path.with_name("%n.prom"), metrics_interval=0.1)
    cluster.start(plugin="", services=True)
    command = [*cluster.launch(MPICH, 3, "--perfd=--job mine")]
    command += cluster.steps(MPICH, "ring", 5, "pause", "go")
    job = cluster.box.start(*command, **KIM.options())
    job.wait_for("go", 3)
    slurms = cluster.run("squeue", "--noheader", "--format=%A").stdout.strip()
    cluster.site.stop()  # the second node's, whose successor must know the job as well
    cluster.site.start(env={"PERFD_NODE": "n2"})
    for node, ranks in (("n1", 2), ("n2", 1)):
        textfile.path = textfile.path.with_name(f"{node}.prom")
        page = textfile.wait_for("job_sent_messages_total", 5 * ranks)
        assert page("job_ranks", job_id="mine", slurm_job=slurms) == ranks
        assert page("job_world_ranks") == 3
    cluster.box.release("go")
    job.finish()


def test_refusals_and_reloads_are_counted(site, textfile):
    textfile.configure(max_collectors=1, max_connections=4)
    site.start()
    for number in (1, 2):
        site.start_job(env={"PBS_JOBID": number})
    textfile.wait_for("refusals_total", 1, reason="max_collectors")
    textfile.configure(max_connections=2)
    site.reload()
    site.start_job(env={"PBS_JOBID": 1})
    textfile.configure(metrics_interval="soon")
    site.reload(f'{site.config}:6: metrics_interval is "soon"')
    page = textfile.wait_for("last_reload_failed", 1)
    assert page.by("result", "reloads_total") == {"ok": 1, "failed": 1}
    refusals = page.by("reason", "refusals_total")
    assert refusals.pop("max_connections") >= 1
    assert refusals == {"max_collectors": 1, "max_rate": 0, "other": 0}


def test_hook_failures_are_counted(site, textfile):
    site.start()
    site.misbehave("pause", "fails")
    switch = site.misbehave("resume", "fails")
    job = site.start_job()
    page = textfile.wait_for("monitor_failing", 1)
    assert page("monitor_paused") == 0
    assert page.by("hook", "hook_failures_total") == {"pause": 1, "resume": 0}
    end(job)
    assert textfile.wait_for("monitor_paused", 1)("monitor_failing") == 1
    switch.unlink()
    page = textfile.wait_for("monitor_failing", 0)
    resumes = site.actions().count("resume")
    assert page.by("hook", "hook_failures_total") == {"pause": 1, "resume": resumes - 1}


@pytest.mark.parametrize("signum", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "crash"])
def test_file_goes_with_the_service_and_the_next_one_has_the_running_job(site, textfile, signum):
    site.start()
    site.start_steps("ring", 4, "pause", "one", "ring", 1, "pause", "two").wait_for("one", 2)
    labels = textfile.wait_for("job_sent_messages_total", 8).select("job_ranks")[0].labels
    site.stop(signum)
    wait_until(lambda: not list(textfile.path.parent.iterdir()), "the file to go")
    site.box.release("one")
    site.start()
    page = textfile.wait_for("job_sent_messages_total", 10, **labels)
    assert (page("collectors"), page("collectors_started_total")) == (1, 0)


def test_reload_starts_moves_and_ends_it_while_a_job_runs(site, textfile):
    site.configure()
    site.start()
    site.start_job()
    for name in ("first.prom", "second one.prom"):
        textfile.path = textfile.path.with_name(name)
        textfile.configure()
        site.reload()
        textfile.wait_for("job_ranks", 1)
        wait_until(lambda: list(textfile.path.parent.iterdir()) == [textfile.path], "one file")
    textfile.configure(metrics_file="none")
    site.reload()
    wait_until(lambda: not list(textfile.path.parent.iterdir()), "the file to go")


def test_file_is_replaced_whole_for_all_to_read_and_no_link_is_followed(site, textfile):
    precious = site.directory / "precious"
    precious.write_text("kept")
    for name in ("perfd.prom", ".perfd.prom.part"):
        textfile.path.with_name(name).symlink_to(precious)
    site.start()
    wait_until(lambda: not textfile.path.is_symlink(), "the first write")
    with textfile.path.open() as held:
        text = held.read()
        textfile.wait_for("runs", 0)
        held.seek(0)
        assert held.read() == text and os.fstat(held.fileno()).st_nlink == 0
    assert stat.S_IMODE(textfile.path.stat().st_mode) == 0o644
    assert precious.read_text() == "kept"


def test_missing_directory_is_logged_once_and_harms_no_job(site, textfile):
    textfile.path.parent.rmdir()
    site.start()
    site.wait_for_log(f"cannot write the metrics file {textfile.path}: No such file or directory")
    assert len(site.start_steps("barriers", 3).finish().perfd_lines) == 1
    site.wait_for_actions("pause", "resume")
    textfile.path.parent.mkdir()
    site.wait_for_log("is written again")
    assert textfile.wait_for("runs", 0)("metrics_write_failures_total") >= 1
    assert site.service.stderr().count("metrics file") == 2


@needs_user_namespaces
def test_full_disk_leaves_no_old_figures_and_is_logged_once(site, textfile):
    script = "mount -t tmpfs -o size=4k - textfiles; exec perfd --service"
    site.service = site.box.start("unshare", "--mount", "sh", "-ec", script)
    site.wait_for_log("serving")
    textfile.path = Path(f"/proc/{site.service.process.pid}/root{textfile.path}")
    for _ in range(2):  # there is room for one file, though not for its copy
        textfile.wait_for("metrics_write_failures_total", 0)
    sound = site.config.read_text()
    crowd = "".join(f'[monitor "{number:032}"]\nunit = none\n' for number in range(255))
    site.config.write_text(sound + crowd)
    site.reload()
    site.wait_for_log("No space left on device")
    assert not textfile.path.exists()
    site.config.write_text(sound)
    site.reload()
    textfile.wait_for("runs", 0)
    assert site.service.stderr().count("cannot write the metrics file") == 1


def test_write_that_hangs_holds_up_nothing_and_a_dead_writer_is_replaced(site, textfile):
    site.start()
    textfile.wait_for("runs", 0)
    writer = textfile.writer()
    os.kill(writer, signal.SIGSTOP)
    assert len(site.start_steps("barriers", 3).finish().perfd_lines) == 1
    site.wait_for_actions("pause", "resume")
    site.wait_for_log("a write takes more than 5 s")
    processes.kill(writer)
    textfile.wait_for("collectors_started_total", 1)
    assert site.service.stderr().count("cannot write the metrics file") == 1


def test_collector_that_does_not_answer_has_no_figures_and_others_do(site, textfile, collector):
    site.start_job(user=LEE)
    textfile.wait_for("runs", 2)
    os.kill(collector, signal.SIGSTOP)
    assert textfile.wait_for("silent_collectors", 1).by("uid", "job_ranks") == {str(LEE.uid): 1}
    os.kill(collector, signal.SIGCONT)
    assert textfile.wait_for("runs", 2)("silent_collectors") == 0
