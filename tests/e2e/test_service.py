"""The site service's collectors, and how it keeps its users apart."""

import os
import signal
import socket
import stat
import struct
import sys
from pathlib import Path

import pytest

import processes
from harness import needs_user_namespaces
from load import bench_program
from processes import wait_until
from site_service import KIM, LEE, end

HOLD_CONNECTIONS = """
import socket, sys, time
held = [socket.socket(socket.AF_UNIX) for _ in range(int(sys.argv[2]))]
for client in held:
    client.connect(sys.argv[1])
print("last", held[-1].recv(200), flush=True)
time.sleep(600)
"""


def collectors(site):
    lines = (line.split() for line in site.status() if line.startswith("collector"))
    return [int(words[1].rstrip(":")) for words in lines]


def test_collector_runs_as_the_user_with_the_groups_and_the_cap(site):
    site.configure(collector_memory="300M")
    service = site.start()
    site.start_job(groups=[4242])
    collector = site.box.collector()
    status = processes.status_of(collector)
    assert status["Uid"] == [str(KIM.uid)] * 4
    assert (status["Groups"], status["CapPrm"]) == (["4242"], ["0" * 16])
    assert status["PPid"] == [str(service.process.pid)]
    limits = Path(f"/proc/{collector}/limits").read_text().split("Max data size")[1].split()
    assert limits[:2] == [str(300 << 20)] * 2


def test_each_user_gets_a_private_store_by_the_sites_pattern(site):
    site.start()
    for user, barriers in ((KIM, 3), (LEE, 5)):
        site.start_steps("barriers", barriers, user=user).finish()
    for user, other, barriers in ((KIM, LEE, 6), (LEE, KIM, 10)):
        store = site.stores / user.name
        assert site.report(user).calls()["MPI_Barrier"] == barriers
        assert {path.stat().st_uid for path in [store, *store.rglob("*")]} == {user.uid}
        denied = site.box.perfq("--store", store, status=1, **other.options())
        assert "Permission denied" in denied.stderr


def test_user_cannot_enter_or_replace_anothers_runtime_directory(site):
    site.start()
    site.start_job()
    own = site.box.sockets()[0].parent
    assert (own.stat().st_uid, stat.S_IMODE(own.stat().st_mode)) == (KIM.uid, 0o700)
    state = site.box.runtime / "state"
    for command in (["ls", own], ["mkdir", own.with_name("perfd-9")], ["ls", state / "service"]):
        result = site.box.run(*command, status=None, **LEE.options())
        assert "Permission denied" in result.stderr


def test_store_that_only_root_can_write_stays_untouched(site):
    site.start()
    locked = site.directory / "locked"
    locked.mkdir()
    (site.directory / "link").symlink_to(locked)
    result = site.box.run("perfd-wrap", "--store", "link/store", "true", **KIM.options())
    assert "Permission denied" in result.perfd_lines[0]
    assert list(locked.iterdir()) == []
    (refuge,) = site.box.runtime.rglob("unpublished")
    assert site.report().states("--store", refuge) == ["exited"]


def test_store_whose_name_another_user_took_is_not_used(site):
    site.box.run("mkdir", "-m", "777", site.stores / KIM.name, **LEE.options())
    (line,) = site.box.run("perfd-wrap", "true", **KIM.options()).perfd_lines
    assert f"belongs to user {LEE.uid}" in line
    assert list((site.stores / KIM.name).iterdir()) == []


def test_status_shows_root_everything_and_a_user_their_own(site):
    service = site.start()
    site.start_job()
    site.start_job(user=LEE)
    first, second = wait_until(lambda: len(collectors(site)) == 2 and collectors(site), "two")
    version = site.box.run("perfd", "--version").stdout.strip()
    head = [f"service {service.process.pid}: {version}", "monitor dcdb: paused"]
    job = "job (outside the batch system): uid {}, 1 profiled process, holds the pause".format
    kims, lees = f"collector {first}: uid {KIM.uid}", f"collector {second}: uid {LEE.uid}"
    assert site.status() == [*head, job(KIM.uid), job(LEE.uid), kims, lees]
    assert site.status(**LEE.options()) == [*head, job(LEE.uid), lees]


