"""A client of the collector that shares no code with perfd: its field numbers are the pin."""

import os
import socket
import struct
from collections import defaultdict

HELLO, BATCH, GOODBYE, SYNC, DYING = range(2, 7)
JOIN, LEAVE, START_COLLECTOR, JOB_EVENT, STATUS, FIGURES = range(16, 22)
WORKING, DONE, REFUSED = 1, 2, 3


class Fixed(int):
    """A fixed64."""


class Signed(int):
    """A sint32."""


def varint(number):
    if isinstance(number, Signed):
        number = number * 2 if number >= 0 else -number * 2 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def _field(number, value):
    if isinstance(value, Fixed):
        return varint(number << 3 | 1) + struct.pack("<Q", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, list) and not isinstance(value[0], int):
        return b"".join(_field(number, item) for item in value)
    if isinstance(value, list):
        body = b"".join(map(varint, value))
    elif isinstance(value, bytes):
        body = value
    else:
        body = encode(value) if isinstance(value, dict) else value.encode()
    return varint(number << 3 | 2) + varint(len(body)) + body


def encode(message):
    """A message is {field number: value}."""
    return b"".join(_field(number, value) for number, value in message.items())


def _take_varint(data, at):
    number = shift = 0
    while data[at] & 128:
        number, shift, at = number | (data[at] & 127) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def decode(data):
    """{field number: [values]}. Texts, messages and packed lists stay bytes."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        key, at = _take_varint(data, at)
        if key & 7 == 1:
            value, at = Fixed.from_bytes(data[at:at + 8], "little"), at + 8
        else:
            value, at = _take_varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[key >> 3].append(value)
    assert at == len(data)
    return fields


def amend(data, changes):
    """An encoded message with some fields replaced."""
    fields = decode(data)
    kept = (_field(n, value) for n in fields if n not in changes for value in fields[n])
    return b"".join(kept) + encode(changes)


def stamp(seconds):
    """A tick is a millisecond, and the process starts at 100 s."""
    nanoseconds = seconds * 10**9
    return {1: Fixed(seconds * 1000), 2: Fixed(nanoseconds), 3: Fixed(10**18 + nanoseconds)}


def hello(box, changes={}):
    return {
        1: Fixed(11), 2: Fixed(12), 3: str(box.store), 4: "wired", 5: "0123456789abcdef",
        6: ["fedcba9876543210"], 7: "n7", 8: "app", 9: "app -x", 10: 1, 11: 2, 12: "Some MPI 1.0",
        13: stamp(100), **changes,
    }


def batch(sends=4, changes={}):
    """Ten seconds: 2 s in sends to rank 0, and the last 3 s in a receive that is still open."""
    return {
        1: stamp(110),
        2: {1: 1, 2: ["app", "MPI_Send", "MPI_Recv"], 3: ["program", "mpi", "mpi"]},
        3: {1: 1, 2: ["/gone/libapp.so"], 3: ["abcd"], 4: [0]},
        4: {
            1: [1, 2, 3], 2: [0, 1, 1], 3: [0, 0, 0], 4: [1, 2, 3], 5: [0, 1, 1],
            6: [0, 0x1234, 0x2000], 7: [0, sends, 0], 8: [0, 2000, 0], 9: [0, 250, 0],
            10: [0, 750, 0], 11: [0, 4000, 0], 12: [100000, 0, 107000],
            13: [Signed(-1), Signed(-1), Signed(0)], 14: [Signed(-1), Signed(-1), Signed(42)],
            **changes,
        },
        5: {1: [2], 2: [10], 3: [4]},
        6: {1: [1, 2], 2: [0, 0], 3: [0, 1], 4: [4, 1], 5: [4000, 8], 6: [900, 8], 7: [1020, 8]},
        7: [0, 0, 0, 6],
    }


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        handle = os.open(path, os.O_PATH)
        self.socket.connect(f"/proc/self/fd/{handle}")
        os.close(handle)
        self.socket.settimeout(60)  # not sooner, or a full backlog would be a failure

    def send(self, kind, body, protocol=1, descriptors=()):
        self.send_encoded(encode({1: protocol, kind: body}), descriptors)

    def send_encoded(self, message, descriptors=()):
        frame = struct.pack("<I", len(message)) + message
        sent = socket.send_fds(self.socket, [frame], descriptors) if descriptors else 0
        if sent < len(frame):
            self.socket.sendall(frame[sent:])

    def whole_reply(self):
        (length,) = struct.unpack("<I", self.socket.recv(4, socket.MSG_WAITALL))
        return decode(self.socket.recv(length, socket.MSG_WAITALL))

    def reply(self):
        """(kind, problem), from fields 1 and 2."""
        fields = self.whole_reply()
        return fields[1][0], b"".join(fields[2]).decode()
