#include "agent/mpi/abi/tracing.h"

#include "agent/mpi/abi/world.h"

/* With the flights locked. */
static uint64_t next_request(const struct call *call)
{
    static uint64_t requests;
    return call_is_muted(call) ? 0 : ++requests;
}

COLD bool is_mere_truncation(int result)
{
    int class = result;
    abi.Error_class(result, &class);
    return class == MPI_ERR_TRUNCATE;
}

static void add_request_event(const struct call *call, enum trace_kind kind, uint64_t request)
{
    if (request && !call_is_muted(call))
        trace_add_message(call->thread, kind, &(struct trace_message){.request = request});
}

/* A process of another world has no rank, so its messages are not in the trace. */
static bool is_in_world(const struct context *context, int rank)
{
    return traced_peer(context, rank) != TRACE_NO_RANK;
}

/* Returns the number of the request, or 0. */
static uint64_t add_send(const struct call *call, struct context *context, struct envelope to,
                         uint64_t bytes, bool has_request)
{
    if (!is_in_world(context, to.rank))
        return 0;
    struct traffic *traffic = &context->traffic;
    struct trace_message message = {
        .comm = context->id,
        .ordinal =
            channels_next(&traffic->channels, CHANNEL_OUT, to.rank, to.tag, traffic->peer_count),
        .bytes = bytes,
        .request = has_request ? next_request(call) : 0,
        .peer = traced_peer(context, to.rank),
        .tag = to.tag,
    };
    if (!call_is_muted(call))
        trace_add_message(call->thread, TRACE_SEND, &message);
    return message.request;
}

static void add_receive(const struct call *call, const struct flight *flight)
{
    if (flight->is_cancelled || !flight->has_status || flight->known.tag < 0 ||
        !is_in_world(flight->context, flight->known.rank)) {
        add_request_event(call, TRACE_COMPLETE, flight->request);
    } else if (!call_is_muted(call)) {
        struct trace_message message = {
            .comm = flight->context->id,
            .ordinal = flight->ordinal,
            .bytes = flight->bytes,
            .request = flight->request,
            .peer = traced_peer(flight->context, flight->known.rank),
            .tag = flight->known.tag,
        };
        trace_add_message(call->thread, TRACE_RECEIVE, &message);
    }
}

/* For a request whose end has nothing to say but that it has ended. */
static void follow(enum flight_kind kind, uint64_t request, MPI_Request handle)
{
    struct flight *flight = request ? flight_create(kind, NULL) : NULL;
    if (flight) {
        flight->request = request;
        flights_add(flight, (word)handle);
    }
}

void traced_send(const struct call *call, MPI_Comm comm, struct envelope to, uint64_t bytes,
                 const MPI_Request *request)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    FLIGHTS_LOCKED;
    uint64_t number = context ? add_send(call, context, to, bytes, request) : 0;
    if (request)
        follow(FLIGHT_SEND, number, *request);
}

static void number_arrival(struct flight *flight, const MPI_Status *status)
{
    flight->posted = flight->known = ENVELOPE(status->MPI_SOURCE, status->MPI_TAG);
    flight->bytes = status_bytes(status);
    flight->has_status = true;
    flight_number(flight);
}

void traced_receive(const struct call *call, MPI_Comm comm, const MPI_Status *status)
{
    struct flight flight = {.context = traced_context(mpi_of(call->thread), comm)};
    if (!flight.context || status->MPI_SOURCE < 0)
        return;
    FLIGHTS_LOCKED;
    number_arrival(&flight, status);
    add_receive(call, &flight);
}

static void post(const struct call *call, struct flight *flight)
{
    flight_queue(flight);
    add_request_event(call, TRACE_POST, flight->request = next_request(call));
}

static struct flight *post_new(const struct call *call, struct context *context,
                               struct envelope from)
{
    struct flight *flight =
        context && from.rank != MPI_PROC_NULL ? flight_create(FLIGHT_RECEIVE, context) : NULL;
    if (flight) {
        flight->posted = from;
        post(call, flight);
    }
    return flight;
}

void traced_post(const struct call *call, MPI_Comm comm, struct envelope from, MPI_Request handle)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    FLIGHTS_LOCKED;
    struct flight *flight = post_new(call, context, from);
    if (flight)
        flights_add(flight, (word)handle);
}

void traced_post_exchange(const struct call *call, MPI_Comm comm, struct envelope to,
                          uint64_t bytes, struct envelope from, uint64_t room, MPI_Request handle)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    FLIGHTS_LOCKED;
    uint64_t send_request = context ? add_send(call, context, to, bytes, true) : 0;
    struct flight *flight = post_new(call, context, from);
    if (!flight) {
        follow(FLIGHT_SEND, send_request, handle);
        return;
    }
    flight->is_exchange = true;
    flight->send_request = send_request;
    flight->bytes = room;
    flights_add(flight, (word)handle);
}

