"""Small file systems that only this process and its children see."""

import ctypes
import os
from pathlib import Path

_NEW_MOUNTS, _NEW_IPC, _NEW_USERS = 0x20000, 0x8000000, 0x10000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 32, 4096, 16384, 1 << 18
_DETACH = 2
_libc = ctypes.CDLL(None, use_errno=True)


def _call(name, *arguments):
    words = [os.fsencode(each) if isinstance(each, (str, Path)) else each for each in arguments]
    if getattr(_libc, name)(*words) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _mount(source, target, flags, kind=None, options=None):
    _call("mount", source, target, kind, ctypes.c_ulong(flags), options)


def isolate():
    """For the rest of this process's life. What a killed MPI leaves in shared memory goes too."""
    uid, gid = os.geteuid(), os.getegid()
    try:
        _call("unshare", _NEW_MOUNTS | _NEW_IPC)
    except PermissionError:
        _call("unshare", _NEW_USERS | _NEW_MOUNTS | _NEW_IPC)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    _mount(None, "/", _RECURSIVE | _PRIVATE)
    add_disk("/dev/shm", "256m")


def add_disk(directory, size):
    _mount("tmpfs", directory, 0, "tmpfs", f"size={size},mode=755")


def protect(directory):
    """Files that are open stay writable: the kernel would not remount the disk beneath them."""
    _mount(directory, directory, _BIND)
    _mount(None, directory, _BIND | _REMOUNT | _READ_ONLY)


def remove(directory):
    """Undoes the last `protect` or `add_disk`."""
    _call("umount2", directory, _DETACH)
