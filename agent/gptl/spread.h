/* How each timer's time is spread over ranks and threads. */
#pragma once

#include "agent/gptl/columns.h"
#include "agent/gptl/crew.h"
#include "agent/gptl/ranks.h"

struct extreme {
    double value;
    int rank, thread;
};

struct range {
    bool is_known;
    struct extreme most, least;
};

struct spread {
    char name[TIMER_NAME_LIMIT + 1];
    uint64_t calls, ranks, still_on;
    double mean_s, squares; /* of each rank's slowest thread: the mean, and the squared distances */
    struct range seconds, columns[MOST_COLUMNS];
    uint32_t estimated; /* as in struct counts */
};

/* All zeros is an empty one. */
struct spreads {
    struct spread *items; /* in the order of first starts, the lowest rank's first */
    size_t count, capacity;
    struct map places;
    bool has_threads;
    bool is_partial; /* memory ran out on some rank, or a message failed */
};

/* Collective. Afterwards rank 0 has the spreads of all ranks, after a logarithmic number of steps.
 */
void spreads_gather(struct spreads *spreads, const struct crew *crew, const struct ranks *ranks);

void spreads_clear(struct spreads *spreads);
