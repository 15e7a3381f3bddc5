/* The hooks that perfd-cc's plugin puts around a loop. It has worded the name. */
#include <sys/param.h>

#include "agent/api/probe.h"

EXPORT void perfd_loop_begin(const char *name, const void *frame_top);
EXPORT void perfd_loop_end(const char *name);

void perfd_loop_begin(const char *name, const void *frame_top)
{
    struct region *loop = probe_begin_name(name, PROBE_TERMINATED, region_loop, PROBE_ORIGIN);

    /* Unlike a region, a loop cannot outlive its function, even one that has no probes. */
    struct thread *thread = probe_claim(PROBE_ORIGIN.stack);
    if (thread && stack_is_in(thread, loop) && thread->frames.top->kind == FRAME_TIMED) {
        uintptr_t *stack = &thread->frames.top->entrance.stack;
        *stack = MIN(*stack, (uintptr_t)frame_top - 1);
    }
    probe_release(thread);
}

void perfd_loop_end(const char *name)
{
    probe_end_name(name, PROBE_TERMINATED, region_loop, PROBE_ORIGIN);
}
