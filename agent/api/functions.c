/* The hooks of -finstrument-functions, which take the place of the C library's empty ones. */
#include "agent/api/probe.h"
#include "agent/core/leaf.h"

/* Fits beneath no frame but the thread's base, so that the probe is measured when it matters. */
#define UNKNOWN_REACH ((uintptr_t)1 << 62)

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
        stack_open_timed(thread, note->region, path, entrance);
        return true;
    }
    uint64_t beat = load_relaxed(&throttle_beat);
    if (unlikely(!beat || !throttle_spares(path)))
        return false;
    leaf_remember(thread, note, path, beat);
    throttle_open_untimed(thread, note->region, path, entrance, beat);
    return true;
}

/* With the thread claimed. It is out of line so that a leaf need not save the registers it uses. */
static NOINLINE void enter_with_frame(uintptr_t function, uintptr_t caller,
                                      struct probe_origin origin, struct thread *thread)
{
    bool done = try_enter(thread, function, (struct entrance){origin.stack, {caller}, origin.site});
    probe_release(thread);
    if (unlikely(!done))
        enter_slowly(function, caller, origin);
}

HOOK void __cyg_profile_func_enter(void *function, void *caller)
{
    struct probe_origin origin = PROBE_ORIGIN;
    struct thread *thread = probe_claim(origin.stack);
    if (unlikely(!thread))
        enter_slowly((uintptr_t)function, ~(uintptr_t)caller, origin);
    else if (!leaf_try_open(thread,
                            (struct entrance){origin.stack, {~(uintptr_t)caller}, origin.site}))
        enter_with_frame((uintptr_t)function, ~(uintptr_t)caller, origin, thread);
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

ALWAYS_INLINE bool try_exit(struct thread *thread, uintptr_t function)
{
    struct frame *top = thread->frames.top;
    if (unlikely(!is_in(thread, function)))
        return false;
    if (top->kind == FRAME_UNTIMED && likely(top->path->opened == load_relaxed(&throttle_beat))) {
        throttle_finish_untimed(top->path);
        stack_pop(thread, top);
    } else if (likely(top->kind == FRAME_TIMED && !is_due_for_judging(top->path))) {
        stack_close_timed(thread, top);
    } else if (top->kind == FRAME_SAMPLE) {
        throttle_finish_sample(thread, top->path, throttle_clock());
        stack_pop(thread, top);
    } else if (top->kind >= FRAME_REENTERED && top->path == top->parent && !top->repeats) {
        stack_pop(thread, top);
    } else {
        return false;
    }
    return true;
}

static NOINLINE void exit_with_frame(uintptr_t function, uintptr_t stack)
{
    struct thread *thread = probe_claim(stack);
    bool done = thread && try_exit(thread, function);
    probe_release(thread);
    if (unlikely(!done))
        exit_slowly(function, stack);
}

HOOK void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)caller;
    struct thread *thread = thread_probed;
    if (unlikely(!thread) || !leaf_try_close(thread, (uintptr_t)function))
        exit_with_frame((uintptr_t)function, PROBE_ORIGIN.stack);
}
