"""What a wrapper does around its call, for each action that calls.txt names.

{0}, {1}, ... are the action's arguments. Parameters such as `status` go by their own names.
"""
from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    before: str = ""  # ahead of the first clock read
    after: str = ""  # if the call succeeded
    always: str = ""  # whatever its `result`
    persistent: str | None = None  # in place of `after`, in the call's _init form
    unrecorded: str = ""  # first of all, also for calls that are passed through
    starts_mpi: bool = False


def aim(rank: str, tag: str, comm: str) -> str:
    return f"int peer = call_aim_at(&call, {comm}, {rank}, {tag});"


def keep_status(condition: str = "true") -> str:
    return f"MPI_Status kept; if (status == MPI_STATUS_IGNORE && {condition}) status = &kept;"


CLAIM_ALL = "struct claims claims; claims_take(&claims, n, requests);"
KEEP_STATUSES = "statuses = claims_statuses(&claims, statuses);"
RELEASE_ALL = "claims_release(&claims, requests);"
SEND_TO_DEST = "count_sent(&call, {comm}, {dest}, peer_of(own, {comm}, {dest}), {size});"

ACTIONS = {
    "": Action(),
    "init": Action(after="world_start();", starts_mpi=True),
    "finalize": Action(after="process_leave_world();"),
    # The call is open while the checkpoint is taken, so that reports show it.
    "abort": Action(before="call_checkpoint(&call);"),
    "pcontrol": Action(always="calls_control({0});"),
    "session_init": Action(after="world_start_session({0});", starts_mpi=True),
    "session_finalize": Action(before="world_end_session(session);"),
    "send": Action(
        before=aim("{2}", "{3}", "{4}"),
        after="count_sent(&call, {4}, {2}, peer, bytes_of(own, {0}, {1}));",
    ),
    "receive": Action(
        before=aim("{0}", "{1}", "{2}") + keep_status(),
        after="count_received(&call, {2}, peer, status);",
    ),
    "exchange": Action(
        before=aim("{3}", "{4}", "{5}") + keep_status(),
        after=SEND_TO_DEST.format(comm="{5}", dest="{2}", size="bytes_of(own, {0}, {1})")
        + "count_received(&call, {5}, peer, status);",
    ),
    "probe": Action(before="call_aim_at(&call, {2}, {0}, {1});"),
    "match": Action(
        before="call_aim_at(&call, {2}, {0}, {1});" + keep_status(),
        after="if ({3}) note_match(own, {2}, *message, status);",
    ),
    "receive_matched": Action(
        before="int peer = take_match(message);" + keep_status(),
        after="count_matched(&call, peer, status);",
    ),
    "post_matched": Action(
        before="int peer = take_match(message);",
        after="post_matched(&call, *request, peer);",
    ),
    "post": Action(after="post_receive(&call, *request, {2}, {0}, {1}, 0);"),
    "post_exchange": Action(
        after=SEND_TO_DEST.format(comm="{7}", dest="{2}", size="bytes_of(own, {0}, {1})")
        + "post_receive(&call, *request, {7}, {5}, {6}, bytes_of(own, {3}, {4}));",
    ),
    "plan_send": Action(after="plan_send(own, *request, {4}, {2}, {3}, bytes_of(own, {0}, {1}));"),
    "plan_receive": Action(after="plan_receive(own, *request, {2}, {0}, {1});"),
    "start": Action(
        after="if (!call_is_muted(&call)) start_requests(call.thread, call.span.path, {0}, {1});"
    ),
    "complete_one": Action(
        before="struct request *claim = claim_one(&call, request);" + keep_status("claim"),
        always="if (claim) settle_one(call.thread, claim, *request, "
        "result == MPI_SUCCESS && {0} ? status : NULL);",
    ),
    "complete_all": Action(
        before=CLAIM_ALL + KEEP_STATUSES,
        always="if (has_statuses(&claims, result) && {0}) "
        "claims_finish(&claims, call.thread, n, NULL, statuses, result);\n" + RELEASE_ALL,
    ),
    "complete_any": Action(
        before=CLAIM_ALL + keep_status("claims.count"),
        after="if (claims.count && {0}) "
        "claims_finish(&claims, call.thread, 1, index, status, result);",
        always=RELEASE_ALL,
    ),
    "complete_some": Action(
        before=CLAIM_ALL + KEEP_STATUSES,
        always="if (has_statuses(&claims, result)) "
        "claims_finish(&claims, call.thread, *done, indices, statuses, result);\n" + RELEASE_ALL,
    ),
    "free_request": Action(before="forget_request(&call, request);"),
    "moves": Action(
        after="count_block(&call, {0});",
        persistent="plan_block(*request, {0});",
    ),
    "remote": Action(after="count_access(&call, window, target, {0}, {1});"),
    "frees_window": Action(unrecorded="if (oldwindow) comms_forget(WINDOW_KEY(*oldwindow));"),
    "read": Action(before=keep_status(), after="count_block(&call, status_bytes(status));"),
    "post_read": Action(after="post_read(&call, *request, of_file.id);"),
    "makes_comm": Action(after="comms_add(*newcomm);"),
    # A handle can come back with another meaning, whoever freed it.
    "frees_comm": Action(unrecorded="if (oldcomm) comms_forget(*oldcomm);"),
    "frees_type": Action(unrecorded="types_forget();"),
}
