"""Waits for, finds and ends the processes that a test started."""

import contextlib
import ctypes
import os
import resource
import signal
import socket
import struct
import time
from pathlib import Path

TIMEOUT = 60
_PR_SET_CHILD_SUBREAPER = 36


def wait_until(condition, what, timeout=TIMEOUT):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.02)
    return value


def adopt_orphans():
    """Makes daemons our children, so that none escapes `children`."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl")


def _stat(pid):
    """The fields of /proc/PID/stat from the state on, or None if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None


def is_alive(pid):
    """A main thread shows as a zombie while other threads still hold the process's files."""
    fields = _stat(pid)
    return fields is not None and (fields[0] not in "ZX" or int(fields[17]) > 1)


def wait_until_spinning(pid):
    """Returns once the process has used more processor time than any short step takes."""

    def ticks():
        return sum(int(field) for field in _stat(pid)[11:13])

    start = ticks()
    wait_until(lambda: ticks() >= start + 3, f"process {pid} to spin")


def _all():
    return (int(name) for name in os.listdir("/proc") if name.isdigit())


def _directory_of(pid):
    with contextlib.suppress(OSError):
        return os.readlink(f"/proc/{pid}/cwd")


def working_in(directory):
    return {pid for pid in _all() if _directory_of(pid) == str(directory)}


def children():
    return {pid for pid in _all() if (fields := _stat(pid)) and int(fields[1]) == os.getpid()}


def descendants(pid):
    found = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            found += map(int, Path(f"/proc/{pid}/task/{thread}/children").read_text().split())
    return [each for child in found for each in (child, *descendants(child))]


def arguments_of(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
    return []


def name_of(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/comm").read_text(errors="replace").rstrip("\n")


def status_of(pid):
    """/proc/PID/status, as a list of words for each field."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name.rstrip(":"): words for name, *words in map(str.split, lines)}


def children_named(name):
    return {pid for pid in filter(is_alive, children()) if name_of(pid) == name}


def end_children(spare):
    """Kills one generation after another: each becomes ours as its parents die."""
    while pids := children() - spare:
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        for pid in pids:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


def kill(pid, signum=signal.SIGKILL):
    """Returns once the process is dead."""
    os.kill(pid, signum)
    wait_until(lambda: not is_alive(pid), f"process {pid} to die")


def listener_of(socket_path):
    """The pid behind a Unix socket, or None. The path may be longer than an address holds."""
    try:
        handle = os.open(socket_path, os.O_PATH)
    except FileNotFoundError:
        return None
    try:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(TIMEOUT)
            client.connect(f"/proc/self/fd/{handle}")
            credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            return struct.unpack("3i", credentials)[0]
    except ConnectionRefusedError:
        return None
    finally:
        os.close(handle)


def descriptors(pid):
    return list(Path(f"/proc/{pid}/fd").iterdir())


def lowest_free_descriptor(pid):
    used = {int(path.name) for path in descriptors(pid)}
    return min(set(range(len(used) + 1)) - used)


@contextlib.contextmanager
def limited(pid, which, soft):
    before = resource.prlimit(pid, which, (soft, resource.prlimit(pid, which)[1]))
    yield
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(pid, which, before)


def out_of_descriptors(pid, but=0):
    return limited(pid, resource.RLIMIT_NOFILE, max(0, lowest_free_descriptor(pid) + but))


def page_faults(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[7]) + int(fields[9])
