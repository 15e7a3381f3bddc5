/* The hooks of -finstrument-functions, which take the place of the C library's empty ones. */
#include "agent/api/probe.h"
#include "agent/core/shortcut.h"

/* Fits beneath no frame but the thread's base, so that the probe is measured when it matters. */
#define UNKNOWN_REACH ((uintptr_t)1 << 62)

/* At the start of a cache line, the way of a leaf takes the fewest fetches. */
#define HOOK __attribute__((aligned(64)))

EXPORT void __cyg_profile_func_enter(void *function, void *caller);
EXPORT void __cyg_profile_func_exit(void *function, void *caller);

ALWAYS_INLINE bool is_noted(const struct note *note, uintptr_t function)
{
    return note->region && load_relaxed(&note->region->function) == function;
}

/* False after longjmp or an exception, when the top frame is not the caller's or above it. */
ALWAYS_INLINE bool fits_beneath_top(const struct thread *thread, const struct note *note,
                                    uintptr_t stack)
{
    return stack + note->reach <= thread->frames.top->entrance.stack;
}

COLD static struct note *take_note(struct thread *thread, uintptr_t function, uintptr_t probe)
{
    struct region *region = names_function(function);
    if (!region) {
        tables_count_loss(LOSS_NO_MEMORY);
        return NULL;
    }
    struct note *note = memo_add(&thread->memo, probe);
    note->reach = UNKNOWN_REACH;
    note->region = region;
    return note;
}

static NOINLINE void enter_slowly(uintptr_t function, uintptr_t caller, struct probe_origin origin)
{
    struct thread *thread = probe_claim_slowly(origin.stack, PROBE_JOINS_UNLESS_FORKED);
    if (!thread)
        return;
    struct entrance entrance = {origin.stack, {caller}, origin.site};
    struct note *note = memo_find(&thread->memo, origin.site);
    if (is_noted(note, function) || (note = take_note(thread, function, origin.site))) {
        if (!fits_beneath_top(thread, note, origin.stack) || thread->inside)
            note->reach = unwind_to_caller(thread, function, &entrance);
        stack_open(thread, note->region, &entrance);
    }
    probe_release(thread);
}

ALWAYS_INLINE bool try_enter(struct thread *thread, uintptr_t function, struct entrance entrance)
{
    const struct note *note = memo_find(&thread->memo, entrance.probe);
    if (unlikely(!is_noted(note, function) || !fits_beneath_top(thread, note, entrance.stack)))
        return false;
    struct arena_path *path = stack_known_row(thread, note->region);
    if (unlikely(!path))
        return stack_try_open_passive(thread, note->region, entrance);
    if (!path->sample_at) {
        if (!clock_is_inline() && (watch_is_on() || thread->stream))
            return false;
        shortcut_make(thread, note, path, SHORTCUT_TIMED);
        stack_open_timed(thread, note->region, path, entrance);
        return true;
    }
    uint64_t beat = load_relaxed(&throttle_beat);
    if (unlikely(!beat || !throttle_spares(path)))
        return false;
    if (leaf_is_likely(path))
        shortcut_make(thread, note, path, beat);
    stack_open_untimed(thread, note->region, path, entrance, beat);
    return true;
}

/* With the thread claimed. The CPU does the checks while it waits for the counter. */
static NOINLINE void enter_traced(uintptr_t function, uintptr_t caller, struct probe_origin origin,
                                  struct thread *thread)
{
    uint64_t now = clock_counter();
    const struct note *note = memo_find(&thread->memo, origin.site);
    struct arena_path *path = NULL;
    if (likely(is_noted(note, function) && fits_beneath_top(thread, note, origin.stack)))
        path = stack_known_row(thread, note->region);
    if (likely(path))
        stack_open_traced(thread, note->region, path,
                          (struct entrance){origin.stack, {caller}, origin.site}, now);
    probe_release(thread);
    if (unlikely(!path))
        enter_slowly(function, caller, origin);
}

/* With the thread claimed. It is out of line so that shortcuts need not save the registers it uses.
 */
static NOINLINE void enter_by_memo(uintptr_t function, uintptr_t caller, struct probe_origin origin,
                                   struct thread *thread)
{
    bool done = try_enter(thread, function, (struct entrance){origin.stack, {caller}, origin.site});
    probe_release(thread);
    if (unlikely(!done))
        enter_slowly(function, caller, origin);
}

