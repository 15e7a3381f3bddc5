#include "collectd/sampling/tending.h"

#include <sys/param.h>

#include "collectd/sampling/threads.h"
#include "collectd/sampling/totals.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define BUSY_SAMPLES 4
#define LISTING_MS 2000
#define LATE_NS 1000000000 /* no sample is in the kernel's hands for longer */

static void read_news(struct target_thread *thread)
{
    struct target *target = thread->target;
    struct ring_news news = ring_read_news(thread->ring, &target->space);
    target->outcome.lost += news.lost;
    target->wants_listing |= news.new_threads || news.lost;
    target->space.has_gaps |= news.lost; /* news of a mapping may be among them */
    if (news.exec_tid)
        store_relaxed(&thread->tid, news.exec_tid);
    if (news.renamed && threads_is_perfds(thread))
        store_relaxed(&thread->is_over, true);
}

static void read_samples(struct target_thread *thread)
{
    struct target *target = thread->target;
    struct sample sample = {.is_main_thread = thread->tid == target->space.pid};
    for (; ring_next_sample(thread->ring, &sample); thread->samples++)
        target->outcome.lost +=
            !traces_add(&target->traces, &target->space, &sample, &thread->in_mpi);
    ring_set_period(thread->ring, plan_period(&target->plan, thread->samples));
}

/* Signals bring no news of mappings, so the samples go by those of now. */
static void read_slots(struct target *target, uint64_t now)
{
    slots_read_note(target->slots, target->outcome.note);
    if (!slots_mark(target->slots))
        return;
    space_read(&target->space, now);
    for (struct sample sample = {.time = now};
         slots_next_sample(target->slots, &sample, &target->outcome.lost);) {
        bool unknown = false, *in_mpi = sample.is_main_thread ? &target->in_mpi : &unknown;
        target->outcome.lost += !traces_add(&target->traces, &target->space, &sample, in_mpi);
    }
}

/* With the lock held. */
static void read_all(struct target *target)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (target->slots)
        read_slots(target, now);
    FOR_RINGS (thread, target) {
        if (thread->bell)
            ring_skip(thread->bell);
        ring_mark(thread->ring);
    }
    FOR_RINGS (thread, target)
        read_news(thread);
    FOR_RINGS (thread, target)
        read_samples(thread);
    space_tidy(&target->space, now - MIN(now, LATE_NS));
}

static void enlarge(struct target_thread *thread, int epoll)
{
    struct error ignored;
    thread->has_small_ring = false;
    struct ring *ring = threads_open_ring(thread, RING_USUAL, epoll, &ignored);
    if (!ring)
        return;
    pthread_mutex_lock(&target_lock);
    read_all(thread->target);
    ring_close(thread->ring);
    thread->ring = ring;
    pthread_mutex_unlock(&target_lock);
}

void target_tend(struct target *target, int epoll)
{
    if (target->is_stopped)
        return;
    bool uses_rings = !target->plan.by_signals && target->space.pid > 0;
    target->is_stopped = load_acquire(&target->is_ended);
    if (!target->is_started && !target->is_stopped && uses_rings)
        threads_add(target, target->space.pid, epoll);
    target->is_started = true;

    FOR_RINGS (thread, target) {
        if (thread->has_small_ring && load_relaxed(&thread->samples) >= BUSY_SAMPLES)
            enlarge(thread, epoll);
    }
    for (int round = 0; round < 3; round++) {
        pthread_mutex_lock(&target_lock);
        read_all(target);
        threads_drop(target);
        bool lists = target->wants_listing || clock_ms() >= target->listed_at + LISTING_MS;
        target->wants_listing = false;
        pthread_mutex_unlock(&target_lock);
        if (!lists || !uses_rings || target->is_stopped)
            return;
        threads_list(target, epoll);
    }
}

void target_destroy(struct target *target)
{
    totals_destroy(target->totals);
    pthread_mutex_lock(&target_lock);
    target->is_stopped = true;
    threads_drop(target);
    space_clear(&target->space);
    pthread_mutex_unlock(&target_lock);
    traces_clear(&target->traces);
    slots_destroy(target->slots);
    free(target->threads.items);
    free(target);
}

struct outcome target_harvest(struct target *target, struct traces *traces)
{
    pthread_mutex_lock(&target_lock);
    read_all(target);
    *traces = target->traces;
    target->traces = (struct traces){0};
    struct outcome outcome = target->outcome;
    pthread_mutex_unlock(&target_lock);
    return outcome;
}
