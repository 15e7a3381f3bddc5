/* What every interface to regions is made of: begin and end, by name and by region, in any group of
 * agent/core/region.h. They are inline, so that each interface is as cheap as the others. Call them
 * straight from the exported function, with PROBE_ORIGIN.
 *
 * To read a thread's tree, take probe_thread(): its rows are those of tables.paths with its root's
 * `thread`. A row's calls are `calls` + `extras.recursions` + `extras.untimed_calls`. */
#pragma once

#include <string.h>

#include "agent/core/names.h"
#include "agent/core/stack.h"
#include "agent/core/unwind.h"

/* Where the program made the call. */
struct probe_origin {
    uintptr_t stack, site;
};

#define PROBE_ORIGIN                                         \
    ((struct probe_origin){(uintptr_t)__builtin_dwarf_cfa(), \
                           (uintptr_t)__builtin_return_address(0)})

/* As a name's length: it has a terminator. */
#define PROBE_TERMINATED SIZE_MAX

/* What a probe may do in a process that does not record yet. */
enum probe_joins {
    PROBE_NEVER_JOINS,
    PROBE_JOINS_UNLESS_FORKED, /* the child of an instrumented program is on its way to exec */
    PROBE_JOINS,
};

/* The calling thread, ready for probes; NULL if nothing is recorded. The process joins. */
struct thread *probe_thread(void);

/* The rare ways of the functions below. */
struct thread *probe_claim_slowly(uintptr_t stack, enum probe_joins joins);
struct thread *probe_claim_from(struct thread *thread, uintptr_t stack);
void probe_begin_slowly(struct region *region, struct probe_origin origin);
void probe_end_slowly(struct region *region, struct probe_origin origin);
struct region *probe_begin_name_slowly(const char *name, size_t length, const char *group,
                                       struct probe_origin origin);
void probe_end_name_slowly(const char *name, size_t length, const char *group,
                           struct probe_origin origin);

/* What a plain form tries first, before those. */
void probe_begin_traced(struct region *region, struct probe_origin origin);
void probe_end_traced(struct region *region, struct probe_origin origin);
struct region *probe_begin_name_traced(const char *name, size_t length, const char *group,
                                       struct probe_origin origin);
void probe_end_name_traced(const char *name, size_t length, const char *group,
                           struct probe_origin origin);

/* The region of a name, as a handle for any thread. NULL and "" are "(unnamed)". */
struct region *probe_region(const char *name, size_t length, const char *group);

/* The calling thread's inclusive time so far; negative if the region is not being recorded. */
double probe_seconds(const struct region *region);

/* A claim keeps signal handlers' probes off the thread's stack while it changes. NULL unless the
 * thread is ready and unclaimed. */
ALWAYS_INLINE struct thread *probe_claim(uintptr_t stack)
{
    struct thread *thread = thread_probed;
    if (unlikely(!thread || thread->busy))
        return NULL;
    thread->busy = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return thread;
}

/* `thread` may be NULL. */
ALWAYS_INLINE void probe_release(struct thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (thread)
        thread->busy = 0;
}

/* All of a name but its letters. */
ALWAYS_INLINE bool probe_could_be(const struct region *region, size_t length, const char *group)
{
    return region->group == group && (length == PROBE_TERMINATED || region->length == length);
}

/* Compares whole words, and spares the probe a call. It may read past the end of a shorter name, so
 * it says no, and leaves the answer to the slow way, where that could reach another page. */
ALWAYS_INLINE bool probe_has_letters(const char *own, size_t own_length, const char *name,
                                     size_t length)
{
    size_t size = own_length + (length == PROBE_TERMINATED);
    if (length == PROBE_TERMINATED && unlikely((uintptr_t)name % 4096 + size > 4096))
        return false;
    if (size < 4)
        return size > 0 && own[0] == name[0] && own[size / 2] == name[size / 2] &&
               own[size - 1] == name[size - 1];
    if (size < 8)
        return memcmp(own, name, 4) == 0 && memcmp(own + size - 4, name + size - 4, 4) == 0;
    for (size_t at = 0; at < size - 8; at += 8) {
        if (unlikely(memcmp(own + at, name + at, 8) != 0))
            return false;
    }
    return memcmp(own + size - 8, name + size - 8, 8) == 0;
}

/* Each way below has two forms: the plain one, and the one for a thread whose stream is inline. */
enum probe_form {
    PROBE_PLAIN,
    PROBE_TRACED,
};