void traced_match(const struct call *call, MPI_Comm comm, MPI_Message message,
                  const MPI_Status *status)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    FLIGHTS_LOCKED;
    struct flight *flight =
        context && status->MPI_SOURCE >= 0 ? flight_create(FLIGHT_RECEIVE, context) : NULL;
    if (flight) {
        number_arrival(flight, status);
        flights_add_match(flight, (word)message);
    }
}

struct flight *traced_take_match(const MPI_Message *message)
{
    FLIGHTS_LOCKED;
    return message ? flights_take_match((word)*message) : NULL;
}

void traced_receive_matched(const struct call *call, struct flight *flight, int result,
                            const MPI_Request *request)
{
    bool is_received = has_matched(result);
    FLIGHTS_LOCKED;
    if (is_received && request) {
        add_request_event(call, TRACE_POST, flight->request = next_request(call));
        flights_add(flight, (word)*request);
        return;
    }
    if (is_received)
        add_receive(call, flight);
    flight_destroy(flight);
}

static int32_t root_in_world(const struct context *context, int root)
{
    return root == MPI_ROOT ? world_own_rank() : traced_peer(context, root);
}

/* A communicator that was new to us before the call has had no turn yet. */
static struct turn confirm_turn(const struct call *call, MPI_Comm comm, struct turn turn, int root)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    if (likely(turn.context) || !context)
        return (struct turn){context, turn.ordinal};
    return context_take_turn(context, call->span.path, root);
}

void traced_collective(const struct call *call, MPI_Comm comm, struct turn turn, int root,
                       uint64_t bytes, const MPI_Request *request)
{
    turn = confirm_turn(call, comm, turn, root);
    if (!turn.context || call_is_muted(call))
        return;
    struct trace_collective collective = {
        .comm = turn.context->id,
        .ordinal = turn.ordinal,
        .bytes = bytes,
        .root = root_in_world(turn.context, root),
    };
    if (request) {
        FLIGHTS_LOCKED;
        follow(FLIGHT_COLLECTIVE, collective.request = next_request(call), *request);
    }
    trace_add_collective(call->thread, &collective);
}

static struct flight *plan(enum flight_kind kind, struct context *context, uint64_t bytes)
{
    struct flight *flight = context ? flight_create(kind, context) : NULL;
    if (flight) {
        flight->is_persistent = true;
        flight->is_active = false;
        flight->bytes = bytes;
    }
    return flight;
}

void traced_plan(const struct call *call, enum flight_kind kind, MPI_Comm comm,
                 struct envelope envelope, uint64_t bytes, MPI_Request handle)
{
    struct context *context = traced_context(mpi_of(call->thread), comm);
    FLIGHTS_LOCKED;
    struct flight *flight = envelope.rank == MPI_PROC_NULL ? NULL : plan(kind, context, bytes);
    if (flight) {
        flight->posted = envelope;
        flights_add(flight, (word)handle);
    }
}

/* Ranks may start their persistent collectives in any order, so each counts its own starts. */
void traced_plan_collective(const struct call *call, MPI_Comm comm, struct turn turn, int root,
                            uint64_t bytes, MPI_Request handle)
{
    turn = confirm_turn(call, comm, turn, root);
    FLIGHTS_LOCKED;
    struct flight *flight = plan(FLIGHT_COLLECTIVE, turn.context, bytes);
    if (flight) {
        flight->ordinal = turn.ordinal << TRACE_START_BITS;
        flight->root = root_in_world(turn.context, root);
        flights_add(flight, (word)handle);
    }
}

static void start_collective(const struct call *call, struct flight *flight)
{
    struct trace_collective collective = {
        .comm = flight->context->id,
        .ordinal = ++flight->ordinal,
        .bytes = flight->bytes,
        .request = flight->request = next_request(call),
        .root = flight->root,
    };
    if (!call_is_muted(call))
        trace_add_collective(call->thread, &collective);
}

void traced_start(const struct call *call, int count, const MPI_Request *handles)
{
    FLIGHTS_LOCKED;
    for (int i = 0; i < count; i++) {
        struct flight *flight = flights_claim((word)handles[i]);
        if (!flight)
            continue;
        flight->is_active = true;
        if (flight->is_persistent && flight->kind == FLIGHT_SEND)
            flight->request = add_send(call, flight->context, flight->posted, flight->bytes, true);
        else if (flight->is_persistent && flight->kind == FLIGHT_RECEIVE)
            post(call, flight);
        else if (flight->is_persistent)
            start_collective(call, flight);
        flights_give_back(flight);
    }
}

void traced_end(const struct call *call, struct flight *flight, bool is_freed)
{
    if (flight->is_active && flight->kind == FLIGHT_RECEIVE) {
        if (flight->is_queued)
            flight_number(flight);
        add_receive(call, flight);
        add_request_event(call, TRACE_COMPLETE, flight->send_request);
    } else if (flight->is_active) {
        add_request_event(call, TRACE_COMPLETE, flight->request);
    }
    flight->is_active = false;
    if (flight->is_persistent && !is_freed)
        flights_give_back(flight);
    else
        flight_destroy(flight);
}
