/* The thread that sends batches. It makes no MPI call. */
#pragma once

#include <stdbool.h>

struct flusher_work {
    /* At once, and then at least once a second; `due` is true every `interval_s`. */
    void (*tick)(bool due);
    /* At each waking. Returns the milliseconds until it is due again, or 0 if it can rest. */
    int (*beat)(void);
    void (*end)(void);
};

/* Without the thread nothing is lost, since the collector can read the arena itself. */
void flusher_start(struct flusher_work work, double interval_s);

bool flusher_runs(void);

/* The beat has started, and the thread is to keep it going. */
void flusher_wake(void);

/* Waits for the thread to end, if there is one. */
void flusher_stop(void);

/* After fork. */
void flusher_forget(void);