/* probe_claim, if the form is the thread's. */
ALWAYS_INLINE struct thread *probe_claim_as(uintptr_t stack, enum probe_form form)
{
    bool fits =
        form == PROBE_PLAIN ? clock_is_inline() : thread_probed && stream_is_inline(thread_probed);
    return likely(fits) ? probe_claim(stack) : NULL;
}

/* False, with nothing done, if this is not the usual case. `literal` is the region's name if that
 * cannot change, so that its end need not be compared; else NULL. */
ALWAYS_INLINE bool probe_try_begin(struct thread *thread, struct region *region,
                                   const char *literal, struct probe_origin origin,
                                   enum probe_form form)
{
    struct arena_path *path = stack_usual_row(thread, region);
    uintptr_t stack = thread->frames.top->entrance.stack;
    if (unlikely(!path || origin.stack > stack))
        return false;
    struct entrance entrance = {.stack = stack, .literal = literal, .probe = origin.site};
    if (form == PROBE_TRACED)
        stack_open_traced(thread, region, path, entrance, clock_counter());
    else
        stack_open_at(thread, region, path, entrance, clock_counter());
    return true;
}

ALWAYS_INLINE bool probe_try_end(struct thread *thread, const struct region *region,
                                 enum probe_form form)
{
    if (unlikely(!stack_is_in(thread, region) || thread->frames.top->kind != FRAME_TIMED))
        return false;
    if (form == PROBE_TRACED)
        stack_close_traced(thread, thread->frames.top, clock_counter());
    else
        stack_close_counted(thread, thread->frames.top, clock_counter());
    return true;
}

ALWAYS_INLINE void probe_begin_as(struct region *region, struct probe_origin origin,
                                  enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    bool done = thread && probe_try_begin(thread, region, NULL, origin, form);
    probe_release(thread);
    if (unlikely(!done))
        (form == PROBE_PLAIN ? probe_begin_traced : probe_begin_slowly)(region, origin);
}

ALWAYS_INLINE void probe_end_as(struct region *region, struct probe_origin origin,
                                enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    bool done = thread && probe_try_end(thread, region, form);
    probe_release(thread);
    if (unlikely(!done))
        (form == PROBE_PLAIN ? probe_end_traced : probe_end_slowly)(region, origin);
}

ALWAYS_INLINE bool probe_note_has_name(const struct note *note, const char *name, size_t length,
                                       const char *group)
{
    return likely(note->region && probe_could_be(note->region, length, group) &&
                  (note->literal ||
                   probe_has_letters(note->region->name, note->region->length, name, length)));
}

/* Returns the name's region, which is never NULL. */
ALWAYS_INLINE struct region *probe_begin_name_as(const char *name, size_t length, const char *group,
                                                 struct probe_origin origin, enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    if (likely(thread)) {
        const struct note *note = memo_find(&thread->memo, (uintptr_t)name);
        struct region *region = note->region;
        bool done = probe_note_has_name(note, name, length, group) &&
                    probe_try_begin(thread, region, note->literal, origin, form);
        probe_release(thread);
        if (likely(done))
            return region;
    }
    return (form == PROBE_PLAIN ? probe_begin_name_traced : probe_begin_name_slowly)(name, length,
                                                                                     group, origin);
}

ALWAYS_INLINE bool probe_top_has_name(const struct frame *top, const char *name, size_t length,
                                      const char *group)
{
    return likely(name && probe_could_be(top->region, length, group) &&
                  (top->entrance.literal == name ||
                   probe_has_letters(top->region->name, top->region->length, name, length)));
}

ALWAYS_INLINE void probe_end_name_as(const char *name, size_t length, const char *group,
                                     struct probe_origin origin, enum probe_form form)
{
    struct thread *thread = probe_claim_as(origin.stack, form);
    bool done = thread && probe_top_has_name(thread->frames.top, name, length, group) &&
                probe_try_end(thread, thread->frames.top->region, form);
    probe_release(thread);
    if (unlikely(!done))
        (form == PROBE_PLAIN ? probe_end_name_traced : probe_end_name_slowly)(name, length, group,
                                                                              origin);
}

#define probe_begin(...) probe_begin_as(__VA_ARGS__, PROBE_PLAIN)
#define probe_end(...) probe_end_as(__VA_ARGS__, PROBE_PLAIN)
#define probe_begin_name(...) probe_begin_name_as(__VA_ARGS__, PROBE_PLAIN)
#define probe_end_name(...) probe_end_name_as(__VA_ARGS__, PROBE_PLAIN)
