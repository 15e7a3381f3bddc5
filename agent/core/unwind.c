#include "agent/core/unwind.h"

#include <sys/param.h>

#include "agent/core/self.h"
#include "agent/core/shortcut.h"
#include "support/cleanup.h"
#include "support/say.h"

#define MOST_COMPLAINTS 5
#define LONGEST_REACH ((uintptr_t)64 << 10)
#define LONGEST_PROLOGUE 256
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* the others may hold a signature */
#define MOST_SUSPENDED 32

#define NO_END "has no matching end; it is timed until what encloses it ends"
#define NO_BEGIN "was ended while it was not open; that end is ignored"

/* The store has every fault of every rank. This is for whoever is watching. */
static void complain(struct region *region, const char *fault)
{
    static int complaints;
    if (region->group != region_user || region->left_out ||
        __atomic_exchange_n(&region->complained_of, true, __ATOMIC_RELAXED))
        return;
    if (self.is_first_on_node &&
        __atomic_fetch_add(&complaints, 1, __ATOMIC_RELAXED) < MOST_COMPLAINTS)
        say("perfd", "region \"%.200s\" %s", region->name, fault);
}

static bool is_function(const struct frame *frame)
{
    return frame->region->group == region_function;
}

/* Unlike a region, a function, a loop or a call cannot go on after the code around it has ended. */
static bool is_code(const struct frame *frame)
{
    return is_function(frame) || frame->region->group == region_loop || frame->region->is_traced;
}

/* Closes the MPI calls between the current row and the top frame's. */
static void close_calls_in_top(struct thread *thread)
{
    path_unwind(thread, thread->frames.top->path);
    if (thread->current == thread->outside)
        thread->inside = 0;
}

static void report_missing_ends(const struct frame *frame, uint64_t count)
{
    if (frame->region->group == region_user && frame->kind != FRAME_LEFT_OUT) {
        path_add(frame->path, &frame->path->extras.missing_ends, count);
        complain(frame->region, NO_END);
    }
}

static void abandon_above(struct thread *thread, const struct frame *frame)
{
    while (thread->frames.top > frame) {
        close_calls_in_top(thread);
        report_missing_ends(thread->frames.top, 1);
        stack_close(thread);
    }
}

/* The innermost frame that is no deeper than `stack`. */
static const struct frame *frame_at(const struct thread *thread, uintptr_t stack)
{
    const struct frame *frame = thread->frames.top;
    while (frame->entrance.stack < stack)
        frame--;
    return frame;
}

/* Closes all above `alive`, which may be NULL, and an MPI call that was deeper than `stack`. */
static void close_dead(struct thread *thread, const struct frame *alive, uintptr_t stack)
{
    bool call_is_dead = thread->inside && thread->inside <= stack;
    if ((alive == thread->frames.top && !call_is_dead) || thread_is_on_signal_stack())
        return;
    abandon_above(thread, alive);
    if (call_is_dead) {
        if (alive)
            close_calls_in_top(thread);
        else
            path_unwind(thread, thread->outside);
        thread->inside = 0;
    }
}

COLD void unwind_to_stack(struct thread *thread, uintptr_t stack)
{
    close_dead(thread, thread->frames.top ? frame_at(thread, stack) : NULL, stack);
}

/* A function's stack frame ends with its return address, so a search for that gives its size. */
static uintptr_t measure_reach(const struct entrance *entrance)
{
    const uintptr_t *words = (const uintptr_t *)entrance->stack;
    for (uintptr_t i = 0; i < LONGEST_REACH / sizeof *words; i++) {
        if (((words[i] ^ entrance->caller) & ADDRESS_BITS) == ADDRESS_BITS)
            return (i + 1) * sizeof *words;
    }
    return LONGEST_REACH;
}

/* A function that was inlined has the return address of its host. So has one that is called through
 * a pointer from where a dead one was, but its probe is the first in code of its own. */
static bool is_inlined(const struct thread *thread, uintptr_t function,
                       const struct entrance *entrance, uintptr_t callers_stack)
{
    const struct frame *host = NULL;
    for (const struct frame *frame = thread->frames.top; frame->entrance.stack < callers_stack;
         frame--) {
        if (is_function(frame) && frame->entrance.caller == entrance->caller)
            host = frame;
    }
    if (!host || host->entrance.probe == entrance->probe)
        return false;
    uintptr_t prologue = entrance->probe - function;
    return prologue >= LONGEST_PROLOGUE || host->entrance.probe - function < prologue;
}

