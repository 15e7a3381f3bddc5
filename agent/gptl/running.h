/* Starts and stops timers. The usual case is inline, for C and for Fortran: call these straight
 * from the exported function, with PROBE_ORIGIN. `handle` is NULL in the forms without one. */
#pragma once

#include "agent/gptl/settings.h"
#include "agent/gptl/threads.h"

/* The rarer ways: for a name that has to be compared, and for all else. */
int running_start_compared(struct name name, int *handle, struct probe_origin origin,
                           struct timer *recent);
int running_stop_compared(struct name name, int *handle, struct probe_origin origin);
int running_start_slowly(struct name name, int *handle, struct probe_origin origin);
int running_stop_slowly(struct name name, int *handle, struct probe_origin origin);

/* Turns one of the calling thread's timers off without counting its call, if it is on. */
void running_cancel(struct timers *own, struct timer *timer, struct probe_origin origin);

/* The timer's parent must be the top one already. */
ALWAYS_INLINE int running_push(struct timers *own, struct timer *timer, struct probe_origin origin)
{
    own->top = timer;
    return perfd_bridge_start(&timer->watch, origin);
}

ALWAYS_INLINE int running_pop(struct timers *own, struct probe_origin origin)
{
    struct timer *timer = own->top;
    own->top = timer->above;
    return perfd_bridge_stop(&timer->watch, origin);
}

ALWAYS_INLINE bool running_is_literal(const struct timer *timer, struct name name)
{
    return timer->literal.text == name.text && timer->literal.length == name.length;
}

/* A timer that is on never has the top one above it. */
ALWAYS_INLINE int running_start(struct name name, int *handle, struct probe_origin origin)
{
    struct timers *own = threads_self;
    struct timer *timer =
        likely(own && load_relaxed(&settings.plain)) ? *timers_recent(own, name) : NULL;
    if (unlikely(!timer || timer->above != own->top || (handle && *handle != timer->handle)))
        return running_start_slowly(name, handle, origin);
    if (unlikely(!running_is_literal(timer, name)))
        return running_start_compared(name, handle, origin, timer);
    return running_push(own, timer, origin);
}

ALWAYS_INLINE int running_stop(struct name name, int *handle, struct probe_origin origin)
{
    struct timers *own = threads_self;
    struct timer *timer = likely(own && load_relaxed(&settings.plain)) ? own->top : NULL;
    if (unlikely(!timer || timer->depth_of_recursion || (handle && *handle != timer->handle)))
        return running_stop_slowly(name, handle, origin);
    if (unlikely(!running_is_literal(timer, name)))
        return running_stop_compared(name, handle, origin);
    return running_pop(own, origin);
}
