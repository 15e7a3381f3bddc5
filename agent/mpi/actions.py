"""What a wrapper does around its call, for each action that calls.txt names.

{0}, {1}, ... are the action's arguments. Parameters such as `status` go by their own names.
{request} is the request that the call makes, or NULL. A collective call has its `turn`.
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
    hint: str = "awaited_unknown()"  # what its request waits for; empty if it sees to that itself
    bytes: str = "0"  # of a collective
    # These are left out of the direct wrappers that a run without a trace uses.
    trace_before: str = ""
    trace_always: str = ""


def aim(rank: str, tag: str, comm: str) -> str:
    return f"int peer = call_aim_at(&call, {comm}, {rank}, {tag});"


def keep_status(condition: str = "true") -> str:
    return f"MPI_Status kept; if (status == MPI_STATUS_IGNORE && {condition}) status = &kept;"


def traced(code: str, condition: str = "result == MPI_SUCCESS") -> str:
    return f"if (unlikely(trace_is_wanted) && {condition}) {code};\n"


def trace_send(count: str, c_type: str, to: str, comm: str, request: str) -> str:
    size = f"bytes_of(own, {count}, {c_type})"
    return f"traced_send(&call, {comm}, ENVELOPE({to}), {size}, {request})"


def take_endings(count: str, requests: str, statuses: str) -> str:
    return "struct endings endings; endings.count = 0;" + traced(
        f"{statuses} = endings_take(&endings, {count}, {requests}, {statuses})", "true"
    )


def settle_endings(requests: str, done: str, indices: str, statuses: str) -> str:
    return (
        f"if (unlikely(endings.count)) endings_settle(&endings, &call, {requests}, "
        f"has_outcome(result) ? {done} : 0, {indices}, {statuses}, result);"
    )


MATCHED = "has_matched(result)"
TAKE_MATCH = "struct flight *flight = trace_is_wanted ? traced_take_match(message) : NULL;"
RECEIVE_MATCHED = "if (flight) traced_receive_matched(&call, flight, result, {request});"
COUNT_THREADS = "int threads = start_count_threads();"
CLAIM_ALL = (
    "struct claims claims; call_aim_at_list(&call); claims_take(&claims, call.thread, n, requests);"
)
KEEP_STATUSES = "statuses = claims_statuses(&claims, statuses);"
RELEASE_ALL = "claims_release(&claims, requests);"
SEND_TO_DEST = "count_sent(&call, {comm}, {dest}, peer_of(own, {comm}, {dest}), {size});"

ACTIONS = {
    "": Action(),
    "init": Action(before=COUNT_THREADS, after="start_world(threads);", starts_mpi=True),
    "finalize": Action(after="process_leave_world();"),
    # The call is open while the checkpoint is taken, so that reports show it.
    "abort": Action(before="call_checkpoint(&call);"),
    "pcontrol": Action(always="calls_control({0});"),
    "session_init": Action(
        before=COUNT_THREADS, after="start_session({0}, threads);", starts_mpi=True
    ),
    "session_finalize": Action(before="start_end_session(session);"),
    "send": Action(
        before=aim("{2}", "{3}", "{4}"),
        after="count_sent(&call, {4}, {2}, peer, bytes_of(own, {0}, {1}));",
        hint="awaited_message(AWAITED_SEND, {2}, peer, {3})",
        trace_always=traced(trace_send("{0}", "{1}", "{2}, {3}", "{4}", "{request}")),
    ),
    "receive": Action(
        before=aim("{0}", "{1}", "{2}") + keep_status(),
        after="count_received(&call, {2}, peer, status);",
        trace_always=traced("traced_receive(&call, {2}, status)", MATCHED),
    ),
    "exchange": Action(
        before="int peer = call_aim_at_both(&call, {5}, {2}, stag, {3}, {4});" + keep_status(),
        after=SEND_TO_DEST.format(comm="{5}", dest="{2}", size="bytes_of(own, {0}, {1})")
        + "count_received(&call, {5}, peer, status);",
        trace_always=traced(trace_send("{0}", "{1}", "{2}, stag", "{5}", "NULL"), MATCHED)
        + traced("traced_receive(&call, {5}, status)", MATCHED),
    ),
    "probe": Action(before="call_aim_at(&call, {2}, {0}, {1});"),
    "match": Action(
        before="call_aim_at(&call, {2}, {0}, {1});" + keep_status(),
        after="if ({3}) note_match(own, {2}, *message, status);",
        trace_always=traced("if ({3}) traced_match(&call, {2}, *message, status)"),
    ),
    "receive_matched": Action(
        before="int peer = take_match(message);" + keep_status(),
        after="count_matched(&call, peer, status);",
        trace_before=TAKE_MATCH,
        trace_always=RECEIVE_MATCHED,
    ),
    "post_matched": Action(
        before="int peer = take_match(message);",
        after="post_matched(&call, *request, peer);",
        trace_before=TAKE_MATCH,
        trace_always=RECEIVE_MATCHED,
    ),
    "post": Action(
        after="post_receive(&call, *request, {2}, {0}, {1}, 0);",
        hint="",
        trace_always=traced("traced_post(&call, {2}, ENVELOPE({0}, {1}), *request)"),
    ),
    "post_exchange": Action(
        after=SEND_TO_DEST.format(comm="{7}", dest="{2}", size="bytes_of(own, {0}, {1})")
        + "post_receive(&call, *request, {7}, {5}, {6}, bytes_of(own, {3}, {4}));",
        trace_always=traced(
            "traced_post_exchange(&call, {7}, ENVELOPE({2}, stag), bytes_of(own, {0}, {1}), "
            "ENVELOPE({5}, {6}), bytes_of(own, {3}, {4}), *request)"
        ),
    ),
    "plan_send": Action(
        after="plan_send(own, *request, {4}, {2}, {3}, bytes_of(own, {0}, {1}));",
        hint="AWAITED_NOTHING",
        trace_always=traced(
            "traced_plan(&call, FLIGHT_SEND, {4}, ENVELOPE({2}, {3}), bytes_of(own, {0}, {1}), "
            "*request)"
        ),
    ),
    "plan_receive": Action(
        after="plan_receive(own, *request, {2}, {0}, {1});",
        hint="AWAITED_NOTHING",
        trace_always=traced(
            "traced_plan(&call, FLIGHT_RECEIVE, {2}, ENVELOPE({0}, {1}), 0, *request)"
        ),
    ),
    "start": Action(
        after="if (!call_is_muted(&call)) start_requests(call.thread, call.span.path, {0}, {1});",
        trace_always=traced("traced_start(&call, {0}, {1})"),
    ),
    "complete_one": Action(
        before="struct request *claim = claim_one(&call, request);" + keep_status("claim"),
        always="if (claim) settle_one(call.thread, claim, *request, "
        "result == MPI_SUCCESS && {0} ? status : NULL);",
        trace_before=take_endings("1", "request", "status"),
        trace_always=settle_endings("request", "({0} != 0)", "NULL", "status"),
    ),
    "complete_all": Action(
        before=CLAIM_ALL + KEEP_STATUSES,
        always="if (has_statuses(&claims, result) && {0}) "
        "claims_finish(&claims, call.thread, n, NULL, statuses, result);\n" + RELEASE_ALL,
        trace_before=take_endings("n", "requests", "statuses"),
        trace_always=settle_endings("requests", "({0} ? n : 0)", "NULL", "statuses"),
    ),
    "complete_any": Action(
        before=CLAIM_ALL + keep_status("claims.count"),
        after="if (claims.count && {0}) "
        "claims_finish(&claims, call.thread, 1, index, status, result);",
        always=RELEASE_ALL,
        trace_before=take_endings("n", "requests", "status"),
        trace_always=settle_endings("requests", "({0} != 0)", "index", "status"),
    ),
    "complete_some": Action(
        before=CLAIM_ALL + KEEP_STATUSES,
        always="if (has_statuses(&claims, result)) "
        "claims_finish(&claims, call.thread, *done, indices, statuses, result);\n" + RELEASE_ALL,
        trace_before=take_endings("n", "requests", "statuses"),
        trace_always=settle_endings("requests", "*done", "indices", "statuses"),
    ),
    "free_request": Action(
        before="forget_request(&call, request);",
        trace_before="struct flight *flight = "
        "trace_is_wanted ? endings_take_freed(request) : NULL;",
        trace_always="if (flight) endings_settle_freed(&call, flight);",
    ),
    "look_at_request": Action(
        before="struct request *claim = claim_one(&call, &pending);"
        "if (claim) requests_unclaim(claim);"
    ),
    "cancel": Action(trace_before=traced("endings_doubt(request)", "true")),
    "moves": Action(
        after="count_block(&call, {0});",
        persistent="plan_block(*request, {0});",
        bytes="{0}",
    ),
    "remote": Action(after="count_access(&call, window, target, {0}, {1});"),
    "frees_window": Action(
        unrecorded="word freed = oldwindow ? (word)*oldwindow : 0;"
        "if (oldwindow) comms_forget(WINDOW_KEY(*oldwindow));",
        before="contexts_forget(freed);",
    ),
    "makes_window": Action(after="contexts_add_copy((word)*newwindow, turn);"),
    "opens_file": Action(after="contexts_add_copy((word)*(MPI_File *)file, turn);"),
    "closes_file": Action(
        unrecorded="word freed = file ? (word)*(MPI_File *)file : 0;",
        before="contexts_forget(freed);",
    ),
    "read": Action(before=keep_status(), after="count_block(&call, status_bytes(status));"),
    "post_read": Action(after="post_read(&call, *request, of_file.id);"),
    "makes_comm": Action(after="comms_add(*newcomm); lineage_derive(*newcomm, turn);"),
    "copies_comm": Action(after="comms_add(*newcomm); contexts_add_copy((word)*newcomm, turn);"),
    "gathers_comm": Action(after="comms_add(*newcomm); lineage_gather(*newcomm, {0});"),
    "finds_comm": Action(after="comms_add(*newcomm); lineage_adopt(*newcomm);"),
    # A handle can come back with another meaning, whoever freed it.
    "frees_comm": Action(
        unrecorded="if (oldcomm) {{ comms_forget(*oldcomm); contexts_forget((word)*oldcomm); }}"
    ),
    "frees_type": Action(unrecorded="types_forget();"),
}