COLD uintptr_t unwind_to_caller(struct thread *thread, uintptr_t function,
                                const struct entrance *entrance)
{
    uintptr_t reach = ~entrance->caller ? measure_reach(entrance) : 0;
    if (is_inlined(thread, function, entrance, entrance->stack + reach))
        return 0;
    unwind_to_stack(thread, entrance->stack + reach);
    return reach;
}

/* Closes `frame`. Those above it go on, beneath its parent. */
static void close_beneath_others(struct thread *thread, struct frame *frame)
{
    struct frame suspended[MOST_SUSPENDED];
    abandon_above(thread, frame + MOST_SUSPENDED);
    size_t count = 0;
    for (close_calls_in_top(thread); thread->frames.top > frame; close_calls_in_top(thread))
        suspended[count++] = stack_suspend(thread);
    stack_close(thread);
    while (count > 0)
        stack_resume(thread, &suspended[--count]);
}

/* A function without a row leaves no trace in the regions that it began. */
static void drop_left_out(struct thread *thread, struct frame *frame)
{
    for (; frame < thread->frames.top; frame++) {
        frame[0] = frame[1];
        frame->entrance.stack = frame[-1].entrance.stack;
    }
    thread->frames.top--;
}

void unwind_frame(struct thread *thread, struct frame *frame)
{
    const struct frame *outlives = frame;
    while (outlives < thread->frames.top && !is_code(outlives + 1))
        outlives++;
    abandon_above(thread, outlives);
    if (is_function(frame) && frame->kind == FRAME_LEFT_OUT && outlives > frame)
        drop_left_out(thread, frame);
    else
        close_beneath_others(thread, frame);
}

void unwind_function(struct thread *thread, uintptr_t function)
{
    struct frame *frame = thread->frames.top;
    if (stack_overflows(thread)) {
        stack_close(thread);
        return;
    }
    while (frame > thread->frames.base &&
           !(is_function(frame) && frame->region->function == function))
        frame--;
    if (frame > thread->frames.base)
        unwind_frame(thread, frame);
}

COLD static void report_stray_end(struct thread *thread, struct region *region, uintptr_t site)
{
    if (region->left_out || region->group == region_loop)
        return;
    struct arena_path *path = stack_row(thread, region, site);
    if (path)
        path_add(path, &path->extras.stray_ends, 1);
    complain(region, NO_BEGIN);
}

/* Above it, functions and their loops are still running: the end is called from them. */
static void close_unended_above(struct thread *thread, const struct frame *frame)
{
    for (struct frame *above = thread->frames.top; above > frame;) {
        if (is_code(above)) {
            above--;
            continue;
        }
        report_missing_ends(above, 1);
        close_beneath_others(thread, above);
        above = thread->frames.top;
    }
}

/* The base if the region has none. */
static struct frame *innermost_frame_of(const struct thread *thread, const struct region *region)
{
    struct frame *frame = thread->frames.top;
    while (frame > thread->frames.base && frame->region != region)
        frame--;
    return frame;
}

void unwind_region(struct thread *thread, struct region *region, uintptr_t site)
{
    if (stack_overflows(thread)) {
        stack_close(thread);
        return;
    }
    struct frame *frame = innermost_frame_of(thread, region);
    if (frame == thread->frames.base) {
        report_stray_end(thread, region, site);
    } else if (is_code(frame)) {
        unwind_frame(thread, frame);
    } else {
        close_unended_above(thread, frame);
        close_beneath_others(thread, frame);
    }
}

void unwind_overlapping(struct thread *thread, const struct region *region)
{
    struct frame *frame = innermost_frame_of(thread, region);
    if (stack_overflows(thread))
        stack_close(thread);
    else if (frame > thread->frames.base)
        close_beneath_others(thread, frame);
}

COLD void unwind_broken_probe(struct thread *thread)
{
    struct frame *top = thread->frames.top;
    if (top->kind < FRAME_REENTERED && !top->path->opened)
        stack_pop(thread, top);
    else if (!thread->inside)
        thread->current = top->path;
}

void unwind_all(struct thread *thread)
{
    leaf_give_frame(thread);
    abandon_above(thread, thread->frames.base);
    path_unwind(thread, thread->root);
    thread->inside = thread->busy = 0;
}

void unwind_report_open(struct thread *thread)
{
    leaf_give_frame(thread);
    for (const struct frame *frame = thread->frames.top; frame > thread->frames.base; frame--) {
        if (frame->kind == FRAME_REENTERED)
            report_missing_ends(frame, frame->repeats + UINT64_C(1));
        complain(frame->region, NO_END);
    }
}
