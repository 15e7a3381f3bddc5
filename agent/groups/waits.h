/* The wait for a lock, within a traced call whose region has `.waits = REGION_TRIES_FIRST`. */
#pragma once

#include "agent/groups/traced.h"

/* The open call has found its lock taken. It is timed from now on, even if it was throttled.
 * The result is for perfd_traced_waited, and is not 0. */
EXPORT uint64_t perfd_traced_expect_wait(void);
EXPORT void perfd_traced_waited(const struct arena_path *path, uint64_t since);

/* The value of `take`, which may wait. But if `attempt`, which does not, has any other value than
 * `busy`, then that. */
#define TRY_THEN_WAIT(call, attempt, busy, take)                       \
    ({                                                                 \
        bool is_open = (call).state == TRACED_OPEN;                    \
        int outcome = is_open ? (attempt) : (busy);                    \
        if (outcome == (busy)) {                                       \
            uint64_t since = is_open ? perfd_traced_expect_wait() : 0; \
            outcome = (take);                                          \
            if (since)                                                 \
                perfd_traced_waited((call).path, since);               \
        }                                                              \
        outcome;                                                       \
    })
