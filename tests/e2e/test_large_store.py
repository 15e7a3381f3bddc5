"""Readers keep indexes of a large store. Whatever happens to it, they give the right answer."""

import os
import shutil
import subprocess
import time

import pytest

from processes import wait_until
from site_service import KIM
from synthetic_store import START, write_serial_run

LARGE = 4200  # enough for a shortlist of the latest jobs


def settle():
    """A reader remembers only what has been left alone for some ticks of the file system."""
    since = time.time()
    wait_until(lambda: time.time() > since + 0.1, "the files' times to be in the past")


def fill(store, jobs, keeps_times=True):
    """Jobs 0 and up are older than the job "last". From 10 on they are links, which are cheap."""
    for job in (*range(10), ".shared"):
        directory = write_serial_run(store, str(job)).parents[1]
        if keeps_times:
            os.utime(directory, (START + 1, START + 1))
    for job in range(10, jobs - 1):
        (store / str(job)).symlink_to(".shared")
    write_serial_run(store, "last", start=START + 100)
    if not keeps_times:
        os.utime(store / "last", (START + 101, START + 101))
    settle()


def listed(box, **options):
    return sorted(box.report_with(**options).lines("jobs", "--columns", "job,run,program,state"))


def latest(box, **options):
    return box.report_with(**options).json("ranks")["run"]["job"]


def indexes(box):
    return sorted((box.directory / "home/.cache/perfd").glob("*.index"))


def reads(box, *arguments):
    """How many system calls perfq needs for reading."""
    script = 'perfq "$@" >/dev/null && grep syscr /proc/$$/io'
    return int(box.run("sh", "-c", script, "sh", *arguments).stdout.split()[1])


def test_copied_job_goes_by_its_new_name(box):
    write_serial_run(box.store, "a b")
    shutil.copytree(box.store / "a%20b", box.store / "copy")
    assert listed(box) == ["a b,1,app,exited", "copy,1,app,exited"]
    assert box.report.json("ranks", "--job", "copy")["run"]["job"] == "copy"


def test_list_follows_every_change(box):
    fill(box.store, 600)
    first = listed(box)
    assert len(first) == 600
    assert reads(box, "jobs") < 200
    assert listed(box) == first

    shutil.rmtree(box.store / "1")
    (box.store / "2").rename(box.store / "renamed")
    write_serial_run(box.store, "3", "second", start=START + 5)
    shutil.rmtree(box.store / "4/key")
    write_serial_run(box.store, "new")
    # In place, with its size and time as they were.
    (file,) = box.store.glob("last/key/*")
    before = file.stat()
    write_serial_run(box.store, "last", program="ppa")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    now = listed(box)
    assert set(first) - set(now) == {f"{job},1,app,exited" for job in (1, 2, 4, "last")}
    assert set(now) - set(first) == {
        "renamed,1,app,exited", "3,2,app,exited", "new,1,app,exited", "last,1,ppa,exited"
    }


def test_running_job_and_damaged_file_are_looked_at_each_time(box):
    fill(box.store, 40)
    box.start("perfd-wrap", "--job", "live", "sh", "-c", "until [ -e go ]; do sleep 0.02; done")
    write_serial_run(box.store, "bad").write_bytes(b"damaged")
    wait_until(lambda: "live,1,sh,running" in listed(box), "the job to run")
    box.release("go")
    wait_until(lambda: "live,1,sh,ended" in listed(box), "the job to end")
    assert box.perfq("jobs").stderr.count("warning: cannot read") == 1


