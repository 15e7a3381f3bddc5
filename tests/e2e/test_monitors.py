"""The site's monitors: paused while a profiled job runs, and certain to come back."""

import signal

import pytest

import processes
from processes import wait_until
from site_service import KIM, LEE, end
from toolchain import MPICH


@pytest.fixture(params=["service", "keeper"])
def either(request, site):
    """With the site service, and with none."""
    if request.param == "service":
        site.start()
    return site


def test_they_are_paused_before_the_program_starts_and_resumed_after_it(either):
    seen = either.box.run("perfd-wrap", "cat", "hooks.done", **KIM.options()).stdout
    assert seen == "dcdb pause\n"
    either.wait_for_actions("pause", "resume")
    assert either.monitors() == ["paused"]
    assert either.report().warnings() == []


def test_hooks_run_as_root_in_the_service_and_as_the_user_without_it(either):
    either.box.run("perfd-wrap", "true", **KIM.options())
    either.wait_for_actions("pause", "resume")
    assert {int(run[3]) for run in either.hook_runs()} == {0 if either.service else KIM.uid}


def test_many_ranks_pause_each_monitor_once(either):
    either.configure(monitors=("dcdb", "likwid"))
    if either.service:
        either.reload()
    command = MPICH.launch(6, "perfd-wrap", either.program(MPICH), "barriers", 5)
    either.box.run(*command, **KIM.options())
    for monitor in ("dcdb", "likwid"):
        either.wait_for_actions("pause", "resume", monitor=monitor)
    assert either.report().calls()["MPI_Barrier"] == 30


def test_they_stay_paused_until_the_last_of_two_jobs_is_killed(either):
    first, second = either.start_job(), either.start_job(user=LEE if either.service else KIM)
    end(first)
    # A job that comes and goes later finds them still paused.
    either.box.run("perfd-wrap", "sleep", 0.8, **KIM.options())
    assert either.actions() == ["pause"]
    end(second)
    either.wait_for_actions("pause", "resume")


def test_pause_only_records_nothing(either):
    command = ["perfd-wrap", "--pause-only", either.program(MPICH), "barriers", 5, "exit", 3]
    result = either.box.run(*command, status=3, **KIM.options())
    assert result.perfd_lines == ["perfd-wrap: the site's monitors are paused; nothing is recorded"]
    either.wait_for_actions("pause", "resume")
    assert list(either.stores.iterdir()) == []


def test_pause_only_says_so_where_there_are_no_monitors(box):
    (line,) = box.run("perfd-wrap", "--pause-only", "true").perfd_lines
    assert "no monitors" in line


@pytest.mark.parametrize(
    "way, reason", [("fails", "exited with status 1"), ("hangs", "timed out after 1 s")]
)
def test_job_runs_on_after_a_bad_pause_and_its_reports_say_so(either, way, reason):
    either.configure(monitors=("dcdb", "likwid"), timeout=1 if way == "hangs" else 30)
    if either.service:
        either.reload()
    either.misbehave("pause", way)
    result = either.box.run("perfd-wrap", "sh", "-c", "exit 7", status=7, **KIM.options())
    (line,), (warning,) = result.perfd_lines, either.report().warnings()
    for text in (line, warning):
        assert "not paused" in text and f"monitor dcdb: {either.hook} {reason}" in text
    assert either.monitors() == ["not paused"]
    # It may have done half its work.
    either.wait_for_actions("pause", "resume")
    either.wait_for_actions("pause", "resume", monitor="likwid")
    if either.service:
        either.wait_for_log(f"the pause failed: {either.hook} {reason}")


def test_failed_resume_is_tried_until_it_works(either):
    failure = either.misbehave("resume", "fails")
    end(either.start_job())
    wait_until(lambda: either.actions().count("resume") >= 2, "a second try")
    if either.service:
        either.wait_for_log("the resume failed")
    failure.unlink()
    wait_until(lambda: not list(either.box.runtime.rglob("dcdb.state")), "the monitor to run")
    assert set(either.actions()[1:]) == {"resume"}


def test_job_that_starts_during_a_resume_waits_for_it_and_for_the_next_pause(either):
    hang = either.misbehave("resume", "hangs")
    end(either.start_job())
    either.wait_for_actions("pause", "resume")
    job = either.box.start("perfd-wrap", "cat", "hooks.done", **KIM.options())
    if either.service:
        wait_until(lambda: any("holds the pause" in line for line in either.status()), "the job")
    hang.unlink()
    assert job.finish().stdout == "dcdb pause\ndcdb resume\ndcdb pause\n"


def test_hooks_get_their_words_with_no_shell(site):
    script = site.directory / "my hooks/note words"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nprintf "[%s]" "$@" >>{site.directory}/words\n')
    script.chmod(0o755)
    site.configure(monitors=())
    with site.config.open("a") as config:
        config.write(f"""[monitor "odd"]\npause = "{script}" 'a ; b' $HOME > x|y `id`  # why\n""")
        config.write(f"resume = {script}\n")
    site.start()
    site.box.run("perfd-wrap", "true")
    site.wait_for_log("monitor odd is resumed")
    assert (site.directory / "words").read_text() == "[a ; b][$HOME][>][x|y][`id`][]"


