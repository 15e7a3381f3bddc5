"""What a node asks of the shared file system does not grow with its job."""

from collections import Counter

from load import LoadJob, calls_on, perfd_load, play, watching
from toolchain import MPICH


def watch(box, name, *command):
    logs = box.directory / name
    logs.mkdir()
    box.run(*watching(logs), *command)
    return list(calls_on(box.store, logs))


def test_the_last_publish_of_a_vast_job_is_not_held_back(box):
    """A node's turn comes every three hours. The store's other files cost it nothing."""
    play(box, LoadJob(20, 1, 8, 1))
    job = LoadJob(1_000_000, 2, 8, 1)
    calls = watch(box, "vast", perfd_load(box), "--job", "load", *job.arguments(), "--only", 1)
    assert Counter(call.kind for call in calls if call.result >= 0) == {
        "mkdirs": 1, "creates": 1, "writes": 1, "syncs": 1, "renames": 1,
        "stats": 1,  # whether the store can be written
    }
    assert len(calls) <= 16


def test_a_wrapped_program_lists_no_directory_and_reads_no_file(box):
    play(box, LoadJob(3, 1, 8, 1), name="shared")
    command = MPICH.launch(2, "perfd-wrap", "--job", "shared", MPICH.build("steps.c"), "ring", 10)
    kinds = {call.kind for call in watch(box, "wrapped", *command) if call.result >= 0}
    assert "renames" in kinds
    assert kinds <= {"mkdirs", "creates", "writes", "syncs", "renames", "stats", "removals"}
