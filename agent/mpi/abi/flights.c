#include "agent/mpi/abi/flights.h"

#include <sched.h>

#include "agent/core/quiet.h"

#define MOST_FLIGHTS (1 << 20) /* a program may never wait for requests that end at once */

pthread_mutex_t flights_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct map by_request, by_message;
static struct flight *spare;
static size_t allocated;

COLD static struct flight *allocate(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct flight *flight = allocated < MOST_FLIGHTS ? malloc(sizeof *flight) : NULL;
    if (flight)
        allocated++;
    else
        tables_count_loss(LOSS_NO_MEMORY);
    return flight;
}

struct flight *flight_create(enum flight_kind kind, struct context *context)
{
    struct flight *flight = spare;
    if (likely(flight))
        spare = flight->next;
    else if (!(flight = allocate()))
        return NULL;
    /* In two halves: for the whole, GCC takes a string instruction that costs as much as a call. */
    size_t half = sizeof *flight / 2;
    memset(flight, 0, half);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    memset((char *)flight + half, 0, half);
    flight->is_active = true;
    flight->kind = kind;
    flight->context = context ? context_hold(context) : NULL;
    return flight;
}

void flight_queue(struct flight *flight)
{
    struct traffic *traffic = &flight->context->traffic;
    flight->known = flight->posted;
    flight->ordinal = 0;
    flight->is_in_doubt = flight->is_cancelled = flight->is_overtaken = flight->has_status = false;
    if (flight->is_queued)
        return;
    flight->is_queued = true;
    flight->next = NULL;
    flight->previous = traffic->last;
    *(traffic->last ? &traffic->last->next : &traffic->first) = flight;
    traffic->last = flight;
}

static void dequeue(struct flight *flight)
{
    if (!flight->is_queued)
        return;
    struct traffic *traffic = &flight->context->traffic;
    *(flight->previous ? &flight->previous->next : &traffic->first) = flight->next;
    *(flight->next ? &flight->next->previous : &traffic->last) = flight->previous;
    flight->is_queued = false;
}

void flight_destroy(struct flight *flight)
{
    dequeue(flight);
    if (flight->context)
        context_release(flight->context);
    flight->next = spare;
    spare = flight;
}

static void put(struct map *map, word handle, struct flight *flight)
{
    if (unlikely(!map_put(map, handle, flight))) {
        tables_count_loss(LOSS_NO_MEMORY);
        flight_destroy(flight);
    }
}

static bool may_share_handle(const struct flight *flight)
{
    return flight->kind != FLIGHT_RECEIVE && !flight->is_persistent;
}

void flights_add(struct flight *flight, word handle)
{
    flight->handle = handle;
    flight->last_twin = flight;
    struct flight *first = map_get(&by_request, handle);
    if (first && may_share_handle(first) && may_share_handle(flight)) {
        first->last_twin = first->last_twin->twin = flight;
        return;
    }
    /* These have ended where we could not see it. */
    while (unlikely(first) && (first = flights_claim(handle)))
        flight_destroy(first);
    put(&by_request, handle, flight);
}

static void let_go_of_lock(void)
{
    flights_unlock(&(bool){load_relaxed(&requests_table.shared)});
}

struct flight *flights_claim(word handle)
{
    struct flight *flight = map_remove(&by_request, handle);
    if (!flight)
        return NULL;
    if (flight->twin) {
        flight->twin->last_twin = flight->last_twin;
        put(&by_request, handle, TAKE(flight->twin));
    }
    flight->is_claimed = true;
    while (unlikely(flight->is_asked) && load_relaxed(&requests_table.shared)) {
        let_go_of_lock();
        sched_yield();
        flights_lock();
    }
    return flight;
}

void flights_give_back(struct flight *flight)
{
    flight->is_claimed = false;
    flight->twin = map_get(&by_request, flight->handle);
    flight->last_twin = flight->twin ? flight->twin->last_twin : flight;
    put(&by_request, flight->handle, flight);
}

