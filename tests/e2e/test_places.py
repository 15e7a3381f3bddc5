"""Awkward paths, moved installations and shared file systems."""

import re

import pytest

from toolchain import MPICH, TOP

RING = {(0, 1): (10, 1000), (1, 0): (10, 1000)}


@pytest.mark.parametrize("variable", ["PERFD_RUNTIME_DIR", "PERFD_STORE"])
@pytest.mark.parametrize("name", ["x" * 200, """it's a "name" $x %41?#"""], ids=["long", "quotes"])
def test_awkward_directory_works(box, variable, name):
    directory = box.env[variable] = box.directory / name
    directory.mkdir()
    job = box.start_profile(MPICH, 2, "steps.c", "ring", 10, "pause", "go")
    box.wait_for_calls("MPI_Sendrecv", 20)
    assert any(directory.rglob("*.db"))
    box.release("go")
    assert len(job.finish().perfd_lines) == 1
    assert box.report.matrix() == RING


# LD_PRELOAD splits at spaces, and has no way to quote one.
@pytest.mark.parametrize("name", ["moved", "with a space"])
def test_moved_installation_uses_its_own_files(box, mpi, name):
    moved = box.copy_installation(name)
    job = box.start_profile(mpi, 2, "steps.c", "ring", 10, "pause", "go")
    for pid in [*job.wait_for("go", 2), box.collector()]:
        with open(f"/proc/{pid}/maps") as maps:
            mapped = [line for line in maps if not line.endswith("/steps\n")]
        assert any(f"{moved}/" in line for line in mapped)
        assert [line for line in mapped if f"{box.prefix}/" in line or f"{TOP}/" in line] == []
    box.release("go")
    assert len(job.finish().stderr.splitlines()) == 1
    assert box.report.matrix() == RING


def test_wrapper_works_through_a_symbolic_link(box):
    link = box.directory / "profile"
    link.symlink_to(box.prefix / "bin/perfd-wrap")
    box.run(*MPICH.launch(2, link, MPICH.build("steps.c"), "ring", 10))
    assert box.report.matrix() == RING


def test_store_sees_no_lock_and_no_journal(box):
    """What NFS and Lustre need, from the collector and from perfq."""
    strace = ["strace", "-f", "-y", "-s", 4096, "-A", "-o", "calls", "-e", "%file,fcntl,flock,mmap"]
    box.run(*strace, "perfd-wrap", MPICH.build("steps.c"), "ring", 10)
    for report in (["timing"], ["commmatrix"], ["sql", "SELECT count(*) FROM paths"]):
        box.run(*strace, "perfq", *report)

    lines = (box.directory / "calls").read_text().splitlines()
    in_store = [line for line in lines if f"{box.store}/" in line]
    assert any("rename" in line for line in in_store)
    forbidden = re.compile(r"flock\(|F_(OFD_)?SETLK|MAP_SHARED|-(wal|shm|journal)\b.*O_CREAT")
    assert [line for line in in_store if forbidden.search(line)] == []
    (published,) = (path for path in box.store.rglob("*") if path.is_file())
    # In SQLite's header, these two bytes are 2 for a database in WAL mode.
    assert published.read_bytes()[18:20] == b"\1\1"