def test_callers_word_for_its_job_is_not_taken(site):
    site.start()
    site.start_job(env={"SLURM_JOB_ID": 77})
    assert not any("77:" in line for line in site.status() if line.startswith("job"))


def test_only_root_can_end_a_job(site):
    site.start()
    env = {"SLURM_JOB_ID": 77, "SLURM_JOB_UID": KIM.uid}
    site.box.run("perfd", "--job-start", env=env)
    result = site.box.run("perfd", "--job-end", env=env, status=1, **LEE.options())
    assert "only the batch system" in result.stderr
    assert f"job 77: uid {KIM.uid}, 0 profiled processes" in site.status()


def test_user_with_too_many_connections_is_refused_and_others_are_served(site):
    site.configure(max_connections=8)
    site.start()
    crowd = site.box.start(sys.executable, "-c", HOLD_CONNECTIONS, site.socket, 9, **LEE.options())
    assert "max_connections" in crowd.wait_for("last")[0]
    end(site.start_job())
    assert site.monitors() == ["paused"]


def test_user_with_too_many_processes_is_refused_and_still_profiled(site):
    site.configure(max_connections=2)
    site.start()
    site.start_job()
    site.start_job()
    result = site.box.run("perfd-wrap", "--job", "third", "true", **KIM.options())
    assert "max_connections" in result.perfd_lines[0]
    assert site.report().states("--job", "third") == ["exited"]


def test_past_the_limit_of_collectors_a_job_has_one_of_its_own(site):
    site.configure(max_collectors=1)
    site.start()
    site.start_job(env={"PBS_JOBID": 1})
    only = site.box.collector()
    site.stop(signal.SIGKILL)
    site.start()
    site.start_steps("barriers", 4, env={"PBS_JOBID": 2}).finish()
    site.wait_for_log("has reached max_collectors")
    assert collectors(site) == [only]
    assert site.report().calls("--job", 2)["MPI_Barrier"] == 8


@pytest.mark.parametrize(
    "data, reason",
    [
        (b"\3\0\0\0\xff\xff\xff", b"not a perfd request"),
        (struct.pack("<I", 100000), b"longer than the limit"),
        (b"\4\0\0\0\x08\x01\x1a\x00", b"not one for the site service"),
    ],
    ids=["garbage", "long", "batch"],
)
def test_bad_request_is_refused_and_the_service_goes_on(site, data, reason):
    site.start()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(site.socket))
        client.sendall(data)
        assert reason in client.recv(1000)
    assert "monitor dcdb: running" in site.status()


def test_killed_ranks_have_exact_totals(site):
    site.start()
    job = site.start_steps("barriers", 1000, "hang", 5)
    for pid in map(int, job.wait_for("hanging", 2)):
        os.kill(pid, signal.SIGSTOP)
    end(job)
    for pid in filter(processes.is_alive, map(int, job.wait_for("hanging", 2))):
        processes.kill(pid)
    assert site.report().calls()["MPI_Barrier"] == 2000
    assert site.report().states() == ["killed", "killed"]


def test_killed_collector_is_replaced_through_the_service(site):
    service = site.start()
    job = site.start_steps("barriers", 10, "pause", "go", "barriers", 5)
    job.wait_for("go", 2)
    processes.kill(site.box.collector())
    assert processes.status_of(site.box.collector())["PPid"] == [str(service.process.pid)]
    assert site.actions() == ["pause"]
    site.box.release("go")
    job.finish()
    assert site.report().calls()["MPI_Barrier"] == 30
    site.wait_for_actions("pause", "resume")


def test_upgrade_loses_nothing_of_a_running_job(site):
    site.start()
    job = site.start_steps("barriers", 10, "pause", "go", "barriers", 5)
    job.wait_for("go", 2)
    collector = site.box.collector()
    for program in (site.prefix / "bin/perfd", site.prefix / "libexec/perfd/perfd-service"):
        site.box.run("cp", "--remove-destination", program, "new")
        site.box.run("mv", "new", program)
    site.stop()
    site.start()
    assert collectors(site) == [collector]
    site.box.release("go")
    job.finish()
    assert site.report().calls()["MPI_Barrier"] == 30
    assert (site.report().warnings(), site.monitors()) == ([], ["paused"])


