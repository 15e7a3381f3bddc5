#include "agent/trace/stream.h"

#include <sys/param.h>

#include "agent/core/memory.h"
#include "agent/trace/pool.h"
#include "support/cleanup.h"

#define GAP_WORDS 3
#define RESUME_WORDS 2
#define NO_ERA UINT64_MAX

struct stream_switch stream_switch;
uint32_t (*stream_read_counts)(uint64_t *values);

/* Under the tables' lock. */
static struct stream *streams;

struct stream *stream_create(const struct arena_path *root)
{
    if (!pool.header)
        return NULL;
    struct stream *stream = root->thread < pool.strand_count ? memory_take(sizeof *stream) : NULL;
    if (!stream) {
        tables_count_loss(LOSS_UNTRACED_THREADS);
        return NULL;
    }
    stream->era = NO_ERA;
    stream->root = root;
    stream->strand = &pool.strands[root->thread];
    stream->strand->root = root->id;
    store_release(&pool.header->strands, root->thread + 1);
    stream->next = streams;
    return streams = stream;
}

void streams_forget(void)
{
    for (; streams; streams = streams->next) {
        streams->state = STREAM_ENDED;
        streams->limit = NULL;
    }
}

/* Room for so many words in one block; NULL if the pool is full. */
static uint64_t *reserve(struct stream *stream, size_t words)
{
    if (likely(stream->at && stream->at + words <= stream->end))
        return stream->at;
    uint32_t block;
    if (!pool_take_block(&block))
        return NULL;
    if (stream->at)
        *stream->at = pool_word(POOL_NEXT, block, 0);
    else
        stream->strand->first_block = block;
    /* In this order, it is sound wherever a signal handler leaves it by longjmp. */
    stream->limit = stream->end = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stream->at = pool.words + (size_t)block * POOL_BLOCK_WORDS;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stream->end = stream->at + POOL_BLOCK_WORDS - 1;
    for (size_t ahead = 0; ahead < STREAM_AHEAD; ahead += POOL_LINE_WORDS)
        stream_prefetch(stream->at + ahead);
    return stream->at;
}

static void drop(struct stream *stream, uint64_t events, uint64_t ticks)
{
    stream->limit = NULL;
    if (stream->state == STREAM_FLOWS) {
        stream->dropping_since = ticks;
        stream->state = STREAM_DROPS;
    }
    store_relaxed(&stream->strand->dropped, stream->strand->dropped + events);
}

static uint64_t *put_gap(const struct stream *stream, uint64_t *at, uint64_t ticks)
{
    at[0] = pool_word(POOL_GAP, 0, 0);
    at[1] = ticks;
    at[2] = stream->strand->dropped;
    return at + GAP_WORDS;
}

static void rest(struct stream *stream)
{
    stream->limit = NULL;
    if (stream->state != STREAM_FLOWS)
        return;
    stream->dropping_since = load_relaxed(&stream_switch.off_at);
    stream->state = STREAM_DROPS;
    uint64_t *at = reserve(stream, GAP_WORDS);
    if (at) {
        stream_commit(stream, put_gap(stream, at, stream->dropping_since));
        stream->state = STREAM_RESTS;
    }
}

/* Ends a gap, with `open` as the innermost path. False if there is no room yet. */
static bool resume(struct stream *stream, uint32_t open, uint64_t ticks)
{
    uint64_t *at = reserve(stream, GAP_WORDS + RESUME_WORDS);
    if (!at) {
        stream->state = STREAM_DROPS;
        return false;
    }
    if (stream->state == STREAM_DROPS)
        at = put_gap(stream, at, stream->dropping_since);
    else
        ticks = MIN(ticks, load_relaxed(&stream_switch.on_at));
    at[0] = pool_word(POOL_RESUME, open, 0);
    at[1] = ticks;
    stream_commit(stream, at + RESUME_WORDS);
    stream->state = STREAM_FLOWS;
    return true;
}

static void add_event(struct stream *stream, const struct waiting *event, bool has_counts)
{
    if (stream->state == STREAM_ENDED)
        return;
    if (load_acquire(&stream_switch.is_off)) {
        rest(stream);
        return;
    }
    uint64_t values[TRACE_MOST_COUNTS], era = event->ticks >> POOL_TICK_BITS;
    bool is_cut = event->kind >= POOL_ENTER_CUT, is_entry = event->kind % 2 == POOL_ENTER;
    uint32_t count = has_counts && !is_cut ? stream_read_counts(values) : 0;
    uint32_t open = is_entry ? event->path->parent : event->path->id;
    uint64_t *at = NULL;
    if (stream->state == STREAM_FLOWS || resume(stream, open, event->ticks))
        at = reserve(stream, count + 3);
    if (!at) {
        drop(stream, is_cut ? 0 : 1 + (count > 0), event->ticks);
        return;
    }
    if (era != stream->era)
        *at++ = pool_word(POOL_ERA, 0, era);
    if (count > 0)
        *at++ = pool_word(POOL_COUNTS, count, event->ticks);
    for (uint32_t i = 0; i < count; i++)
        *at++ = values[i];
    *at++ = pool_word(event->kind, event->path->id, event->ticks);
    stream_commit(stream, at);
    stream->era = era;
    stream->limit = stream->end;
}

