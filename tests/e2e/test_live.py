"""perfq stuck and perfq top, on real jobs and on node files with chosen moments."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

import pytest

from harness import wait_for_report
from processes import wait_until
from synthetic_store import Node
from toolchain import MPICH, OPENMPI, line_of

UNKNOWN, RECEIVE, SEND, ANY, COLLECTIVE = range(1, 6)


def column(report, name):
    return [row[name] for row in report["rows"]]


def hang(box, mpi, ranks, scenario):
    job = box.start_profile(mpi, ranks, "hangs.c", scenario)
    job.wait_for("hanging", ranks)
    return job


def kill(box, job, first=0):
    """Another rank's death can let one out of MPI_Finalize, so that one goes `first`."""
    ranks = box.report.rows("ranks", "--columns", "rank,pid")
    for rank in sorted(ranks, key=lambda row: row["rank"] != first):
        try:
            os.kill(rank["pid"], signal.SIGKILL)
        except ProcessLookupError:
            pass  # the launcher was faster
    job.finish(status=None)
    return wait_for_report(box.report, "stuck", lambda s: set(column(s, "state")) == {"killed"})


def test_each_kind_of_deadlock_is_found_while_it_runs_and_after_a_kill(box, mpi):
    job = hang(box, mpi, 12, "cycles")

    def is_settled(stuck):
        return len(stuck["cycles"]) == 6 and sum(column(stuck, "deadlocked")) >= 10

    running = wait_for_report(box.from_login_node(), "stuck", is_settled)
    for stuck in (running, kill(box, job, first=10)):
        names = ("in_call", "peer", "tag", "deadlocked")
        assert [tuple(row[name] for name in names) for row in stuck["rows"]] == [
            ("MPI_Recv", 1, 42, True),
            ("MPI_Recv", 0, 42, True),
            ("MPI_Send", 3, 2, True),
            ("MPI_Wait", 2, 3, True),
            ("MPI_Barrier", None, None, True),
            ("MPI_Bcast", None, None, True),
            ("MPI_Waitany", None, 6, True),
            ("MPI_Sendrecv", 6, 7, True),
            ("MPI_Testall", 9, 8, False),
            ("MPI_Iprobe", 8, 9, False),
            ("MPI_Finalize", None, None, True),
            ("MPI_Probe", 10, 11, True),
        ]
        assert stuck["rows"][0]["site"] == f"receive (hangs.c:{line_of('hangs.c', 'the receive')})"
    cycles = {tuple(cycle["ranks"]): cycle["proven"] for cycle in running["cycles"]}
    assert cycles == {(first, first + 1): first != 8 for first in range(0, 12, 2)}
    calls = stuck["collectives"]
    assert {call["name"]: (call["missing"], call["in_another"]) for call in calls} == {
        "MPI_Barrier": ([5], [5]),
        "MPI_Bcast": ([4], [4]),
        "MPI_Ibarrier": ([7], []),
        "MPI_Finalize": ([*range(10), 11], []),
    }
    table = box.perfq("stuck").stdout
    assert "Deadlock: 0 waits for 1, which waits for 0.\n" in table
    assert "Rank 1 has sent rank 0 1 message that it has not received" in table
    assert ["0-1", "MPI_Recv", "0-1", "42"] in [line.split()[:4] for line in table.splitlines()]


def test_waiting_for_a_rank_outside_mpi_is_no_deadlock(box):
    job = hang(box, MPICH, 6, "straggler")

    def is_settled(stuck):
        waited = column(stuck, "waiting_s")[1:]
        calls = [None, "MPI_Waitall", "MPI_Recv", "MPI_Recv", "MPI_Allreduce", "MPI_Recv"]
        return column(stuck, "in_call") == calls and min(waited) > 1.5

    stuck = wait_for_report(box.report, "stuck", is_settled)
    assert stuck["cycles"] == [] and not any(column(stuck, "hung"))
    assert column(stuck, "waits_for") == [None, "0", "1", "3", "5", "0"]
    assert column(stuck, "thread") == [0, 0, 0, 1, 0, 0]
    assert [(call["size"], call["missing"]) for call in stuck["collectives"]] == [(2, [5])]
    threads = box.report.rows("stuck", "--by", "thread", "--rank", 3)
    assert [row["doing"] for row in threads] == ["outside MPI", "waiting"]
    wait_for_report(box.report, "stuck", lambda s: "running spin (hangs.c:" in s["diagnosis"][-1])
    assert kill(box, job)["cycles"] == []


