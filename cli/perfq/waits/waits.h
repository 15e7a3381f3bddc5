/* Finds in a trace who waited for whom. */
#pragma once

#include "cli/perfq/traced_run.h"
#include "cli/perfq/waits/ledger.h"

struct waits_outcome {
    uint64_t gaps;      /* in the trace */
    uint64_t forgotten; /* operations that were under way among too many others */
    bool has_traffic;
};

/* Plays the trace, and hands over each wait once its cause is known. */
struct waits_outcome waits_find(const struct traced_run *run, struct wait_taker taker);
