"""Reads exports back: Perfetto's by its field numbers, and OTF2's through otf2-print."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from wire import decode

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


@dataclass
class Slice:
    rank: int
    name: str
    start: int
    end: int
    parent: "Slice"
    details: dict = field(default_factory=dict)


class Perfetto:
    """Loading checks that times rise, that slices nest, and that an arrow starts before it ends."""

    def __init__(self, path):
        self.slices, self.arrows, self.processes = [], [], []
        self.counts = defaultdict(list)
        self._names, self._pids, self._ranks, self._counters, self._flows = {}, {}, {}, {}, {}
        self._stacks, now = defaultdict(list), 0
        for number, packet in enumerate(map(decode, decode(path.read_bytes())[1])):
            assert packet[10] and packet[13] == [2 if number else 1]
            for names in packet[12]:
                self._take_names(decode(names))
            for track in packet[60]:
                self._take_track(decode(track))
            for event in packet[11]:
                assert now <= packet[8][0] < 2**62
                now = packet[8][0]
                self._take_event(decode(event), now)
        assert not any(self._stacks.values())

    def _take_names(self, tables):
        for table, entries in tables.items():
            for entry in map(decode, entries):
                self._names[table, entry[1][0]] = entry[2][0].decode()

    def _take_track(self, track):
        (uuid,) = track[1]
        assert uuid not in self._ranks and uuid not in self._counters
        if track[3]:
            process = decode(track[3][0])
            self.processes.append(process[6][0].decode())
            self._ranks[uuid] = self._pids[process[1][0]] = int(self.processes[-1].split()[1])
        elif track[4]:
            self._ranks[uuid] = self._pids[decode(track[4][0])[1][0]]
        else:
            assert track[8]
            self._counters[uuid] = self._ranks[track[5][0]], track[2][0].decode()

    def _take_event(self, event, now):
        (kind,), (track,) = event[9], event[11]
        stack = self._stacks[track]
        if kind == COUNTER:
            self.counts[self._counters[track]].append(event[30][0])
        elif kind == END:
            stack.pop().end = now
        else:
            name = self._names[2, event[10][0]]
            new = Slice(self._ranks[track], name, now, now, stack[-1] if stack else None)
            for detail in map(decode, event[4]):
                value = self._names[29, detail[17][0]] if detail[17] else detail[4][0]
                new.details[self._names[3, detail[1][0]]] = value
            self.slices.append(new)
            stack += [new] if kind == BEGIN else []
            self._flows.update({flow: new for flow in event[47]})
            self.arrows += [(self._flows.pop(flow), new) for flow in event[48]]

    def named(self, name):
        return [each for each in self.slices if each.name == name]

    def calls_in(self, region):
        """{(rank, name): the last such call}"""
        inside = (each for each in self.slices if each.parent and each.parent.name == region)
        return {(each.rank, each.name): each for each in inside}


@dataclass
class Record:
    kind: str
    location: int
    time: int
    text: str

    def number(self, label):
        return int(re.search(rf"\b{label}: (\d+)", self.text)[1])


class Otf2:
    """Loading checks that otf2-print has nothing to say against it, and that regions nest."""

    def __init__(self, box, directory):
        anchor = f"{directory}/traces.otf2"
        checked = box.run("otf2-print", "--warnings-as-errors", "--silent", anchor)
        printed = box.run("otf2-print", "--warnings-as-errors", "--show-all", anchor)
        assert checked.stderr + printed.stderr == ""
        self.definitions, events = printed.stdout.split("=== Events")
        assert "INVALID" not in printed.stdout
        lines = re.findall(r"^([A-Z_]+) +(\d+) +(\d+) +(.*(?:\n +ADD.*)?)", events, re.M)
        self.records = [Record(kind, int(at), int(time), text) for kind, at, time, text in lines]
        stacks = defaultdict(list)
        for record in self.records:
            region = record.text.partition("\n")[0]
            if record.kind == "ENTER":
                stacks[record.location].append(region)
            elif record.kind == "LEAVE":
                assert stacks[record.location].pop() == region
        assert not any(stacks.values())

    def of(self, *kinds):
        return [record for record in self.records if record.kind in kinds]

    def defined(self, kind):
        return re.findall(rf"^{kind} +\d+ +(.*)", self.definitions, re.M)
