"""In a trace, a message or a collective call has the same identity on each of its ranks."""

from collections import Counter, defaultdict

from toolchain import MPICH, OPENMPI

TRACED = {"PERFD_TRACE": "on"}


class Trace:
    def __init__(self, box):
        self.events = defaultdict(list)
        for row in box.report.rows("trace"):
            self.events[row["event"]].append(row)
        self.sent = self._sizes("send", "rank", "peer")
        self.received = self._sizes("receive", "peer", "rank")
        self.collectives = defaultdict(list)
        for row in self.events["collective"]:
            self.collectives[row["comm"], row["ordinal"]].append(row)

    def _sizes(self, event, sender, receiver):
        rows = self.events[event]
        sizes = {
            (row["comm"], row[sender], row[receiver], row["tag"], row["ordinal"]): row["bytes"]
            for row in rows
        }
        assert len(sizes) == len(rows)
        return sizes

    def requests(self, *events):
        rows = [row for event in events for row in self.events[event]]
        return Counter((row["rank"], row["request"]) for row in rows if row["request"])

    def check_requests_end_once(self):
        begun = self.requests("send", "post", "collective")
        assert set(begun.values()) == {1}
        assert self.requests("receive", "complete") == begun


def test_every_way_of_matching_joins_the_right_send(box, mpi):
    box.profile(mpi, 3, "numbered.c", "everything", env=TRACED)
    trace = Trace(box)
    assert len(trace.sent) == 45
    assert trace.sent.items() <= trace.received.items()
    sent_while_paused = trace.received.keys() - trace.sent.keys()
    assert sorted(key[1:] for key in sent_while_paused) == [(0, 1, 6, 2), (0, 1, 6, 3)]
    assert len({key[0] for key in trace.sent}) == 11
    trace.check_requests_end_once()

    broadcasts = Counter()
    for rows in trace.collectives.values():
        assert len({(row["name"], row["peer"]) for row in rows}) == 1
        if rows[0]["name"] == "MPI_Bcast":
            broadcasts[tuple(sorted(row["rank"] for row in rows)), rows[0]["peer"]] += 1
    assert broadcasts == {
        ((0, 1, 2), 2): 4,  # copies of the world
        ((1, 2), 1): 2,  # made by their members alone
        ((0, 1, 2), 1): 1,  # between the halves
        ((0, 1, 2), 0): 1,  # those, merged
        ((0, 2), 0): 1,
        ((1,), 1): 1,
    }


def test_fortran_messages_are_numbered(box, mpi):
    flags = ["-DUSE_MPI_F08", "-fallow-argument-mismatch", "-w"]
    box.profile(mpi, 2, "bindings.F90", "ten_sends", flags=flags, env=TRACED)
    trace = Trace(box)
    assert trace.sent == trace.received
    assert sorted(key[1:] for key in trace.sent) == [(0, 1, 0, n) for n in range(1, 11)]


def test_communicator_of_a_session_is_the_same_on_both_ranks(box):
    box.profile(MPICH, 2, "session.c", env=TRACED)
    trace = Trace(box)
    assert trace.sent == trace.received
    assert [(key[1:], size) for key, size in trace.sent.items()] == [((1, 0, 0, 1), 28)]
    assert [len(rows) for rows in trace.collectives.values()] == [2]


def test_isendrecv_is_a_send_and_a_receive(box):
    box.profile(MPICH, 2, "mpi4.c", "isendrecv", env=TRACED)
    trace = Trace(box)
    assert trace.sent == trace.received
    assert sorted(trace.sent.values()) == [12, 20, 100, 100]
    trace.check_requests_end_once()


def test_persistent_collectives_may_start_in_any_order(box):
    box.profile(MPICH, 2, "numbered.c", "persistent_collectives", env=TRACED)
    trace = Trace(box)
    sizes = sorted([row["bytes"] for row in rows] for rows in trace.collectives.values())
    assert sizes == [[5, 5], [5, 5], [7, 7], [7, 7]]
    trace.check_requests_end_once()


def test_asking_about_a_failed_receive_calls_no_error_handler(box, mpi):
    box.profile(mpi, 2, "numbered.c", "truncated", env=TRACED)
    assert box.report.calls()["MPI_Request_free"] == 1


def test_peers_are_world_ranks_in_any_order_of_members(box):
    box.profile(OPENMPI, 6, "numbered.c", "shuffled", env=TRACED)
    trace = Trace(box)
    assert trace.sent == trace.received
    assert {key[1:4] for key in trace.sent} == {
        (int(order[place - 1]), int(order[place]), tag)
        for tag, order in enumerate(("012345", "543210", "024135", "012435"))
        for place in range(6)
    }


def test_communicators_that_never_repeat_take_bounded_memory(box):
    box.profile(MPICH, 1, "numbered.c", "many_groups")
    assert box.report.calls()["MPI_Comm_create_group"] == 100000
