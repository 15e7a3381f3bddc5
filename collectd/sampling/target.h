/* One sampled process. Three threads share it: the event loop makes it and ends it, the sampler's
 * own thread opens and reads its rings, and the writing thread harvests what that has found. */
#pragma once

#include <pthread.h>

#include "collectd/sampling/plan.h"
#include "collectd/sampling/ring.h"
#include "collectd/sampling/slots.h"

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
