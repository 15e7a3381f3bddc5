#include "agent/groups/waits.h"

#include <sys/param.h>

#include "agent/api/probe.h"
#include "agent/groups/frame/calls.h"
#include "agent/groups/tallies.h"

uint64_t perfd_traced_expect_wait(void)
{
    KEEP_ERRNO;
    struct thread *thread = calls_claim((uintptr_t)__builtin_dwarf_cfa());
    struct frame *top = thread ? thread->frames.top : NULL;
    uint64_t now = clock_ticks();
    if (top && (top->kind == FRAME_UNTIMED || top->kind == FRAME_SAMPLE)) {
        if (top->kind == FRAME_UNTIMED)
            watch_path(thread, WATCH_OPEN, top->path);
        top->kind = FRAME_TIMED;
        store_release(&top->path->opened, now);
    }
    probe_release(thread);
    return now;
}

void perfd_traced_waited(const struct arena_path *path, uint64_t since)
{
    uint64_t ticks = clock_ticks_since(since);
    struct arena_tally *tally = thread_self ? perfd_traced_tally_of(TALLY_LOCK, path, NULL) : NULL;
    if (!tally)
        return;
    arena_update_begin(&tally->sequence);
    tally->values[LOCK_WAITS]++;
    tally->values[LOCK_TICKS] += ticks;
    tally->values[LOCK_MOST_TICKS] = MAX(tally->values[LOCK_MOST_TICKS], ticks);
    arena_update_end(&tally->sequence);
}