void flight_learn(struct flight *flight, const MPI_Status *status)
{
    flight->has_status = true;
    flight->is_in_doubt = false;
    flight->is_cancelled = status_cancelled(status);
    /* Some libraries leave the status of MPI_Isendrecv empty. */
    if (flight->is_exchange && !status_bytes(status))
        return;
    flight->bytes = status_bytes(status);
    flight->known.rank = flight->posted.rank < 0 ? status->MPI_SOURCE : flight->posted.rank;
    flight->known.tag = flight->posted.tag < 0 ? status->MPI_TAG : flight->posted.tag;
}

static bool is_settled(const struct flight *flight)
{
    return flight->known.rank >= 0 && flight->known.tag >= 0 && !flight->is_in_doubt;
}

static bool may_take(const struct flight *flight, struct envelope envelope)
{
    return (flight->known.rank < 0 || flight->known.rank == envelope.rank) &&
           (flight->known.tag < 0 || flight->known.tag == envelope.tag) && !flight->is_cancelled;
}

/* The lock is let go, since MPI may call the program. */
static void ask_about(struct flight *flight)
{
    MPI_Status status;
    flight->is_asked = true;
    let_go_of_lock();
    bool has_ended = request_has_ended((MPI_Request)flight->handle, &status);
    flights_lock();
    flight->is_asked = false;
    if (has_ended)
        flight_learn(flight, &status);
}

/* An earlier receive that could have taken this one's message has taken some other, or else it
 * would have taken this. MPI knows which, unless that is still arriving. */
static void settle_earlier(const struct flight *flight)
{
    static uint64_t searches;
    uint64_t search = ++searches;
    struct flight *earlier = flight->context->traffic.first;
    while (earlier && earlier != flight) {
        if (is_settled(earlier) || !may_take(earlier, flight->known) || earlier->has_status ||
            earlier->is_claimed || earlier->is_asked || earlier->asked_in >= search) {
            earlier = earlier->next;
            continue;
        }
        earlier->asked_in = search;
        ask_about(earlier);
        earlier = earlier->is_queued ? earlier->next : flight->context->traffic.first;
    }
}

static void take_number(struct flight *flight, bool is_sure)
{
    struct traffic *traffic = &flight->context->traffic;
    uint64_t ordinal = channels_next(&traffic->channels, CHANNEL_IN, flight->known.rank,
                                     flight->known.tag, traffic->peer_count);
    flight->ordinal = is_sure && !flight->is_overtaken ? ordinal : 0;
    dequeue(flight);
}

/* False if one of them may belong to the channel, and we cannot tell. */
static bool number_earlier(const struct flight *flight)
{
    bool is_sure = true;
    for (struct flight *earlier = flight->context->traffic.first, *next;
         earlier && earlier != flight; earlier = next) {
        next = earlier->next;
        if (!may_take(earlier, flight->known))
            continue;
        if (is_settled(earlier)) {
            take_number(earlier, is_sure);
        } else {
            earlier->is_overtaken = true;
            is_sure = false;
        }
    }
    return is_sure;
}

void flight_number(struct flight *flight)
{
    bool was_queued = flight->is_queued;
    const struct flight *first = flight->context->traffic.first;
    if (flight->is_cancelled || !is_settled(flight)) {
        dequeue(flight);
    } else if (likely(!first || first == flight)) {
        take_number(flight, true);
    } else {
        settle_earlier(flight);
        if (flight->is_queued == was_queued) /* or another thread has done it meanwhile */
            take_number(flight, number_earlier(flight));
    }
}

void flights_add_match(struct flight *flight, word message)
{
    struct flight *stale = map_remove(&by_message, message);
    if (stale)
        flight_destroy(stale);
    put(&by_message, message, flight);
}

struct flight *flights_take_match(word message)
{
    return map_remove(&by_message, message);
}
