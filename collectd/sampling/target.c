#include "collectd/sampling/target.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "collectd/sampling/totals.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

/* By default a thread's rate halves after every so many samples, so that a run of seconds has a
 * profile and one of hours has no cost. */
#define FIRST_HZ 250U
#define LEAST_HZ 20U
#define SAMPLES_AT_A_RATE 500

#define LISTING_MS 2000
#define LATE_NS 1000000000 /* no sample is in the kernel's hands for longer */

/* Rings for a stream of short threads would take a core. */
#define US_PER_OPENING 5000
#define OPENINGS_AT_ONCE 512

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t period_for(const struct plan *plan, uint64_t samples)
{
    if (plan->event.name[0])
        return plan->event.period;
    unsigned falling = MAX(FIRST_HZ >> MIN(samples / SAMPLES_AT_A_RATE, 16), LEAST_HZ);
    return sample_period_ns(plan->hz ? plan->hz : falling);
}

static bool is_perfds_own(const struct target_thread *thread)
{
    char name[32];
    AUTO_FREE char *path =
        must_format("/proc/%d/task/%d/comm", thread->target->space.pid, thread->tid);
    return read_small_file(path, name, sizeof name) > 0 && strcmp(name, "perfd-flusher\n") == 0;
}

static void read_news(struct target_thread *thread)
{
    struct target *target = thread->target;
    struct ring_news news = ring_read_news(thread->ring, &target->space);
    target->outcome.lost += news.lost;
    target->wants_listing |= news.new_threads || news.lost;
    if (news.lost) /* news of a mapping may be among them */
        space_read(&target->space, 0);
    if (news.exec_tid)
        store_relaxed(&thread->tid, news.exec_tid);
    if (news.renamed && is_perfds_own(thread))
        store_relaxed(&thread->is_over, true);
}

static void read_samples(struct target_thread *thread)
{
    struct target *target = thread->target;
    struct sample sample = {.is_main_thread = thread->tid == target->space.pid};
    for (; ring_next_sample(thread->ring, &sample); thread->samples++)
        target->outcome.lost +=
            !traces_add(&target->traces, &target->space, &sample, &thread->in_mpi);
    ring_set_period(thread->ring, period_for(&target->plan, thread->samples));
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

#define FOR_RINGS(thread, target)                                                  \
    for (struct target_thread **each = (target)->threads.items, *thread;           \
         each && each < (target)->threads.items + (target)->threads.count; each++) \
        if ((thread = *each)->ring)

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

static void close_rings(struct target_thread *thread)
{
    ring_close(TAKE(thread->ring));
    ring_close(TAKE(thread->bell));
}

static void note_problem(struct target *target, const char *text)
{
    snprintf(target->outcome.note, sizeof target->outcome.note, "%.*s", SAMPLE_NOTE_LIMIT - 1,
             text);
}

/* Ranks need descriptors of the collector more than threads do. */
static bool takes_needed_descriptor(const struct ring *ring)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)ring_fd(ring) > limit.rlim_cur / 2;
}

static int open_rings(struct target_thread *thread, int epoll, struct error *why)
{
    const struct target *target = thread->target;
    const struct plan *plan = &target->plan;
    const struct perf_event *event =
        perf_event_find(plan->event.name[0] ? plan->event.name : "TASK-CLOCK");
    if (!event)
        return error_set(why, "%s is not one of the kernel's generic events", plan->event.name);
    bool is_dense = plan->event.name[0] || plan->hz > FIRST_HZ;
    if (!(thread->ring = ring_open(thread->tid, event, period_for(plan, 0), is_dense, why)))
        return errno == ESRCH ? 0 : -1;
    if (takes_needed_descriptor(thread->ring)) {
        close_rings(thread);
        return error_set(why, "the collector is short of descriptors (see: ulimit -Hn)");
    }
    struct epoll_event watch = {EPOLLIN, {.ptr = thread}};
    epoll_ctl(epoll, EPOLL_CTL_ADD, ring_fd(thread->ring), &watch);
    if (thread->tid == target->space.pid && (thread->bell = ring_open_bell(thread->tid)))
        epoll_ctl(epoll, EPOLL_CTL_ADD, ring_fd(thread->bell), &watch);
    return 0;
}

