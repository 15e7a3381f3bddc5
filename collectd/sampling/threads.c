#include "collectd/sampling/threads.h"

#include <sys/epoll.h>
#include <sys/param.h>

#include "collectd/daemon.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

/* Rings for a stream of short threads would take a core. */
#define US_PER_OPENING 5000
#define OPENINGS_AT_ONCE 512

bool threads_is_perfds(const struct target_thread *thread)
{
    char name[32];
    AUTO_FREE char *path =
        must_format("/proc/%d/task/%d/comm", thread->target->space.pid, thread->tid);
    return read_small_file(path, name, sizeof name) > 0 && strcmp(name, "perfd-flusher\n") == 0;
}

static void close_rings(struct target_thread *thread)
{
    ring_close(TAKE(thread->ring));
    ring_close(TAKE(thread->bell));
}

static void watch(struct target_thread *thread, const struct ring *ring, int epoll)
{
    if (ring)
        epoll_ctl(epoll, EPOLL_CTL_ADD, ring_fd(ring),
                  &(struct epoll_event){EPOLLIN, {.ptr = thread}});
}

struct ring *threads_open_ring(struct target_thread *thread, enum ring_room room, int epoll,
                               struct error *why)
{
    const struct plan *plan = &thread->target->plan;
    const struct perf_event *event =
        perf_event_find(plan->event.name[0] ? plan->event.name : "TASK-CLOCK");
    errno = EINVAL;
    if (!event) {
        error_set(why, "%s is not one of the kernel's generic events", plan->event.name);
        return NULL;
    }
    struct ring *ring =
        ring_open(load_relaxed(&thread->tid), event, plan_period(plan, 0), room, why);
    if (ring && !daemon_can_spare(ring_fd(ring))) {
        ring_close(TAKE(ring));
        errno = EMFILE;
        error_set(why, "the collector is short of descriptors (see: ulimit -Hn)");
    }
    watch(thread, ring, epoll);
    return ring;
}

static int open_rings(struct target_thread *thread, int epoll, struct error *why)
{
    bool is_main = thread->tid == thread->target->space.pid;
    enum ring_room room = plan_is_dense(&thread->target->plan) ? RING_LARGE
                          : is_main                            ? RING_USUAL
                                                               : RING_SMALL;
    if (!(thread->ring = threads_open_ring(thread, room, epoll, why)))
        return errno == ESRCH ? 0 : -1;
    thread->has_small_ring = room == RING_SMALL;
    if (is_main)
        watch(thread, thread->bell = ring_open_bell(thread->tid), epoll);
    return 0;
}

/* Opening can take long, so it is done without the lock. */
void threads_add(struct target *target, pid_t tid, int epoll)
{
    struct target_thread *thread = must_calloc(1, sizeof *thread);
    *thread = (struct target_thread){target, tid, .was_listed = true};
    struct error why;
    bool failed = !threads_is_perfds(thread) && open_rings(thread, epoll, &why) < 0;
    if (failed && errno == EAGAIN) {
        free(thread);
        target->listed_at = 0;
        return;
    }
    thread->is_over =
        thread->ring && threads_is_perfds(thread); /* it may have got its name since */

    pthread_mutex_lock(&target_lock);
    *array_push(&target->threads) = thread;
    if (failed) {
        target->outcome.missed_threads++;
        outcome_note(&target->outcome, why.text);
    }
    /* Until now it could map code and start threads unseen. */
    target->wants_listing |= !!thread->ring;
    if (thread->ring && target->space.mappings.count == 0)
        space_read(&target->space, 0);
    else if (thread->ring)
        target->space.has_gaps = true;
    pthread_mutex_unlock(&target_lock);
}

static bool may_open(struct target *target)
{
    int64_t now = clock_ms() * 1000;
    if (target->may_open_at > now)
        return false;
    target->may_open_at =
        MAX(target->may_open_at, now - (int64_t)OPENINGS_AT_ONCE * US_PER_OPENING) + US_PER_OPENING;
    return true;
}

/* The newest come first: they must not wait behind a large pool of idle ones. */
void threads_list(struct target *target, int epoll)
{
    AUTO_FREE char *path = must_format("/proc/%d/task", target->space.pid);
    AUTO_CLOSEDIR DIR *directory = opendir(path);
    CLEANUP(map_clear) struct map known = {0};
    ARRAY(pid_t) unknown = {0};
    target->listed_at = clock_ms();
    for (size_t i = 0; directory && i < target->threads.count; i++) {
        struct target_thread *thread = target->threads.items[i];
        thread->was_listed = false;
        if (!map_get(&known, (uint64_t)load_relaxed(&thread->tid)))
            must_put(&known, (uint64_t)load_relaxed(&thread->tid), thread);
    }
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        long tid;
        if (!text_to_long(entry->d_name, 1, INT_MAX, &tid))
            continue;
        struct target_thread *thread = map_get(&known, (uint64_t)tid);
        if (thread)
            thread->was_listed = true;
        else if (tid == target->space.pid)
            threads_add(target, (pid_t)tid, epoll);
        else
            *array_push(&unknown) = (pid_t)tid;
    }
    while (unknown.count > 0 && may_open(target))
        threads_add(target, unknown.items[--unknown.count], epoll);
    if (unknown.count > 0)
        target->listed_at = 0;
    free(unknown.items);
}

/* A thread without a ring is remembered while it lives, so as to be left be. One whose ring is too
 * large is forgotten, and the next listing gives it another. */
void threads_drop(struct target *target)
{
    size_t kept = 0;
    for (size_t i = 0; i < target->threads.count; i++) {
        struct target_thread *thread = target->threads.items[i];
        if (thread->is_over || target->is_stopped)
            close_rings(thread);
        if (thread->ring && ring_is_too_large(thread->ring)) {
            close_rings(thread);
            thread->was_listed = false;
            target->wants_listing = true;
        }
        if (thread->ring || (thread->was_listed && !target->is_stopped))
            target->threads.items[kept++] = thread;
        else
            free(thread);
    }
    target->threads.count = kept;
}