def test_missing_hook_is_named(site):
    site.hook.unlink()
    site.start()
    (line,) = site.box.run("perfd-wrap", "true").perfd_lines
    assert f"cannot run {site.hook}: No such file or directory" in line


@pytest.mark.parametrize(
    "settings, flags, env, recorded",
    [
        ({"pause_for": "counters"}, [], {}, "left running"),
        ({"pause_for": "counters"}, [], {"PERFD_COUNTERS": "PAPI_TOT_CYC"}, "paused"),
        ({"pause_for": "none"}, [], {"PERFD_COUNTERS": "PAPI_TOT_CYC"}, "not paused"),
        ({"may_pause": f"{LEE.name}, @games"}, [], {}, "not paused"),
        ({"may_pause": f"{LEE.name}, {KIM.name}"}, [], {}, "paused"),
        ({"may_pause": "@4242"}, [4242], {}, "paused"),
    ],
)
def test_the_admin_decides_who_pauses(site, settings, flags, env, recorded):
    site.configure(**settings)
    site.start()
    end(site.start_job(groups=flags, env=env))
    assert site.monitors() == [recorded]
    assert site.actions()[:1] == ["pause"] * (recorded == "paused")
    assert len(site.report().warnings()) == (recorded == "not paused")


def test_pause_ends_at_the_limit_though_the_job_goes_on(site):
    site.configure(max_pause="1s")
    site.start()
    job = site.start_job()
    site.wait_for_actions("pause", "resume")
    assert any("past max_pause" in line for line in site.status())
    end(job)
    (warning,) = site.report().warnings()
    assert "not paused" in warning and "max_pause" in warning


def test_monitor_that_a_reload_drops_is_resumed_and_one_that_it_adds_is_paused(site):
    site.start()
    job = site.start_job()
    site.configure(monitors=["likwid"])
    site.reload()
    site.wait_for_actions("pause", "resume")
    site.wait_for_actions("pause", monitor="likwid")
    end(job)
    site.wait_for_actions("pause", "resume", monitor="likwid")


@pytest.mark.parametrize("signum", [signal.SIGKILL, signal.SIGTERM], ids=lambda s: s.name)
def test_they_stay_paused_across_a_restart(site, signum):
    site.start()
    job = site.start_job()
    site.stop(signum)
    site.start()
    wait_until(lambda: "monitor dcdb: paused" in site.status(), "the new service to know")
    assert site.actions() == ["pause"]
    end(job)
    site.wait_for_actions("pause", "resume")


@pytest.mark.parametrize("signum", [signal.SIGKILL, signal.SIGTERM], ids=lambda s: s.name)
def test_they_come_back_though_the_service_does_not(site, signum):
    site.start()
    job = site.start_job()
    site.stop(signum)
    (standby,) = wait_until(lambda: processes.children_named("perfd-standby"), "the standby")
    # Hooks that a job ran itself could come out of order with the standby's.
    (line,) = site.box.run("perfd-wrap", "true", **LEE.options()).perfd_lines
    assert "not paused" in line and "it is not running" in line
    assert site.actions() == ["pause"]
    end(job)
    site.wait_for_actions("pause", "resume")
    wait_until(lambda: not processes.is_alive(standby), "the standby to leave")


def test_next_service_resumes_what_was_paused_when_everything_was_killed(site):
    site.start()
    job = site.start_job()
    site.stop(signal.SIGKILL)
    (standby,) = wait_until(lambda: processes.children_named("perfd-standby"), "the standby")
    processes.kill(standby)
    end(job)
    site.configure(monitors=())
    site.start()
    site.wait_for_actions("pause", "resume")


def test_next_service_waits_for_a_hook_that_the_last_one_began(site):
    site.start()
    hang = site.misbehave("pause", "hangs")
    job = site.box.start("perfd-wrap", "true", **KIM.options())
    site.wait_for_actions("pause")
    site.stop(signal.SIGKILL)
    job.finish()
    site.start()
    assert site.status()[1] in ("monitor dcdb: pausing", "monitor dcdb: resuming")
    assert site.actions() == ["pause"]
    hang.unlink()
    site.wait_for_log("monitor dcdb is resumed")
    assert (site.directory / "hooks.done").read_text() == "dcdb pause\ndcdb resume\n"


def test_nothing_is_paused_if_that_cannot_be_recorded(site):
    site.start()
    (site.box.runtime / "state/service/dcdb.state").mkdir()
    (line,) = site.box.run("perfd-wrap", "true").perfd_lines
    assert "its state cannot be recorded" in line
    assert site.actions() == []