class Terminal:
    """Runs perfq on a terminal of its own."""

    def __init__(self, box, *arguments):
        self._master, self._slave = pty.openpty()
        self.resize(24, 100)
        self.settings = termios.tcgetattr(self._slave)
        self.output = ""
        self.process = subprocess.Popen(
            # A shell's background job has SIGINT ignored, and perfq would leave it so.
            ["env", "--default-signal", box.prefix / "bin/perfq", *arguments],
            stdin=self._slave, stdout=self._slave, stderr=self._slave,
            env={**{name: str(value) for name, value in box.env.items()}, "TERM": "xterm"},
        )

    def resize(self, rows, columns):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self._master, keys.encode())

    def wait_for(self, text):
        """Returns what came before it, and forgets that."""

        def shown():
            while text not in self.output and select.select([self._master], [], [], 0)[0]:
                self.output += os.read(self._master, 65536).decode(errors="replace")
            return text in self.output

        wait_until(shown, repr(text))
        before, _, self.output = self.output.partition(text)
        return before

    def check_left_as_it_was(self):
        self.wait_for("\033[?25h\033[?1049l")
        assert self.process.wait() == 0
        assert termios.tcgetattr(self._slave) == self.settings


def test_top_follows_two_nodes_until_the_job_ends(box):
    program = OPENMPI.build("hangs.c")
    wrap = f'PERFD_NODE=n$OMPI_COMM_WORLD_RANK exec perfd-wrap "{program}" steady'
    job = box.start(*OPENMPI.launch(2, "sh", "-c", wrap))
    job.wait_for("running", 2)
    login = box.from_login_node()
    top = wait_for_report(login, "top", lambda top: len(top["rows"]) == 2
                          and all(column(top, "messages_per_s")))
    assert column(top, "node") == ["n0", "n1"]
    for row in top["rows"]:
        assert row["bytes_per_s"] == pytest.approx(1000 * row["messages_per_s"], rel=0.02, abs=1)
        assert 0 <= row["mpi_percent"] <= 100 and row["rss_bytes"] > 0
    assert login.json("stuck")["cycles"] == []

    follower = box.start("perfq", "top", "--format", "csv", "--iterations", "all",
                         "--interval", 0.1, "--columns", "frame,rank,state")
    plain = box.start("perfq", "top")
    screen = Terminal(box, "top")
    screen.wait_for("2 ranks on 2 nodes")
    plain.wait_for("2 ranks on 2 nodes")
    follower.wait_for("2,1,running")
    box.release("stop")
    job.finish()
    assert follower.finish().stdout.endswith(",1,exited\r\n")
    assert "until it ends; --once prints one frame" in plain.finish().stderr
    screen.wait_for("Job ")
    screen.check_left_as_it_was()


class Job:
    """Running ranks, each on a node of its own unless they are together."""

    def __init__(self, box, size, together=False):
        self._box, self._size, self._together, self._nodes = box, size, together, {}
        self.now = time.time() + 3600  # so that its ranks are not lost meanwhile

    def rank(self, number, age_s=0, state="running", node=None, **activity):
        name = node or ("n0" if self._together else f"n{number}")
        seen = self.now - age_s
        if name not in self._nodes:
            self._nodes[name] = Node(self._box.store, name=name, world_size=self._size, digest=True,
                                     updated=seen, due=seen + 4.4)
        rank = self._nodes[name].rank(number, state=state)
        rank.activity(seen, **activity)
        return rank

    def publish(self):
        for node in self._nodes.values():
            with node:
                pass

    def stuck(self):
        self.publish()
        return self._box.report.json("stuck")


def receive(peer, tag=0):
    return {"kind": RECEIVE, "peer": peer, "tag": tag}


