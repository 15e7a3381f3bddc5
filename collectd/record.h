/* All that the collector knows of a process, and of its run. */
#pragma once

#include <sys/types.h>

#include "collectd/live/activity.h"
#include "collectd/pause.h"
#include "collectd/profile.h"
#include "collectd/series/reading.h"
#include "collectd/summary.h"
#include "collectd/usage/watch.h"

enum process_state {
    PROCESS_RUNNING,
    PROCESS_EXITED,
    PROCESS_KILLED, /* an MPI rank ended without a goodbye, and its arena was read */
    PROCESS_ENDED,  /* the same for any other process */
    PROCESS_LOST,   /* it ended with no arena to read: its totals are those of its last batch */
};

/* One process. */
struct record {
    uint64_t token, image;
    uint32_t rank;
    pid_t pid;
    char *program, *command;
    bool is_mpi;
    enum process_state state;
    uint64_t max_rss_bytes; /* 0 if unknown */
    uint64_t last_cpu_ns;   /* at its end; 0 before that, or if unknown */
    struct profile profile;
    struct activity activity;
    struct summary_counts summary;
    struct usage usage;
    reading_list readings;  /* since the last copy */
    struct target *samples; /* held, and shared by all copies; NULL if it is not sampled */
    struct tap *trace;      /* likewise */
    bool lacks_trace;       /* it is traced, but we have no tap */
};

/* What all processes of a run on this node share. It never changes. */
struct run_facts {
    char *store, *job, *key, *node;
    char *mpi_library; /* NULL without MPI */
    uint32_t world_size;
};
