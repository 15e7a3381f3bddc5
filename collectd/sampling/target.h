/* One sampled process. Three threads share it: the event loop makes it and ends it, the sampler's
 * own thread opens and reads its rings, and the writing thread harvests what that has found. */
#pragma once

#include <pthread.h>

#include "collectd/sampling/ring.h"
#include "collectd/sampling/slots.h"
#include "support/sampling.h"

/* What was asked for. It never changes. */
struct plan {
    uint32_t hz;               /* 0 for a rate that falls as the thread goes on */
    struct sample_event event; /* with an empty name for time */
    bool by_signals;
};

/* Whether its samples may come faster than by default. */
bool plan_is_dense(const struct plan *plan);

/* For a thread that has had so many samples. */
uint64_t plan_period(const struct plan *plan, uint64_t samples);

/* How sampling went. Counts are since it began. */
struct outcome {
    uint64_t lost;
    uint32_t missed_threads;
    char note[SAMPLE_NOTE_LIMIT]; /* why the process, or some of it, was not sampled; or empty */
};

void outcome_note(struct outcome *outcome, const char *text);

struct target_thread {
    struct target *target;
    pid_t tid;
    struct ring *ring, *bell; /* NULL for a thread that is not sampled */
    uint64_t samples;
    bool in_mpi, was_listed, has_small_ring;
    bool is_over; /* it has ended, or is perfd's own */
};

struct target {
    uint64_t token, image;
    uint64_t serial; /* tells it from the same process under another collector */
    struct plan plan;
    unsigned holders; /* atomic, like the next */
    bool is_ended;

    /* Only the sampler's thread uses these. */
    bool is_started, is_stopped, is_due;
    int64_t listed_at, may_open_at; /* milliseconds; microseconds */

    /* Guarded by the lock. Only the sampler's thread changes the array. */
    ARRAY(struct target_thread *) threads;
    struct slots *slots;
    struct space space;
    struct traces traces;
    struct outcome outcome;
    bool wants_listing, in_mpi;

    struct totals *totals; /* the writing thread's */
};

/* One for all targets, since they share modules. */
extern pthread_mutex_t target_lock;

/* For the sampler's thread: follows the process's threads, and unwinds what they have sampled.
 * Rings are added to `epoll`, with their target_thread as data. */
void target_tend(struct target *target, int epoll);
void target_destroy(struct target *target);

/* For the writing thread: hands over all samples since the last call. */
struct outcome target_harvest(struct target *target, struct traces *traces);
