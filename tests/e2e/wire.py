"""A client of the collector that shares no code with perfd: its field numbers are the pin."""

import os
import socket
import struct

HELLO, BATCH, GOODBYE, SYNC = 2, 3, 4, 5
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
    if isinstance(value, list) and isinstance(value[0], str):
        return b"".join(_field(number, text) for text in value)
    if isinstance(value, list):
        body = b"".join(map(varint, value))
    else:
        body = encode(value) if isinstance(value, dict) else value.encode()
    return varint(number << 3 | 2) + varint(len(body)) + body


def encode(message):
    """A message is {field number: value}."""
    return b"".join(_field(number, value) for number, value in message.items())


def stamp(seconds):
    """A tick is a millisecond, and the process starts at 100 s."""
    nanoseconds = seconds * 10**9
    return {1: Fixed(seconds * 1000), 2: Fixed(nanoseconds), 3: Fixed(10**18 + nanoseconds)}


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        handle = os.open(path, os.O_PATH)
        self.socket.connect(f"/proc/self/fd/{handle}")
        os.close(handle)

    def send(self, kind, body, protocol=1):
        message = encode({1: protocol, kind: body})
        self.socket.sendall(struct.pack("<I", len(message)) + message)

    def reply(self):
        """(kind, problem), from fields 1 and 2."""
        (length,) = struct.unpack("<I", self.socket.recv(4, socket.MSG_WAITALL))
        message = self.socket.recv(length, socket.MSG_WAITALL)
        assert message[0] == 1 << 3 and message[2:3] in (b"", bytes([2 << 3 | 2]))
        return message[1], message[4 if length < 132 else 5:].decode()
