/* What a process is doing now, and for how long, from how its totals change between two looks. */
#pragma once

#include <sys/types.h>

#include "collectd/profile.h"

/* A thread that makes MPI calls, or the main one. Times are the process's ticks. */
struct thread_activity {
    uint32_t thread;
    uint32_t root, innermost; /* its own path, and the last of its open ones */
    uint32_t poll;            /* the path of the MPI_Test or the like that it repeats, or 0 */
    uint64_t polls_since;
    uint64_t still_since; /* it has finished no call since, other than those */
    uint64_t progress;
    bool has_skipped_look; /* it made no poll between the last two */
};

/* Over the last second or two. NAN where unknown. */
struct rates {
    double mpi_share, cpu_share, messages, bytes;
};

struct activity {
    ARRAY(struct thread_activity) threads;
    struct rates rates;
    uint64_t rss_bytes;
    bool has_finalized;
    int own_threads; /* the program's and its libraries'; 0 unless any of them may call MPI */
    bool is_stopped; /* by a signal or a debugger */
    char asleep[48]; /* where its main thread sleeps in the kernel, or empty */
};

/* All zeros is a new one. */
struct observer {
    ARRAY(uint8_t) roles;  /* by a region's id */
    ARRAY(uint64_t) calls; /* by a path's id, at `looked` */
    struct stamp looked;
    struct rates totals; /* at `rated_ns` */
    uint64_t rated_ns;
};

/* For each new state of the profile, on the event loop. */
void activity_follow(struct activity *activity, struct observer *observer,
                     const struct profile *profile);

/* The same, and what only the kernel knows. For a running process that is about to be stored. */
void activity_measure(struct activity *activity, struct observer *observer,
                      const struct profile *profile, pid_t pid);

/* Whether the path is a call of MPI or OpenSHMEM. */
bool path_communicates(const struct profile *profile, const struct profile_path *path);

struct activity activity_copy(const struct activity *activity);
void activity_clear(struct activity *activity);
void observer_clear(struct observer *observer);