/* Handlers may add to those that wait while this runs. */
static void add_waiting(struct stream *stream)
{
    uint32_t done = 0;
    for (uint32_t count = load_relaxed(&stream->waiting_count); count > 0;) {
        for (; done < MIN(count, STREAM_WAITING); done++) {
            struct waiting event = stream->waiting[done];
            stream->waiting[done].path = NULL;
            if (event.path)
                add_event(stream, &event, false);
        }
        if (__atomic_compare_exchange_n(&stream->waiting_count, &count, 0, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
            if (count > done && stream->state <= STREAM_DROPS)
                drop(stream, count - done, 0);
            return;
        }
    }
}

COLD void stream_catch_up(struct stream *stream)
{
    while (load_relaxed(&stream->waiting_count)) {
        stream_set_busy(stream, (uintptr_t)__builtin_dwarf_cfa());
        add_waiting(stream);
        stream_set_busy(stream, 0);
    }
}

/* False in a handler that has interrupted a writing. One that is no deeper has left it by longjmp.
 */
static bool claim(struct stream *stream, uintptr_t stack)
{
    if (unlikely(stream->busy) && (stack < stream->busy || thread_is_on_signal_stack()))
        return false;
    stream_set_busy(stream, stack);
    if (unlikely(stream->waiting_count))
        add_waiting(stream);
    return true;
}

/* Those that find no place are counted as dropped. */
COLD static void put_off(struct stream *stream, struct waiting event)
{
    if (load_relaxed(&stream_switch.is_off))
        return;
    uint32_t place = __atomic_fetch_add(&stream->waiting_count, 1, __ATOMIC_ACQ_REL);
    if (place >= STREAM_WAITING)
        return;
    stream->waiting[place].kind = event.kind;
    stream->waiting[place].ticks = event.ticks;
    store_release(&stream->waiting[place].path, event.path);
}

void stream_add_slowly(struct stream *stream, enum pool_kind kind, const struct arena_path *path,
                       uint64_t ticks, uintptr_t stack)
{
    if (stream->state == STREAM_RESTS && load_relaxed(&stream_switch.is_off))
        return;
    struct waiting event = {kind, path, ticks};
    if (!claim(stream, stack)) {
        put_off(stream, event);
        return;
    }
    add_event(stream, &event, watch_is_on());
    stream_release(stream);
}

void stream_add(struct stream *stream, enum pool_kind kind, const struct arena_path *path,
                uint64_t ticks)
{
    if (watch_is_on())
        stream_add_slowly(stream, kind, path, ticks, (uintptr_t)__builtin_dwarf_cfa());
    else
        stream_add_inline(stream, kind, path, ticks);
}

/* A gap never ends with a message, whose call would be missing. */
void stream_add_message_slowly(struct stream *stream, uint32_t kind,
                               const struct trace_message *message)
{
    if (unlikely(stream->state > STREAM_DROPS || stream->skips_messages) ||
        !claim(stream, (uintptr_t)__builtin_dwarf_cfa()))
        return;
    uint64_t *at = stream->state == STREAM_FLOWS ? reserve(stream, 1 + POOL_MESSAGE_WORDS) : NULL;
    if (likely(at)) {
        stream_put_message(stream, at, kind, *message);
    } else if (stream->state == STREAM_FLOWS || !load_relaxed(&stream_switch.is_off)) {
        drop(stream, 1, 0);
    }
    stream_release(stream);
}

void stream_follow_switch(struct stream *stream, const struct arena_path *current)
{
    if (!claim(stream, (uintptr_t)__builtin_dwarf_cfa()))
        return;
    if (load_acquire(&stream_switch.is_off))
        rest(stream);
    else if (stream->state == STREAM_RESTS)
        resume(stream, current->id, clock_ticks());
    stream_release(stream);
}

/* A writing that was interrupted by a handler that calls exit will never go on. */
void stream_end(struct stream *stream, uint64_t ticks)
{
    stream_set_busy(stream, UINTPTR_MAX);
    add_waiting(stream);
    add_event(stream, &(struct waiting){POOL_LEAVE, stream->root, ticks}, watch_is_on());
    stream->state = STREAM_ENDED;
    stream->limit = NULL;
}