@pytest.mark.parametrize("keeps_times", [True, False], ids=["as it grew", "copied"])
def test_latest_follows_every_change(box, keeps_times):
    def expect(job):
        assert latest(box) == job
        settle()
        assert latest(box) == job

    def unpack(job, start):
        """As tar and rsync -a do, it leaves the times of long ago."""
        write_serial_run(box.directory / "elsewhere", job, start=start)
        os.utime(box.directory / "elsewhere" / job, (start + 1, start + 1))
        box.run("sh", "-c", f"tar -C elsewhere -c {job} | tar -C store -x")

    fill(box.store, LARGE, keeps_times)
    assert latest(box) == "last"
    assert reads(box, "ranks") < 300
    box.store.touch()
    assert reads(box, "ranks") < 300
    unpack("older", START + 50)
    expect("last")
    unpack("newer", START + 200)
    expect("newer")
    shutil.rmtree(box.store / "newer")
    shutil.rmtree(box.store / "last")
    expect("older")

    # A copy that is under way.
    (box.store / "slow").mkdir()
    expect("older")
    write_serial_run(box.store, "slow", start=START + 300)
    expect("slow")

    # Runs for jobs that are far too old to be on the shortlist.
    write_serial_run(box.store, "7", "by-hand", start=START + 400)
    box.store.touch()
    expect("7")
    write_serial_run(box.store, "8", "by-hand", start=START + 500)
    box.perfq("jobs")
    expect("8")
    box.run("perfd-wrap", "--job", "9", "true")
    expect("9")

    # The collector's note of the last job holds only until another comes.
    box.run("perfd-wrap", "--job", "fresh", "true")
    assert (box.store / ".marks/last").readlink().name.endswith(" fresh")
    expect("fresh")
    unpack("copied", time.time())
    expect("copied")


def test_latest_need_not_be_the_job_that_published_last(box):
    fill(box.store, LARGE)
    assert latest(box) == "last"
    write_serial_run(box.store, "ahead", start=time.time() + 3600)
    assert latest(box) == "ahead"
    box.run("perfd-wrap", "--job", "fresh", "true")
    assert latest(box) == "ahead"
    shutil.rmtree(box.store / "ahead")

    slow = box.start("perfd-wrap", "--job", "slow", "sh", "-c", "echo began; read _",
                     stdin=subprocess.PIPE)
    slow.wait_for("began")
    box.run("perfd-wrap", "--job", "quick", "true")
    slow.process.communicate(b"\n")
    ends = {"slow,1,sh,ended", "quick,1,true,exited"}
    wait_until(lambda: ends <= set(listed(box, env={"HOME": None})), "the jobs to end")
    assert latest(box) == "quick"


def test_damaged_or_missing_indexes_change_nothing(box):
    fill(box.store, LARGE)
    right = (listed(box), latest(box))
    assert (len(right[0]), right[1], len(indexes(box))) == (LARGE, "last", 2)
    for damage in (lambda data: data[:-9], lambda data: data.replace(b"last", b"lost")):
        for index in indexes(box):
            index.write_bytes(damage(index.read_bytes()))
        assert (listed(box), latest(box)) == right
    unwritable = {"XDG_CACHE_HOME": "/dev/null"}
    assert (listed(box, env=unwritable), latest(box, env=unwritable)) == right


def test_list_that_cannot_be_sorted_is_an_error(box):
    write_serial_run(box.store, ".shared", program="x" * 20_000)
    for job in range(300):
        (box.store / str(job)).symlink_to(".shared")
    script = "ulimit -f 64; exec perfq jobs --sort job --format csv"
    result = box.run("sh", "-c", script, status=1)
    assert result.stdout == ""
    assert "in a temporary file" in result.stderr


def test_readers_at_once_agree(box):
    fill(box.store, 1000)
    readers = [box.start("perfq", "jobs", "--format", "csv") for _ in range(4)]
    (answer,) = {reader.finish().stdout for reader in readers}
    assert len(answer.splitlines()) == 1001
    assert box.perfq("jobs", "--format", "csv").stdout == answer


def test_another_users_store_is_only_read_and_only_while_it_is_allowed(site):
    box, home = site.box, site.directory / "kim"
    fill(box.store, LARGE)
    box.run("chmod", "-R", "a+rX,go-w", box.store)
    box.run("install", "-d", "-o", KIM.name, home)
    settle()
    as_kim = {"env": {"HOME": home, "PERFD_STORE": box.store}, **KIM.options()}
    assert (len(listed(box, **as_kim)), latest(box, **as_kim)) == (LARGE, "last")
    assert len(list(home.glob(".cache/perfd/*.index"))) == 2
    write_serial_run(box.store, "7", "later", start=START + 400)
    box.run("chmod", "-R", "a+rX", box.store / "7")
    assert latest(box, **as_kim) == "7"
    (box.store / "7").chmod(0o700)
    (box.store / "8/key").chmod(0o700)
    assert (len(listed(box, **as_kim)), latest(box, **as_kim)) == (LARGE - 2, "last")
    assert not (box.store / ".marks").exists()
