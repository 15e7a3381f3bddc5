"""One rank of a vast world: the agent's memory follows its peers, and not the world's size."""

from collections import Counter

import pytest

from toolchain import MPICH, SHARED

SMALL, VAST = 1 << 10, 1 << 21


def run_in_world(box, mpi, size, peers, trace="off"):
    """Returns the bytes on the heap at the end, and the peak of resident memory."""
    preload = f"LD_PRELOAD={mpi.build('vast_world.c', *SHARED)}"
    program = mpi.build("scattered_sends.c")
    command = mpi.launch(1, "env", preload, "perfd-wrap", program, size, peers)
    result = box.run(*command, env={"WORLD_SIZE": size, "PERFD_TRACE": trace})
    return tuple(map(int, result.stdout.split()))


def messages_by_peer(size, peers):
    ranks = [peer * size // peers - 1 for peer in range(1, peers + 1)]
    folded = [2 * rank if rank < size // 2 else 2 * (size - rank) - 1 for rank in ranks]
    return Counter(ranks + 3 * folded)


def assert_sent(box, size, peers):
    expected = {(0, peer): (n, 4 * n) for peer, n in messages_by_peer(size, peers).items()}
    assert box.report.side("send") == expected


@pytest.mark.parametrize("trace", ["off", "on"])
def test_memory_does_not_grow_with_the_world(box, mpi, trace):
    small_heap, small_peak = run_in_world(box, mpi, SMALL, 26, trace)
    vast_heap, vast_peak = run_in_world(box, mpi, VAST, 26, trace)
    assert_sent(box, VAST, 26)
    assert vast_heap - small_heap < VAST / 16
    assert vast_peak - small_peak < 2 * VAST  # half a table of ints
    if trace == "on":
        sends = Counter(row["peer"] for row in box.report.rows("trace") if row["event"] == "send")
        assert sends == messages_by_peer(VAST, 26)


def test_memory_grows_with_the_peers(box):
    many = 20_000
    _, few_peak = run_in_world(box, MPICH, VAST, 26)
    _, many_peak = run_in_world(box, MPICH, VAST, many)
    assert_sent(box, VAST, many)
    assert 50 < (many_peak - few_peak) / len(messages_by_peer(VAST, many)) < 500
