/* Most libraries move a large message, or a non-blocking collective, only while the ranks at both
 * ends are in some MPI call. So a rank that started its part in time, and then stayed out of MPI,
 * can hold up another until it comes back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The entry of a call that others may have waited for. */
struct cause {
    int64_t time_ns;
    uint32_t strand, routine;
};

/* A stretch in which no thread of a rank was in MPI. All zeros is none. */
struct absence {
    int64_t since_ns;
    struct cause back;
};

/* All zeros is a rank at its start. */
struct presence {
    uint32_t threads_inside;
    int64_t last_exit_ns;
    struct absence absence; /* the last that matters */
    uint64_t last_started;  /* the key of its latest non-blocking collective */
};

/* Keeps the later one, unless it is a mere pause among the calls that follow a long absence. */
static inline bool absence_note(struct absence *kept, struct absence later)
{
    int64_t kept_ns = kept->back.time_ns - kept->since_ns;
    if (later.back.time_ns - later.since_ns < kept_ns / 16 &&
        later.back.time_ns - kept->back.time_ns < kept_ns)
        return false;
    *kept = later;
    return true;
}
