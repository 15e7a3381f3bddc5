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
