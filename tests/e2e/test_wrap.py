"""perfd-wrap's options, messages and exit statuses."""

import signal

import pytest

from toolchain import MPICH, build


def test_program_gets_its_arguments_input_and_pid(box):
    (box.directory / "input").write_text("typed\n")
    script = 'cat; printf "%s|" $$ "$@"; exit 42'
    with open(box.directory / "input") as stdin:
        job = box.start("perfd-wrap", "sh", "-c", script, "sh", "--job", "a b", "", stdin=stdin)
    assert job.finish(status=42).stdout == f"typed\n{job.process.pid}|--job|a b||"


def test_double_dash_ends_the_options(box):
    (box.directory / "-q").symlink_to("/bin/echo")
    path = f"{box.env['PATH']}:{box.directory}"
    assert box.run("perfd-wrap", "--", "-q", "hello", env={"PATH": path}).stdout == "hello\n"


def test_death_by_a_signal_reaches_the_caller(box):
    result = box.run("perfd-wrap", "sh", "-c", "kill -USR1 $$", status=None)
    assert result.status == -signal.SIGUSR1


@pytest.mark.parametrize(
    "program, status",
    [("no-such-program", 127), ("./missing", 127), ("./not-executable", 126), ("./home", 126)],
)
def test_program_that_cannot_run_exits_as_in_a_shell(box, program, status):
    (box.directory / "not-executable").write_text("#!/bin/sh\n")
    (line,) = box.run("perfd-wrap", program, status=status).perfd_lines
    assert program in line
    assert list(box.store.rglob("*.db")) == []


@pytest.mark.parametrize(
    "options, env, culprit",
    [
        (["--no-such-option"], {}, "--no-such-option"),
        (["-Z"], {}, "Z"),
        (["--interval", "soon"], {}, "soon"),
        (["--interval", "-1"], {}, "-1"),
        (["--interval", "0"], {}, "interval"),
        (["--job", ""], {}, "job"),
        ([], {"PERFD_INTERVAL": "soon"}, "soon"),
    ],
)
def test_wrong_option_exits_125_before_the_program_starts(box, options, env, culprit):
    result = box.run("perfd-wrap", *options, "touch", "started", status=125, env=env)
    assert culprit in result.stderr
    assert not (box.directory / "started").exists()


@pytest.mark.parametrize("arguments", [[], ["-q"], ["--store"]], ids=str)
def test_missing_word_exits_125(box, arguments):
    assert "perfd-wrap" in box.run("perfd-wrap", *arguments, status=125).stderr


def test_help_names_each_option(box):
    text = box.run("perfd-wrap", "--help").stdout
    assert all(option in text for option in ("--store", "--job", "--interval", "--quiet"))


def test_one_notice_names_the_job_and_the_command_to_see_it(box, mpi):
    result = box.profile(mpi, 3, "steps.c")
    (job,) = box.report.rows("jobs")
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"perfd-wrap: job {job['job']}")
    assert "perfq" in line
    assert (job["program"], job["ranks"], job["nodes"]) == ("steps", 3, 1)


@pytest.mark.parametrize(
    "options, env", [(["-q"], {}), (["--quiet"], {}), ([], {"PERFD_QUIET": 1})], ids=str
)
def test_quiet_drops_the_notice(box, options, env):
    assert box.run("perfd-wrap", *options, "true", env=env).stderr == ""
    assert list(box.report.timing()) == ["true"]


def test_mpi_program_needs_no_launcher(box, mpi):
    box.run("perfd-wrap", mpi.build("steps.c"), "ring", 10)
    assert [row["program"] for row in box.report.rows("jobs")] == ["steps"]
    assert box.report.matrix() == {(0, 0): (10, 1000)}


@pytest.mark.parametrize("winner", ["flag", "variable", "site", "xdg/perfd"])
def test_store_comes_from_flag_then_variable_then_site_then_default(box, winner):
    order = ["flag", "variable", "site", "xdg/perfd"]
    given = order[order.index(winner):]
    options = ["--store", "flag"] if "flag" in given else []
    box.env["PERFD_STORE"] = "variable" if "variable" in given else None
    box.env["XDG_DATA_HOME"] = box.directory / "xdg"
    if "site" in given:
        box.env["PERFD_CONFIG"].write_text(f"[service]\nstore = {box.directory}/site\n")
    box.run("perfd-wrap", *options, "true")
    assert [name for name in order if any((box.directory / name).rglob("*.db"))] == [winner]
    assert list(box.report.timing(*options)) == ["true"]


def test_relative_store_stays_put_when_the_program_changes_directory(box):
    box.run("perfd-wrap", "--store", "here", "env", "-C", "home", MPICH.build("steps.c"))
    assert box.report.calls("--store", box.directory / "here")["MPI_Init"] == 1


@pytest.mark.parametrize(
    "options, env, job",
    [
        (["--job", "flag"], {"PERFD_JOB": "variable", "SLURM_JOB_ID": 77}, "flag"),
        ([], {"PERFD_JOB": "variable", "SLURM_JOB_ID": 77}, "variable"),
        ([], {"SLURM_JOB_ID": 77}, "77"),
        (["--job", "../a b/c"], {}, "../a b/c"),
    ],
)
def test_job_comes_from_flag_then_variable_then_batch_system(box, options, env, job):
    box.run("perfd-wrap", *options, build("plain.c"), env=env, status=3)
    assert [row["job"] for row in box.report.rows("jobs")] == [job]
    assert list(box.report.timing("--job", job)) == ["plain"]
    assert len(list(box.store.glob("*/*/*.db"))) == 1


@pytest.mark.parametrize(
    "env, node",
    [({"PERFD_NODE": "n1", "SLURMD_NODENAME": "n2"}, "n1"), ({"SLURMD_NODENAME": "n2"}, "n2")],
)
def test_node_comes_from_variable_then_batch_system(box, env, node):
    box.run("perfd-wrap", "true", env=env)
    assert [row["node"] for row in box.report.rows("ranks")] == [node]