/* Likewise, for the sake of leaves. */
static NOINLINE void enter_by_shortcut(uintptr_t function, uintptr_t caller,
                                       struct probe_origin origin, struct thread *thread,
                                       const struct shortcut *shortcut)
{
    if (shortcut_try_open_timed(thread, shortcut, function,
                                (struct entrance){origin.stack, {caller}, origin.site}))
        probe_release(thread);
    else
        enter_by_memo(function, caller, origin, thread);
}

HOOK void __cyg_profile_func_enter(void *function, void *caller)
{
    struct probe_origin origin = PROBE_ORIGIN;
    struct entrance entrance = {origin.stack, {~(uintptr_t)caller}, origin.site};
    struct thread *thread = probe_claim(origin.stack);
    if (unlikely(!thread)) {
        enter_slowly((uintptr_t)function, entrance.caller, origin);
        return;
    }
    struct shortcut *shortcut = shortcut_slot(thread, origin.site);
    if (shortcut_fits(thread, shortcut, origin.site)) {
        if (!leaf_try_open(thread, shortcut, entrance))
            enter_by_shortcut((uintptr_t)function, entrance.caller, origin, thread, shortcut);
    } else if (unlikely(thread->stream) && stream_is_inline(thread)) {
        enter_traced((uintptr_t)function, entrance.caller, origin, thread);
    } else {
        enter_by_memo((uintptr_t)function, entrance.caller, origin, thread);
    }
}

ALWAYS_INLINE bool is_in(const struct thread *thread, uintptr_t function)
{
    const struct frame *top = thread->frames.top;
    return load_relaxed(&top->region->function) == function && top->path == thread->current;
}

ALWAYS_INLINE bool is_due_for_judging(const struct arena_path *path)
{
    return path->calls % THROTTLE_PERIOD == THROTTLE_PERIOD - 1;
}

static NOINLINE void exit_slowly(uintptr_t function, uintptr_t stack)
{
    struct thread *thread = function ? probe_claim_slowly(stack, PROBE_NEVER_JOINS) : NULL;
    if (!thread)
        return;
    const struct frame *top = thread->frames.top;
    if (is_in(thread, function)) {
        bool is_due = top->kind == FRAME_TIMED && is_due_for_judging(top->path);
        stack_close(thread);
        if (is_due && top->path->region == top->region->id)
            throttle_judge(thread, top->path);
    } else {
        unwind_function(thread, function);
    }
    probe_release(thread);
}

/* The kinds of frame that need no call to close. */
ALWAYS_INLINE bool try_exit(struct thread *thread, uintptr_t function)
{
    struct frame *top = thread->frames.top;
    if (unlikely(!is_in(thread, function)))
        return false;
    if (likely(top->kind == FRAME_TIMED && !is_due_for_judging(top->path)) && clock_is_inline())
        path_finish_call(top->path, top->path->opened);
    else if (top->kind == FRAME_UNTIMED && top->path->opened == load_relaxed(&throttle_beat))
        throttle_finish_untimed(top->path);
    else if (top->kind < FRAME_REENTERED || top->path != top->parent || top->repeats ||
             thread->stream)
        return false;
    stack_pop(thread, top);
    return true;
}

/* With the thread claimed. The sooner a sample's clock is read, the less of ours it holds. */
static NOINLINE void exit_sample(struct thread *thread)
{
    throttle_finish_sample(thread, thread->current, throttle_clock());
    watch_path(thread, WATCH_CLOSE, thread->current);
    stack_pop(thread, thread->frames.top);
    probe_release(thread);
}

/* With the thread claimed. */
static NOINLINE void exit_traced(struct thread *thread)
{
    stack_close_traced(thread, thread->frames.top, clock_counter());
    probe_release(thread);
}

HOOK void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    uintptr_t stack = PROBE_ORIGIN.stack;
    if (likely(thread_probed) && leaf_try_close(thread_probed, (uintptr_t)function))
        return;
    struct thread *thread = probe_claim(stack);
    if (likely(thread && try_exit(thread, (uintptr_t)function))) {
        probe_release(thread);
    } else if (thread && thread->frames.top->kind == FRAME_SAMPLE &&
               is_in(thread, (uintptr_t)function)) {
        exit_sample(thread);
    } else if (thread && stream_is_inline(thread) && thread->frames.top->kind == FRAME_TIMED &&
               is_in(thread, (uintptr_t)function)) {
        exit_traced(thread);
    } else {
        probe_release(thread);
        exit_slowly((uintptr_t)function, stack);
    }
}