@pytest.mark.parametrize(
    "ages, waits, received, deadlocked",
    [
        ((0, 1.5), (20, 20), 0, True),
        ((10, 0), (6, 8), 0, False),  # rank 1 began to wait after rank 0 was last seen
        ((0, 0), (2, 2), 0, True),  # neither has sent what the other needs, whatever the clocks
        ((0, 0), (2, 2), 1, False),  # rank 1 has sent a message since, so a clock is wrong
    ],
)
def test_waits_that_may_not_have_overlapped_are_no_deadlock(box, ages, waits, received, deadlocked):
    job = Job(box, 2)
    for number in (0, 1):
        rank = job.rank(number, ages[number])
        rank.doing("MPI_Recv", waits[number], receive(1 - number))
        if number == 0:
            rank.add("exchange", peer=1, sent=0, sent_bytes=0, received=received, received_bytes=0)
    stuck = job.stuck()
    assert column(stuck, "deadlocked") == [deadlocked] * 2
    assert len(stuck["cycles"]) == deadlocked


def test_counts_prove_a_young_deadlock_on_several_nodes(box):
    job = Job(box, 6)
    ranks = [job.rank(number) for number in range(6)]
    for rank, begun in zip(ranks, (1, 0, 1, 1, 1, 1)):
        rank.world(6, begun, "MPI_Barrier " * begun)
    ranks[0].doing("MPI_Barrier", 1.5, {"kind": COLLECTIVE, "comm": 1, "ordinal": 1})
    ranks[1].doing("MPI_Recv", 1.5, receive(0))
    for number in range(2, 6):
        ranks[number].doing("MPI_Ssend", 1.5, {"kind": SEND, "peer": number ^ 1, "tag": 0})
    ranks[5].add("exchange", peer=4, sent=0, sent_bytes=0, received=1, received_bytes=0)
    assert column(job.stuck(), "deadlocked") == [True] * 4 + [False] * 2


@pytest.mark.parametrize("cpu_share, deadlocked", [(1, True), (0, False)])
def test_unreceived_message_is_waited_out_longer_off_the_core(box, cpu_share, deadlocked):
    job = Job(box, 2, together=True)
    for number in (0, 1):
        rank = job.rank(number, cpu_share=cpu_share)
        rank.add("exchange", peer=1 - number, sent=1, sent_bytes=4, received=0, received_bytes=0)
        rank.doing("MPI_Recv", 2.5, receive(1 - number))
    stuck = job.stuck()
    assert column(stuck, "deadlocked") == [deadlocked] * 2
    assert ("take longer waits" in stuck["diagnosis"][0]) != deadlocked


def test_message_on_its_way_is_no_deadlock(box):
    job = Job(box, 6, together=True)
    job.rank(0).doing("MPI_Send", 20, {"kind": SEND, "peer": 1, "tag": 0})
    job.rank(1).doing("MPI_Recv", 20, receive(0))
    sender = job.rank(2)
    sender.add("exchange", peer=3, sent=1, sent_bytes=10e9, received=0, received_bytes=0)
    sender.doing("MPI_Recv", 20, receive(3))
    job.rank(3).doing("MPI_Recv", 20, receive(2))
    job.rank(4).doing("MPI_Send", 20, {"kind": SEND, "peer": 5, "tag": 0})
    job.rank(5, open_receives=1).doing("MPI_Recv", 20, receive(4, tag=1))
    assert not any(column(job.stuck(), "hung"))


def test_rank_that_can_be_set_free_is_not_deadlocked(box):
    job = Job(box, 7, together=True)
    job.rank(0, other_threads=1).doing("MPI_Recv", 20, receive(1))
    job.rank(1).doing("MPI_Recv", 20, receive(0))
    job.rank(2).doing("MPI_Waitany", 20, receive(3), receive(4))
    job.rank(3).doing("MPI_Recv", 20, receive(2))
    job.rank(4).doing(None, 20, region="</b>\033[31m")
    job.rank(5).doing("MPI_Waitall", 20, {"kind": UNKNOWN}, {"kind": SEND, "peer": 6, "tag": 1})
    job.rank(6).doing("MPI_Recv", 20, receive(5))
    stuck = job.stuck()
    assert not any(column(stuck, "hung"))
    assert stuck["cycles"] == [{"ranks": [0, 1], "proven": False}]
    table = box.perfq("stuck").stdout
    assert "rank 4, which has been outside MPI for at least 20.0 s, in </b>?[31m" in table


