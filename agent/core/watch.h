/* The hook at the opening and closing of paths, for counters and the like.
 *
 * It is on the slow ways alone. While there is a watcher clock_is_inline is false, which every fast
 * way that reads the clock asks anyway, so it costs them nothing. The hook lies outside the call's
 * time, and comes before thread->current changes. It does not see a throttled call that is not
 * timed, nor one that is left out or is made by its own function. */
#pragma once

#include "agent/core/thread.h"

enum watch_step {
    WATCH_OPEN,
    WATCH_CLOSE,  /* also of a call that began before the watcher did, and of a thread's own row */
    WATCH_SWITCH, /* recursion makes another open path the current one */
};

/* `step` must keep errno. It may run in a signal handler, and be interrupted by one. */
struct watcher {
    void (*step)(struct thread *thread, enum watch_step step, const struct arena_path *path);
    /* May be NULL. A quiet stretch begins or ends: the agent's own rare work. */
    void (*set_aside)(bool begins);
    struct watcher *next;
};

extern struct watcher *watchers __attribute__((visibility("hidden")));

/* At any time and from any thread, once for each watcher. It stays until fork. */
void watch_add(struct watcher *watcher);

void watch_tell(struct thread *thread, enum watch_step step, const struct arena_path *path);

ALWAYS_INLINE bool watch_is_on(void)
{
    return unlikely(load_relaxed(&watchers));
}

ALWAYS_INLINE void watch_path(struct thread *thread, enum watch_step step,
                              const struct arena_path *path)
{
    if (watch_is_on())
        watch_tell(thread, step, path);
}

/* After fork. */
void watch_forget(void);
