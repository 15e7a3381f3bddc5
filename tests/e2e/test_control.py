"""MPI_Pcontrol, calls that fail, and calls from callbacks."""

PARENTS = """
    SELECT outer_call.name, sum(inner_call.calls) AS calls
    FROM paths AS inner_call
    JOIN paths AS outer_call
      ON outer_call.rank = inner_call.rank AND outer_call.path = inner_call.parent
    WHERE inner_call.name = '{}' GROUP BY 1
"""


def callers_of(box, name):
    return {row["name"]: row["calls"] for row in box.report.rows("sql", PARENTS.format(name))}


def test_nothing_counts_while_pcontrol_is_off(box, mpi):
    box.profile(mpi, 1, "control.c", "switched_off")
    assert box.report.calls()["MPI_Barrier"] == 7
    assert box.report.matrix() == {(0, 0): (1, 10)}
    assert "MPI_Pcontrol" in box.perfq("timing").stderr


def test_site_that_is_known_follows_pcontrol_and_its_pointer(box, mpi):
    box.profile(mpi, 1, "control.c", "one_site")
    calls = box.report.calls()
    assert (calls["MPI_Comm_rank"], calls["MPI_Comm_size"]) == (1 + 40, 1 + 20)


def test_failed_call_counts_without_bytes_or_message(box, mpi):
    box.profile(mpi, 1, "control.c", "failing_calls")
    failed = {("MPI_Send", 4), ("MPI_Recv", 1), ("MPI_Irecv", 1), ("MPI_Bcast", 1)}
    assert box.report.calls().items() >= failed
    assert box.report.bytes() == {"MPI_Sendrecv": 20}
    assert box.report.matrix() == {(0, 0): (1, 10)}


def test_error_handler_runs_once_for_each_bad_call(box, mpi):
    box.profile(mpi, 1, "control.c", "error_handler")
    assert box.report.calls()["MPI_Send"] == 2


def test_call_from_a_reduction_operation_is_beneath_the_reduction(box, mpi):
    additions = box.profile(mpi, 2, "control.c", "from_an_operation").stdout.count("added")
    assert callers_of(box, "MPI_Comm_size") == {"control": 2, "MPI_Allreduce": additions}
    assert box.report.bytes() == {"MPI_Allreduce": 8}


def test_call_from_an_attribute_callback_is_beneath_its_cause(box, mpi):
    box.profile(mpi, 1, "control.c", "from_attributes")
    assert callers_of(box, "MPI_Sendrecv") == {"MPI_Comm_free": 1, "MPI_Finalize": 1}
    assert box.report.matrix() == {(0, 0): (2, 20)}


def test_wrappers_keep_errno(box, mpi):
    box.profile(mpi, 1, "control.c", "errno_is_kept")
    assert box.report.calls()["MPI_Barrier"] == 1
