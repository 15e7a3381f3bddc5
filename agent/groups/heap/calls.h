/* What the wrappers of the C library's allocator and of C++'s have in common. */
#pragma once

#include "agent/groups/heap/books.h"
#include "agent/groups/sites/site.h"

/* An operator new or delete that is under way. The first call of the allocator right beneath it is
 * part of it, and no call of its own. */
struct operation {
    uintptr_t stack; /* 0 if there is none, or it has had that call */
    size_t bytes, alignment;
    const void *block;  /* what that call has allocated, for the operator to count */
    const void *latest; /* the block that the thread has counted last */
    struct block freed;
    bool has_freed;
};

struct heap_thread {
    /* The wrapper that it is in, or 0. Calls deeper than that are the allocator's own, or those of
     * a signal handler, and pass unseen. After a jump out of it, a call further up mends this. */
    uintptr_t inside;
    struct operation operation;
};

extern __thread struct heap_thread heap_thread
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Room for the frames between an operator and the allocator. */
#define OPERATOR_REACH 512

/* ThreadSanitizer allocates in threads that it has not set up yet, where any call of ours that it
 * intercepts would crash. So beside it, all calls pass unseen. */
__attribute__((weak, visibility("default"))) void
heap_thread_sanitizer(void) __asm__("__tsan_init");

ALWAYS_INLINE bool heap_is_inside(struct traced_origin origin)
{
    return unlikely(origin.stack < heap_thread.inside || heap_thread_sanitizer);
}

ALWAYS_INLINE bool heap_is_in_operator(struct traced_origin origin)
{
    return heap_thread.operation.stack - origin.stack - 1 < OPERATOR_REACH;
}

ALWAYS_INLINE void heap_set_inside(uintptr_t stack)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    heap_thread.inside = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* traced_begin, with the user's function as the site. The thread is then inside. */
ALWAYS_INLINE struct traced heap_begin(struct region *region, struct traced_origin origin)
{
    heap_set_inside(origin.stack);
    const struct thread *thread = perfd_thread_traced;
    if (unlikely(!thread || thread->inside)) {
        struct traced where = perfd_traced_where(origin);
        if (where.state != TRACED_OPEN)
            return where;
    }
    if (unlikely(!(origin.site = site_find(origin.site, origin.stack))))
        return (struct traced){.state = TRACED_OWN, .stack = origin.stack};
    return traced_begin(region, origin);
}

ALWAYS_INLINE void heap_count_block(const struct traced *call, const void *block, size_t bytes)
{
    traced_add_bytes(call, bytes);
    if (likely(call->state != TRACED_OWN))
        books_allocate(call->path, block, bytes);
    heap_thread.operation.latest = block;
}