/* Opening can take long, so it is done without the lock. */
static void add_thread(struct target *target, pid_t tid, int epoll)
{
    struct target_thread *thread = must_calloc(1, sizeof *thread);
    *thread = (struct target_thread){target, tid, .was_listed = true};
    struct error why;
    bool failed = !is_perfds_own(thread) && open_rings(thread, epoll, &why) < 0;
    thread->is_over = thread->ring && is_perfds_own(thread); /* it may have got its name since */

    pthread_mutex_lock(&lock);
    *array_push(&target->threads) = thread;
    if (failed) {
        target->outcome.missed_threads++;
        note_problem(target, why.text);
    }
    /* Until now it could map code and start threads unseen. */
    if (thread->ring) {
        space_read(&target->space, 0);
        target->wants_listing = true;
    }
    pthread_mutex_unlock(&lock);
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

static bool mark_listed(struct target *target, pid_t tid)
{
    for (size_t i = 0; i < target->threads.count; i++) {
        if (load_relaxed(&target->threads.items[i]->tid) == tid)
            return target->threads.items[i]->was_listed = true;
    }
    return false;
}

static void list_threads(struct target *target, int epoll)
{
    AUTO_FREE char *path = must_format("/proc/%d/task", target->space.pid);
    AUTO_CLOSEDIR DIR *directory = opendir(path);
    target->listed_at = clock_ms();
    for (size_t i = 0; directory && i < target->threads.count; i++)
        target->threads.items[i]->was_listed = false;
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        long tid;
        if (!text_to_long(entry->d_name, 1, INT_MAX, &tid) || mark_listed(target, (pid_t)tid))
            continue;
        if (may_open(target))
            add_thread(target, (pid_t)tid, epoll);
        else
            target->listed_at = 0;
    }
}

/* With the lock held. A thread without a ring is remembered while it lives, so as to be left be. */
static void drop_threads(struct target *target)
{
    size_t kept = 0;
    for (size_t i = 0; i < target->threads.count; i++) {
        struct target_thread *thread = target->threads.items[i];
        if (thread->is_over || target->is_stopped)
            close_rings(thread);
        if (thread->ring || (thread->was_listed && !target->is_stopped))
            target->threads.items[kept++] = thread;
        else
            free(thread);
    }
    target->threads.count = kept;
}

void target_tend(struct target *target, int epoll)
{
    if (target->is_stopped)
        return;
    bool uses_rings = !target->plan.by_signals && target->space.pid > 0;
    target->is_stopped = load_acquire(&target->is_ended);
    if (!target->is_started && !target->is_stopped && uses_rings)
        add_thread(target, target->space.pid, epoll);
    target->is_started = true;

    for (int round = 0; round < 3; round++) {
        pthread_mutex_lock(&lock);
        read_all(target);
        drop_threads(target);
        bool lists = target->wants_listing || clock_ms() >= target->listed_at + LISTING_MS;
        target->wants_listing = false;
        pthread_mutex_unlock(&lock);
        if (!lists || !uses_rings || target->is_stopped)
            return;
        list_threads(target, epoll);
    }
}

void target_destroy(struct target *target)
{
    totals_destroy(target->totals);
    pthread_mutex_lock(&lock);
    target->is_stopped = true;
    drop_threads(target);
    space_clear(&target->space);
    pthread_mutex_unlock(&lock);
    traces_clear(&target->traces);
    slots_destroy(target->slots);
    free(target->threads.items);
    free(target);
}

struct outcome target_harvest(struct target *target, struct traces *traces)
{
    pthread_mutex_lock(&lock);
    read_all(target);
    *traces = target->traces;
    target->traces = (struct traces){0};
    struct outcome outcome = target->outcome;
    pthread_mutex_unlock(&lock);
    return outcome;
}
