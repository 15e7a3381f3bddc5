#include "agent/core/watch.h"

#include "agent/core/quiet.h"

struct watcher *watchers;

static void set_aside(bool begins)
{
    for (const struct watcher *each = load_acquire(&watchers); each; each = each->next) {
        if (each->set_aside)
            each->set_aside(begins);
    }
}

void watch_add(struct watcher *watcher)
{
    tables_lock();
    watcher->next = watchers;
    store_release(&watchers, watcher);
    store_release(&quiet_listener, set_aside);
    store_relaxed(&tables.reads_inline, false);
    store_relaxed(&tables.traces_inline, false);
    tables_unlock();
    path_forget_answers();
}

void watch_tell(struct thread *thread, enum watch_step step, const struct arena_path *path)
{
    if (path == &thread->stand_in)
        return;
    OWN_CALLS;
    const struct watcher *each = load_acquire(&watchers);
    for (; each && each->next; each = each->next)
        each->step(thread, step, path);
    if (each) /* by a jump */
        each->step(thread, step, path);
}

void watch_forget(void)
{
    watchers = NULL;
}
