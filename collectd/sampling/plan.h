/* How often a process is to be sampled, and on what. */
#pragma once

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