def test_job_is_profiled_while_the_service_is_stopped(site):
    site.start().process.send_signal(signal.SIGSTOP)
    (line,) = site.start_steps("barriers", 4, "exit", 3).finish(3).perfd_lines
    assert "it does not answer" in line
    assert site.report().calls()["MPI_Barrier"] == 8
    assert site.monitors() == ["not paused"]


def test_bad_reload_names_file_and_line_and_the_old_configuration_stays(site):
    site.start()
    site.config.write_text(site.config.read_text().replace("resume =", "resmue ="))
    site.reload(f"{site.config}:8: unknown key resmue; did you mean resume?")
    assert "resmue" in end(site.start_job()).perfd_lines[0]
    site.wait_for_actions("pause", "resume")
    assert site.monitors() == ["paused"]


def test_second_service_is_refused_and_the_first_goes_on(site):
    first = site.start()
    result = site.box.run("perfd", "--service", status=1)
    assert f"runs already, as {first.process.pid}" in result.stderr
    assert "monitor dcdb: running" in site.status()


def test_clean_stop_leaves_no_socket_and_status_says_so(site):
    site.start()
    site.stop()
    assert site.service.process.returncode == 0 and not site.socket.exists()
    assert "it is not running" in site.box.run("perfd", "--status", status=1).stderr


def test_socket_path_may_be_long_and_have_blanks(site):
    site.configure(socket=site.directory / ("a b" * 50) / "perfd.sock")
    site.start()
    end(site.start_job())
    assert {run[3] for run in site.hook_runs()} == {"0"}


def test_idle_service_never_wakes(site):
    pid = site.start().process.pid
    end(site.start_job())
    wait_until(lambda: site.status()[1:] == ["monitor dcdb: running"], "the service to be idle")

    def is_asleep_for_good():
        """With no timer, its wait has no time limit."""
        words = Path(f"/proc/{pid}/syscall").read_text().split()
        return len(words) > 4 and words[4].endswith("ffffffff")

    wait_until(is_asleep_for_good, "a wait with no limit")


def test_retention_removes_each_users_old_runs_as_that_user(site):
    for user in (KIM, LEE):
        site.box.run("perfd-wrap", "--job", "old", "true", **user.options())
    assert "no retention" in site.box.run("perfd", "--gc").stderr
    site.configure(retention="90d")
    site.box.run("perfd", "--gc")
    site.configure(retention="0.001s")
    site.box.run("perfd", "--gc", "--dry-run")
    assert len(list(site.stores.glob("*/old"))) == 2
    # Root could remove this, but its owner cannot.
    (kept,) = (site.stores / LEE.name).glob("old/*")
    kept.chmod(0o500)
    assert "Permission denied" in site.box.run("perfd", "--gc", status=1).stderr
    assert list(site.stores.glob("*/old")) == [kept.parent]


@needs_user_namespaces
def test_store_that_only_the_job_can_see_is_not_made_outside_it(site):
    site.start()
    (site.directory / "own").mkdir()
    site.box.env["PERFD_STORE"] = "own/store"
    script = "mount -t tmpfs - own; perfd-wrap -q true; perfq ranks --format csv --columns state"
    result = site.box.run("unshare", "--mount", "sh", "-ec", script)
    assert "cannot be seen from outside the job" in result.perfd_lines[0]
    assert result.stdout.split() == ["state", "exited"]
    assert list((site.directory / "own").iterdir()) == []


def test_short_jobs_leave_nothing_behind_in_the_service(site, prefix):
    pid = site.start().process.pid
    site.status()  # it says "serving" before it has settled
    descriptors = len(processes.descriptors(pid))
    children = Path(f"/proc/{pid}/task/{pid}/children")
    state = site.box.runtime / "state"

    def files_after_jobs(first):
        site.box.run(bench_program(prefix, "short-jobs"), site.socket, first, 60, 30)
        wait_until(lambda: not children.read_text(), "the end of the service's children")
        wait_until(lambda: len(processes.descriptors(pid)) <= descriptors, "no more descriptors")
        assert [line for line in site.status() if line.startswith(("job", "collector"))] == []
        return set(state.rglob("[!.]*"))

    assert files_after_jobs(1) == files_after_jobs(61)
    assert site.actions() == ["pause", "resume"] * 4
    assert len(list(site.stores.glob("root/*/*/*.db"))) == 4
