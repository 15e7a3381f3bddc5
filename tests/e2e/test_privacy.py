"""Another user can neither reach a private collector nor read what it writes."""

import os
import stat
import sys

import pytest

from harness import needs_root
from toolchain import MPICH

NOBODY = 65534
AS_NOBODY = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
CONNECT = """
import socket, sys
client = socket.socket(socket.AF_UNIX)
client.settimeout(30)
try:
    client.connect(sys.argv[1])
    print("served" if client.recv(1) else "hung up")
except PermissionError:
    print("denied")
"""


@pytest.fixture
def box(open_box):
    return open_box


@pytest.fixture
def running_job(box):
    box.start_profile(MPICH, 1, "steps.c", "barriers", 10, "pause", "go", umask=0)
    box.wait_for_calls("MPI_Barrier", 10)


def test_all_that_is_made_is_for_the_owner_whatever_the_umask(box, running_job):
    private = box.runtime / f"perfd-{os.geteuid()}"
    made = [private, box.store, *box.store.glob("*"), *box.store.glob("*/*/*.db")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o700, 0o700, 0o700, 0o600]


@needs_root
def test_another_user_cannot_read_the_files(box, running_job):
    box.run("cat", box.env["PERFD_CONFIG"], **AS_NOBODY)
    (working,), (published,) = box.runtime.rglob("*.db"), box.store.rglob("*.db")
    for path in (working, published):
        assert "Permission denied" in box.run("cat", path, status=1, **AS_NOBODY).stderr


@needs_root
def test_another_user_cannot_connect(box, running_job):
    (socket,) = box.sockets()
    assert box.run(sys.executable, "-c", CONNECT, socket, **AS_NOBODY).stdout == "denied\n"


@needs_root
def test_collector_hangs_up_on_another_user_if_its_socket_is_opened_up(box, running_job):
    (socket,) = box.sockets()
    socket.parent.chmod(0o755)
    socket.chmod(0o777)
    assert box.run(sys.executable, "-c", CONNECT, socket, **AS_NOBODY).stdout == "hung up\n"


@needs_root
def test_private_directory_that_another_user_made_first_is_not_used(box):
    planted = box.runtime / f"perfd-{os.geteuid()}"
    planted.mkdir(mode=0o700)
    os.chown(planted, NOBODY, NOBODY)
    (line,) = box.profile(MPICH, 2, "steps.c", "exit", 3, status=3).perfd_lines
    assert str(planted) in line
    assert list(planted.iterdir()) == []
