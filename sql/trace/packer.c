#include "sql/trace/packer.h"

#include <string.h>
#include <sys/param.h>

#include "support/cleanup.h"

#define KIND_BITS 4
#define PREFIX sizeof(uint32_t)
#define LONGEST_VARINT 10
#define LONGEST_EVENT ((size_t)(TRACE_MOST_COUNTS + 2) * LONGEST_VARINT)

_Static_assert(offsetof(struct trace_collective, root) == offsetof(struct trace_message, peer),
               "a collective is packed as a message");

ALWAYS_INLINE uint8_t *put(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)value | 0x80;
    *to = (uint8_t)value;
    return to + 1;
}

ALWAYS_INLINE uint64_t get(const uint8_t **from)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*from)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (likely(byte < 0x80) || shift == 63)
            return value;
    }
}

/* Small differences of either sign become small numbers. */
static uint64_t fold(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static uint64_t unfold(uint64_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

/* Mostly the last ordinal on the same way, which the next one is one more than. */
static uint64_t *ordinal_before(struct packing_state *state, unsigned kind,
                                const struct trace_message *message)
{
    uint64_t way = (uint64_t)(uint32_t)message->peer << 32 | (uint32_t)message->tag;
    uint64_t key = hash_spread(message->comm + kind) + (kind == TRACE_COLLECTIVE ? 0 : way);
    return &state->ordinals[(hash_spread(key) >> 56) % LENGTH(state->ordinals)];
}

static void seal_chunk(struct packer *packer)
{
    uint8_t *times = packer->bytes + TRACE_CHUNK_SIZE;
    uint32_t heads_size = (uint32_t)(packer->heads - packer->bytes - PREFIX);
    memcpy(packer->bytes, &heads_size, PREFIX);
    uint8_t *end = mempcpy(packer->heads, times, (size_t)(packer->times - times));
    struct trace_record like = {
        .kind = RECORD_EVENTS, .image = packer->image, .chunk = packer->chunk};
    *array_push(packer->sealed) =
        trace_record_make(&like, packer->bytes, (size_t)(end - packer->bytes));
}

COLD static void next_chunk(struct packer *packer, uint64_t ticks)
{
    if (packer->bytes)
        seal_chunk(packer);
    else
        packer->bytes = must_calloc(2, TRACE_CHUNK_SIZE);
    packer->heads = packer->bytes + PREFIX;
    packer->times = packer->bytes + TRACE_CHUNK_SIZE;
    packer->state = (struct packing_state){0};
    packer->chunk.before = packer->chunk.after;
    packer->chunk.events = 0;
    packer->chunk.first_ticks = ticks;
}

/* `events` is 0 for what only helps to make sense of the others. */
ALWAYS_INLINE void begin_event(struct packer *packer, unsigned kind, uint32_t detail,
                               uint64_t ticks, unsigned events)
{
    ticks = MAX(ticks, packer->chunk.last_ticks);
    if (unlikely(!packer->bytes) ||
        unlikely((size_t)(packer->heads - packer->bytes + (packer->times - packer->bytes)) >
                 (size_t)2 * TRACE_CHUNK_SIZE - LONGEST_EVENT))
        next_chunk(packer, ticks);
    uint8_t *heads = put(packer->heads, (uint64_t)detail << KIND_BITS | kind);
    uint8_t *times = put(packer->times, ticks - packer->state.ticks);
    packer->heads = heads;
    packer->times = times;
    packer->chunk.last_ticks = packer->state.ticks = ticks;
    packer->chunk.events += events;
    packer->chunk.after += events;
}

void pack_path(struct packer *packer, unsigned kind, uint32_t path, uint64_t ticks)
{
    begin_event(packer, kind, path, ticks, kind <= TRACE_LEAVE);
    packer->chunk.ends_open = path != (kind == TRACE_LEAVE ? packer->root : 0);
}

void pack_message(struct packer *packer, enum trace_kind kind, const struct trace_message *message,
                  uint64_t ticks)
{
    bool is_bare = kind == TRACE_POST || kind == TRACE_COMPLETE;
    begin_event(packer, kind, message->request != 0, ticks, 1);
    struct packing_state *state = &packer->state;
    uint8_t *to = packer->heads;
    if (message->request) {
        to = put(to, fold(message->request - state->request));
        state->request = message->request;
    }
    if (!is_bare) {
        uint64_t *ordinal = ordinal_before(state, kind, message);
        to = put(to, message->comm ^ state->comm);
        to = put(to, (uint32_t)message->peer + 1);
        to = put(to, kind == TRACE_COLLECTIVE ? 0 : (uint32_t)message->tag);
        to = put(to, fold(message->ordinal - *ordinal));
        to = put(to, message->bytes);
        state->comm = message->comm;
        *ordinal = message->ordinal;
    }
    packer->heads = to;
}

void pack_counts(struct packer *packer, const uint64_t *counts, uint32_t count, uint64_t ticks)
{
    begin_event(packer, TRACE_COUNTS, count, ticks, 1);
    for (uint32_t i = 0; i < count; i++) {
        packer->times = put(packer->times, counts[i] - packer->state.counts[i]);
        packer->state.counts[i] = counts[i];
    }
}

void pack_gap(struct packer *packer, uint64_t dropped, uint64_t ticks)
{
    begin_event(packer, TRACE_GAP, 0, ticks, 0);
    packer->times = put(packer->times, dropped);
    packer->chunk.after += dropped;
    packer->chunk.ends_open = false;
}

void packer_seal(struct packer *packer)
{
    if (packer->bytes)
        seal_chunk(packer);
    free(TAKE(packer->bytes));
    packer->chunk.events = 0;
}

struct trace_record *packer_tally(const struct packer *packer, uint64_t after)
{
    struct trace_record like = {
        .kind = RECORD_EVENTS,
        .image = packer->image,
        .chunk = {.thread = packer->chunk.thread, .before = after, .after = after},
    };
    return trace_record_make(&like, NULL, 0);
}

bool unpacker_start(struct unpacker *unpacker, const uint8_t *bytes, size_t size)
{
    uint32_t heads_size;
    memcpy(&heads_size, bytes, PREFIX);
    *unpacker = (struct unpacker){0};
    if (size < PREFIX || heads_size > size - PREFIX)
        return false;
    unpacker->heads = bytes + PREFIX;
    unpacker->times = unpacker->heads_end = unpacker->heads + heads_size;
    unpacker->times_end = bytes + size;
    return true;
}

static void unpack_message(struct unpacker *unpacker, struct unpacked *event)
{
    struct packing_state *state = &unpacker->state;
    struct trace_message *message = &event->message;
    *message = (struct trace_message){0};
    if (event->path)
        message->request = state->request += unfold(get(&unpacker->heads));
    if (event->kind == TRACE_POST || event->kind == TRACE_COMPLETE)
        return;
    message->comm = state->comm ^= get(&unpacker->heads);
    message->peer = (int32_t)(get(&unpacker->heads) - 1);
    message->tag = (int32_t)get(&unpacker->heads);
    message->ordinal = *ordinal_before(state, event->kind, message) +=
        unfold(get(&unpacker->heads));
    message->bytes = get(&unpacker->heads);
}

int unpack(struct unpacker *unpacker, struct unpacked *event)
{
    if (unpacker->heads >= unpacker->heads_end)
        return 0;
    uint64_t head = get(&unpacker->heads);
    event->kind = head & ((1 << KIND_BITS) - 1);
    event->path = (uint32_t)(head >> KIND_BITS);
    event->ticks = unpacker->state.ticks += get(&unpacker->times);
    if (event->kind >= TRACE_SEND && event->kind <= TRACE_COMPLETE) {
        unpack_message(unpacker, event);
    } else if (event->kind == TRACE_COUNTS) {
        if (event->path > TRACE_MOST_COUNTS)
            return -1;
        for (uint32_t i = 0; i < event->path; i++)
            unpacker->state.counts[i] += get(&unpacker->times);
    } else if (event->kind == TRACE_GAP) {
        event->dropped = get(&unpacker->times);
    }
    return event->kind <= PACKED_LEAVE_CUT && unpacker->heads <= unpacker->heads_end &&
                   unpacker->times <= unpacker->times_end
               ? 1
               : -1;
}
