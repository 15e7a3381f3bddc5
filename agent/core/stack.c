#include "agent/core/stack.h"

#include "agent/core/memory.h"
#include "agent/core/names.h"
#include "agent/core/quiet.h"

#define FIRST_FRAMES 32
#define MOST_FRAMES (1 << 19)

static struct region base_region = {.name = "", .left_out = true};
static struct region overflow_region = {.name = "", .left_out = true};

/* With the tables' lock held. One frame past `last` is kept for the overflow. */
static bool resize(struct frames *frames, size_t count)
{
    struct frames old = *frames;
    struct frame *base = memory_take(count * sizeof *base);
    if (!base)
        return false;
    *frames = (struct frames){base + (old.top - old.base), base + count - 2, base};
    if (old.base) {
        memcpy(base, old.base, count / 2 * sizeof *base);
        memory_give_back(old.base, count / 2 * sizeof *base);
    }
    return true;
}

bool stack_start(struct thread *thread)
{
    if (thread->rows)
        return true;
    if (!memo_start(&thread->memo) ||
        (!thread->frames.base && !resize(&thread->frames, FIRST_FRAMES)))
        return false;
    *thread->frames.base = (struct frame){
        .region = &base_region,
        .path = thread->root,
        .entrance.stack = UINTPTR_MAX,
        .kind = FRAME_LEFT_OUT,
    };
    thread->rows = memory_take(tables.header->tables[ARENA_REGIONS].capacity * sizeof(void *));
    return thread->rows;
}

bool stack_overflows(const struct thread *thread)
{
    return thread->frames.top > thread->frames.last;
}

static struct frame *push_rare(struct thread *thread, struct region *region,
                               struct arena_path *path, enum frame_kind kind,
                               const struct entrance *entrance)
{
    thread->frames.top[1].repeats = 0;
    thread->frames.top[1].start = path == thread->current ? 0 : clock_ticks();
    return stack_push(thread, region, path, kind, *entrance);
}

bool stack_make_room(struct thread *thread)
{
    if (likely(thread->frames.top < thread->frames.last))
        return true;
    size_t count = (size_t)(thread->frames.last + 2 - thread->frames.base);
    if (stack_overflows(thread) || count >= MOST_FRAMES)
        return false;
    QUIET;
    tables_lock();
    bool grown = resize(&thread->frames, 2 * count);
    tables_unlock();
    return grown;
}

/* False if the call has been counted as too deep instead. */
COLD static bool grow(struct thread *thread, const struct entrance *entrance)
{
    if (stack_make_room(thread))
        return true;
    if (stack_overflows(thread))
        thread->frames.top->repeats++;
    else
        push_rare(thread, &overflow_region, thread->current, FRAME_LEFT_OUT, entrance);
    tables_count_loss(LOSS_DEEP_CALLS);
    return false;
}

/* A loop that begins a region and forgets to end it must not fill the stack. Functions need a
 * frame each, for their stack pointers. */
static void push_or_repeat(struct thread *thread, struct region *region, struct arena_path *path,
                           enum frame_kind kind, const struct entrance *entrance)
{
    struct frame *top = thread->frames.top;
    if (stack_is_in(thread, region) && top->kind == kind && region->group != region_function &&
        top->repeats < UINT32_MAX)
        top->repeats++;
    else
        push_rare(thread, region, path, kind, entrance);
}

/* `calls` is negative to take them back. */
static void count_recursion(struct arena_path *from, struct arena_path *path, int64_t calls)
{
    path_add(path, &path->extras.recursions, (uint64_t)calls);
    path_add(from, &from->extras.recursive_subrs, (uint64_t)calls);
}

struct arena_path *stack_row(struct thread *thread, struct region *region, uintptr_t site)
{
    struct arena_path *path = path_look_up(thread, load_relaxed(&region->id), 0);
    return likely(path != &path_vacant) ? path : path_add_for_probe(thread, region, site);
}

/* The region's open row if it has one, else the one beneath the current row. */
static struct arena_path *row_to_open(struct thread *thread, struct region *region, uintptr_t site)
{
    struct arena_path *path = thread->rows[load_relaxed(&region->id)];
    if (!(path && path->opened) && (path = stack_row(thread, region, site)))
        thread->rows[path->region] = path;
    return path;
}

COLD static struct arena_path *fold(struct thread *thread)
{
    struct arena_path *path = row_to_open(thread, &names_other, 0);
    tables_count_loss(path ? LOSS_FOLDED_CALLS : LOSS_UNPLACED_CALLS);
    return path;
}

/* For recursion, which the profile does not time. */
static void trace_now(struct thread *thread, enum pool_kind kind, const struct arena_path *path,
                      uint64_t times)
{
    for (uint64_t i = 0; unlikely(thread->stream) && i < times; i++)
        stream_add(thread->stream, kind, path, clock_ticks());
}

