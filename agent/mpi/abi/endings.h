/* In a traced run: the calls that end requests. */
#pragma once

#include "agent/mpi/abi/tracing.h"

/* The flights among the requests that one call was given. */
struct endings {
    int count; /* of handles; 0 if none of them has a flight */
    struct ending {
        struct flight *flight;
        bool has_ended;
    } * all, few[16];
    MPI_Status *statuses, few_statuses[16];
};

/* Before the call. Returns the statuses to hand to MPI: `given`, or ours if those are ignored. */
MPI_Status *endings_take(struct endings *endings, int count, const MPI_Request *handles,
                         MPI_Status *given) PER_ABI(endings_take);

bool has_failed_statuses(int result) PER_ABI(has_failed_statuses);

/* Whether the call has filled in its flag, indices and statuses. */
ALWAYS_INLINE bool has_outcome(int result)
{
    return has_matched(result) || has_failed_statuses(result);
}

/* `done` requests have ended: those at `indices`, or with NULL the first ones. */
void endings_settle(struct endings *endings, const struct call *call, const MPI_Request *handles,
                    int done, const int *indices, const MPI_Status *statuses, int result)
    PER_ABI(endings_settle);

/* Before MPI_Cancel. */
void endings_doubt(const MPI_Request *handle) PER_ABI(endings_doubt);

/* Before MPI_Request_free; and after it, for what that returned unless it is NULL. */
struct flight *endings_take_freed(const MPI_Request *handle) PER_ABI(endings_take_freed);
void endings_settle_freed(const struct call *call, struct flight *flight)
    PER_ABI(endings_settle_freed);
