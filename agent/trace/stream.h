/* A thread's stream of events. An entry or exit is one word, and takes no lock or system call.
 *
 * While the process is traced clock_is_inline is false, so the fast ways step aside and pay nothing
 * for it. The slow ways add the events, with the ticks that they have read for the profile. The
 * usual calls have a traced copy of their fast way in between, for which stream_is_inline asks. */
#pragma once

#include "agent/core/watch.h"
#include "proto/trace_event.h"
#include "proto/trace_pool.h"

#define STREAM_WAITING 256
#define STREAM_AHEAD 128 /* words */

struct stream {
    uint64_t *at;
    uint64_t *limit; /* of the usual way; NULL while there is anything else to see to */
    uint64_t era;
    uintptr_t busy; /* the stack pointer of the writing that is under way, or 0 */
    struct pool_strand *strand;
    uint32_t waiting_count;
    enum {
        STREAM_FLOWS,
        STREAM_DROPS, /* since `dropping_since`, for lack of room */
        STREAM_RESTS, /* the program has turned tracing off */
        STREAM_ENDED,
    } state;

    uint64_t *end; /* of the block, less the word that leads to the next */
    uint64_t dropping_since;
    bool skips_messages; /* the MPI call that was left last is not in the stream */
    const struct arena_path *root;
    struct stream *next;

    /* The events of signal handlers that have interrupted the writing of another. */
    struct waiting {
        enum pool_kind kind;
        const struct arena_path *path; /* NULL until the rest is written */
        uint64_t ticks;
    } waiting[STREAM_WAITING];
};

struct stream_switch {
    bool is_off;
    uint64_t on_at, off_at; /* in ticks */
};

extern struct stream_switch stream_switch __attribute__((visibility("hidden")));

/* Set before the first watcher is added. It gives the calling thread's counts, TRACE_MOST_COUNTS at
 * most, and returns how many. */
extern uint32_t (*stream_read_counts)(uint64_t *values) __attribute__((visibility("hidden")));

/* With the tables' lock held: a stream for the thread that `root` is the own row of. NULL if the
 * process is not traced, or there is no room. */
struct stream *stream_create(const struct arena_path *root);

/* Begins or ends a gap as the switch says, now and not with the stream's next event. */
void stream_follow_switch(struct stream *stream, const struct arena_path *current);

/* Adds the exit from the thread's own row, as its last event. */
void stream_end(struct stream *stream, uint64_t ticks);

/* After fork: ends all streams. */
void streams_forget(void);

/* The rare ways of the functions below. */
void stream_add_message_slowly(struct stream *stream, uint32_t kind,
                               const struct trace_message *message);
void stream_add_slowly(struct stream *stream, enum pool_kind kind, const struct arena_path *path,
                       uint64_t ticks, uintptr_t stack);
void stream_catch_up(struct stream *stream);

ALWAYS_INLINE void stream_set_busy(struct stream *stream, uintptr_t stack)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stream->busy = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

ALWAYS_INLINE void stream_release(struct stream *stream)
{
    stream_set_busy(stream, 0);
    if (unlikely(stream->waiting_count))
        stream_catch_up(stream);
}

/* A block comes back from the collector in no cache, so its lines are asked for well ahead. */
ALWAYS_INLINE void stream_prefetch(const uint64_t *at)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*at));
#else
    __builtin_prefetch(at, 1);
#endif
}

ALWAYS_INLINE void stream_commit(struct stream *stream, uint64_t *end)
{
    stream_prefetch(end + STREAM_AHEAD);
    stream->at = end;
    store_release(&stream->strand->head, (uintptr_t)end);
}

/* Word by word, so that the message need never be in memory elsewhere. */
ALWAYS_INLINE void stream_put_message(struct stream *stream, uint64_t *at, uint32_t kind,
                                      struct trace_message message)
{
    at[0] = pool_word(POOL_MESSAGE, kind, 0);
    at[1] = message.comm;
    at[2] = message.ordinal;
    at[3] = message.bytes;
    at[4] = message.request;
    at[5] = (uint64_t)(uint32_t)message.tag << 32 | (uint32_t)message.peer;
    stream_commit(stream, at + 1 + POOL_MESSAGE_WORDS);
}

/* True if the thread is traced, its clock is the counter, and there is no watcher. */
ALWAYS_INLINE bool stream_is_inline(const struct thread *thread)
{
    return likely(thread->stream) && likely(load_relaxed(&tables.traces_inline));
}

/* Claims the stream for the usual way, and returns where the words go; else NULL. */
ALWAYS_INLINE uint64_t *stream_try_claim(struct stream *stream, size_t words)
{
    if (unlikely(stream->busy))
        return NULL;
    stream_set_busy(stream, (uintptr_t)__builtin_dwarf_cfa());
    if (likely((uintptr_t)stream->at + words * sizeof(uint64_t) <= (uintptr_t)stream->limit))
        return stream->at;
    stream_set_busy(stream, 0);
    return NULL;
}

/* An entry or an exit, while there is no watcher. */
ALWAYS_INLINE void stream_add_inline(struct stream *stream, enum pool_kind kind,
                                     const struct arena_path *path, uint64_t ticks)
{
    uint64_t *at =
        likely(!load_relaxed(&stream_switch.is_off)) ? stream_try_claim(stream, 1) : NULL;
    if (likely(at) && likely(ticks >> POOL_TICK_BITS == stream->era)) {
        *at = pool_word(kind, path->id, ticks);
        stream_commit(stream, at + 1);
        stream_release(stream);
        return;
    }
    if (at)
        stream_set_busy(stream, 0);
    stream_add_slowly(stream, kind, path, ticks, (uintptr_t)__builtin_dwarf_cfa());
}

/* The same in any case. It comes after the watch hook, so that the counters have been read. */
void stream_add(struct stream *stream, enum pool_kind kind, const struct arena_path *path,
                uint64_t ticks);

/* The same if the thread is traced. */
ALWAYS_INLINE void stream_path(struct thread *thread, enum pool_kind kind,
                               const struct arena_path *path, uint64_t ticks)
{
    if (unlikely(thread->stream) && likely(path != &thread->stand_in))
        stream_add(thread->stream, kind, path, ticks);
}

/* A collective is passed as the message that has the same bytes. */
ALWAYS_INLINE void stream_add_message(struct stream *stream, uint32_t kind,
                                      struct trace_message message)
{
    uint64_t *at =
        likely(!stream->skips_messages) ? stream_try_claim(stream, 1 + POOL_MESSAGE_WORDS) : NULL;
    if (likely(at)) {
        stream_put_message(stream, at, kind, message);
        stream_release(stream);
    } else {
        struct trace_message copy = message;
        stream_add_message_slowly(stream, kind, &copy);
    }
}
