"""Records what real agents send, and plays it to a collector. Both are run as programs.

A recording is a folder for each connection, with a file for each request, and the arena and the
pool as the process left them."""

import contextlib
import fcntl
import os
import socket
import struct
import sys
import tempfile
from pathlib import Path

import wire

_STORE, _HAS_ARENA, _HAS_PIDFD, _HAS_POOL = 3, 15, 16, 40  # of a Hello
_OBJECTS, _ATTACHED = 3, 4
_LISTENER = 3


def _copy_sparse(source, target):
    size, at = os.fstat(source).st_size, 0
    os.ftruncate(target, size)
    with contextlib.suppress(OSError):  # there is no data beyond
        while True:
            start = os.lseek(source, at, os.SEEK_DATA)
            at = os.lseek(source, start, os.SEEK_HOLE)
            os.pwrite(target, os.pread(source, at - start, start), start)


def _record_connection(connection, folder):
    shared = {}
    for number in range(10000):
        head, descriptors, _, _ = socket.recv_fds(connection, 4, 16)
        if not head:
            break
        message = connection.recv(struct.unpack("<I", head)[0], socket.MSG_WAITALL)
        (folder / f"{number:04}.request").write_bytes(message)
        request = wire.decode(message)
        for hello in map(wire.decode, request[wire.HELLO]):
            attached = [flag for flag in (_HAS_ARENA, _HAS_PIDFD, _HAS_POOL) if hello[flag]]
            shared.update(zip(attached, descriptors))
        if request[wire.GOODBYE]:
            for flag, name in ((_HAS_ARENA, "arena"), (_HAS_POOL, "pool")):
                if flag in shared:
                    with open(folder / name, "wb") as file:
                        _copy_sparse(shared[flag], file.fileno())
            for kind in (wire.WORKING, wire.DONE):
                connection.sendall(struct.pack("<I", 2) + wire.encode({1: kind}))


def record(directory):
    """Stands in for the collector of a node with one rank, on the socket that it hands over."""
    os.closerange(_LISTENER + 1, 1024)
    listener = socket.socket(fileno=_LISTENER)
    listener.setblocking(True)
    while True:
        _record_connection(listener.accept()[0], Path(tempfile.mkdtemp(dir=directory)))


def _shared_memory(path):
    memory = os.memfd_create(path.name, os.MFD_ALLOW_SEALING)
    with open(path, "rb") as file:
        _copy_sparse(file.fileno(), memory)
    fcntl.fcntl(memory, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
    return memory


def play(folder, socket_path, store, source):
    """Is the recorded process. With `source` "batches" it sends no arena. With "arena" it sends no
    batch and no goodbye, so that the collector has to salvage."""
    client, folder = wire.Client(socket_path), Path(folder)
    shared = {_HAS_PIDFD: os.pidfd_open(os.getpid())}
    if source == "arena":
        shared = {_HAS_ARENA: _shared_memory(folder / "arena"), **shared}
    if (folder / "pool").exists():
        shared[_HAS_POOL] = _shared_memory(folder / "pool")

    for path in sorted(folder.glob("*.request")):
        message = path.read_bytes()
        request = wire.decode(message)
        for hello in request[wire.HELLO]:
            flags = {flag: int(flag in shared and bool(wire.decode(hello)[flag]))
                     for flag in (_HAS_ARENA, _HAS_PIDFD, _HAS_POOL)}
            hello = wire.amend(hello, {_STORE: store, **flags})
            descriptors = [shared[flag] for flag in flags if flags[flag]]
            client.send_encoded(wire.amend(message, {wire.HELLO: hello}), descriptors)
        if source == "arena" or request[wire.HELLO]:
            continue
        # The binaries are not part of a recording.
        for batch in request[wire.BATCH]:
            for objects in wire.decode(batch)[_OBJECTS]:
                none = [0] * len(wire.decode(objects)[2])
                objects = wire.amend(objects, {_ATTACHED: none} if none else {})
                message = wire.amend(message, {wire.BATCH: wire.amend(batch, {_OBJECTS: objects})})
        client.send_encoded(message)
    if source == "arena":
        client.send(wire.SYNC, {1: store})
    assert [client.reply(), client.reply()] == [(wire.WORKING, ""), (wire.DONE, "")]


if __name__ == "__main__":
    {"record": record, "play": play}[sys.argv[1]](*sys.argv[2:])