def test_tag_of_one_request_among_several_is_not_guessed(box):
    job = Job(box, 2, together=True)
    job.rank(0).doing("MPI_Waitall", 20, *(receive(1, tag) for tag in range(4)))
    sender = job.rank(1)
    sender.add("exchange", peer=0, sent=4, sent_bytes=32, received=0, received_bytes=0)
    sender.doing("MPI_Recv", 20, receive(0, tag=9))
    stuck = job.stuck()
    assert (column(stuck, "peer"), column(stuck, "tag")) == ([1, 0], [None, 9])
    assert stuck["diagnosis"][1] == "  Rank 0: MPI_Waitall for some of 4 requests, with rank 1"
    assert stuck["diagnosis"][-1].startswith("Rank 1 has sent rank 0 4 messages for those requests")


def test_waiting_for_a_dead_rank_hangs(box):
    job = Job(box, 4, together=True)
    job.rank(0).doing("MPI_Recv", 20, receive(1))
    job.rank(1, age_s=15, state="killed").doing(None, 1)
    job.rank(2).doing("MPI_Recv", 20, receive(3))
    job.rank(3, age_s=15, state="exited")
    stuck = job.stuck()
    assert column(stuck, "hung") == [True, False, True, False]
    assert stuck["diagnosis"] == [
        "Others wait for rank 1, which was killed outside MPI.",
        "Others wait for rank 3, which has exited without MPI_Finalize.",
        "Rank 1 died first, outside MPI, at least 15.0 s before any other.",
    ]


def test_large_job_is_a_few_lines(box):
    size = 2048
    job = Job(box, size + 1)
    for number in range(size):
        rank = job.rank(number, node=f"n{number // 256}", cpu_share=1, rss_bytes=1 << 20,
                        mpi_share=0.2 if number == 700 else 0.9)
        rank.world(size + 1, 4)
        rank.doing("MPI_Recv", 60, receive((number + 1) % size, tag=3), site="ring (a.c:1)")
    bystander = job.rank(size, node="n0", cpu_share=1, rss_bytes=1 << 20, mpi_share=0.9)
    bystander.world(size + 1, 5, "MPI_Barrier ")
    bystander.doing("MPI_Barrier", 60, {"kind": COLLECTIVE, "comm": 1, "ordinal": 5})
    stuck = job.stuck()
    assert column(stuck, "deadlocked") == [True] * size + [False]
    assert stuck["cycles"] == [{"ranks": list(range(size)), "proven": True}]
    lines = box.perfq("stuck").stdout.splitlines()
    assert len(lines) < 15
    assert [line.split()[:3] for line in lines[-2:]] == [
        ["2048", "MPI_Barrier", "0-2047"],
        ["0-2047", "MPI_Recv", "0-2047"],
    ]

    lines = [line.split() for line in box.perfq("top", "--once").stdout.splitlines()]
    assert [line[:2] for line in lines if line[:1] == ["n1"]] == [["n1", "256"]]
    assert lines[-1][:3] + lines[-1][-2:] == ["700", "n2", "20.0%", "little", "MPI"]
    nodes = box.report.rows("top", "--by", "node")
    assert [row["rss_bytes"] for row in nodes] == [257 << 20] + [256 << 20] * 7


@pytest.mark.parametrize("ending", ["q", signal.SIGINT], ids=["q", "SIGINT"])
def test_top_takes_keys_and_leaves_the_terminal_as_it_was(box, ending):
    job = Job(box, 12, together=True)
    for number in range(12):
        job.rank(number, cpu_share=number / 100).doing(None, 1)
    job.publish()
    screen = Terminal(box, "top")
    assert "11.0%" in screen.wait_for("q quit")
    screen.resize(12, 60)
    screen.process.send_signal(signal.SIGWINCH)
    screen.wait_for("Most are")
    screen.press("rc")
    screen.wait_for("  11  n0")
    assert "8 more rows" in screen.wait_for("q quit")
    if ending == "q":
        screen.press("q")
    else:
        screen.process.send_signal(ending)
    screen.check_left_as_it_was()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (("top", "--iterations", "0"), "--iterations takes a number from 1"),
        (("top", "--interval", "soon"), "--interval takes from 0.1"),
        (("top", "--by", "thread"), "--by value"),
        (("stuck", "--once"), "--once does not apply to stuck"),
    ],
)
def test_wrong_usage_is_named(box, arguments, cause):
    assert cause in box.perfq(*arguments, status=2).stderr