static void open_throttled(struct thread *thread, struct region *region, struct arena_path *path,
                           const struct entrance *entrance)
{
    uint64_t beat = load_relaxed(&throttle_beat);
    if (!beat) {
        throttle_stop(path);
        watch_path(thread, WATCH_OPEN, path);
        stack_open_timed(thread, region, path, *entrance);
    } else if (throttle_spares(path)) {
        stack_open_untimed(thread, region, path, *entrance, beat);
    } else {
        throttle_plan_sample(thread, path, THROTTLE_GAP);
        watch_path(thread, WATCH_OPEN, path);
        stack_push(thread, region, path, FRAME_SAMPLE, *entrance);
        store_release(&path->opened, throttle_clock());
    }
}

/* `kind` is what the trace makes of it. */
ALWAYS_INLINE void open_as(struct thread *thread, struct region *region,
                           const struct entrance *entrance, enum pool_kind kind)
{
    if (unlikely(thread->frames.top >= thread->frames.last) && !grow(thread, entrance))
        return;
    struct arena_path *path = NULL;
    if (!region->left_out && !(path = row_to_open(thread, region, entrance->probe)))
        path = fold(thread);

    if (!path) {
        push_or_repeat(thread, region, thread->current, FRAME_LEFT_OUT, entrance);
    } else if (path->opened) {
        count_recursion(thread->current, path, 1);
        if (path != thread->current)
            watch_path(thread, WATCH_SWITCH, path);
        push_or_repeat(thread, region, path, FRAME_REENTERED, entrance);
        trace_now(thread, kind, path, 1);
    } else if (path->sample_at) {
        open_throttled(thread, region, path, entrance);
    } else {
        watch_path(thread, WATCH_OPEN, path);
        stack_open_timed(thread, region, path, *entrance);
        stream_path(thread, kind, path, path->opened);
    }
}

void stack_open(struct thread *thread, struct region *region, const struct entrance *entrance)
{
    open_as(thread, region, entrance, POOL_ENTER);
}

/* The tree says that the time of an indirect recursion is the caller's own. It is the callee's. */
static void close_reentered(const struct frame *frame)
{
    if (frame->path == frame->parent)
        return;
    uint64_t ticks = clock_ticks_since(frame->start);
    path_add(frame->path, &frame->path->extras.shifted_ticks, ticks);
    path_add(frame->parent, &frame->parent->extras.shifted_ticks, -ticks);
}

static uint32_t repeats_of(const struct frame *frame)
{
    return frame->kind >= FRAME_REENTERED ? frame->repeats : 0;
}

static void pop_watched(struct thread *thread, struct frame *frame)
{
    if (frame->kind == FRAME_TIMED || frame->kind == FRAME_SAMPLE)
        watch_path(thread, WATCH_CLOSE, frame->path);
    else if (frame->kind == FRAME_REENTERED && frame->path != frame->parent)
        watch_path(thread, WATCH_SWITCH, frame->parent);
    stack_pop(thread, frame);
}

void stack_close(struct thread *thread)
{
    struct frame *frame = thread->frames.top;
    if (repeats_of(frame)) {
        frame->repeats--;
    } else if (frame->kind == FRAME_TIMED) {
        stack_close_at(thread, clock_ticks());
    } else {
        if (frame->kind == FRAME_REENTERED)
            close_reentered(frame);
        else if (frame->kind != FRAME_LEFT_OUT)
            throttle_close(thread, frame);
        pop_watched(thread, frame);
    }
    trace_now(thread, POOL_LEAVE, frame->path, frame->kind == FRAME_REENTERED);
}

void stack_close_at(struct thread *thread, uint64_t ticks)
{
    struct frame *frame = thread->frames.top;
    struct arena_path *path = frame->path;
    path_count_call(path, ticks - path->opened);
    watch_path(thread, WATCH_CLOSE, path);
    stack_pop(thread, frame);
    stream_path(thread, POOL_LEAVE, path, ticks);
}

struct frame stack_suspend(struct thread *thread)
{
    struct frame *frame = thread->frames.top;
    struct arena_path *path = frame->path;
    if (frame->kind == FRAME_REENTERED) {
        close_reentered(frame);
        count_recursion(frame->parent, path, -1);
    } else if (frame->kind != FRAME_LEFT_OUT) {
        uint64_t ticks = frame->kind == FRAME_UNTIMED ? 0 : clock_ticks_since(path->opened);
        store_relaxed(&path->opened, 0);
        path_add(path, &path->ticks, ticks);
    }
    pop_watched(thread, frame);
    if (frame->kind != FRAME_LEFT_OUT)
        trace_now(thread, POOL_LEAVE_CUT, path, repeats_of(frame) + UINT64_C(1));
    return *frame;
}

void stack_resume(struct thread *thread, const struct frame *frame)
{
    struct entrance entrance = frame->entrance;
    if (frame->region->group != region_function && !frame->region->is_traced)
        entrance.stack = thread->frames.top->entrance.stack;
    open_as(thread, frame->region, &entrance, POOL_ENTER_CUT);
    struct frame *top = thread->frames.top;
    if (top->kind >= FRAME_REENTERED)
        top->repeats += repeats_of(frame);
    if (top->kind == FRAME_REENTERED)
        trace_now(thread, POOL_ENTER_CUT, top->path, repeats_of(frame));
}
