"""The file in which tests/programs/ledger.c keeps its own counts, and takes its orders."""

import ctypes
import mmap

MOST_RANKS, STEPS = 3, 4
_CALLS = "Init Comm_rank Comm_size Isend Recv Wait Sendrecv Iprobe Barrier Finalize"
CALLS = [f"MPI_{name}" for name in _CALLS.split()]
USE_UP_DESCRIPTORS, USE_UP_ADDRESSES, DIE_IN_UPDATE, DIE_IN_CALLS = 1, 2, 4, 8


def _words(names):
    return [(name, ctypes.c_uint64) for name in names.split()]


class _Amount(ctypes.Structure):
    _fields_ = _words("count bytes")


class _Counts(ctypes.Structure):
    _fields_ = [
        ("calls", _Amount * len(CALLS)),
        ("send", _Amount * MOST_RANKS),
        ("recv", _Amount * MOST_RANKS),
    ]

    def figures(self, kind):
        """{call or peer: (count, bytes)}, of the kind `calls`, `send` or `recv`."""
        keys = CALLS if kind == "calls" else range(MOST_RANKS)
        return {key: (one.count, one.bytes) for key, one in zip(keys, getattr(self, kind))}


class _Page(ctypes.Structure):
    _fields_ = [
        *_words("orders obeyed fuse_ns pid steps_posted gates_reached wall_s"),
        ("begun", _Counts),
        ("done", _Counts),
    ]


class _Ledger(ctypes.Structure):
    _fields_ = [*_words("steps_allowed"), ("pages", _Page * MOST_RANKS)]


def create(path):
    path.write_bytes(bytes(ctypes.sizeof(_Ledger)))
    with open(path, "r+b") as file:
        return _Ledger.from_buffer(mmap.mmap(file.fileno(), 0))
